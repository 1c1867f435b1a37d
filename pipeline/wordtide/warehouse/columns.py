"""Moving between Arrow's columns, Python's lists and dense arrays."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from wordtide.warehouse.arrays import Array, Mask


def strings(values: Sequence[str | None]) -> pa.Array:
    return pa.array(values, pa.string())


def numbered(name: str, values: Sequence[str | None]) -> pa.Table:
    """A table of the values and their `position`."""
    return pa.table({"position": np.arange(len(values), dtype=np.int32), name: strings(values)})


def places_in(values: pa.Array, among: pa.Array) -> Array:
    """Where each value is in `among`, or -1."""
    return pc.index_in(values, among).fill_null(-1).to_numpy()


def lists(has: Mask, rows: Array) -> pa.Array:
    """A list column that holds `rows` where `has`, and is NULL elsewhere."""
    offsets = np.concatenate([[0], np.cumsum(has)]) * rows.shape[1]
    values = pa.array(np.ascontiguousarray(rows).reshape(-1))
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values, mask=pa.array(~has))


def add_counts(dense: Array, batch: pa.RecordBatch, axis: Array) -> None:
    """Add rows of (position, points, counts) into `dense`, whose columns are the points of `axis`.

    Points that are not on the axis, which is sorted, are left out.
    """
    positions, points, counts = batch.columns
    if not len(axis) or not len(positions):
        return
    rows = np.repeat(positions.to_numpy().astype(np.int64), pc.list_value_length(points).to_numpy())
    column_of = np.full(axis[-1] - axis[0] + 3, -1)
    column_of[axis - axis[0] + 1] = np.arange(len(axis))
    offsets = points.flatten().cast(pa.int32()).to_numpy() - int(axis[0] - 1)
    columns = column_of.take(offsets, mode="clip")
    cells, values = rows * len(axis) + columns, counts.flatten().to_numpy()
    if not (on_axis := columns >= 0).all():
        cells, values = cells[on_axis], values[on_axis]
    np.add.at(dense.reshape(-1), cells, values.astype(dense.dtype, copy=False))


def read_table(*files: Path) -> pa.Table:
    """Parquet files, end to end. `pq.read_table` would first import Arrow's datasets."""
    return pa.concat_tables(pq.ParquetFile(file).read() for file in files)
