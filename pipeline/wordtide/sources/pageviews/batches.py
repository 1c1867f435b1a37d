"""Reading the staged views in batches of days.

Each batch keeps extracts: the counts of some articles, read from the staged files once. A new
article adds an extract to every batch, and a new day adds a batch, so nothing is read twice.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.feather

from wordtide.sources.pageviews.calendar import Day
from wordtide.warehouse.arrays import Array, Mask, Rows, StoredRows, chunks
from wordtide.warehouse.columns import add_counts, numbered, places_in, strings
from wordtide.warehouse.derived import Derived, Naming, Work, key_of, step, value_in
from wordtide.warehouse.sql import Query

MAX_EXTRACTS = 8
BATCH_ROWS = 1 << 16
_ARTICLES = "articles.arrow"
_SQL = "derive/article_days"


class ViewsFile(NamedTuple):
    path: Path
    days: int
    is_upper_cased: bool  # as format 1 staged every title's first letter


class Batch(NamedTuple):
    days: list[str]
    served: list[Query]  # the staged rows, with each file cut to the days that it serves


def batches_of(
    days: list[Day], files: Mapping[str, ViewsFile], last_month: str, by_year: bool = False
) -> list[Batch]:
    """Runs of days, in order: months, but in the last month files, so a new day is its own."""

    def run_of(day: Day) -> tuple[str, str]:
        if by_year:
            return day.day[:4], ""
        return day.day[:7], day.receipts[0] if day.day.startswith(last_month) else ""

    return [_batch(list(run), files) for _, run in groupby(days, run_of)]


def _batch(days: list[Day], files: Mapping[str, ViewsFile]) -> Batch:
    served: dict[ViewsFile, list[date]] = defaultdict(list)
    for day in days:
        for receipt in day.receipts:
            served[files[receipt]].append(date.fromisoformat(day.day))
    alike: dict[tuple[bool, tuple[date, ...]], list[Path]] = defaultdict(list)
    for file, own in served.items():
        alike[file.is_upper_cased, tuple(own) if len(own) < file.days else ()].append(file.path)
    queries = [
        Query(
            "derive/served_views",
            staged=paths,
            days=cut,
            serves_all=not cut,
            upper_cases=is_upper,
        )
        for (is_upper, cut), paths in alike.items()
    ]
    return Batch([day.day for day in days], queries)


@dataclass(frozen=True)
class Extracts:
    """For each batch, in day order, the folders that together hold every wanted article."""

    batch_keys: list[str]
    folders: list[list[Path]]

    def identity(self) -> object:
        """Which folders hold the counts depends on history; the counts themselves do not."""
        return self.batch_keys

    def counts(self, derived: Derived, articles: list[str]) -> Rows:
        """Views on each loaded day, for each article that has any."""
        return StoredRows((derived.get(_daily_counts, self, articles),))


def extract(
    derived: Derived, batches: list[Batch], spellings: dict[str, object], articles: Iterable[str]
) -> Extracts:
    """`spellings` are the relations by which derive/article_days finds an article's titles."""
    wanted = strings(sorted(set(articles)))
    keys = [key_of(_extract, Query(_SQL, **spellings), batch) for batch in batches]
    held: dict[str, list[Path]] = {key: [] for key in keys}
    for folder in derived.made_by(_extract):
        held.get(value_in(folder)["batch"], []).append(folder)
    derived.used.update(folder for folders in held.values() for folder in folders)

    missing: dict[tuple[str, ...], list[str]] = {}  # most batches lack the same articles
    calls = {}
    for batch, key in zip(batches, keys, strict=True):
        if (lists := tuple(sorted(map(_list_key, held[key])))) not in missing:
            missing[lists] = wanted.filter(places_in(wanted, _articles(held[key])) < 0).to_pylist()
        if missing[lists] or not held[key]:
            calls[key] = (key, batch, spellings, missing[lists])
    for key, folder in zip(calls, derived.map(_extract, list(calls.values())), strict=True):
        held[key].append(folder)

    for key, folders in held.items():
        if len(folders) > MAX_EXTRACTS:
            naming = Naming("Merging daily views", "extract")
            held[key] = [derived.get(_merged, key, folders, wanted.to_pylist(), naming=naming)]
            derived.drop(folders)
    return Extracts(keys, list(held.values()))


def _articles(folders: list[Path]) -> pa.Array:
    tables = (pa.feather.read_table(folder / _ARTICLES) for folder in folders)
    return pa.concat_arrays([strings([]), *(table["article"].combine_chunks() for table in tables)])


def _list_key(folder: Path) -> str:
    return value_in(folder)["articles"]


def _save(folder: Path, key: str, articles: list[str], counts: Array) -> dict[str, str]:
    pa.feather.write_feather(pa.table({"article": strings(articles)}), folder / _ARTICLES)
    is_seen = np.asarray(counts.any(axis=1))
    narrow = counts.astype(np.int32) if counts.max(initial=0) < 1 << 31 else counts
    StoredRows.write(folder, [(is_seen, narrow[is_seen])])
    return {"batch": key, "articles": key_of(articles)}


@step("Reading daily views", _SQL)
def _extract(
    work: Work, key: str, batch: Batch, spellings: dict[str, object], articles: list[str]
) -> dict[str, str]:
    days = np.array(batch.days, "datetime64[D]").astype(int)
    counts = np.zeros((len(articles), len(days)), np.int64)
    query = Query(_SQL, served=batch.served, articles=numbered("article", articles), **spellings)
    with work.run(query) as found:
        for rows in found.to_arrow_reader(BATCH_ROWS):
            add_counts(counts, rows, days)
    return _save(work.out, key, articles, counts)


def _merged(work: Work, key: str, folders: list[Path], articles: list[str]) -> dict[str, str]:
    places = places_in(strings(articles), _articles(folders))
    return _save(work.out, key, articles, StoredRows(tuple(folders)).take(places))


@step("Building daily series")
def _daily_counts(work: Work, extracts: Extracts, articles: list[str]) -> None:
    known: dict[tuple[str, ...], Array] = {}  # most batches hold the same lists
    located, is_seen = [], np.zeros(len(articles), bool)
    for folders in (sorted(folders, key=_list_key) for folders in extracts.folders):
        if (lists := tuple(map(_list_key, folders))) not in known:
            known[lists] = places_in(strings(articles), _articles(folders))
        located.append((rows := StoredRows(tuple(folders)), known[lists]))
        is_seen |= rows.has[known[lists]]

    def runs() -> Iterator[tuple[Mask, Array]]:
        for run in chunks(len(articles), sum(rows.width for rows, _ in located)):
            seen = run[is_seen[run]]
            columns = [rows.take(places[seen]) for rows, places in located]
            yield is_seen[run], np.hstack(columns or [np.zeros((0, 0), np.int32)])

    StoredRows.write(work.out, runs())
