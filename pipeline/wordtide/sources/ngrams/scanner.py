"""The lines of an Ngram shard, scanned into rows of a key, its years and their match counts.

2009: acid rain TAB 1980 TAB matches TAB pages TAB volumes
2012: acid rain TAB 1980 TAB matches TAB volumes
2020: acid rain TAB 1980,matches,volumes TAB 1981,matches,volumes ...
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordtide.sources.ngrams.keys import MALFORMED, MAX_KEY_BYTES, TAGGED, copy_key
from wordtide.sources.simd import (
    WIDTH,
    Bytes,
    differences,
    eight_bytes,
    find,
    first,
    inlined,
    kernel,
    outside,
)

MAX_DIGITS = 18  # always fits 64 bits
MAX_YEARS = 10_000  # of four digits
# A year and its matches share a 32-bit cell, which makes runs 2.5 times as long as Arrow's types
# would. A count too large for its bits sets them all, and follows in two more cells.
_COUNT_BITS = 18
_LARGE = (1 << _COUNT_BITS) - 1
# What a row costs in memory besides its key and cells: two offsets, and the sort's working space.
_ROW_BYTES = 40
_TAB, _NEWLINE, _RETURN, _COMMA, _ZERO, _NINE = b"\t\n\r,09"


class NgramRows(NamedTuple):
    """Row r has the key `keys[key_starts[r]:key_starts[r + 1]]`, and its cells are cut likewise."""

    keys: Bytes
    key_starts: NDArray[np.int64]
    cells: NDArray[np.uint32]
    cell_starts: NDArray[np.int64]

    @classmethod
    def with_room(cls, memory: int) -> "NgramRows":
        """Room for any rows that fill `memory` bytes, and one more. Unused pages cost nothing."""
        starts, cells = memory // _ROW_BYTES + 2, memory // 4 + 3 * MAX_YEARS
        ends = np.cumsum([8 * starts, 8 * starts, 4 * cells, memory + 2 * MAX_KEY_BYTES])
        # One large block, because malloc keeps the pages of smaller ones after they are freed.
        columns = np.split(np.empty(ends[-1], np.uint8), ends[:-1])
        key_starts, cell_starts = columns[0].view(np.int64), columns[1].view(np.int64)
        key_starts[0] = cell_starts[0] = 0
        return cls(columns[3], key_starts, columns[2].view(np.uint32), cell_starts)


@inlined
def copy_years(
    rows: NgramRows, row: int, years: NDArray[np.int16], match_counts: NDArray[np.int64], out: int
) -> int:
    """Unpack a row's cells to `years[out:]` and `match_counts[out:]`; return their end."""
    at, end = rows.cell_starts[row], rows.cell_starts[row + 1]
    largest = np.int64(0)
    for place in range(end - at):  # vectorised; unsigned indexes spare the test for negative ones
        cell, target = np.int64(rows.cells[np.uint64(at + place)]), np.uint64(out + place)
        years[target], match_counts[target] = cell >> _COUNT_BITS, cell & _LARGE
        largest = np.maximum(largest, cell & _LARGE)
    if largest < _LARGE:
        return out + end - at
    while at < end:
        years[out], match_counts[out] = rows.cells[at] >> _COUNT_BITS, rows.cells[at] & _LARGE
        if match_counts[out] == _LARGE:
            match_counts[out] = np.int64(rows.cells[at + 1]) << 32 | np.int64(rows.cells[at + 2])
            at += 2
        at, out = at + 1, out + 1
    return out


@kernel
def scan(
    text: Bytes,
    at: int,
    stop: int,
    release: int,
    n: int,
    lower: NDArray[np.uint32],
    rows: NgramRows,
    count: int,
    memory: int,
    bad_lines: NDArray[np.int64],
) -> tuple[int, int, int, int, int]:
    """Add the lines of padded `text[at:stop]` to the `count` rows so far, until they fill `memory`.

    Returns where it stopped, the new count of rows, and the lines kept, filtered and rejected. The
    start and end of the first rejected lines go to `bad_lines`. Years rise within each row.
    """
    keys, key_starts, cells, cell_starts = rows
    kept = filtered = rejected = 0
    filled = cell_starts[count]
    # Before 2020 a key repeats on line after line, so it is read once and then only compared.
    known_at, known_length, key_end = at, WIDTH, MALFORMED
    open_year = -1  # the last year of a row that the known key may extend
    while at < stop:
        if key_starts[count] + _ROW_BYTES * count + 4 * filled > memory:
            break
        newline = find(text, at, stop, _NEWLINE)
        if release == 2020 or first(differences(text, at, known_at)) <= known_length:
            known_at, known_length = at, find(text, at, newline, _TAB) - at
            key_end, open_year = MALFORMED, -1
            if at + known_length < newline:
                tab = at + known_length
                key_end = copy_key(text, at, tab, n, release, lower, keys, key_starts[count])
        now_filled = filled
        if key_end >= 0:
            end = newline - (text[newline - 1] == _RETURN)
            start = at + known_length + 1
            if release == 2020:  # a constant, so that this copy of the loop is compiled for it
                now_filled = _add_years(text, start, end, 2020, cells, filled)
            else:
                now_filled = _add_years(text, start, end, release, cells, filled)
        if key_end == MALFORMED or now_filled == MALFORMED:
            if rejected < len(bad_lines):
                bad_lines[rejected, 0], bad_lines[rejected, 1] = at, newline
            rejected += 1
        elif key_end == TAGGED or now_filled == filled:
            filtered += 1
        elif cells[filled] >> _COUNT_BITS <= open_year:
            known_length = WIDTH  # read this line again, as the start of a new row
            continue
        else:
            if open_year < 0:
                count += 1
                key_starts[count] = key_end
            open_year = int(cells[filled] >> _COUNT_BITS)
            cell_starts[count] = filled = now_filled
            kept += 1
        at = newline + 1
    return at, count, kept, filtered, rejected


@inlined
def _add_years(
    text: Bytes, at: int, end: int, release: int, cells: NDArray[np.uint32], filled: int
) -> int:
    """Add the years that have matches in `text[at:end]`; return the new fill, or MALFORMED."""
    separator = _COMMA if release == 2020 else _TAB
    last_year, breaks = -1, 0
    while True:
        # One mask serves several years; waiting for a load at each would take most of the time.
        if release != 2020 or not _without_first(_without_first(breaks)):
            breaks = outside(text, at, _ZERO, _NINE)
        if breaks & 0b111111 != 0b010000 or text[np.uint64(at + 4)] != separator:
            return MALFORMED
        breaks = _without_first(breaks)
        count_end = field_end = first(breaks)
        if count_end - 5 > MAX_DIGITS:
            return MALFORMED
        for _ in range(2 if release == 2009 else 1):  # pages and volumes are checked, not kept
            breaks = _without_first(breaks)
            digits = first(breaks) - field_end - 1
            if text[np.uint64(at + field_end)] != separator or not 0 < digits <= MAX_DIGITS:
                return MALFORMED
            field_end += digits + 1
        year, match_count = _number(text, at, 4), _number(text, at + 5, count_end - 5)
        if year <= last_year:
            return MALFORMED
        if 0 < match_count < _LARGE:
            cells[np.uint64(filled)] = year << _COUNT_BITS | match_count
            filled += 1
        elif match_count:
            cells[filled] = year << _COUNT_BITS | _LARGE
            cells[filled + 1], cells[filled + 2] = match_count >> 32, match_count & 0xFFFFFFFF
            filled += 3
        at, last_year = at + field_end + 1, year
        breaks = int(np.int64(np.uint64(breaks) >> np.uint64(field_end + 1)))
        if at > end:
            return filled
        if release != 2020 or text[np.uint64(at - 1)] != _TAB:
            return MALFORMED


@inlined
def _without_first(mask: int) -> int:
    return mask & (mask - 1)


@inlined
def _number(text: Bytes, at: int, digits: int) -> int:
    """Up to eight digits are summed in pairs, fours and eights within one register."""
    head = min(digits, 8)
    value = (eight_bytes(text, at) << (64 - 8 * head)) & 0x0F0F0F0F0F0F0F0F
    value = (value * 10 + (value >> 8)) & 0x00FF00FF00FF00FF
    value = (value * 100 + (value >> 16)) & 0x0000FFFF0000FFFF
    value = (value * 10_000 + (value >> 32)) & 0xFFFFFFFF
    for place in range(at + head, at + digits):
        value = value * 10 + (text[place] - _ZERO)
    return value
