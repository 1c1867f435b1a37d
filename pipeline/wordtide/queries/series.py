"""Terms' series, as rows."""

import numpy as np
import polars as pl

from wordtide.era import Era
from wordtide.kernels.metrics import z_scores
from wordtide.model import refuse_era
from wordtide.queries.scope import Scope
from wordtide.signals.counts import Series
from wordtide.timeline import MIN_POINTS, Unit, not_flat
from wordtide.warehouse.arrays import Array


def series_by(scope: Scope, unit: Unit, era: Era) -> Series:
    """That of the first source with this unit, within the era if that has such a window."""
    name, whole = next((n, t) for n, t in scope.model.timelines.items() if t.unit == unit)
    if len((timeline := whole.within(era)).used_points) < MIN_POINTS and whole.takes(era):
        refuse_era(era, name, whole)
    return Series(scope.terms.counts[name].rows, timeline)


def series_rows(series: Series, ids: Array, names: list[str]) -> pl.DataFrame:
    """A row for each of these terms that is seen, and each used point."""
    timeline, (is_seen, counts) = series.timeline, series.counts.found(ids)
    rates = timeline.rates(counts)
    varies, varying = not_flat(rates)
    z = np.full(rates.shape, np.nan)
    z[varies] = z_scores(varying)[0]
    points = timeline.used_points.tolist()
    labels = pl.Series(
        map(timeline.label, points), dtype=pl.Int64 if timeline.unit == "year" else pl.Date
    )
    terms = pl.DataFrame({"word": pl.Series(names, dtype=pl.String).filter(is_seen)})
    periods = pl.DataFrame({timeline.unit: labels, "point": pl.Series(points, dtype=pl.Int64)})
    return terms.join(periods, how="cross", maintain_order="left_right").with_columns(
        count=pl.Series(timeline.in_window(counts).ravel(), dtype=pl.Int64),
        per_million=pl.Series(1e6 * rates.ravel()),
        z=pl.Series(z.ravel(), nan_to_null=True),
    )
