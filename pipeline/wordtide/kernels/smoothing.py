"""Smoothing along time, and over the nearest vectors."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from wordtide.kernels.vectors import Vectors

# Columns in one matrix product of a time window, and candidates in one heat of the search.
_BAND = 128
_HEAT = 16

# On MEN dev 5 do as well, and 30 lose 0.005.
NEIGHBOURS = 10
# In a small pool the tenth nearest is a stranger, so there is one neighbour to this many rows.
_ROWS_PER_NEIGHBOUR = 50


class Window:
    """A Gaussian-weighted mean around each point in time. `times` ascend and may have gaps."""

    def __init__(self, times: NDArray[Any], width: float) -> None:
        self._bands = []
        reach = 3 * width
        for start in range(0, len(times), _BAND):
            centres = times[start : start + _BAND]
            near = slice(*np.searchsorted(times, [centres[0] - reach, centres[-1] + reach + 1]))
            apart = np.abs(times[near, None] - centres.astype(np.float64))
            weights = np.exp(-0.5 * (apart / width) ** 2) * (apart <= reach)
            self._bands.append((slice(start, start + _BAND), near, weights / weights.sum(axis=0)))

    def mean(self, rows: NDArray[Any]) -> NDArray[Any]:
        means = np.empty_like(rows)
        for centres, near, weights in self._bands:
            means[..., centres] = rows[..., near] @ weights.astype(rows.dtype)
        return means


def neighbour_weights(
    rows: Vectors, pool: Vectors, skipped: NDArray[Any] | None = None
) -> sparse.csr_array:
    """Weights (rows, pool) on each row's nearest pool rows, adding up to less than 1.

    A weight is the margin by which a neighbour beats the first one left out. So neither a tie nor a
    rounding error can make the result jump. `skipped` is a pool row to pass over for each, or -1.
    """
    count = min(NEIGHBOURS, len(pool) // _ROWS_PER_NEIGHBOUR)
    if count == 0:
        return sparse.csr_array((len(rows), len(pool)), dtype=np.float32)
    scores = np.empty((len(rows), -(-len(pool) // _HEAT) * _HEAT), np.float32)
    np.matmul(rows, pool.T, out=scores[:, : len(pool)])
    scores[:, len(pool) :] = -np.inf
    if skipped is not None:
        scores[np.flatnonzero(skipped >= 0), skipped[skipped >= 0]] = -np.inf
    best = _highest(scores, count + 1)
    margins = np.take_along_axis(scores, best, axis=1)
    margins -= margins.min(axis=1, keepdims=True)
    # The constant fades the weights out when no neighbour stands out from the rest.
    margins /= margins.sum(axis=1, keepdims=True) + 0.05
    starts = np.arange(len(rows) + 1) * (count + 1)
    return sparse.csr_array((margins.ravel(), best.ravel(), starts), (len(rows), len(pool)))


def _highest(scores: Vectors, count: int) -> NDArray[np.intp]:
    """The columns of each row's highest scores: they lie in the heats with the best winners."""
    heats = scores.shape[1] // _HEAT
    winners = scores.reshape(len(scores), _HEAT, heats).max(axis=1)
    best_heats = np.argpartition(winners, -count, axis=1)[:, -count:]
    finalists = (best_heats[:, :, None] + heats * np.arange(_HEAT)).reshape(len(scores), -1)
    places = np.argpartition(np.take_along_axis(scores, finalists, axis=1), -count, axis=1)
    return np.take_along_axis(finalists, places[:, -count:], axis=1)
