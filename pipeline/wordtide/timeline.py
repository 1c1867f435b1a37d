"""The periods over which a source counts, and how counts along them become comparable rates."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal, Self

import numpy as np

from wordtide.era import Era
from wordtide.errors import WordtideError
from wordtide.warehouse.arrays import Array, Mask

Unit = Literal["year", "month", "week", "day"]
MIN_POINTS = 2
# A term's own step between two regimes is trusted only with this many points on each side...
MIN_POINTS_FOR_OWN_STEP = 7
# ...and only up to this many times the whole source's.
MAX_OWN_STEP = 4.0


def point_of(day: date, unit: Unit) -> int:
    """The number of the period that holds a day. Weeks start on Monday."""
    if unit in ("year", "month"):
        return day.year if unit == "year" else 12 * day.year + day.month - 1
    return day.toordinal() if unit == "day" else (day.toordinal() - 1) // 7


def start_of(point: int, unit: Unit) -> date:
    if unit in ("year", "month"):
        return date(point, 1, 1) if unit == "year" else date(point // 12, point % 12 + 1, 1)
    return date.fromordinal(point if unit == "day" else 7 * point + 1)


@dataclass(frozen=True)
class Junction:
    """Where a regime meets one already levelled. The lists hold places on the timeline.

    Without any, every term takes the whole source's step.
    """

    regime: int
    meets: int
    own: list[int]
    others: list[int]
    step: float  # the other's level over its own


@dataclass(frozen=True)
class Timeline:
    """The periods that have data, in order. One that is not here is missing, not zero."""

    unit: Unit
    points: list[int]
    exposures: list[float]  # what a count is divided by: all words printed, or a share of the day
    is_in_window: list[bool]
    regimes: list[int | None]  # points that are counted alike share a number; None if unusable
    junctions: list[Junction] = field(default_factory=list)

    @classmethod
    def of(cls, unit: Unit, exposures: Mapping[date, float]) -> Self:
        """Periods that are all usable and counted alike, each named by a day in it."""
        days = sorted(exposures)
        points, totals = [point_of(day, unit) for day in days], [exposures[day] for day in days]
        return cls(unit, points, totals, [True] * len(days), [0] * len(days))

    @cached_property
    def used(self) -> Mask:
        return np.array(self.is_in_window, bool) & ~np.isnan(np.array(self.regimes, float))

    @cached_property
    def used_points(self) -> Array:
        return np.array(self.points, int)[self.used]

    @cached_property
    def used_exposures(self) -> Array:
        return np.array(self.exposures, float)[self.used]

    @property
    def noun(self) -> str:
        """What to call its used points."""
        return "loaded years" if self.unit == "year" else f"usable {self.unit}s"

    def label(self, point: int) -> int | date:
        return point if self.unit == "year" else start_of(point, self.unit)

    def takes(self, era: Era) -> bool:
        """Years are for yearly counts and days for daily ones. Months and weeks take either."""
        return bool((era.years and self.unit != "day") or (era.days and self.unit != "year"))

    def within(self, era: Era) -> Self:
        """With the periods that start in an era as the window, if it takes that era."""
        if not self.takes(era):
            return self
        starts = [start_of(point, self.unit) for point in self.points]
        if era.days and self.unit != "year":
            is_inside = [era.days[0] <= start <= era.days[1] for start in starts]
        elif era.years:
            is_inside = [era.years[0] <= start.year <= era.years[1] for start in starts]
        for is_asked, was, regime in zip(is_inside, self.is_in_window, self.regimes, strict=True):
            if is_asked and not was and regime is None:  # such points have not been levelled
                raise WordtideError(
                    f"{era} reaches outside the build's window. Widen {self.unit}s, under [series] "
                    "in settings.toml, and run `wordtide score`."
                )
        return replace(self, is_in_window=is_inside)

    def levels(self, counts: Array) -> Array:
        """For each row, the factor that brings each regime to the first regime's level."""
        levels = np.ones((len(counts), len(self.junctions) + 1))
        exposures = np.array(self.exposures)
        for junction in self.junctions:
            step: float | Array = junction.step
            sides = (junction.own, junction.others)
            if junction.step != 1 and min(map(len, sides)) >= MIN_POINTS_FOR_OWN_STEP:
                own, others = (np.median(counts[:, s] / exposures[s], axis=1) for s in sides)
                # The added 1 draws a barely seen term to the source's step.
                limits = (junction.step / MAX_OWN_STEP, junction.step * MAX_OWN_STEP)
                step = np.clip((others + junction.step) / (own + 1), *limits)
            levels[:, junction.regime] = levels[:, junction.meets] * step
        return levels

    def in_window(self, counts: Array) -> Array:
        return counts if self.used.all() else counts.compress(self.used, axis=1)

    def rates(self, counts: Array) -> Array:
        """Rows of counts at the used points, over their exposures and levelled across regimes."""
        rates = self.in_window(counts) / self.used_exposures
        if self.junctions:
            rates *= self.levels(counts)[:, np.array(self.regimes)[self.used].astype(int)]
        return rates

    def varying(self, counts: Array) -> tuple[Mask, Array]:
        """Which rows of counts are not flat, and the rates of just those."""
        return not_flat(self.rates(counts))


def not_flat(rates: Array) -> tuple[Mask, Array]:
    """Which rows of rates vary, and just those rows."""
    # Dividing and levelling round, so a flat series can differ in its last digits.
    varies = rates.min(axis=1, initial=np.inf) < rates.max(axis=1, initial=0) * (1 - 1e-12)
    return varies, rates if varies.all() else rates[varies]
