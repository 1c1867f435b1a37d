"""From counts to the series that the measures compare."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wordtide.kernels.metrics import Metric, prepare
from wordtide.scoring.sources import Views, Years
from wordtide.sources.pageviews.calendar import Day, Junction, junctions
from wordtide.warehouse.arrays import Array, Mask, Rows, chunks
from wordtide.warehouse.derived import Work, step

# An article's own step between two sources is trusted only with this many days on each side...
MIN_DAYS_FOR_OWN_STEP = 7
# ...and only up to this many times the whole wiki's.
MAX_OWN_STEP = 4.0


@dataclass(frozen=True)
class YearlySeries:
    """Each term's share of the matches in each year of the window."""

    counts: Rows
    axis: Years

    @property
    def points(self) -> Array:
        return self.axis.used_years

    def of(self, counts: Array) -> Array:
        return counts[:, self.axis.used] / self.axis.used_totals

    def within(self, first: int, last: int) -> "YearlySeries":
        return replace(self, axis=replace(self.axis, window=[first, last]))


@dataclass(frozen=True)
class DailySeries:
    """Each term's views on the used days, scaled to whole days and levelled across sources."""

    counts: Rows
    views: Views
    span: tuple[int, int] | None = None  # a narrower window, as ordinals

    @cached_property
    def _days(self) -> list[Day]:
        return self.views.used_days

    @cached_property
    def _junctions(self) -> list[Junction]:
        return junctions(self._days)

    @cached_property
    def _scales(self) -> Array:
        return np.array([day.scale for day in self._days])

    @cached_property
    def _inside(self) -> Mask:
        days = self.views.ordinals[self.views.used]
        first, last = self.span or (0, np.inf)
        return (first <= days) & (days <= last)

    @property
    def points(self) -> Array:
        return self.views.ordinals[self.views.used][self._inside]

    def levels(self, counts: Array) -> Array:
        """For each row, the factor that brings each regime's days to the first regime's level."""
        levels = np.ones((len(counts), len(self._junctions) + 1))
        columns = np.flatnonzero(self.views.used)
        for junction in self._junctions:
            step: float | Array = junction.step
            sides = (junction.own, junction.others)
            if junction.step != 1 and min(map(len, sides)) >= MIN_DAYS_FOR_OWN_STEP:
                own, others = (
                    np.median(counts[:, columns[side]] * self._scales[side], axis=1)
                    for side in sides
                )
                # The added view draws a barely viewed article to the wiki's step.
                limits = (junction.step / MAX_OWN_STEP, junction.step * MAX_OWN_STEP)
                step = np.clip((others + junction.step) / (own + 1), *limits)
            levels[:, junction.regime] = levels[:, junction.meets] * step
        return levels

    def of(self, counts: Array) -> Array:
        series = _columns(counts, self.views.used) * self._scales
        if self._junctions:
            series *= self.levels(counts)[:, [day.regime for day in self._days]]
        return _columns(series, self._inside)

    def within(self, first: int, last: int) -> "DailySeries":
        return replace(self, span=(first, last))


@dataclass(frozen=True)
class AtPoints:
    """A series at only some of its points."""

    whole: YearlySeries | DailySeries
    wanted: Mask

    @property
    def counts(self) -> Rows:
        return self.whole.counts

    @property
    def points(self) -> Array:
        return self.whole.points[self.wanted]

    def of(self, counts: Array) -> Array:
        return _columns(self.whole.of(counts), self.wanted)


Series = YearlySeries | DailySeries | AtPoints


def _columns(rows: Array, wanted: Mask) -> Array:
    return rows if wanted.all() else rows.compress(wanted, axis=1)


def varying(series: Series, ids: Array) -> tuple[Mask, Array]:
    """Which of these terms have a series that is not flat, and just those series."""
    return varying_of(series, *series.counts.found(ids))


def varying_of(series: Series, is_seen: Mask, counts: Array) -> tuple[Mask, Array]:
    """`varying`, for counts that have been read already."""
    rows = series.of(counts)
    # Scaling and levelling round, so a flat series can differ in its last digits.
    varies = rows.min(axis=1, initial=np.inf) < rows.max(axis=1, initial=0) * (1 - 1e-12)
    has = is_seen.copy()
    has[is_seen] = varies
    return has, rows if varies.all() else rows[varies]


@dataclass(frozen=True)
class Prepared:
    """Series as a metric compares them, worked out when asked for."""

    series: Series
    metric: Metric

    @property
    def width(self) -> int:
        return self.series.counts.width

    def found(self, ids: Array) -> tuple[Mask, Array]:
        has, rows = varying(self.series, ids)
        return has, prepare(rows, self.metric)


@step("Standardising series")
def prepared_series(work: Work, prepared: Prepared) -> None:
    runs = chunks(len(prepared.series.counts), prepared.width)
    Rows.write(work.out, map(prepared.found, runs))
