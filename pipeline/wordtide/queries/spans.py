"""The spans of time that a user's figures stand for, and the terms' rates over the same spans."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from statistics import median_low

import numpy as np

from wordtide.inputs.series import UserSeries
from wordtide.signals.counts import Series
from wordtide.timeline import not_flat, start_of
from wordtide.warehouse.arrays import Array, Mask

# A span is left out unless this share of its days is loaded and usable.
MIN_COVERAGE = 0.9
_MONTHS = {"month": 1, "quarter": 3, "half-year": 6, "year": 12}
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Spans:
    """One for each of a series' dates, in days from 1970. `ends` are the days after."""

    name: str
    starts: Array
    ends: Array


def readings(own: UserSeries, dated: str | None) -> list[Spans]:
    """The spans that the dates may stand for, the most usual first.

    `dated` says that each date is its span's "start" or "end".
    """
    days = np.array(own.days, "datetime64[D]")
    name, months, length = _spacing(own)
    firsts: dict[str | None, Array]
    if months:
        month = days.astype("datetime64[M]")
        is_month_end = (days + 4).astype("datetime64[M]") > month  # the last working day counts
        firsts = {None: month - month.astype(int) % months}
        if own.unit == "day" and (dated or all(days == month)):
            firsts["start"] = month
        if own.unit == "day" and (dated or all(is_month_end)):
            firsts["end"] = month + 1 - months
    else:
        firsts = {"start": days}
        if own.unit == "day":
            # Google Trends and ISO date a week by its Sunday or Monday, and FRED by its last day.
            ending: dict[str | None, Array] = {"end": days + 1 - length}
            firsts = firsts | ending if own.days[0].weekday() in (0, 6) else ending | firsts
        if length == 7:
            firsts[None] = days - [day.weekday() for day in own.days]
    chosen = [firsts[dated]] if dated and dated in firsts else firsts.values()
    distinct = {first.tobytes(): first for first in chosen}.values()
    return [
        Spans(name, _numbers(first), _numbers(first + (months or length))) for first in distinct
    ]


def _spacing(own: UserSeries) -> tuple[str, int, int]:
    """The spans' name, and their length in months or else in days."""
    if own.unit != "day":
        return own.unit, _MONTHS.get(own.unit, 0), 7
    gaps = [(later - day).days for day, later in pairwise(own.days)] or [1]
    month_gaps = np.diff([12 * day.year + day.month for day in own.days])
    if min(gaps) > 21 and min(month_gaps) > 0 and set(gaps) != {28}:
        for name, months in reversed(_MONTHS.items()):
            # A figure may be absent or dated a little off, and a fiscal year may once be moved.
            steps = np.array(gaps) / (months * 365.25 / 12)
            if np.quantile(np.abs(steps - steps.round()), 0.8) < 0.22 and steps.min() > 0.5:
                return name, months, 0
    usual = median_low(gaps)
    if usual >= 7 and all((gap + 2) % usual <= 4 and gap >= usual - 2 for gap in gaps):
        return "week" if usual == 7 else f"{usual}-day period", 0, usual
    return "day", 0, 1


def _numbers(days: Array) -> Array:
    return days.astype("datetime64[D]").astype(int)


@dataclass(frozen=True)
class Summed:
    """A source's series over some spans."""

    series: Series
    bounds: Array  # for each span, its first place among the used points, and the one after it

    @classmethod
    def over(cls, series: Series, spans: Spans) -> tuple[Mask, "Summed"]:
        """Which spans the source covers well enough, and its series over all of them."""
        unit, points = series.timeline.unit, series.timeline.used_points.tolist()
        starts, ends = (
            np.array([start_of(point + n, unit).toordinal() - _EPOCH for point in points], int)
            for n in (0, 1)
        )
        firsts = np.searchsorted(starts, spans.starts)
        afters = np.maximum(firsts, np.searchsorted(ends, spans.ends, "right"))
        days = np.concatenate([[0], np.cumsum(ends - starts)])
        is_covered = days[afters] - days[firsts] >= MIN_COVERAGE * (spans.ends - spans.starts)
        return is_covered, cls(series, np.stack([firsts, afters], axis=1))

    def varying(self, ids: Array) -> tuple[Mask, Array]:
        """As `Series.varying`: the spans' levelled counts over their exposures."""
        has, rates = self.series.varying(ids)
        exposures = self.series.timeline.used_exposures
        if (np.diff(self.bounds) == 1).all():
            rates = rates[:, self.bounds[:, 0]]
        else:
            sums = [rates[:, a:b] @ exposures[a:b] / exposures[a:b].sum() for a, b in self.bounds]
            rates = np.stack(sums, axis=1)
        varies, rates = not_flat(rates)
        has[has] = varies
        return has, rates
