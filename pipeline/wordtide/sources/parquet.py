"""How staged Parquet files are written. The same rows always give the same bytes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ZSTD_LEVEL = 1


def required(**columns: pa.DataType) -> pa.Schema:
    """A schema without NULLs, which spares the writer a level for each value."""
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in columns.items()])


def list_of(kind: pa.DataType) -> pa.DataType:
    """A list type without NULL elements."""
    return pa.list_(pa.field("element", kind, nullable=False))


@contextmanager
def parquet_writer(
    target: Path,
    schema: pa.Schema,
    keys: Sequence[str] = (),
    encodings: Mapping[str, str] | None = None,
) -> Iterator[pq.ParquetWriter]:
    """A writer on which each `write_table` or `write_batch` starts a row group.

    Only `keys` get statistics, by which readers skip row groups. `encodings` maps a column to a
    Parquet encoding, or to "DICTIONARY"; the others are PLAIN. A failed write raises OSError.
    """
    chosen = {_leaf(schema.field(name)): how for name, how in (encodings or {}).items()}
    with (
        pa.OSFile(str(target), "wb") as sink,
        pq.ParquetWriter(
            sink,
            schema,
            compression="zstd",
            compression_level=ZSTD_LEVEL,
            use_dictionary=[leaf for leaf, how in chosen.items() if how == "DICTIONARY"],
            column_encoding={leaf: how for leaf, how in chosen.items() if how != "DICTIONARY"},
            write_statistics=list(keys),
            write_page_checksum=True,
            store_schema=False,
        ) as writer,
    ):
        yield writer


def _leaf(column: pa.Field) -> str:
    return f"{column.name}.list.element" if pa.types.is_list(column.type) else column.name


def wrapped(kind: pa.DataType, length: int, *buffers: object) -> pa.Array:
    """An array over buffers. `pa.array` would first import pandas, wherever that is installed."""
    return pa.Array.from_buffers(kind, length, [None, *map(pa.py_buffer, buffers)])


def wrapped_lists(kind: pa.DataType, length: int, offsets: Any, values: object) -> pa.Array:
    elements = wrapped(kind.value_type, int(offsets[length]), values)
    return pa.Array.from_buffers(kind, length, [None, pa.py_buffer(offsets)], children=[elements])
