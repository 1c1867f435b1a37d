"""What the staged books and views offer a build. Plain data, saved with the build for queries.

Files are named relative to the warehouse. A staged file's name changes with its content.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from wordtide.settings import Settings
from wordtide.sources.pageviews.calendar import Day, Traffic, choose_days
from wordtide.terms.words import Language
from wordtide.warehouse.arrays import Array, Mask
from wordtide.warehouse.manifest import Manifest, Unit

# Staged files, named below the warehouse, and derived ones.
Files = list[str | Path]
FIRST_YEAR = 1800
FOLDED_ROWS = "rows.parquet"
# The English shard counts, by release and n. Names before 2020 do not say how many there are.
SHARD_COUNTS = {2009: {1: 10, 2: 100}, 2012: {1: 39, 2: 724}}


@dataclass(frozen=True)
class Shards:
    """The loaded shards of one n."""

    n: int
    files: list[str]
    names: list[str]
    expected: int
    is_by_prefix: bool
    # Staged tokens are in lower case only. These hold the rows that folding changes, folded.
    folded: list[Path] = field(default_factory=list)

    @property
    def parquets(self) -> Files:
        """A word's rows are all in these. An unfolded token's are too, but it is no word."""
        return [*self.files, *(folder / FOLDED_ROWS for folder in self.folded)]

    def cover(self, word: str) -> bool:
        """Whether every n-gram that starts with `word`, in any letter case, is loaded."""
        if len(self.names) >= self.expected:
            return True
        start = word[: self.n].ljust(self.n)
        if not self.is_by_prefix or not start.isascii() or not start[0].isalnum():
            return False
        prefix = start[0] if start[0].isdigit() else re.sub("[^a-z]", "_", start)
        return prefix in self.names

    def shortfall(self) -> str:
        if not self.names:
            return f"no {self.n}-grams are loaded"
        return f"only {len(self.names)} of {self.expected} {self.n}-gram shards are loaded"


@dataclass(frozen=True)
class Years:
    """The years that have a total, and the window, whose ends are inclusive."""

    years: list[int]
    totals: list[int]
    window: list[int]

    @cached_property
    def used(self) -> Mask:
        years = np.array(self.years, int)
        return (self.window[0] <= years) & (years <= self.window[1])

    @property
    def used_years(self) -> Array:
        return np.array(self.years, int)[self.used]

    @property
    def used_totals(self) -> Array:
        return np.array(self.totals, np.int64)[self.used]


@dataclass(frozen=True)
class Books:
    unigrams: Shards
    bigrams: Shards
    axis: Years
    language: str

    @property
    def is_loaded(self) -> bool:
        return bool(self.unigrams.files or self.bigrams.files)

    @classmethod
    def from_json(cls, found: dict[str, Any]) -> "Books":
        shards = (Shards(**found[name]) for name in ("unigrams", "bigrams"))
        return cls(next(shards), next(shards), Years(**found["axis"]), found["language"])


@dataclass(frozen=True)
class Batch:
    """Days that are read together, by the file that serves them."""

    days_by_file: dict[str, list[str]]
    partly_used: list[str]  # files that hold other days too
    upper_cased: list[str]  # files of format 1, whose titles all start in upper case
    wiki: str

    @property
    def days(self) -> list[str]:
        return sorted({day for days in self.days_by_file.values() for day in days})


@dataclass(frozen=True)
class Views:
    days: list[Day]
    files: dict[str, str]  # by unit
    day_counts: dict[str, int]  # by file
    wiki: dict[str, str]  # the MediaWiki tables' files
    wiki_code: str
    upper_cased: list[str]  # as in Batch

    @cached_property
    def used(self) -> Mask:
        return np.array([day.is_used for day in self.days], bool)

    @property
    def used_days(self) -> list[Day]:
        return [day for day in self.days if day.is_used]

    @property
    def ordinals(self) -> Array:
        return np.array([date.fromisoformat(day.day).toordinal() for day in self.days], int)

    def batches(self, in_window_only: bool = False, by_year: bool = False) -> list[Batch]:
        """Runs of days, in order: months, but in the last month files, so a new day is its own."""
        last_month = self.days[-1].day[:7] if self.days else ""

        def batch_of(day: Day) -> tuple[str, str]:
            if by_year:
                return day.day[:4], ""
            return day.day[:7], day.units[0] if day.day.startswith(last_month) else ""

        grouped: list[dict[str, list[str]]] = []
        wanted = (day for day in self.days if day.is_in_window or not in_window_only)
        for _, days in groupby(wanted, batch_of):
            grouped.append({})
            for day in days:
                for unit in day.units:
                    grouped[-1].setdefault(self.files[unit], []).append(day.day)
        upper_cased = set(self.upper_cased)
        return [
            Batch(
                batch,
                [file for file, days in batch.items() if len(days) < self.day_counts[file]],
                sorted(upper_cased.intersection(batch)),
                self.wiki_code,
            )
            for batch in grouped
        ]

    @classmethod
    def from_json(cls, found: dict[str, Any]) -> "Views":
        return cls(**{**found, "days": [Day(**day) for day in found["days"]]})


def _file(manifest: Manifest, unit: Unit) -> str:
    return manifest.parquet(unit).relative_to(manifest.root.parent).as_posix()


def shards_of(manifest: Manifest, n: int) -> Shards:
    units = manifest.of_kind(f"{n}grams")
    if not units:
        return Shards(n, [], [], 1, False)
    facts = units[0].facts
    expected = facts["shards"] or SHARD_COUNTS[facts["release"]][n]
    files, names = [_file(manifest, u) for u in units], [u.facts["shard"] for u in units]
    return Shards(n, files, names, expected, facts["release"] == 2012)


def books_of(manifest: Manifest, settings: Settings, language: Language) -> Books:
    totals: dict[int, int] = {}
    for unit in manifest.of_kind("totals")[:1]:
        table = pq.ParquetFile(manifest.parquet(unit)).read().to_pydict()
        totals = {y: n for y, n in zip(table["year"], table["match_count"], strict=True) if n > 0}
    years = sorted(totals)
    window = settings.series.years or (FIRST_YEAR, max(years, default=9999))
    return Books(
        shards_of(manifest, 1),
        shards_of(manifest, 2),
        Years(years, [totals[year] for year in years], list(window)),
        language.code,
    )


def views_of(
    manifest: Manifest,
    settings: Settings,
    wiki: str,
    traffic_of: Callable[[dict[str, str]], Traffic],
) -> Views:
    units = manifest.views_of(wiki)
    files = {unit.id: _file(manifest, unit) for unit in units}
    tables = {unit.facts["table"] for unit in manifest.of_kind("wiki")}
    newest = {table: manifest.wiki_table(table) for table in sorted(tables)}
    return Views(
        choose_days(units, settings.series.days, traffic_of(files)),
        files,
        {files[unit.id]: len(unit.days) for unit in units},
        {table: _file(manifest, unit) for table, unit in newest.items() if unit},
        wiki,
        [files[unit.id] for unit in units if "capitals" not in unit.facts],
    )
