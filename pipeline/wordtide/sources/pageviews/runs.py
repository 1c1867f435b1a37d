"""Adding up any number of records in bounded memory, by way of sorted runs on disk."""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa

from wordtide.sources.pageviews.scanner import Records
from wordtide.sources.pageviews.sorting import MERGE_RECORDS, merged
from wordtide.sources.pageviews.totals import TitleTotals

# What a task holds beside its table: bzip2 blocks, a row group and its encoded pages.
_OTHER_BYTES = 64 << 20
# What a run holds while it is merged: LZ4's buffers, and a batch in and out.
_RUN_BYTES = 6 << 20
# Each is an open file, and some systems allow a process only 256.
_MAX_MERGED_RUNS = 16


class SortedTotals:
    """Views by title. What does not fit in `memory` goes to files named after `stem`."""

    def __init__(self, width: int, memory: int, stem: Path) -> None:
        self._width, self._room = width, max(memory - _OTHER_BYTES, memory // 4)
        self._table = TitleTotals(width, self._room)
        self._names = (stem.with_name(f"{stem.name}.run{number}") for number in count())
        self._runs: list[Path] = []

    def close(self) -> None:
        for run in self._runs:
            run.unlink(missing_ok=True)

    def add(self, records: Records) -> None:
        self._table.add(records)
        if self._table.is_full:
            self._spill([self._drained(MERGE_RECORDS)])

    def in_order(self, size: int, others: Sequence[Iterator[Records]] = ()) -> Iterator[Records]:
        """Each title once, in batches of `size`. `others` are sorted runs to add."""
        if not self._runs:
            held = self._drained(size)
            return merged([held, *others], self._width, size) if others else held
        self._spill([self._drained(MERGE_RECORDS)])
        most = min(max(2, self._room // _RUN_BYTES), _MAX_MERGED_RUNS)
        while len(self._runs) > most:
            oldest = self._runs[: min(most, len(self._runs) - most + 1)]
            self._spill(list(map(_read_run, oldest)))
            for _ in oldest:
                self._runs.pop(0).unlink()
        return merged([*map(_read_run, self._runs), *others], self._width, size)

    def _drained(self, size: int) -> Iterator[Records]:
        words, starts = self._table.drain()
        for at in range(0, len(starts), size):
            yield Records(words, starts[at : at + size])

    def _spill(self, runs: Sequence[Iterator[Records]]) -> None:
        self._runs.append(next(self._names))
        # Most counts of a monthly record are zero, so packing saves most of the disk.
        with pa.output_stream(self._runs[-1], compression="lz4") as file:
            for words, starts in merged(runs, self._width, MERGE_RECORDS):
                for array in (np.array([words.nbytes, starts.nbytes], np.int64), words, starts):
                    file.write(array)


def _read_run(path: Path) -> Iterator[Records]:
    with pa.input_stream(path, compression="lz4") as file:
        while sizes := file.read(16):
            # Writable copies, or numba would compile the kernels again for read-only arrays.
            words, starts = (bytearray(file.read(size)) for size in memoryview(sizes).cast("q"))
            yield Records(np.frombuffer(words, np.int64), np.frombuffer(starts, np.uint32))
