"""Google Books Ngrams, which make the source `books`."""
