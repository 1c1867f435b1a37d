"""Writing and checking a build's database. It is always a new file, so nothing deleted lingers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.text import Sql, identifier, literal, quoted
from wordtide.warehouse import sql
from wordtide.warehouse.comments import comment_on, defined_in
from wordtide.warehouse.derived import Work

MAX_EXAMPLES = 3
# A row group is held in memory until it is full. This is DuckDB's usual size, and its smallest.
ROW_GROUP, WIDE_ROW_GROUP = 122_880, 2048


@dataclass(frozen=True)
class Part:
    """Rows of one table."""

    rows: Sql | Callable[[], object]  # a relation, or a function that makes an Arrow one
    label: Mapping[str, str] = field(default_factory=dict)  # further columns, with one value each
    is_wide: bool = False  # with whole series in each row


@contextmanager
def created(work: Work, file: Path) -> Iterator[sql.Connection]:
    """A draft database, for writing. Nobody reads it before it is whole, so it needs no log."""
    with work.connect() as connection:
        _attach(connection, file, WIDE_ROW_GROUP)
        # Merging half-full row groups would write most rows twice.
        connection.execute("set checkpoint_threshold = '1TB'; set max_vacuum_tasks = 0")
        yield connection
        connection.execute("checkpoint")


def _attach(connection: sql.Connection, file: Path, row_group: int) -> None:
    # Without the storage version, DuckDB 2 writes files that DuckDB 1 cannot open. One before 1.3
    # would store the macros' lambdas in a syntax that is deprecated.
    options = f"storage_version 'v1.4.0', recovery_mode 'no_wal_writes', row_group_size {row_group}"
    connection.execute(f"attach {quoted(str(file))} as wordtide ({options}); use wordtide")


def load_tables(
    connection: sql.Connection,
    file: Path,
    tables: Mapping[str, Sequence[Part]],
    advance: Callable[[float], None],
) -> None:
    """Create and fill these tables of sql/tables."""

    def load(is_wide: bool) -> None:
        for table, parts in tables.items():
            for part in parts:
                if part.is_wide == is_wide:
                    _insert(connection, defined_in(f"tables/{table}")[1], part)
            advance(0.5)

    define_all(connection, [f"tables/{table}" for table in tables], {})
    load(is_wide=True)
    # DuckDB takes the size of row groups only when it attaches a file.
    connection.execute("checkpoint; use memory; detach wordtide")
    _attach(connection, file, ROW_GROUP)
    load(is_wide=False)


def _insert(connection: sql.Connection, table: str, part: Part) -> None:
    rows = part.rows
    if callable(rows):
        connection.register("arriving", rows())
        rows = Sql("arriving")
    labels = [f"{literal(value)} as {identifier(column)}" for column, value in part.label.items()]
    connection.execute(
        f"insert into {table} by name select {', '.join([*labels, '*'])} from {rows}"
    )
    connection.unregister("arriving")


def define_all(
    connection: sql.Connection, files: Sequence[str], values: Mapping[str, object]
) -> None:
    for file in files:
        sql.define(connection, file, **values)
        comment_on(connection, file)


def failures_of(connection: sql.Connection, check: str, **values: object) -> str:
    """A few of the rows that a check returns, as text. Empty if it passes."""
    rows = connection.sql(sql.filled(check, **values)).limit(MAX_EXAMPLES + 1).fetchall()
    examples = [" ".join(map(str, row)) for row in rows[:MAX_EXAMPLES]]
    return ", ".join(examples) + (" and more" if len(rows) > MAX_EXAMPLES else "")


def run_checks(connection: sql.Connection, values: Mapping[str, object]) -> None:
    """A check is a query that must return no rows."""
    for check in sql.names("checks"):
        if failures := failures_of(connection, check, **values):
            raise WordtideError(
                f"The new build fails sql/{check}.sql ({failures}), so it is not published.\n"
                "Run `wordtide score --clean`; if it fails again, report this message."
            )
