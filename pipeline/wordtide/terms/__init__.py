"""When two spellings are the same word, and two titles the same article."""
