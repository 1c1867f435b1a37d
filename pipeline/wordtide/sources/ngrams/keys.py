"""An n-gram's key: checked, told from a tagged one, and put in lower case."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.simd import Bytes, inlined
from wordtide.sources.utf8 import letter_at, put_letter
from wordtide.terms.words import lower_case

MAX_KEY_BYTES = 2000
# Stands between a key's words. It is in no word and below all bytes, so keys sort word by word.
WORD_BREAK = 0
TAGGED, MALFORMED = -1, -2

TAGS = ("NOUN", "VERB", "ADJ", "ADV", "PRON", "DET", "ADP", "NUM", "CONJ", "PRT", "X", ".")
_SUFFIXES = [f"_{tag}".encode() for tag in TAGS]
_WHOLE_TOKENS = [f"_{tag}_".encode() for tag in (*TAGS, "START", "END", "ROOT")]
# A token is tagged if its last eight bytes, under one of the masks, equal that mask's ending.
_ENDINGS = np.array([int.from_bytes(ending) for ending in _SUFFIXES + _WHOLE_TOKENS])
_MASKS = np.array([256 ** len(suffix) - 1 for suffix in _SUFFIXES] + [-1] * len(_WHOLE_TOKENS))

_SPACE, _QUOTE, _UNDERSCORE, _A, _Z = b' "_AZ'


@cache
def lower_case_table() -> NDArray[np.uint32]:
    """The lower case of each code point in the first two planes; the others have no case."""
    codec = ("utf-32-le", "surrogatepass")
    letters = np.arange(0x20000, dtype=np.uint32).tobytes().decode(*codec)
    return np.frombuffer(lower_case(letters).encode(*codec), np.uint32)


@inlined
def copy_key(
    text: Bytes,
    start: int,
    end: int,
    n: int,
    release: int,
    lower: NDArray[np.uint32],
    keys: Bytes,
    out: int,
) -> int:
    """Write `text[start:end]` to `keys[out:]`; return its end there, TAGGED or MALFORMED.

    Lower case takes at most half as many bytes again.
    """
    if end - start > MAX_KEY_BYTES:
        return MALFORMED
    is_quoted = release == 2009 and _is_quoted(text, start, end)
    at, end = start + is_quoted, end - is_quoted
    is_tagged = False
    for word in range(n):
        if word:
            keys[out] = WORD_BREAK
            at, out = at + 1, out + 1
        ending, has_underscore = 0, False
        while at < end and text[at] != _SPACE:
            byte: Any = np.int64(text[at])
            ending = ending << 8 | byte
            if 0 < byte < 0x80:
                keys[out] = byte + 32 * (_A <= byte <= _Z)
                has_underscore |= byte == _UNDERSCORE
                at, out = at + 1 + (is_quoted and byte == _QUOTE), out + 1
                continue
            letter, width = letter_at(text, at, end)
            if width < 2:  # not UTF-8, or a NUL, which would pass for WORD_BREAK
                return MALFORMED
            at += width
            out = put_letter(np.int64(lower[letter]) if letter < len(lower) else letter, keys, out)
        if ending == 0:
            return MALFORMED
        is_tagged |= has_underscore and release != 2009 and _is_tag(ending)
    if at != end:
        return MALFORMED
    return TAGGED if is_tagged else out


@inlined
def _is_tag(ending: int) -> bool:
    matches = 0
    for tag in range(len(_ENDINGS)):
        matches += ending & _MASKS[tag] == _ENDINGS[tag]
    return matches > 0


@inlined
def _is_quoted(text: Bytes, start: int, end: int) -> bool:
    """Whether a key is wrapped in quotes, CSV-style, with at least one doubled quote inside.

    In 2009 a quote is always a token of its own, so a bare key never looks like that.
    """
    if end - start < 4 or text[start] != _QUOTE or text[end - 1] != _QUOTE:
        return False
    at, has_pair = start + 1, False
    while at < end - 1:
        if text[at] == _QUOTE:
            if at + 1 == end - 1 or text[at + 1] != _QUOTE:
                return False
            at, has_pair = at + 1, True
        at += 1
    return has_pair
