"""Terms' yearly and daily series, and the terms whose series follow a user's own."""

import numpy as np
import polars as pl

from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError
from wordtide.inputs.series import UserSeries
from wordtide.kernels.metrics import Metric, prepare
from wordtide.queries.era_signals import daily_series, yearly_series
from wordtide.queries.nearest import best_first
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.term_lists import TermList, terms_of
from wordtide.scoring.formulas import Scoring, twsr_formulas
from wordtide.scoring.profiles import distances_to
from wordtide.scoring.series import AtPoints, Prepared, varying_of
from wordtide.scoring.views import EPOCH
from wordtide.warehouse.arrays import Array

MIN_SHARED_POINTS = 3


def series_of(scope: Scope, ids: Array, is_daily: bool, era: Era) -> pl.DataFrame:
    """The rows of word_years or word_days for these terms, within the window or the era."""
    recipe = scope.recipe
    series = (daily_series if is_daily else yearly_series)(recipe, era)
    ids = ids[series.counts.has[ids]]
    (is_seen, counts), points = series.counts.found(ids), series.points
    varies, values = varying_of(series, is_seen, counts)
    z = np.full((len(ids), len(points)), np.nan)
    if varies.any():
        z[varies] = (values - values.mean(axis=1)[:, None]) / values.std(axis=1)[:, None]
    names = pl.Series(scope.book_facts["word"].take(np.repeat(ids, len(points))))
    if is_daily:
        views = counts[:, np.searchsorted(recipe.basis.views.ordinals, points)].astype(np.int64)
        days = pl.Series(np.tile(points - EPOCH, len(ids)), dtype=pl.Int32).cast(pl.Date)
        columns = {"day": days, "views": pl.Series(views.ravel())}
    else:
        matches = counts[:, np.searchsorted(recipe.basis.books.axis.years, points)]
        columns = {
            "year": pl.Series(np.tile(points, len(ids))),
            "match_count": pl.Series(matches.ravel()),
            "per_million": pl.Series(1e6 * series.of(counts).ravel()),
        }
    return pl.DataFrame({"word": names, **columns, "z": pl.Series(z.ravel(), nan_to_null=True)})


def following(
    build: Published, own: UserSeries, k: int, among: TermList | None, era: Era
) -> pl.DataFrame:
    """The terms nearest to a series, by TWSR over the years or days that both have."""
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 row or more.")
    listed = [] if among is None else terms_of(build, among)
    scope = Scope(build, listed, Era())
    series, values = _shared(scope, own, era)
    ids = scope.distinct_ids(listed) if listed else np.arange(scope.lexicon_size)

    def distances(metric: Metric, ids: Array) -> Array:
        vectors = prepare(values[None], metric)
        return distances_to(np.ones(1, bool), vectors, Prepared(series, metric), metric, ids)[0]

    metric, signal = scope.scoring.metric, "view_series" if own.is_daily else "book_series"
    scoring = Scoring(metric, twsr_formulas(metric, {signal: len(values)}, 1, 1))
    (scores,) = scoring.scores({signal: distances(metric, ids)}).values()
    ids, scores = ids[~np.isnan(scores)], scores[~np.isnan(scores)]
    best = best_first(scope, ids, scores)[:k]
    return pl.DataFrame(
        {
            "rank": np.arange(1, len(best) + 1),
            "neighbour": pl.Series(scope.book_facts["word"].take(ids[best])),
            "score": scores[best],
            "pearson": 1 - distances(Metric("pearson"), ids[best]),
            "points": np.full(len(best), len(values)),
        }
    )


def _shared(scope: Scope, own: UserSeries, era: Era) -> tuple[AtPoints, Array]:
    """The terms' series and the user's values, at the points that both have."""
    unit, other = ("days", era.years) if own.is_daily else ("years", era.days)
    if other:
        raise UsageError(f"The series holds {unit}, so its window is given with --{unit}.")
    if own.is_daily:
        series = daily_series(scope.recipe, era)
    else:
        series = yearly_series(scope.recipe, era or Era((0, 9999)))  # type: ignore[assignment]
    values = own.values[np.isin(own.points, series.points)]
    if len(values) < MIN_SHARED_POINTS:
        raise WordtideError(
            f"Only {len(values)} of the series' {unit} are loaded and usable, and it takes "
            f"{MIN_SHARED_POINTS}. `wordtide status` shows what is loaded."
        )
    if values.min() == values.max():
        raise WordtideError(f"The series is flat on the loaded {unit}, so nothing can follow it.")
    return AtPoints(series, np.isin(series.points, own.points)), values
