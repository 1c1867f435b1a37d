"""The daily views of any articles.

Each batch of days keeps pieces: the counts of some articles, read from the staged files once. A
new article adds a piece to every batch, and a new day adds a batch, so nothing is read twice.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.feather

from wordtide.scoring.articles import redirect_relation, served_views, upper_cased_letters
from wordtide.scoring.columns import add_counts, numbered, places_in, strings
from wordtide.scoring.sources import Batch, Views
from wordtide.warehouse import sql
from wordtide.warehouse.arrays import Array, Mask, Rows, chunks
from wordtide.warehouse.derived import Derived, Work, key_of, step

MAX_PIECES = 8
FEW_ARTICLES = 20_000
BATCH_ROWS = 1 << 16
EPOCH = date(1970, 1, 1).toordinal()
_PIECE_SQL = ("derive/article_titles", "derive/article_days", "derive/served_views")


@dataclass(frozen=True)
class Pieces:
    """For each batch, in day order, the folders that together hold every wanted article."""

    batches: list[Batch]
    redirects: Path | None
    folders: list[list[Path]]

    def identity(self) -> object:
        """Which pieces hold the counts depends on history; the counts themselves do not."""
        return self.batches, self.redirects, [sql.source(name) for name in _PIECE_SQL]


def read_pieces(
    derived: Derived, views: Views, redirects: Path | None, articles: Sequence[str], is_kept: bool
) -> Pieces:
    """`is_kept` says that later runs will build on the pieces."""
    wanted = strings(sorted(set(articles)))
    # A few articles cost less to read than a task does to start.
    batches = views.batches(by_year=len(wanted) <= FEW_ARTICLES and not is_kept)
    groups = [key_of(Pieces([batch], redirects, [])) for batch in batches]
    existing = derived.groups()
    held = {group: existing.get(group, []) for group in groups}
    derived.used.update(piece for pieces in held.values() for piece in pieces)

    missing: dict[tuple[str, ...], list[str]] = {}  # most batches lack the same articles
    calls = {}
    for batch, group in zip(batches, groups, strict=True):
        lists = tuple(sorted(map(_list_key, held[group])))
        if lists not in missing:
            have = pa.concat_arrays([wanted[:0], *map(_articles, held[group])])
            missing[lists] = wanted.filter(places_in(wanted, have) < 0).to_pylist()
        if missing[lists] or not held[group]:
            calls[group] = (batch, redirects, missing[lists])
    added = derived.map(_piece, list(calls.values()), list(calls))
    for group, piece in zip(calls, added, strict=True):
        held[group].append(piece)

    for group, pieces in held.items():
        if len(pieces) > MAX_PIECES:
            held[group] = [derived.get(_merged, pieces, wanted.to_pylist(), group=group)]
            derived.used.difference_update(pieces)
    return Pieces(batches, redirects, [held[group] for group in groups])


def _articles(piece: Path) -> pa.Array:
    return pa.feather.read_table(piece / "articles.arrow")["article"].combine_chunks()


def _list_key(piece: Path) -> str:
    return (piece / "articles.key").read_text()


def _save_piece(folder: Path, articles: list[str], counts: Array) -> None:
    pa.feather.write_feather(pa.table({"article": strings(articles)}), folder / "articles.arrow")
    (folder / "articles.key").write_text(key_of(articles))
    is_seen = np.asarray(counts.any(axis=1))
    narrow = counts.astype(np.int32) if counts.max(initial=0) < 1 << 31 else counts
    Rows.write(folder, [(is_seen, narrow[is_seen])])


@step("Reading daily views", *_PIECE_SQL)
def _piece(work: Work, batch: Batch, redirects: Path | None, articles: list[str]) -> None:
    days = np.array([date.fromisoformat(day).toordinal() - EPOCH for day in batch.days])
    counts = np.zeros((len(articles), len(days)), np.int64)
    tables = {"articles": numbered("article", articles), "letters": upper_cased_letters(batch.wiki)}
    with work.connect(**tables) as connection:
        titles = sql.filled("derive/article_titles", redirects=redirect_relation(redirects))
        connection.execute(f"create table titles as {titles}")
        query = sql.filled("derive/article_days", served=served_views(work, batch))
        for rows in connection.sql(query).to_arrow_reader(BATCH_ROWS):
            add_counts(counts, rows, days)
    _save_piece(work.out, articles, counts)


@step("Merging daily views")
def _merged(work: Work, pieces: list[Path], articles: list[str]) -> None:
    rows, places = _located(pieces, strings(articles), {})
    _save_piece(work.out, articles, rows.take(places))


def _located(
    pieces: list[Path], articles: pa.Array, known: dict[tuple[str, ...], Array]
) -> tuple[Rows, Array]:
    """The pieces end to end, and where each article is in them."""
    pieces = sorted(pieces, key=_list_key)
    lists = tuple(map(_list_key, pieces))
    if lists not in known:
        known[lists] = places_in(articles, pa.concat_arrays(list(map(_articles, pieces))))
    return Rows(tuple(pieces)), known[lists]


def daily_counts(derived: Derived, pieces: Pieces, articles: list[str]) -> Rows:
    """Views on each loaded day, for each article that has any."""
    return Rows((derived.get(_daily_counts, pieces, articles),))


@step("Building daily series")
def _daily_counts(work: Work, pieces: Pieces, articles: list[str]) -> None:
    wanted = strings(articles)
    known: dict[tuple[str, ...], Array] = {}
    located = [_located(folders, wanted, known) for folders in pieces.folders]
    is_seen = np.zeros(len(articles), bool)
    for rows, places in located:
        is_seen |= rows.has[places]

    def runs() -> Iterator[tuple[Mask, Array]]:
        for run in chunks(len(articles), sum(rows.width for rows, _ in located)):
            seen = run[is_seen[run]]
            yield is_seen[run], np.hstack([rows.take(places[seen]) for rows, places in located])

    Rows.write(work.out, runs())
