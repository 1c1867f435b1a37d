"""From a title as a page view dump spells it to the title as MediaWiki does."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.simd import WIDTH, Bytes, copy_vector, first, inlined, outside
from wordtide.sources.utf8 import letter_at, put_letter, size_of
from wordtide.terms.wikis import AFTER_LAST_CASED, cased_letters, first_letter

MAX_TITLE_BYTES = 255
# What `clean_title` may write: a capital can be longer than its letter, and copies overshoot.
TITLE_ROOM = MAX_TITLE_BYTES + 1 + WIDTH

_SPACE, _QUOTE, _PERCENT, _DASH, _BACKSLASH, _UNDERSCORE = b' "%-\\_'


@cache
def capitals(wiki: str) -> NDArray[np.int32]:
    """For each code point, the one that stands for it at the start of a title."""
    table = np.arange(AFTER_LAST_CASED, dtype=np.int32)
    for letter in cased_letters():
        table[ord(letter)] = ord(first_letter(letter, wiki))
    return table


@inlined
def clean_title(
    text: Bytes, start: int, end: int, is_escaped: bool, upper: NDArray[np.int32], out: Bytes
) -> int:
    """Write the title in text[start:end] to `out`. Its length, or 0 if no article can have it.

    Underscores are neither trimmed nor collapsed: Wikipedia redirects such a request, and the
    dump counts the one that follows.
    """
    length = end - start
    unusual = outside(text, start, 0x23, 0x7E) | ~outside(text, start, _PERCENT, _PERCENT)
    if 1 < length <= first(unusual) and upper[text[start]] < 0x80:
        copy_vector(out, 0, text, start)
        out[0] = upper[text[start]]
        return length
    if not is_escaped and _is_quoted(text, start, end):
        length = _unescape(text, start + 1, end - 1, _BACKSLASH, out)
    else:
        length = _unescape(text, start, end, _PERCENT if is_escaped else -1, out)
    if length == 0 or (length == 1 and out[0] == _DASH) or not _is_utf8(out, length):
        return 0
    length = _capitalise(out, length, upper)
    return length if length <= MAX_TITLE_BYTES else 0


@inlined
def _is_quoted(text: Bytes, start: int, end: int) -> bool:
    """Whether Spark's CSV writer wrapped it. Older files have bare quotes, as in `"Heroes"`."""
    if end - start < 3 or text[start] != _QUOTE or text[end - 1] != _QUOTE:
        return False
    at, had_cause = start + 1, False
    while at < end - 1:
        if text[at] == _QUOTE:
            return False
        if text[at] == _BACKSLASH:
            at += 1
            if at == end - 1 or (text[at] != _QUOTE and text[at] != _BACKSLASH):
                return False
        had_cause |= text[at] == _QUOTE or text[at] == _SPACE
        at += 1
    return had_cause


@inlined
def _hex_digit(byte: int) -> int:
    if 48 <= byte <= 57:
        return byte - 48
    return (byte | 32) - 87 if 97 <= (byte | 32) <= 102 else -256


@inlined
def _unescape(text: Bytes, at: int, end: int, escape: int, out: Bytes) -> int:
    """Undo one layer of escapes. The length, or 0 for a control character or a far too long one."""
    length = 0
    while at < end:
        byte = int(text[at])
        if byte == escape:
            if escape == _BACKSLASH:
                at += 1
                byte = int(text[at])
            elif at + 2 < end:
                value = 16 * _hex_digit(int(text[at + 1])) + _hex_digit(int(text[at + 2]))
                if value >= 0:
                    byte, at = value, at + 2
        # One byte over is let through, because a capital can also be shorter than its letter.
        if byte < _SPACE or byte == 0x7F or length > MAX_TITLE_BYTES:
            return 0
        out[length] = _UNDERSCORE if byte == _SPACE else byte
        length += 1
        at += 1
    return length


@inlined
def _is_utf8(text: Bytes, length: int) -> bool:
    at = 0
    while at < length:
        at += first(~outside(text, at, 0x80, 0xFF))
        if at < length:
            size = letter_at(text, at, length)[1]
            if size == 0:
                return False
            at += size
    return True


@inlined
def _capitalise(title: Bytes, length: int, upper: NDArray[np.int32]) -> int:
    point, size = letter_at(title, np.int64(0), length)
    if point >= len(upper) or upper[point] == point:
        return length
    point = int(upper[point])
    shift = size_of(point) - size
    if shift:
        for step in range(length - size):
            at = length - 1 - step if shift > 0 else size + step
            title[at + shift] = title[at]
    put_letter(point, title, np.int64(0))
    return length + shift
