"""How well scores agree with people's ratings. NaN marks an unscored pair; None, no result."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

RESAMPLES = 2000
SEED = 0
FOLDS = 10
# Two points always correlate perfectly.
MIN_PAIRS = 3
# With fewer, resamples repeat so few pairs that an interval says nothing.
MIN_BOOTSTRAP_PAIRS = 10
USUAL_SCALES = [(0, 1), (0, 4), (1, 5), (0, 5), (1, 7), (0, 6), (0, 7), (0, 10), (0, 50), (0, 100)]
# Resamples are handled in blocks of about this many numbers, which stay in the cache.
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Agreement:
    scored: int
    pearson: float | None
    pearson_low: float | None
    pearson_high: float | None
    spearman: float | None
    spearman_low: float | None
    spearman_high: float | None


@dataclass(frozen=True)
class Comparison:
    pairs: int  # scored by both
    spearman_a: float | None
    spearman_b: float | None
    difference: float | None  # a less b
    low: float | None
    high: float | None
    p_value: float | None


@dataclass(frozen=True)
class Labels:
    pairs: int
    correct_above_zero: int
    correct_equal_intervals: int


@dataclass(frozen=True)
class FittedWeights:
    books_weight: float | None
    views_weight: float | None
    pairs: int  # with both distances
    fitted_spearman: float | None
    cross_validated_spearman: float | None


def agreement(scores: ArrayLike, ratings: ArrayLike, intervals: bool = True) -> Agreement:
    """Pearson's r and Spearman's ρ of the scored pairs, with 95% percentile bootstrap intervals."""
    x, y = _complete(scores, ratings)
    pearson, spearman = _pearson(x, y), _spearman(x, y)
    pearsons, spearmans = [], []
    if intervals and pearson is not None:
        x_ranks, y_ranks = _Ranks(x), _Ranks(y)
        x, y = _standardised(x), _standardised(y)
        for counts in _resamples(len(x)):
            rho = _correlations(x_ranks.under(counts), y_ranks.under(counts), counts)
            spearmans.append(rho)
            # Ranks are exact, so they show which resamples are flat; rounding could hide that in r.
            pearsons.append(np.where(np.isnan(rho), np.nan, _pearsons(x, y, counts)))
    return Agreement(len(x), pearson, *_interval(pearsons), spearman, *_interval(spearmans))


def compare(scores_a: ArrayLike, scores_b: ArrayLike, ratings: ArrayLike) -> Comparison:
    """A paired bootstrap of the difference in ρ, on the pairs that both measures score.

    The p-value is two-sided: twice the share of resamples on the rarer side of zero. It is never
    below 2 / (RESAMPLES + 1).
    """
    a, b, y = _complete(scores_a, scores_b, ratings)
    rho_a, rho_b = _spearman(a, y), _spearman(b, y)
    if rho_a is None or rho_b is None:
        return Comparison(len(y), rho_a, rho_b, None, None, None, None)
    a_ranks, b_ranks, y_ranks = _Ranks(a), _Ranks(b), _Ranks(y)
    blocks = []
    for counts in _resamples(len(y)):
        rated = y_ranks.under(counts)
        of_a, of_b = (_correlations(r.under(counts), rated, counts) for r in (a_ranks, b_ranks))
        blocks.append(of_a - of_b)
    p_value = None
    if len(differences := _defined(blocks)):
        rarer = min(int((differences <= 0).sum()), int((differences >= 0).sum()))
        p_value = min(1.0, 2 * (rarer + 1) / (len(differences) + 1))
    return Comparison(len(y), rho_a, rho_b, rho_a - rho_b, *_interval(blocks), p_value)


def grade(values: ArrayLike, low: float, high: float, grades: int) -> NDArray[np.int64]:
    """Labels from 0 to `grades - 1` by equal intervals of [low, high]; -1 for NaN.

    A value on a boundary takes the higher label, and one outside the range the nearest.
    """
    if grades < 2 or not low < high:
        raise ValueError("labels need two grades or more, and a range that rises")
    # The margin keeps 0.6 on its boundary at 3/5, also when it was stored in 32 bits.
    steps = np.floor((np.asarray(values, np.float64) - low) / (high - low) * grades + 1e-6)
    return np.nan_to_num(np.clip(steps, 0, grades - 1), nan=-1).astype(np.int64)


def rating_range(ratings: ArrayLike) -> tuple[float, float]:
    """The narrowest usual scale that holds the ratings, or else their own range."""
    (values,) = _complete(ratings)
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    for bottom, top in USUAL_SCALES:
        if bottom <= low and high <= top:
            return float(bottom), float(top)
    return (low, high) if low < high else (min(low, 0.0), max(high, 0.0))


def label_accuracy(
    scores: ArrayLike, ratings: ArrayLike, rating_range: tuple[float, float], grades: int = 2
) -> Labels:
    """How many pairs get the same label from a score in [0, 1] as from their rating.

    The cut above zero always has two labels: any score above 0 is similar, and so is a rating in
    the upper half of its range. The equal intervals have `grades` labels.
    """
    x, y = _complete(scores, ratings)
    above_zero = (x > 0) == (grade(y, *rating_range, 2) == 1)
    equal_intervals = grade(x, 0, 1, grades) == grade(y, *rating_range, grades)
    return Labels(len(x), int(above_zero.sum()), int(equal_intervals.sum()))


def fit_weights(
    books_distance: ArrayLike, views_distance: ArrayLike, ratings: ArrayLike
) -> FittedWeights:
    """TWSR's weights as its paper sets them: each source's own ρ, on the pairs that have both.

    A source whose ρ is not positive gets weight 0. If both do there is no blend, and both figures
    are None. The cross-validated figure scores each of ten folds with the other nine's weights.
    """
    books, views, y = _complete(books_distance, views_distance, ratings)
    closeness = -np.column_stack([books, views])
    if len(y) < MIN_PAIRS or np.ptp(y) == 0:
        return FittedWeights(None, None, len(y), None, None)
    weights = _weights(closeness, y)
    fitted = _spearman(closeness @ weights, y)
    held_out = _cross_validated(closeness, y) if fitted is not None else None
    return FittedWeights(float(weights[0]), float(weights[1]), len(y), fitted, held_out)


def _weights(closeness: Floats, ratings: Floats) -> Floats:
    return np.array([max(_spearman(source, ratings) or 0.0, 0.0) for source in closeness.T])


def _cross_validated(closeness: Floats, ratings: Floats) -> float | None:
    if len(ratings) < FOLDS:
        return None
    folds = np.random.default_rng(SEED).permutation(len(ratings)) % FOLDS
    pooled = np.zeros(len(ratings))
    for fold in range(FOLDS):
        is_held = folds == fold
        blend = closeness @ _weights(closeness[~is_held], ratings[~is_held])
        # Each fold's weights give its distances another level and spread, which would swamp the
        # pooled ranks. z-scores share one scale, and use no rating. No weights predict the middle.
        if np.ptp(blend):
            pooled[is_held] = _standardised(blend)[is_held]
    return _spearman(pooled, ratings)


def _complete(*columns: ArrayLike) -> list[Floats]:
    """The columns, less the rows in which any of them has no finite value."""
    table = np.array(columns, np.float64)
    return list(table[:, np.isfinite(table).all(axis=0)])


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean()
    centred /= np.abs(centred).max()  # so that squares neither overflow nor vanish
    return centred / centred.std()


def _pearson(x: Floats, y: Floats) -> float | None:
    if len(x) < MIN_PAIRS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return None
    return float(np.clip(np.mean(_standardised(x) * _standardised(y)), -1, 1))


def _spearman(x: Floats, y: Floats) -> float | None:
    if len(x) < MIN_PAIRS:
        return None
    once = np.ones((len(x), 1))
    return _pearson(_Ranks(x).under(once)[:, 0], _Ranks(y).under(once)[:, 0])


def _resamples(pairs: int) -> Iterator[Floats]:
    """Blocks of (pairs, resamples): how often each resample drew each pair."""
    if pairs < MIN_BOOTSTRAP_PAIRS:
        return
    random = np.random.default_rng(SEED)
    step = max(1, _BLOCK // pairs)
    for done in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - done)
        drawn = random.integers(pairs, size=(size, pairs)) * size + np.arange(size)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=pairs * size)
        yield counts.reshape(pairs, size).astype(np.float64)


class _Ranks:
    """Ranks within any resample from one sort: a running sum of counts, in the values' order."""

    def __init__(self, values: Floats) -> None:
        self.order = np.argsort(values)
        self.first_tie = np.searchsorted(values[self.order], values, "left")
        self.after_ties = np.searchsorted(values[self.order], values, "right")

    def under(self, counts: Floats) -> Floats:
        """Twice each pair's distance from the mean rank, ties averaged; shaped like `counts`."""
        below = np.zeros((len(counts) + 1, counts.shape[1]))
        np.cumsum(counts[self.order], axis=0, out=below[1:])
        return below[self.first_tie] + below[self.after_ties] - len(counts)


def _correlations(x: Floats, y: Floats, counts: Floats) -> Floats:
    """Per resample, of columns already centred under its counts; NaN where one is flat."""
    xy, xx, yy = (np.einsum("pr,pr,pr->r", u, v, counts) for u, v in ((x, y), (x, x), (y, y)))
    with np.errstate(invalid="ignore"):
        return np.clip(xy / np.sqrt(xx * yy), -1, 1)


def _pearsons(x: Floats, y: Floats, counts: Floats) -> Floats:
    mean_x, mean_y, xy, xx, yy = np.array([x, y, x * y, x * x, y * y]) @ counts / len(x)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.clip((xy - mean_x * mean_y) / np.sqrt((xx - mean_x**2) * (yy - mean_y**2)), -1, 1)


def _defined(blocks: list[Floats]) -> Floats:
    values = np.concatenate([np.empty(0), *blocks])
    return values[~np.isnan(values)]


def _interval(blocks: list[Floats]) -> tuple[float | None, float | None]:
    if not len(values := _defined(blocks)):
        return None, None
    low, high = np.percentile(values, [2.5, 97.5])
    return float(low), float(high)
