"""A published build, open for reading. Light to import: a stored answer needs only DuckDB."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakSet

import duckdb

from wordtide.errors import UsageError, WordtideError, did_you_mean
from wordtide.system.atomic import unique_name
from wordtide.system.limits import address_limit, threads_within
from wordtide.system.temporary import TemporaryFolder, remove_with
from wordtide.terms.words import Language
from wordtide.text import literal, quoted
from wordtide.warehouse import sql
from wordtide.warehouse.builds import current_build, record_of
from wordtide.warehouse.folder import (
    DATABASE,
    DEFAULT_WAREHOUSE,
    WAREHOUSE_VARIABLE,
    Warehouse,
)
from wordtide.warehouse.migrations import MIGRATIONS


class Answer(NamedTuple):
    """A few rows, without the cost of importing a frame library."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    note: str | None = None


@contextmanager
def query_errors() -> Iterator[None]:
    """A failure of a user's own SQL is theirs to act on."""
    try:
        yield
    except duckdb.Error as error:
        raise WordtideError(str(error).split("\n\n")[0].strip()) from None


class Published:
    def __init__(self, root: Path | str | None) -> None:
        self.warehouse = Warehouse(root or os.environ.get(WAREHOUSE_VARIABLE) or DEFAULT_WAREHOUSE)
        folder = current_build(self.warehouse)
        if folder is None:
            raise WordtideError(
                f"Nothing is published in {self.warehouse.root}.\n"
                "Run `wordtide ingest` and `wordtide score`, or give --warehouse."
            )
        self.folder = folder
        # Attached, not opened, so that the user's own connection may have other settings.
        threads = {"threads": threads_within(limit)} if (limit := address_limit()) else {}
        self.connection = duckdb.connect(config={**sql.OFFLINE, **threads, "temp_directory": ""})
        try:
            self.connection.execute(
                f"attach {quoted(str(folder / DATABASE))} as wordtide (read_only); use wordtide; "
                "set enable_progress_bar = false"
            )
        except duckdb.Error as error:
            self.warehouse.refuse_odd_path()
            cause = str(error).partition("\n")[0]
            advice = "If a client has it open for writing, reopen it there read-only"
            raise WordtideError(f"{cause}\n{advice}; if not, run `wordtide score`.") from None
        self.record = record_of(folder)
        if migration := MIGRATIONS.get(self.about["format_version"]):
            self.connection.execute(f"attach ':memory:' as {sql.INTERNAL}")
            self.connection.execute(sql.filled(migration.views))
        self.folders: WeakSet[TemporaryFolder] = WeakSet()
        self.loaded: Any = None  # kept here by queries/scope.py

    def temporary_folder(self) -> TemporaryFolder:
        """It lasts as long as it is referred to, and until `close` at most."""
        self.folders.add(folder := TemporaryFolder())
        return folder

    def close(self) -> None:
        self.connection.close()
        for folder in list(self.folders):
            folder.remove()

    def answer(self, query: str) -> Answer:
        result = self.connection.execute(query)
        return Answer([column[0] for column in result.description], result.fetchall())

    def records(self, query: str) -> list[dict[str, Any]]:
        columns, rows, _ = self.answer(query)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def row(self, query: str) -> dict[str, Any]:
        return self.records(query)[0]

    @cached_property
    def about(self) -> dict[str, Any]:
        return self.row("select * exclude (built_at) from build")

    @cached_property
    def language(self) -> Language:
        return Language(self.about.get("language", "en"), self.about["wiki"] or "en")

    @cached_property
    def measures(self) -> dict[str, dict[str, Any]]:
        found = self.records("select * exclude (random_scores) from measures")
        return {row["measure"]: row for row in found}

    @property
    def built(self) -> list[str]:
        return [name for name, measure in self.measures.items() if measure["reason"] is None]

    def measure_named(self, name: str | None) -> str:
        """A measure that this build has. None is the default one."""
        name = name.lower() if name else self.about["default_measure"]
        if name not in self.measures:
            raise UsageError(f"There is no measure {name}.{did_you_mean(name, self.measures)}")
        if reason := self.measures[name]["reason"]:
            raise WordtideError(f"This build has no {name}: {reason}.")
        return name

    def vocabulary(self, name: str) -> list[str] | None:
        query = f"select word from vocabularies where vocabulary = {literal(name)}"
        return [word for (word,) in self.connection.execute(query).fetchall()] or None

    def spellings(self, word: str) -> list[str]:
        """The lexicon words that are spelled most like this one."""
        found = self.connection.execute(sql.filled("queries/spellings", word=word))
        return [near for (near,) in found.fetchall()]

    @cached_property
    def spilling(self) -> sql.Connection:
        """The connection, for queries of any size. It spills outside the warehouse."""
        import tempfile

        spill = Path(tempfile.gettempdir(), f"wordtide-{unique_name()}")
        remove_with(self, spill)  # DuckDB makes it at need, and removes it unless it is interrupted
        self.connection.execute(f"set temp_directory = {quoted(str(spill))}")
        return self.connection
