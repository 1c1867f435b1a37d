"""When two spellings are the same word.

A word is a spelling under Unicode's compatibility form (NFKC) and case folding, from `unicodedata`.
Foldings that would make two letters of one are left out, since Maße is not Masse.
sql/macros/word_of.sql takes the same steps, from the table and the patterns here.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

from wordtide.errors import UsageError
from wordtide.terms import wikis
from wordtide.text import is_text, shown

# Wikipedia's longest title is 255 bytes.
MAX_TERM_LENGTH = 300
# Where I is the capital of ı, and İ that of i.
DOTLESS_I = ("tr", "az", "gag", "kaa", "crh")
# Folding makes every sigma σ. The one that ends a word is then written ς again.
_GREEK = "ΐά-ώἀ-ῷ"
FINAL_SIGMA = f"([{_GREEK}])σ([^{_GREEK}']|$)"
# What lower case leaves of a decomposed İ.
DOTTED_I = "i\u0307+"
# Unicode keeps these apart, but they are one mark to those who type or scan them.
_MARKS = str.maketrans(dict.fromkeys("’‘ʼ´′", "'") | dict.fromkeys("‐‑", "-"))
# The other invisible characters mean nothing, but these two spell Persian and Indic words.
_JOINERS = "\u200c\u200d"


@dataclass(frozen=True)
class Language:
    """A warehouse's language and wiki, which say what a typed term stands for."""

    code: str = "en"
    wiki: str = "en"

    def word_of(self, term: str) -> str:
        """The lexicon's key: folded, with single spaces between words."""
        if not is_text(term):
            raise UsageError(f"The term {term!a} is not UTF-8 text.")
        if self.code in DOTLESS_I:
            term = unicodedata.normalize("NFC", term).replace("I", "ı")
        return " ".join(fold(term).replace("_", " ").split())

    def title_of(self, term: str) -> str:
        return wikis.title_of(term, self.wiki)


def too_long(term: str) -> str:
    return f"{shown(term)} is over the limit of {MAX_TERM_LENGTH} characters for a term."


def checked_term(typed: str) -> str:
    if len(typed) > MAX_TERM_LENGTH:
        raise UsageError(too_long(typed))
    return typed


def lower_case(text: str) -> str:
    """Letter by letter, as in DuckDB and the staged Ngrams. `str.lower` has two context rules."""
    return text.lower() if text.isascii() else "".join(letter.lower()[0] for letter in text)


def fold(text: str) -> str:
    """The one spelling of a word. It is the same for a text and for its `lower_case`."""
    if text.isascii():
        return text.lower()
    plain = "".join(map(_plain, lower_case(unicodedata.normalize("NFC", text))))
    composed = unicodedata.normalize("NFC", re.sub(DOTTED_I, "i", plain))
    return re.sub(FINAL_SIGMA, r"\1ς\2", composed)


@cache
def variants() -> dict[str, str]:
    """What `fold` puts for each character that lower case leaves and it does not."""
    letters = (letter for letter in map(chr, range(0x80, 0x20000)) if letter == letter.lower())
    found = ((letter, _plain.__wrapped__(letter)) for letter in letters)
    return {letter: plain for letter, plain in found if plain != letter}


@cache
def _plain(letter: str) -> str:
    if letter.isspace() and not letter.isascii():
        return " "
    if unicodedata.category(letter) == "Cf" and letter not in _JOINERS and letter <= "\uffff":
        return ""
    letters = unicodedata.normalize("NFKC", letter.translate(_MARKS))
    if letters == letter == letter.casefold() or " " in letters:  # as in ¨, which is no space
        return letter
    folded = (one if len(one.casefold()) > 1 else one.casefold() for one in lower_case(letters))
    return lower_case("".join(folded)).translate(_MARKS)
