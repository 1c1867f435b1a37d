"""Co-movement: words whose series wobble together.

A series is mostly its long trend, which thousands of unrelated words share. The meaning is in what
is left: which books happened to be printed that year, or what readers looked up that day.
docs/methods.md gives the worth of each step.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordtide.kernels.smoothing import Window, neighbour_weights
from wordtide.kernels.vectors import (
    Fit,
    Vectors,
    in_chunks,
    leading_axes,
    present,
    unit,
    whitening,
)

# The share of a swing that is taken to linger into the next point. It serves books and views alike.
CARRY_OVER = 0.5
# A mean square below this (swings of about 3%) is not scaled up, so a quiet stretch stays quiet.
QUIET = 1e-3

# Chosen on MEN dev, where halving or doubling any of them moves the blend by 0.003 or less.
WIDTH_YEARS = 6.0
WHITE_FLOOR = 0.5  # of a whitened row's mean square
THIN_YEAR = 0.03  # a year with this share of the mean total counts half

# Chosen by precision@10 on every other one of 892 articles, in title order.
TREND_DAYS = 15.0
LEVEL_DAYS = 4.0
VIEWS_AXES = 64
VIEWS_POWER = -0.35
# Among far fewer articles than this, a strong axis is one pair's likeness, and is not damped.
FEW_ARTICLES = 100
# The median of fewer articles is their own movement, not the whole site's.
FEWEST_FOR_MEDIAN = 30


def fit_books(counts: NDArray[Any], totals: NDArray[Any], years: NDArray[Any]) -> Fit:
    """Fit to the reference words' counts (words, years). Years ascend, and totals are positive."""
    fit: Fit = {"totals": np.array(totals, np.float64), "years": np.array(years, np.int64)}
    rows = _yearly_wobble(fit, counts)
    fit["first_whitening"] = whitening(rows, 0.5)
    thin = THIN_YEAR * fit["totals"].sum() / max(len(totals), 1)
    trust = np.sqrt(fit["totals"] / (fit["totals"] + thin)).astype(np.float32)
    fit["second_whitening"] = whitening(_relevelled(fit, rows), 0.5) * trust
    return fit


def embed_books(fit: Fit, counts: NDArray[Any]) -> Vectors:
    """A unit vector for each row of counts; zeros for a flat series."""
    return unit(_relevelled(fit, _yearly_wobble(fit, counts)) @ fit["second_whitening"])


def _yearly_wobble(fit: Fit, counts: NDArray[Any]) -> Vectors:
    window = Window(fit["years"], WIDTH_YEARS)
    exposure = fit["totals"] / window.mean(np.asarray(fit["totals"]))

    def wobble(chunk: slice) -> NDArray[Any]:
        found = np.asarray(counts[chunk], np.float64)
        # Against an expected count, not as a log rate: in a rare word's empty years a log rate
        # would trace the totals, and all rare words would move together.
        swings = _fresh(np.log((found + 1) / (window.mean(found) * exposure + 1)))
        return unit(swings / np.sqrt(window.mean(swings**2) + QUIET))

    return in_chunks(wobble, *counts.shape)


def _relevelled(fit: Fit, rows: Vectors) -> Vectors:
    """Whitened, then levelled again: what is loud changes once the shared movement is gone."""
    window = Window(fit["years"], WIDTH_YEARS)

    def relevel(chunk: slice) -> NDArray[Any]:
        white = unit(rows[chunk] @ fit["first_whitening"])
        return unit(white / np.sqrt(window.mean(white**2) + WHITE_FLOOR / max(rows.shape[1], 1)))

    return in_chunks(relevel, *rows.shape)


def _fresh(swings: NDArray[Any]) -> NDArray[Any]:
    """Swings less what lingers from the point before, in place."""
    swings[:, 1:] -= CARRY_OVER * swings[:, :-1]
    return swings


def fit_views(views: NDArray[Any], days: NDArray[Any]) -> Fit:
    """Fit to the views (articles, days) of the most viewed articles."""
    trend, level = Window(days, TREND_DAYS), Window(days, LEVEL_DAYS)
    common = _common_swing(views, trend)
    rows = in_chunks(lambda chunk: _daily_wobble(views[chunk], common, trend, level), *views.shape)
    rows = rows[present(rows)]
    # The weakest axes found by iteration are the least accurate, so twice as many are sought.
    strengths, axes = leading_axes(rows, 2 * VIEWS_AXES, passes=4)
    scales = (strengths[:VIEWS_AXES] + FEW_ARTICLES / max(len(rows), 1)) ** VIEWS_POWER
    axes = (axes[:, :VIEWS_AXES] * scales).astype(np.float32)
    days = np.array(days, np.int64)
    return {"days": days, "common": common, "axes": axes, "pool": unit(rows @ axes)}


def embed_views(fit: Fit, views: NDArray[Any]) -> Vectors:
    """A unit vector for each row of views; zeros for a series that is flat from its first view."""
    trend, level = Window(fit["days"], TREND_DAYS), Window(fit["days"], LEVEL_DAYS)
    pool = fit["pool"]

    def embed(chunk: slice) -> NDArray[Any]:
        rows = unit(_daily_wobble(views[chunk], fit["common"], trend, level) @ fit["axes"])
        return unit(rows + neighbour_weights(rows, pool) @ pool)

    return in_chunks(embed, len(views), pool.shape[1])


def _daily_wobble(views: NDArray[Any], common: Vectors, trend: Window, level: Window) -> Vectors:
    swings, usual, counted = _daily_swings(views, trend)
    # An article that is hardly read cannot follow the site, and must not be made to oppose it.
    swings -= common * -np.expm1(-usual) * counted
    swings = _fresh(swings)
    return unit(swings / np.sqrt(_mean_where(counted, swings**2, level) + QUIET))


def _daily_swings(views: NDArray[Any], trend: Window) -> tuple[Vectors, Vectors, NDArray[np.bool_]]:
    """Log views less their trend; the trend; and the days that count, from the first view on."""
    logs = np.log1p(np.asarray(views, np.float32))
    counted = np.logical_or.accumulate(logs > 0, axis=1)
    # Measured from its peak, a flat series is exactly zero, with no rounding error to amplify.
    peak = logs.max(axis=1, keepdims=True, initial=0)
    logs = (logs - peak) * counted
    usual = _mean_where(counted, logs, trend)
    swings = (logs - usual) * counted
    return swings, usual + peak, counted & present(swings)[:, None]


def _mean_where(counted: NDArray[np.bool_], rows: Vectors, window: Window) -> Vectors:
    """Local means over the counted days alone, for rows that are zero on the others."""
    means = window.mean(rows)
    late = ~counted.all(axis=1)
    means[late] /= np.maximum(window.mean(counted[late].astype(np.float32)), 1e-3)
    return means


def _common_swing(views: NDArray[Any], trend: Window) -> Vectors:
    """Each day's median swing: weekends, holidays and outages."""
    swings, _, counted = _daily_swings(views, trend)
    common = np.zeros(views.shape[1], np.float32)
    for day in np.flatnonzero(counted.sum(axis=0) >= FEWEST_FOR_MEDIAN):
        common[day] = np.median(swings[counted[:, day], day])
    return common
