"""Reading and filling the files in sql/, and opening DuckDB to run them."""

import glob
import re
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, Any, TypeAlias

from wordtide.system.version import PACKAGE
from wordtide.text import Sql, identifier, literal

if TYPE_CHECKING:
    import duckdb

Connection: TypeAlias = "duckdb.DuckDBPyConnection"
Relation: TypeAlias = "duckdb.DuckDBPyRelation"
# A checkout's own folder comes first: an editable install keeps a stale copy in the package.
_CHECKOUT = PACKAGE.parents[1] / "sql"
SQL_DIR = _CHECKOUT if (_CHECKOUT / "macros").is_dir() else PACKAGE / "sql"
# DuckDB names a database after its file, and cannot tell a database from a schema of the same
# name. No file can have this one. The files in sql/ write it as $internal.
INTERNAL = identifier("wordtide/internal")
OFFLINE: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}


@cache
def read(name: str) -> str:
    return (SQL_DIR / f"{name}.sql").read_text(encoding="utf-8")


def names(folder: str = "") -> list[str]:
    paths = (SQL_DIR / folder).rglob("*.sql")
    return sorted(path.relative_to(SQL_DIR).with_suffix("").as_posix() for path in paths)


def filled(name: str, /, **values: object) -> Sql:
    """A file's SQL, with each `$name` replaced by that value as a literal."""
    template, values = Template(read(name)), {"internal": INTERNAL, **values}
    return Sql(
        template.substitute({key: literal(values[key]) for key in template.get_identifiers()})
    )


class Query:
    """A file of sql/, and what fills it in.

    A value is a literal or a relation. A relation is a Query, the path of a Parquet file, a list of
    either, or an Arrow table.
    """

    def __init__(self, name: str, /, **values: object) -> None:
        self.name, self.values = name, values

    def identity(self) -> object:
        return _after_macros(self.name, read), self.values

    def text(self, connection: Connection, locate: Callable[[Path], Path] = Path) -> Sql:
        """Its SQL, for which the connection is given the tables and internal macros."""
        values = {
            name: relation(connection, f"{self.name}/{name}", value, locate)
            for name, value in self.values.items()
        }
        *macros, own = _after_macros(self.name, lambda name: filled(name, **values))
        if INTERNAL in own:
            connection.execute(";\n".join([f"create schema if not exists {INTERNAL}", *macros]))
        return Sql(own)

    def on(self, connection: Connection) -> Relation:
        return connection.sql(self.text(connection))


def relation(
    connection: Connection, name: str, value: Any, locate: Callable[[Path], Path] = Path
) -> object:
    """A relation as SQL, and any other value as it is. An Arrow table goes by `name`."""
    listed = value if isinstance(value, list) and value else [value]
    if isinstance(listed[0], Query):
        texts = (f"(\n{query.text(connection, locate)}\n)" for query in listed)
        return Sql(f"({' union all '.join(texts)})")
    if isinstance(listed[0], Path):
        return parquet(map(locate, listed))
    if hasattr(value, "schema"):
        connection.register(name, value)
        return identifier(name)
    return value


def _after_macros(name: str, text_of: Callable[[str], str]) -> list[str]:
    """The text of the internal macros that a file calls, callees first, and then its own."""
    own = text_of(name)
    called = {f"macros/{m}" for m in re.findall(r'internal"?\.(\w+)\(', own)}
    files = sorted(macro for macro in called - {name} if (SQL_DIR / f"{macro}.sql").exists())
    return [*dict.fromkeys(text for file in files for text in _after_macros(file, text_of)), own]


def parquet(paths: Iterable[Path]) -> Sql:
    """Parquet files as a relation. DuckDB would read `[` or `a=b` in a path as a pattern."""
    files = literal([glob.escape(str(path)) for path in paths])
    return Sql(f"read_parquet({files}, hive_partitioning = false)")


def connect(memory: int, threads: int, spill: Path | str) -> Connection:
    """A private in-memory database that spills to disk past `memory` bytes, unless it is ""."""
    import duckdb  # here, as a run with nothing to do needs none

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


def no_rows(**types: str) -> Sql:
    """An empty relation with these columns, to stand for a source that is not loaded."""
    columns = ", ".join(f"null::{kind} as {name}" for name, kind in types.items())
    return Sql(f"(select {columns} where false)")
