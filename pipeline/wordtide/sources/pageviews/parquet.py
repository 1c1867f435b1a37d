"""Records to and from staged Parquet."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from wordtide.sources.pageviews.scanner import Records, Words
from wordtide.sources.pageviews.sorting import title_length
from wordtide.sources.pageviews.titles import MAX_TITLE_BYTES
from wordtide.sources.parquet import list_of, parquet_writer, required, wrapped, wrapped_lists
from wordtide.sources.simd import WIDTH, Bytes, copy_vector, kernel, prefetch

Offsets = NDArray[np.int32]

SCHEMA = required(
    title=pa.string(),
    days=list_of(pa.date32()),
    desktop=list_of(pa.int64()),
    mobile=list_of(pa.int64()),
)
_ENCODINGS = {
    "title": "DELTA_BYTE_ARRAY",
    "days": "DELTA_BINARY_PACKED",
    "desktop": "BYTE_STREAM_SPLIT",
    "mobile": "BYTE_STREAM_SPLIT",
}
_EPOCH = date(1970, 1, 1)


def group_size(width: int) -> int:
    """Titles in a row group, which is what a reader decodes to find one of them."""
    return 1 << 16 if width <= 4 else 1 << 13


def write_views(target: Path, groups: Iterable[Records], days: Sequence[date]) -> None:
    """A row group for each batch. Days without a view are left out, and titles without any."""
    with parquet_writer(target, SCHEMA, ["title"], _ENCODINGS) as writer:
        for records in groups:
            if batch := _batch_of(records, days):
                writer.write_batch(batch)


def read_day(path: Path) -> Iterator[Records]:
    """The records of a staged file that holds one day."""
    with pq.ParquetFile(path, pre_buffer=False, page_checksum_verification=True) as file:
        for batch in file.iter_batches(1 << 14, use_threads=False):
            titles = batch["title"]
            ends = np.frombuffer(titles.buffers()[1], np.int32, len(batch) + 1, 4 * titles.offset)
            text = np.frombuffer(titles.buffers()[2], np.uint8)[ends[0] : ends[-1]]
            lengths = np.diff(ends)
            sizes = 2 + lengths // 8 + 1
            starts = np.cumsum(sizes) - sizes
            words = np.zeros(sizes.sum() + WIDTH // 8, np.int64)
            words[starts] = np.from_dlpack(batch["desktop"].flatten())
            words[starts + 1] = np.from_dlpack(batch["mobile"].flatten())
            shifts = np.repeat(8 * (starts + 2) - (ends[:-1] - ends[0]), lengths)
            words.view(np.uint8)[np.arange(len(text)) + shifts] = text
            yield Records(words, starts.astype(np.uint32))


def _batch_of(records: Records, days: Sequence[date]) -> pa.RecordBatch:
    size = len(records.starts)
    text = np.empty(size * MAX_TITLE_BYTES + WIDTH, np.uint8)
    title_ends, list_ends = np.empty((2, size + 1), np.int32)
    cells = np.empty(size * len(days), np.int32), *np.empty((2, size * len(days)), np.int64)
    first_day = (days[0] - _EPOCH).days
    rows = _columns(records, first_day, len(days), text, title_ends, list_ends, *cells)
    columns = [wrapped(pa.string(), rows, title_ends, text)]
    for kind, values in zip(SCHEMA.types[1:], cells, strict=True):
        columns.append(wrapped_lists(kind, rows, list_ends, values))
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


@kernel
def _columns(
    records: Records,
    first_day: int,
    day_count: int,
    text: Bytes,
    title_ends: Offsets,
    list_ends: Offsets,
    days: NDArray[np.int32],
    desktop: Words,
    mobile: Words,
) -> int:
    """Fill Arrow's buffers. Returns the number of rows."""
    words, starts = records
    rows = cells = title_ends[0] = list_ends[0] = 0
    for record in range(len(starts)):
        ahead = starts[min(record + 16, len(starts) - 1)]
        prefetch(words, ahead)
        prefetch(words, ahead + 2 * day_count + 7)
        start = starts[record]
        for day in range(day_count):
            days[cells] = first_day + day
            desktop[cells], mobile[cells] = words[start + 2 * day], words[start + 2 * day + 1]
            cells += (desktop[cells] | mobile[cells]) != 0
        if cells > list_ends[rows]:
            title = start + 2 * day_count
            length = title_length(words, title)
            for done in range(0, length, WIDTH):
                copy_vector(text, title_ends[rows] + done, words, title + done // 8)
            title_ends[rows + 1], list_ends[rows + 1] = title_ends[rows] + length, cells
            rows += 1
    return rows
