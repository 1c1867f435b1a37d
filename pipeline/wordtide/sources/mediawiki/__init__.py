"""MediaWiki's tables, which say what article a title means."""
