"""Every measure for listed pairs of terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl
import pyarrow as pa

from wordtide.build.definitions import answer_facts, answer_values
from wordtide.build.facts import facts_of
from wordtide.build.lexicon import typed_term
from wordtide.era import Era
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.scores import random_scores
from wordtide.signals.comparing import closest_senses, paired
from wordtide.signals.senses import SenseRows
from wordtide.warehouse.arrays import Array
from wordtide.warehouse.sql import Query


@dataclass(frozen=True)
class Pairs:
    scope: Scope
    a: Array  # places in the scope
    b: Array

    @classmethod
    def of(
        cls, build: Published, firsts: Sequence[str], seconds: Sequence[str], era: Era
    ) -> "Pairs":
        terms = [typed_term(text, build.language) for text in dict.fromkeys(chain(firsts, seconds))]
        scope = Scope(build, terms, era)
        places = dict(zip((term.typed for term in terms), scope.ids(terms).tolist(), strict=True))
        a, b = (np.array([places[typed] for typed in side], int) for side in (firsts, seconds))
        return cls(scope, a, b)

    def scored(self) -> pl.DataFrame:
        """A row for each pair, in order, with the columns of the macro `pair`."""
        scope, model = self.scope, self.scope.model
        ids = np.setdiff1d(np.union1d(self.a, self.b), [-1])
        facts = facts_of(model, scope.terms, ids)
        columns = {"position": np.arange(len(self.a)), **self._distances()}
        for side, own in (("a", self.a), ("b", self.b)):
            rows = pa.array(np.searchsorted(ids, own), mask=own < 0)
            columns |= {f"{name}_{side}": facts[name].take(rows) for name in answer_facts(model)}
            columns[f"word_{side}"] = facts["word"].take(rows).fill_null("")
            columns |= {
                f"is_known_{side}": own >= 0,
                f"is_retitled_{side}": np.zeros(len(own), bool),
            }
        default = scope.build.about["default_measure"]
        note = f"this era has no {', '.join(scope.left_out)}" if scope.left_out else None
        books, words = scope.terms.counts[model.books.name], facts["word"].to_pylist()
        query = Query(
            "queries/answers",
            measured=pa.table(columns),
            cooccurrences=model.books.cooccurrences(books, words, model.periods),
            **answer_values(model, random_scores(scope, [default]).get(default, []), default, note),
        )
        return query.on(scope.connection).pl()

    def _distances(self) -> dict[str, pa.Array]:
        is_whole = (self.a >= 0) & (self.b >= 0)
        a, b, found = self.a[is_whole], self.b[is_whole], {}
        for name, metric in self.scope.model.scoring.metrics.items():
            if isinstance(rows := self.scope.terms.vectors[name], SenseRows):
                distances, *senses = closest_senses(rows, metric, a, b)
                fields = [_nullable(distances), *(pa.array(at + 1, mask=at < 0) for at in senses)]
                found[name] = pa.StructArray.from_arrays(fields, ["distance", "a", "b"])
            else:
                found[name] = _nullable(paired(rows, metric, a, b))
        places = pa.array(np.cumsum(is_whole) - 1, mask=~is_whole)
        return {f"distance_{name}": column.take(places) for name, column in found.items()}


def _nullable(distances: Array) -> pa.Array:
    return pa.array(distances.astype(np.float64), from_pandas=True)


def only_measures(scored: pl.DataFrame, measures: list[str], build: Published) -> pl.DataFrame:
    """With a reason only where one of them is missing or comes from a phrase's words."""
    is_explained = pl.any_horizontal(pl.col(measures).is_null(), "is_composed")
    percentile = ["percentile"] if build.about["default_measure"] in measures else []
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
