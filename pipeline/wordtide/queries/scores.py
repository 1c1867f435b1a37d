"""Scores between the terms of a scope, and their percentiles."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from wordtide.build import percentiles
from wordtide.measures import MEASURES
from wordtide.queries.scope import Scope
from wordtide.signals.comparing import dense_scores
from wordtide.sources.catalogue import signals_of
from wordtide.sources.ngrams.bigrams import Periods
from wordtide.warehouse.arrays import Array, Mask
from wordtide.warehouse.columns import numbered, places_in, strings
from wordtide.warehouse.sql import Query


def grid(scope: Scope, measure: str, a: Array, b: Array) -> tuple[Array, Array]:
    """The scores of each term of `a` (rows) with each of `b`, and what breaks their ties."""
    if not MEASURES[measure].is_counted:
        scores = dense_scores(scope.terms.vectors, scope.model.scoring.only([measure]), a, b)
        return scores[measure], np.zeros((len(a), len(b)), np.int8)
    found, counts = counted_scores(scope, measure, np.repeat(a, len(b)), np.tile(b, len(a)))
    ties = counts * MEASURES[measure].is_by_period
    return found.reshape(len(a), len(b)), ties.reshape(len(a), len(b))


def counted_scores(
    scope: Scope, measure: str, a: Array, b: Array, periods: Periods | None = None
) -> tuple[Array, Array]:
    """A measure from 2-grams for each a[i] and b[i], and how often the two stood side by side."""
    model, words = scope.model, scope.words
    books = scope.terms.counts[model.books.name]
    pairs = pa.table(
        {"position": np.arange(len(a)), "word_a": words.take(a), "word_b": words.take(b)}
    )
    periods = periods or model.periods
    together = model.books.cooccurrences(books, words.take(np.unique(a)).to_pylist(), periods)
    scored = periods.scored(pairs, books, together).on(scope.connection)
    columns = f"coalesce({measure}::float, 'nan') as score, coalesce(together_count, 0)"
    scores, counts = scored.order("position").select(columns).fetchnumpy().values()
    return np.asarray(scores), np.asarray(counts)


def are_composed(scope: Scope, measure: str) -> Mask:
    """Which terms' scores under this measure come from their words."""
    is_refined = any(signal.count_power for signal in signals_of(MEASURES[measure]))
    return places_in(scope.words, strings(scope.terms.composed * is_refined)) >= 0


def random_scores(scope: Scope, measures: list[str]) -> dict[str, list[float]]:
    model = scope.model
    if not scope.era:
        return dict(
            scope.build.answer("select measure, random_scores from measures where is_built").rows
        )
    ids = np.arange(len(model.references[model.books.name].words))
    commonest = model.embed(
        scope.derived, {n: c.picked(ids) for n, c in scope.terms.counts.items()}
    )
    return percentiles.random_scores(scope.derived, model, commonest, measures)


def percentiles_of(scope: Scope, measures: Sequence[str], scores: pa.Array) -> pa.Array:
    """The percentile of each score, under the measure at the same place."""
    random = random_scores(scope, sorted(set(measures)))
    lists = pa.array(random.values(), pa.list_(pa.float32()))
    query = Query(
        "queries/percentiles",
        scores=numbered("measure", measures).append_column("score", scores),
        random=pa.table({"measure": strings([*random]), "scores": lists}),
        **percentiles.percentile_values([]),
    )
    return query.on(scope.connection).to_arrow_table()["percentile"].combine_chunks()
