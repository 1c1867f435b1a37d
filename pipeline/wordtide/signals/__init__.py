"""Signals: the vectors that are made from a source's counts, and the distances between them."""
