"""Terms' series, and the terms whose series follow a user's own."""

import numpy as np
import polars as pl

from wordtide.era import Era
from wordtide.errors import UsageError, WordtideError
from wordtide.inputs.series import UserSeries
from wordtide.kernels.formulas import Scale, twsr
from wordtide.kernels.metrics import Metric, bound, prepare, z_scores
from wordtide.model import refuse_era
from wordtide.queries.nearest import best_first
from wordtide.queries.published import Published
from wordtide.queries.scope import Scope
from wordtide.queries.term_lists import TermList, terms_of
from wordtide.signals.comparing import distances_to
from wordtide.signals.counts import Series
from wordtide.signals.signal import standardised
from wordtide.timeline import MIN_POINTS, Unit
from wordtide.warehouse.arrays import Array

MIN_SHARED_POINTS = 3


def series_by(scope: Scope, unit: Unit, era: Era) -> Series:
    """That of the first source with this unit, within the era if that has such a window."""
    name, whole = next((n, t) for n, t in scope.model.timelines.items() if t.unit == unit)
    if len((timeline := whole.within(era)).used_points) < MIN_POINTS and whole.takes(era):
        refuse_era(era, name, whole)
    return Series(scope.terms.counts[name].rows, timeline)


def series_rows(series: Series, ids: Array, names: list[str]) -> pl.DataFrame:
    """A row for each of these terms that is seen, and each used point."""
    timeline, (is_seen, counts) = series.timeline, series.counts.found(ids)
    varies, rates = timeline.varying(counts)
    z = np.full((len(counts), rates.shape[1]), np.nan)
    z[varies] = z_scores(rates)[0]
    points = timeline.used_points.tolist()
    labels = pl.Series(
        map(timeline.label, points), dtype=pl.Int64 if timeline.unit == "year" else pl.Date
    )
    terms = pl.DataFrame({"word": pl.Series(names, dtype=pl.String).filter(is_seen)})
    periods = pl.DataFrame({timeline.unit: labels, "point": pl.Series(points, dtype=pl.Int64)})
    return terms.join(periods, how="cross", maintain_order="left_right").with_columns(
        count=pl.Series(timeline.in_window(counts).ravel(), dtype=pl.Int64),
        per_million=pl.Series(1e6 * timeline.rates(counts).ravel()),
        z=pl.Series(z.ravel(), nan_to_null=True),
    )


def following(
    build: Published, own: UserSeries, k: int, among: TermList | None, era: Era
) -> pl.DataFrame:
    """The terms nearest to a series, by TWSR over the years or days that both have."""
    if k < 1:
        raise UsageError(f"k is {k}. Ask for 1 row or more.")
    listed = [] if among is None else terms_of(build, among)
    scope = Scope(build, listed)
    (series, values), ids = _shared(scope, own, era), scope.distinct_ids(listed)

    def distances(metric: Metric, ids: Array) -> Array:
        vectors, rows = prepare(values[None], metric), standardised(series, metric)
        return distances_to(np.ones(1, bool), vectors, rows, metric, ids)[0]

    (formula,) = twsr({"own": Scale(bound(scope.model.metric, len(values)))})
    scores = formula.of(formula.weights["own"] * distances(scope.model.metric, ids))
    ids, scores = ids[~np.isnan(scores)], scores[~np.isnan(scores)]
    best = best_first(scope, ids, scores, scores)[:k]
    return pl.DataFrame(
        {
            "rank": np.arange(1, len(best) + 1),
            "neighbour": pl.Series(scope.words.take(ids[best])),
            "score": scores[best],
            "pearson": 1 - distances(Metric("pearson"), ids[best]),
            "points": np.full(len(best), len(values)),
        }
    )


def _shared(scope: Scope, own: UserSeries, era: Era) -> tuple[Series, Array]:
    """The terms' series and the user's values, at the points that both have."""
    unit: Unit = "day" if own.is_daily else "year"
    if era.years if own.is_daily else era.days:
        raise UsageError(f"The series holds {unit}s, so its window is given with --{unit}s.")
    series = series_by(scope, unit, era or Era((0, 9999)))
    values = own.values[np.isin(own.points, series.timeline.used_points)]
    if len(values) < MIN_SHARED_POINTS:
        raise WordtideError(
            f"Only {len(values)} of the series' {unit}s are loaded and usable, and it takes "
            f"{MIN_SHARED_POINTS}. `wordtide status` shows what is loaded."
        )
    if values.min() == values.max():
        raise WordtideError(f"The series is flat on the loaded {unit}s, so nothing can follow it.")
    return Series(series.counts, series.timeline.only(own.points)), values
