"""Every measure for listed pairs of terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl
import pyarrow as pa

from wordtide.era import Era
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.scoring import facts
from wordtide.scoring.columns import strings
from wordtide.scoring.lexicon import typed_term
from wordtide.scoring.pair_query import pair_query, percentile_sql
from wordtide.scoring.profiles import closest_senses, paired_distances_of
from wordtide.text import Sql
from wordtide.warehouse.arrays import Array


@dataclass(frozen=True)
class Pairs:
    scope: Scope
    a: Array  # places in the scope
    b: Array

    @classmethod
    def of(
        cls, build: Published, firsts: Sequence[str], seconds: Sequence[str], era: Era
    ) -> "Pairs":
        terms = [
            typed_term(typed, build.language) for typed in dict.fromkeys(chain(firsts, seconds))
        ]
        scope = Scope(build, terms, era)
        places = dict(zip((term.typed for term in terms), scope.ids(terms).tolist(), strict=True))
        a, b = (np.array([places[typed] for typed in side], int) for side in (firsts, seconds))
        return cls(scope, a, b)

    def scored(self) -> pl.DataFrame:
        """A row for each pair, in order, with the columns of the macro `pair`."""
        scope, a, b = self.scope, self.a, self.b
        words = scope.book_facts["word"]
        columns = {"position": np.arange(len(a)), "id_a": a, "id_b": b}
        for name, side in (("word_a", a), ("word_b", b)):
            columns[name] = words.take(pa.array(side, mask=side < 0)).fill_null("")
        distances = _distances(scope, a, b)
        ids = np.setdiff1d(np.union1d(a, b), [-1])
        book_terms, view_terms = _facts(scope, ids)
        # A word has a row of views for each of its articles, but one of books.
        book_terms = book_terms.take(np.unique(scope.word_ids[ids], return_index=True)[1])
        relations = {
            "pairs": scope.table("pairs", pa.table(columns | distances)),
            "book_terms": scope.table("book_terms", book_terms),
            "view_terms": scope.table("view_terms", view_terms.append_column("id", pa.array(ids))),
            **{f"is_article_{s}": Sql(f"pairs.id_{s} = views_{s}.id") for s in "ab"},
            "cooccurrences": scope.cooccurrences(book_terms["word"].to_pylist()),
        }
        default = scope.recipe.default_measure
        query = pair_query(
            relations,
            {signal: Sql(f"pairs.{signal}") for signal in distances},
            scope.scoring,
            scope.counted,
            scope.totals(),
            scope.recipe.basis.books.bigrams,
            percentile_sql(default, scope.random_scores(default)),
        )
        return scope.build.connection.sql(f"from {query}").pl().sort("position").drop("position")


def _distances(scope: Scope, a: Array, b: Array) -> dict[str, pa.Array]:
    is_whole = (a >= 0) & (b >= 0)
    a, b = a[is_whole], b[is_whole]
    places = pa.array(np.cumsum(is_whole) - 1, mask=~is_whole)

    def column(values: Array) -> pa.Array:
        return pa.array(values.astype(np.float64), from_pandas=True).take(places)

    columns = {}
    for name in scope.recipe.basis.signals:
        if name == "sense_series" and name in scope.signals:
            distances, *senses = closest_senses(scope.signals, scope.scoring.metric, a, b)
            which = [pa.array(sense + 1, mask=sense < 0).take(places) for sense in senses]
            parts = [column(distances), *which]
            columns[name] = pa.StructArray.from_arrays(parts, ["distance", "a", "b"])
        elif name in scope.signals:
            metric = scope.scoring.metric_of(name)
            columns[name] = column(paired_distances_of(scope.signals[name], metric, a, b))
    return columns


def _facts(scope: Scope, ids: Array) -> tuple[pa.Table, pa.Table]:
    """The terms' rows of book_terms and view_terms. In an era, the reasons are the era's."""
    books, views = scope.book_facts.take(ids), scope.view_facts.take(ids)
    if not scope.era:
        return books, views
    rows, words, basis = scope.recipe.rows, books["word"].to_pylist(), scope.recipe.basis
    has = {name: signal.found(ids)[0] for name, signal in scope.signals.items()}
    has |= {name: rows[name].has[ids] for name in ("book_counts", "view_counts")}
    nothing = [None] * len(ids)
    left_out = [m for m in scope.recipe.measures if m not in scope.measures]
    articles = views["article"].to_pylist()
    books = _replaced(
        books,
        books_reason=strings(
            facts.books_reasons(None, basis.books, words, has) if scope.era.years else nothing
        ),
        context_reason=strings(
            [f"this era has no {', '.join(left_out)}" if left_out else None] * len(ids)
        ),
        bigrams_reason=books["bigrams_reason"] if scope.counted else strings(nothing),
        is_composed=pa.array(np.zeros(len(ids), bool)),
    )
    reasons = facts.views_reasons(None, words, articles, has) if scope.era.days else nothing
    return books, _replaced(views, views_reason=strings(reasons))


def _replaced(table: pa.Table, **columns: pa.Array) -> pa.Table:
    return pa.table({name: columns.get(name, table[name]) for name in table.column_names})


def only_measures(scored: pl.DataFrame, measures: list[str], build: Published) -> pl.DataFrame:
    """With a reason only where one of them is missing or comes from a phrase's words."""
    is_explained = pl.any_horizontal(pl.col(measures).is_null(), "is_composed")
    percentile = ["percentile"] if build.facts["default_measure"] in measures else []
    flags = [name for name in ("is_partial", "same_article") if scored[name].any()]
    columns = ["word_a", "word_b", *measures, *percentile, *flags]
    return scored.select(*columns, pl.when(is_explained).then("reason"))


def with_scores(frame: pl.DataFrame, scored: pl.DataFrame) -> pl.DataFrame:
    """The user's columns, then the scores. A name that they have used gets a suffix."""
    taken = {name.lower() for name in frame.columns}
    added = []
    for column in scored.drop("word_a", "word_b"):
        name = column.name
        while name in taken:
            name += "_wordtide"
        added.append(column.alias(name))
    return frame.hstack(added)
