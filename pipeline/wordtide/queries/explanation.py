"""Everything that goes into one pair's scores, for a person to read or see."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from wordtide.era import Era
from wordtide.queries.nearest import did_you_spell
from wordtide.queries.pairs import Pairs
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.series import series_of
from wordtide.scoring.bigrams import bigram_relation
from wordtide.scoring.pair_query import percentile_sql
from wordtide.text import literal
from wordtide.warehouse.arrays import Array


@dataclass(frozen=True)
class Explanation:
    row: dict[str, Any]  # as the macro `pair` gives it
    percentiles: dict[str, float | None]  # for each measure that could be scored
    years: pl.DataFrame  # both terms' rows of word_years, within the window
    days: pl.DataFrame
    periods: list[tuple[int, int, bool]]  # first year, last year, and whether seen side by side
    notes: list[str]


def explain(build: Published, first: str, second: str, era: Era) -> Explanation:
    pairs = Pairs.of(build, [first], [second], era)
    scope, row = pairs.scope, pairs.scored().row(0, named=True)
    ids = np.array([at for at in dict.fromkeys([*pairs.a, *pairs.b]) if at >= 0], int)
    words = list(dict.fromkeys(scope.words[at] for at in ids))
    percentiles = {}
    for measure in scope.measures:
        random = [] if row[measure] is None else scope.random_scores(measure)
        query = f"select {percentile_sql(literal(row[measure]), random)} as percentile"
        percentiles[measure] = build.row(query)["percentile"]
    years, days = (_series(scope, ids, is_daily) for is_daily in (False, True))
    seen = set(map(build.language.word_of, {*years["word"], *days["word"]}))
    if era:
        years, days = years if era.years else years.clear(), days if era.days else days.clear()
    notes = [note for word in words if (note := _note(build, word, word in seen))]
    notes += filter(None, [scope.caution and f"{scope.caution}.", build.facts["note"]])
    periods = [] if row["cooccurrence"] is None else _periods(pairs)
    return Explanation(row, percentiles, years, days, periods, notes)


def _series(scope: Scope, ids: Array, is_daily: bool) -> pl.DataFrame:
    """Two articles of one word, as Who and WHO, are told apart by their titles."""
    if len({scope.words[at] for at in ids}) == len(ids):
        return series_of(scope, ids, is_daily, scope.era)
    titles = scope.view_facts["title"].take(ids).to_pylist()
    frames = (series_of(scope, ids[at : at + 1], is_daily, scope.era) for at in range(len(ids)))
    return pl.concat(f.with_columns(word=pl.lit(t)) for f, t in zip(frames, titles, strict=True))


def _note(build: Published, word: str, is_seen: bool) -> str | None:
    if word in build.workshop.places:
        return None
    folder = build.warehouse.vocabularies
    way = f"To add it, list it in a file in {folder} and score again."
    if is_seen:
        return f'"{word}" is outside the lexicon, so SQL does not know it. {way}'
    way = f"Once dumps that have it are ingested, list it in a file in {folder} to add it."
    return " ".join(
        filter(None, (f'"{word}" is not in the lexicon.', did_you_spell(build, word), way))
    )


def _periods(pairs: Pairs) -> list[tuple[int, int, bool]]:
    scope, words = pairs.scope, [pairs.scope.words[at] for at in (*pairs.a, *pairs.b)]
    window = scope.periods
    bigrams = bigram_relation([f for cohort in scope.recipe.cohorts for f in cohort.books.bigrams])
    a, b = map(literal, words)
    found = scope.build.answer(
        f"select unnest(years) from {bigrams} "
        f"where (first_word = {a} and second_word = {b}) "
        f"or (first_word = {b} and second_word = {a})"
    )
    starts = [window.first_year + number * window.period for number in window.periods]
    spans = [(start, min(start + window.period, window.last_year) - 1) for start in starts]
    return [(low, high, any(low <= year <= high for (year,) in found.rows)) for low, high in spans]
