"""Everything that goes into one pair's scores, for a person to read or see."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from wordtide.build.facts import facts_of
from wordtide.era import Era
from wordtide.queries.nearest import did_you_spell
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.scores import percentiles_of
from wordtide.queries.series import series_rows
from wordtide.signals.counts import Series
from wordtide.warehouse.sql import Query


@dataclass(frozen=True)
class Explanation:
    row: dict[str, Any]  # as the macro `pair` gives it
    percentiles: dict[str, float | None]  # for each measure that could be scored
    series: dict[str, pl.DataFrame]  # by source: both terms' `series_rows`
    periods: list[tuple[int, int, bool]]  # first year, last year, and whether seen side by side
    notes: list[str]


def explain(build: Published, first: str, second: str, era: Era) -> Explanation:
    pairs = Pairs.of(build, [first], [second], era)
    scope, row, model = pairs.scope, pairs.scored().row(0, named=True), pairs.scope.model
    scores = pa.array([row[measure] for measure in model.measures], pa.float64())
    percentiles = percentiles_of(scope, model.measures, scores).to_pylist()

    ids = np.array([at for at in dict.fromkeys([*pairs.a, *pairs.b]) if at >= 0], int)
    names = words = [scope.terms.words[at] for at in ids]
    if len(set(words)) < len(words):  # Who and WHO are told apart by their titles
        names = facts_of(model, scope.terms, ids)["title"].to_pylist()
    series = {
        source: series_rows(Series(scope.terms.counts[source].rows, timeline), ids, names)
        for source, timeline in model.timelines.items()
    }
    is_seen = np.any([counts.rows.has[ids] for counts in scope.terms.counts.values()], axis=0)
    rare = {
        word: seen for word, seen in zip(words, is_seen, strict=True) if word not in scope.places
    }
    notes = [_note(build, word, seen) for word, seen in rare.items()]
    notes += filter(None, [scope.caution and f"{scope.caution}.", build.about["note"]])
    periods = [] if row["cooccurrence"] is None else _periods(scope, row["word_a"], row["word_b"])
    return Explanation(
        row, dict(zip(model.measures, percentiles, strict=True)), series, periods, notes
    )


def _note(build: Published, word: str, is_seen: bool) -> str:
    folder = build.warehouse.vocabularies
    way = f"To add it, list it in a file in {folder} and score again."
    if is_seen:
        return f'"{word}" is outside the lexicon, so SQL does not know it. {way}'
    way = f"Once dumps that have it are ingested, list it in a file in {folder} to add it."
    return " ".join(
        filter(None, (f'"{word}" is not in the lexicon.', did_you_spell(build, word), way))
    )


def _periods(scope: Scope, a: str, b: str) -> list[tuple[int, int, bool]]:
    window, bigrams = scope.model.periods, scope.terms.counts[scope.model.books.name].bigrams
    query = Query("queries/years_together", bigrams=bigrams, a=a, b=b)
    years = [year for (year,) in query.on(scope.connection).fetchall()] if bigrams else []
    starts = [window.first_year + number * window.length for number in window.numbers]
    spans = [(start, min(start + window.length, window.last_year) - 1) for start in starts]
    return [(low, high, any(low <= year <= high for year in years)) for low, high in spans]
