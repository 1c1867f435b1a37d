"""Answering from a published build, and from the staged data for words outside its lexicon."""
