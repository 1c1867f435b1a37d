"""A build's database while it is written. It is always a new file, so nothing deleted lingers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from wordtide.errors import WordtideError
from wordtide.text import identifier, literal, quoted
from wordtide.warehouse import sql
from wordtide.warehouse.comments import comment_on, defined_in
from wordtide.warehouse.sql import Query

MAX_EXAMPLES = 3
# A row group is held in memory until it is full. This is DuckDB's usual size, and its smallest.
ROW_GROUP, WIDE_ROW_GROUP = 122_880, 2048


class Draft:
    """Nobody reads it before it is whole, so it needs no log. Rows with whole series come first."""

    def __init__(self, connection: sql.Connection, file: Path, comments: Mapping[str, str]) -> None:
        self._connection, self._file, self._comments = connection, file, comments
        self._attach(WIDE_ROW_GROUP)
        # Merging half-full row groups would write most rows twice.
        connection.execute("set checkpoint_threshold = '1TB'; set max_vacuum_tasks = 0")

    def _attach(self, rows: int) -> None:
        # Without the storage version, DuckDB 2 writes files that DuckDB 1 cannot open. One before
        # 1.3 would store the macros' lambdas in a syntax that is deprecated.
        options = f"storage_version 'v1.4.0', recovery_mode 'no_wal_writes', row_group_size {rows}"
        attach = f"attach {quoted(str(self._file))} as wordtide ({options})"
        self._connection.execute(f"{attach}; use wordtide")

    def use_narrow_rows(self) -> None:
        """DuckDB takes the size of row groups only when it attaches a file."""
        self._connection.execute("checkpoint; use memory; detach wordtide")
        self._attach(ROW_GROUP)

    def define(self, files: Sequence[str], values: Mapping[str, object]) -> None:
        """Run files that create tables, views or macros."""
        for file in files:
            self._connection.execute(Query(file, **values).text(self._connection))
        for file in files:
            comment_on(self._connection, file, self._comments)
        self._connection.execute("checkpoint")

    def insert(self, table: str, rows: object, columns: Sequence[str] = "*", **labels: str) -> None:
        """`rows` is a relation, or []. `labels` are further columns, with one value each."""
        if rows != []:
            relation = sql.relation(self._connection, "arriving", rows)
            chosen = [*(f"{literal(v)} as {identifier(c)}" for c, v in labels.items()), *columns]
            self._connection.execute(
                f"insert into {defined_in(f'tables/{table}')[1]} by name "
                f"select {', '.join(chosen)} from {relation}"
            )

    def check(self, values: Mapping[str, object]) -> None:
        """A check is a query that must return no rows."""
        for check in sql.names("checks"):
            if failures := examples(self._connection.sql(sql.filled(check, **values))):
                raise WordtideError(
                    f"The new build fails sql/{check}.sql ({failures}), so it is not published.\n"
                    "Run `wordtide score --clean`; if it fails again, report this message."
                )


def examples(rows: sql.Relation) -> str:
    """A few of the rows, as text. Empty if there are none."""
    found = [" ".join(map(str, row)) for row in rows.limit(MAX_EXAMPLES + 1).fetchall()]
    return ", ".join(found[:MAX_EXAMPLES]) + (" and more" if found[MAX_EXAMPLES:] else "")
