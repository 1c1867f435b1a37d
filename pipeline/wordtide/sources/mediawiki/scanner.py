"""The byte scanner for the rows of a MediaWiki INSERT statement: `(7,0,'Café',NULL),(8,...);`"""

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.simd import Bytes, inlined, kernel

Numbers = NDArray[np.int64]

# What a column means to us. A table has only some of these.
ID, NAMESPACE, FROM_NAMESPACE, IS_REDIRECT, TARGET_ID = range(5)
TITLE, FRAGMENT, INTERWIKI, PROPERTY, UNUSED = range(5, 10)

# Why a scan stopped.
STATEMENT_END, BLOCK_END, FULL, MALFORMED = range(4)
# What became of a row.
KEPT, FILTERED, REJECTED = range(3)
# The columns of `rows`, which has a row for each one kept or rejected.
ROW_ID, ROW_NUMBER, ROW_TITLE_END, ROW_FRAGMENT_END, ROW_START, ROW_END, ROW_FATE = range(7)

# A field is one of these, or else the whole number that it holds.
ABSENT, NULL, TEXT, NEGATIVE, OTHER = range(-1, -6, -1)
MAX_DIGITS = 18

_QUOTE, _BACKSLASH, _COMMA, _OPEN, _CLOSE, _SEMICOLON, _NEWLINE, _MINUS, _ZERO = b"'\\,();\n-0"
_IS_SPACE = np.isin(np.arange(256), list(b" \t\r\n"))
_IS_BARE = np.isin(np.arange(256), list(b"0123456789+-.eENUL"))
_UNESCAPED = np.frombuffer(bytes.maketrans(b"0bnrtZ", b"\0\b\n\r\t\x1a"), np.uint8)
_NULL_WORD = np.frombuffer(b"NULL", np.uint8)
# The page property that the Disambiguator extension sets.
_DISAMBIGUATION = np.frombuffer(b"disambiguation", np.uint8)


def new_fields() -> Numbers:
    """Room for a row's fields by role: their values, and where their text starts and ends."""
    return np.full((3, UNUSED + 1), ABSENT, np.int64)


@kernel
def scan_rows(
    block: Bytes,
    at: int,
    roles: Numbers,
    fields: Numbers,
    from_pages: Numbers,
    checks_source: bool,
    rows: Numbers,
    titles: Bytes,
    fragments: Bytes,
) -> tuple[int, int, int, int, int]:
    """Read rows from `at`, where one is due, until the statement or block ends or `rows` is full.

    `roles` has an entry for each column, and `fields` is from `new_fields`. `titles` and
    `fragments` receive the kept rows' text, and must be as long as the block. Returns why and
    where it stopped, and the numbers of rows met, written to `rows` and filtered.
    """
    size = len(block)
    values, starts, ends = fields[0], fields[1], fields[2]
    met = written = filtered = title_end = fragment_end = 0
    source, is_wanted = -1, True
    while True:
        while at < size and _IS_SPACE[block[at]]:
            at += 1
        if at == size:
            return BLOCK_END, at, met, written, filtered
        if written == len(rows):
            return FULL, at, met, written, filtered

        met += 1
        start, separator = at, _OPEN
        for role in roles:
            if at + 1 >= size or block[at] != separator:
                return MALFORMED, start, met, written, filtered
            separator = _COMMA
            starts[role] = at + 2
            at, values[role] = _field(block, at + 1)
            ends[role] = at - 1
        if at + 1 >= size or block[at] != _CLOSE:
            return MALFORMED, start, met, written, filtered
        if block[at + 1] != _COMMA and block[at + 1] != _SEMICOLON:
            return MALFORMED, start, met, written, filtered

        # Newer dumps list a page's links together, so the last answer usually serves.
        if checks_source and values[ID] != source:
            source = values[ID]
            is_wanted = _holds(from_pages, source)
        has_title = values[TITLE] == TEXT and ends[TITLE] > starts[TITLE]
        fate = KEPT
        if values[ID] < 0 or not _is_number(values[NAMESPACE]):
            fate = REJECTED
        elif not is_wanted or not _is_article(values[NAMESPACE]):
            fate = FILTERED
        else:
            fate = _fate(block, values, starts, ends, has_title)

        if fate == FILTERED:
            filtered += 1
        else:
            if fate == KEPT and has_title:
                title_end = _unescape(block, starts[TITLE], ends[TITLE], titles, title_end)
            if fate == KEPT and values[FRAGMENT] == TEXT:
                first, last = starts[FRAGMENT], ends[FRAGMENT]
                fragment_end = _unescape(block, first, last, fragments, fragment_end)
            rows[written, ROW_ID] = values[ID]
            rows[written, ROW_NUMBER] = max(values[IS_REDIRECT], values[TARGET_ID])
            rows[written, ROW_TITLE_END] = title_end
            rows[written, ROW_FRAGMENT_END] = fragment_end
            rows[written, ROW_START] = start
            rows[written, ROW_END] = at + 1
            rows[written, ROW_FATE] = fate
            written += 1
        at += 2
        if block[at - 1] == _SEMICOLON:
            return STATEMENT_END, at, met, written, filtered


@inlined
def _field(block: Bytes, start: int) -> tuple[int, int]:
    """Where the field ends, and its value. A broken one ends at the block's end."""
    size = len(block)
    at = start
    if block[np.uint64(at)] == _QUOTE:
        at += 1
        while at < size:
            # An unsigned index spares numba its test for a negative one.
            byte = block[np.uint64(at)]
            if byte == _QUOTE:
                return at + 1, TEXT
            if byte == _NEWLINE:
                break
            if byte == _BACKSLASH:
                at += 1
                if at < size and block[at] == _NEWLINE:
                    break
            at += 1
        return size, OTHER

    is_signed = block[np.uint64(at)] == _MINUS
    at += is_signed
    value = 0
    while at < size:
        digit = int(block[np.uint64(at)]) - _ZERO
        if digit < 0 or digit > 9:
            break
        value = value * 10 + digit
        at += 1
    digits_end = at
    while at < size and _IS_BARE[block[np.uint64(at)]]:
        at += 1
    if at == digits_end and 0 < at - start - is_signed <= MAX_DIGITS:
        return at, NEGATIVE if is_signed else value
    if at == start:
        return size, OTHER
    return at, NULL if _spells(block, start, at, _NULL_WORD) else OTHER


@inlined
def _fate(block: Bytes, values: Numbers, starts: Numbers, ends: Numbers, has_title: bool) -> int:
    """What becomes of a row whose page and namespace are wanted."""
    if values[PROPERTY] != ABSENT:
        if values[PROPERTY] != TEXT:
            return REJECTED
        is_wanted = _spells(block, starts[PROPERTY], ends[PROPERTY], _DISAMBIGUATION)
        return KEPT if is_wanted else FILTERED
    if not _is_number(values[FROM_NAMESPACE]) or not _is_number(values[IS_REDIRECT]):
        return REJECTED
    if not _is_article(values[FROM_NAMESPACE]):
        return FILTERED
    if values[INTERWIKI] == TEXT and ends[INTERWIKI] > starts[INTERWIKI]:
        return FILTERED
    return KEPT if has_title or values[TARGET_ID] >= 0 else REJECTED


@inlined
def _is_number(value: int) -> bool:
    return value >= ABSENT or value == NEGATIVE


@inlined
def _is_article(namespace: int) -> bool:
    return namespace == 0 or namespace == ABSENT


@inlined
def _spells(block: Bytes, start: int, end: int, word: Bytes) -> bool:
    if end - start != len(word):
        return False
    at = 0
    while at < len(word) and block[start + at] == word[at]:
        at += 1
    return at == len(word)


@inlined
def _holds(ordered: Numbers, value: int) -> bool:
    """Binary search, with no branch to mispredict."""
    low, count = 0, len(ordered)
    while count > 1:
        half = count >> 1
        low += half * (ordered[low + half] <= value)
        count -= half
    return count == 1 and ordered[low] == value


@inlined
def _unescape(block: Bytes, at: int, end: int, text: Bytes, written: int) -> int:
    while at < end:
        byte = block[at]
        if byte == _BACKSLASH:
            at += 1
            byte = _UNESCAPED[block[at]]
        text[written] = byte
        written += 1
        at += 1
    return written
