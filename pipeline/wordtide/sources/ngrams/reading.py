"""Reading Google Books Ngram shards and total counts."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from wordtide.errors import DamagedDump
from wordtide.sources.lines import MAX_SAMPLES, LineCounts
from wordtide.sources.ngrams.keys import lower_case_table
from wordtide.sources.ngrams.scanner import MAX_DIGITS, NgramRows, scan
from wordtide.sources.simd import count_lines
from wordtide.sources.streams import PADDING, blocks, padded_blocks

BLOCK_BYTES = 1 << 21
# Real ones have 10 to 14 kB.
MAX_TOTALS_BYTES = 1 << 20
_TOTAL = r"([0-9]{4})|(N)|N|N".replace("N", f"[0-9]{{1,{MAX_DIGITS}}}")


def read_shard(
    path: Path, release: int, n: int, counts: LineCounts, memory: int
) -> Iterator[tuple[NgramRows, int]]:
    """Runs of untagged rows that fill about `memory` bytes, each with its number of rows.

    A run is valid only until the next is asked for. Every line is added to `counts`.
    """
    rows, count = NgramRows.with_room(memory), 0
    lower, bad_lines = lower_case_table(), np.empty((MAX_SAMPLES, 2), np.int64)
    for text in padded_blocks(path, BLOCK_BYTES, ends_in_newline=True):
        at, stop = 0, len(text) - PADDING
        counts.lines += count_lines(text, stop)
        while at < stop:
            at, count, kept, filtered, rejected = scan(
                text, at, stop, release, n, lower, rows, count, memory, bad_lines
            )
            counts.kept += kept
            counts.filtered += filtered
            counts.rejected += rejected
            for start, end in bad_lines[:rejected]:
                counts.sample(text[start:end].tobytes())
            if at < stop:
                yield rows, count
                # New arrays, as the next run may need pages of other columns than this one did.
                rows, count = NgramRows.with_room(memory), 0
        counts.check(finished=False)
    counts.check()
    if count:
        yield rows, count


def read_totals(path: Path, release: int, counts: LineCounts) -> dict[int, int]:
    """The total matches of each year that has any. Every line is added to `counts`.

    Each series is divided by these, so one bad entry is damage, not a rejected line.
    """
    text = b""
    for block in blocks(path, ends_in_newline=release == 2009):
        text += block.tobytes()
        if len(text) > MAX_TOTALS_BYTES:
            raise DamagedDump(f"it has over {MAX_TOTALS_BYTES:,} bytes, too many for total counts")
    lines = text.splitlines()
    counts.lines = len(lines)
    if release == 2009:
        entries = [line for line in lines if line and not line.startswith(b"#")]
        counts.kept, counts.filtered = len(entries), len(lines) - len(entries)
        return _totals(entries, "\t", counts)
    # Google's one line has a tab before the first entry and after each.
    if text.startswith(b" \t") and not text[-1:].isspace():
        raise DamagedDump("it is cut short: its last entry has no end")
    counts.kept = sum(bool(line.strip()) for line in lines)
    counts.filtered = sum(not line.strip() for line in lines)
    return _totals(text.split(), ",", counts)


def _totals(entries: list[bytes], separator: str, counts: LineCounts) -> dict[int, int]:
    pattern = re.compile(_TOTAL.replace("|", separator).encode())
    totals: dict[int, int] = {}
    for entry in entries:
        if not (found := pattern.fullmatch(entry)):
            counts.sample(entry)
            raise DamagedDump(f"it has an entry that is not a year's totals: {counts.samples[0]}")
        if (year := int(found[1])) in totals:
            raise DamagedDump(f"it has two totals for {year}")
        totals[year] = int(found[2])
    if not any(totals.values()):
        raise DamagedDump("it has no totals")
    return {year: total for year, total in sorted(totals.items()) if total}
