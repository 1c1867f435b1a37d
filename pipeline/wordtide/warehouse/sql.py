"""Reading and filling the files in sql/, and opening DuckDB to run them."""

import glob
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Template

import duckdb

from wordtide.system.version import PACKAGE
from wordtide.text import Sql, identifier, literal

Connection = duckdb.DuckDBPyConnection
# A checkout's own folder comes first: an editable install keeps a stale copy in the package.
_CHECKOUT = PACKAGE.parents[1] / "sql"
SQL_DIR = _CHECKOUT if (_CHECKOUT / "macros").is_dir() else PACKAGE / "sql"
# DuckDB names a database after its file, and cannot tell a database from a schema of the same
# name. No file can have this one. The files in sql/ write it as $internal.
INTERNAL = identifier("wordtide/internal")
OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}


@cache
def source(name: str) -> str:
    return (SQL_DIR / f"{name}.sql").read_text(encoding="utf-8")


def names(folder: str = "") -> list[str]:
    paths = (SQL_DIR / folder).rglob("*.sql")
    return sorted(path.relative_to(SQL_DIR).with_suffix("").as_posix() for path in paths)


def filled(name: str, /, **values: object) -> Sql:
    """A file's SQL, with each `$name` replaced by that value as a literal."""
    template, values = Template(source(name)), {"internal": INTERNAL, **values}
    return Sql(
        template.substitute({key: literal(values[key]) for key in template.get_identifiers()})
    )


def nested(name: str, /, **values: object) -> Sql:
    """`filled`, as a subquery."""
    return Sql(f"(\n{filled(name, **values)}\n)")


def parquet(paths: Iterable[Path]) -> Sql:
    """Parquet files as a relation. DuckDB would read `[` or `a=b` in a path as a pattern."""
    files = literal([glob.escape(str(path)) for path in paths])
    return Sql(f"read_parquet({files}, hive_partitioning = false)")


def connect(memory: int, threads: int, spill: Path) -> Connection:
    """A private in-memory database that spills to disk past `memory` bytes."""
    connection = duckdb.connect(
        config={
            **OFFLINE,
            "memory_limit": f"{memory}B",
            "threads": threads,
            "temp_directory": str(spill),
        }
    )
    connection.execute("set enable_progress_bar = false")
    # Lets a join on a few thousand terms skip the row groups of a sorted file.
    connection.execute("set dynamic_or_filter_threshold = 2000")
    return connection


def define(connection: Connection, name: str, /, **values: object) -> None:
    """Run a file that creates a table, view or macro."""
    connection.execute(f"create schema if not exists {INTERNAL}").execute(filled(name, **values))


def copy_to(connection: Connection, query: str, target: Path) -> None:
    connection.sql(query).write_parquet(str(target), compression="lz4")


def no_rows(**types: str) -> Sql:
    """An empty relation with these columns, to stand for a source that is not loaded."""
    columns = ", ".join(f"null::{kind} as {name}" for name, kind in types.items())
    return Sql(f"(select {columns} where false)")
