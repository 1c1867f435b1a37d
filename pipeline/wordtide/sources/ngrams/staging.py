"""Ngram shards and totals as Parquet."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from wordtide.sources.lines import LineCounts
from wordtide.sources.ngrams.keys import MAX_KEY_BYTES, WORD_BREAK
from wordtide.sources.ngrams.reading import read_shard, read_totals
from wordtide.sources.ngrams.scanner import MAX_YEARS, NgramRows, copy_years
from wordtide.sources.parquet import list_of, parquet_writer, required, wrapped, wrapped_lists
from wordtide.sources.simd import Bytes, inlined, kernel, prefetch

KEYS = {1: ["word"], 2: ["first_word", "second_word"]}
_LISTS = {"years": list_of(pa.int16()), "match_counts": list_of(pa.int64())}
TOTALS = required(year=pa.int16(), match_count=pa.int64())
# Measured on real 1-grams: the smallest encoding, and about the fastest.
ENCODINGS = dict.fromkeys(_LISTS, "BYTE_STREAM_SPLIT")
# Looking up a word reads one row group of each run: this many years, or bytes of keys, at most.
GROUP_SIZE = 1 << 18
# Blocks of text, a row group and the Parquet writer.
RESERVED_BYTES = 64 << 20


def stage_shard(path: Path, release: int, n: int, target: Path, memory: int) -> LineCounts:
    """Write a shard's untagged n-grams in lower case, in sorted runs as long as `memory` allows.

    A key may have several rows, to be summed; within a row, years rise. Raises DamagedDump.
    """
    schema = required(**dict.fromkeys(KEYS[n], pa.string()), **_LISTS)
    counts, room = LineCounts(), max(memory - RESERVED_BYTES, memory // 2)
    with parquet_writer(target, schema, KEYS[n], ENCODINGS) as writer:
        for rows, count in read_shard(path, release, n, counts, room):
            for columns in _sorted_groups(rows, count, n):
                writer.write_batch(pa.record_batch(columns, schema=schema))
            del rows  # or it would stay in memory while the next run fills
            pa.default_memory_pool().release_unused()  # as would the sort's working space
    return counts


def stage_totals(path: Path, release: int, target: Path) -> LineCounts:
    """Write the total matches of each year that has any. Raises DamagedDump."""
    counts = LineCounts()
    totals = read_totals(path, release, counts)
    years = wrapped(pa.int16(), len(totals), np.array([*totals], np.int16))
    match_counts = wrapped(pa.int64(), len(totals), np.array([*totals.values()], np.int64))
    with parquet_writer(target, TOTALS, ["year"]) as writer:
        writer.write_batch(pa.record_batch([years, match_counts], schema=TOTALS))
    return counts


def _sorted_groups(rows: NgramRows, count: int, n: int) -> Iterator[list[pa.Array]]:
    """The columns of each row group, valid until the next is asked for."""
    keys = wrapped(pa.large_binary(), count, rows.key_starts, rows.keys)
    order = np.frombuffer(pc.sort_indices(keys).buffers()[1], np.int64, count)
    room = GROUP_SIZE + max(3 * MAX_YEARS, 2 * MAX_KEY_BYTES)
    words, word_starts = np.empty((n, room), np.uint8), np.zeros((n, room), np.int32)
    years, match_counts = np.empty(room, np.int16), np.empty(room, np.int64)
    year_starts = np.zeros(room, np.int32)
    while len(order):
        taken = _gather(
            rows, order, GROUP_SIZE, words, word_starts, years, match_counts, year_starts
        )
        order = order[taken:]
        columns = [wrapped(pa.string(), taken, word_starts[word], words[word]) for word in range(n)]
        for kind, values in zip(_LISTS.values(), (years, match_counts), strict=True):
            columns.append(wrapped_lists(kind, taken, year_starts, values))
        yield columns


@kernel
def _gather(
    rows: NgramRows,
    order: NDArray[np.int64],
    size: int,
    words: Bytes,
    word_starts: NDArray[np.int32],
    years: NDArray[np.int16],
    match_counts: NDArray[np.int64],
    year_starts: NDArray[np.int32],
) -> int:
    """Copy rows in `order` to Arrow's layout until they fill a row group; return how many."""
    filled = key_bytes = 0
    for taken, row in enumerate(order):
        if max(filled, key_bytes) >= size:
            return taken
        _prefetch_rows(rows, order, taken)
        at, end = rows.key_starts[row], rows.key_starts[row + 1]
        key_bytes += end - at
        for word in range(len(words)):
            out = word_starts[word, taken]
            while at < end and rows.keys[at] != WORD_BREAK:
                words[word, out] = rows.keys[at]
                at, out = at + 1, out + 1
            word_starts[word, taken + 1] = out
            at += 1
        filled = copy_years(rows, row, years, match_counts, filled)
        year_starts[taken + 1] = filled
    return len(order)


@inlined
def _prefetch_rows(rows: NgramRows, order: NDArray[np.int64], taken: int) -> None:
    """Sorted rows lie all over memory: ask for offsets well ahead, then for what they point to."""
    if taken + 8 < len(order):
        later, soon = order[taken + 8], order[taken + 3]
        prefetch(rows.key_starts, later)
        prefetch(rows.cell_starts, later)
        prefetch(rows.keys, rows.key_starts[soon])
        for cell in range(rows.cell_starts[soon], rows.cell_starts[soon + 1] + 15, 16):
            prefetch(rows.cells, cell)
