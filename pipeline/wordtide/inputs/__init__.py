"""People's own files: vocabularies, pairs, ratings and series, as they save them."""
