"""A cohort's facts, counts and vectors, as the rows of book_terms and view_terms."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordtide.scoring.columns import lists
from wordtide.scoring.series import DailySeries, Series, varying_of
from wordtide.warehouse.arrays import Array, Mask, Rows, chunks

# A list column of one batch stays small beside the least memory that may be set.
BATCH_CELLS = 1 << 20


def term_rows(facts: Path, series: Series, rows: dict[str, Rows]) -> pa.RecordBatchReader:
    def batches() -> Iterator[pa.RecordBatch]:
        table = pq.ParquetFile(facts).read()
        for ids in chunks(len(table), series.counts.width, BATCH_CELLS):
            columns = {name: table[name].take(ids).combine_chunks() for name in table.column_names}
            yield pa.record_batch(columns | _series_columns(series, ids) | _vectors(rows, ids))

    rest = batches()
    first = next(rest)
    return pa.RecordBatchReader.from_batches(first.schema, chain([first], rest))


def _series_columns(series: Series, ids: Array) -> dict[str, pa.Array]:
    is_seen, counts = series.counts.found(ids)
    varies, values = varying_of(series, is_seen, counts)
    columns = {"counts": lists(is_seen, counts.astype(np.int64, copy=False))}
    for name, statistic in (("mean", np.mean), ("deviation", np.std)):
        columns[name] = _where(varies, statistic(values, axis=1) if len(values) else np.zeros(0))
    if isinstance(series, DailySeries):
        columns["levels"] = lists(is_seen, series.levels(counts))
    return columns


def _where(has: Mask, values: Array) -> pa.Array:
    spread = np.zeros(len(has))
    spread[has] = values
    return pa.array(spread, mask=~has)


def _vectors(rows: dict[str, Rows], ids: Array) -> dict[str, pa.Array]:
    names = [name for name in rows if not name.endswith("_counts") and name != "sense_series"]
    columns = {name: lists(*rows[name].found(ids)) for name in names}
    if "sense_series" in rows:
        starts = np.concatenate([[0], np.cumsum(rows["sense_counts"].present[:, 0])])
        offsets = starts[ids[0] : ids[-1] + 2] if len(ids) else starts[:1]
        senses = lists(*rows["sense_series"].found(np.arange(offsets[0], offsets[-1])))
        relative = (offsets - offsets[0]).astype(np.int32)
        columns["sense_series"] = pa.ListArray.from_arrays(relative, senses)
    return columns
