"""Which words are inflections of one another."""

from collections.abc import Sequence

import Stemmer


def stems(words: Sequence[str], language: str) -> list[str]:
    """Each term's Snowball stem, word by word. Where Snowball lacks the language, the term."""
    try:
        # The stemmer's cache only slows down a list without repeats.
        stemmer = Stemmer.Stemmer(language, 0)
    except KeyError:
        return list(words)
    return [" ".join(stemmer.stemWords(term.split(" "))) for term in words]
