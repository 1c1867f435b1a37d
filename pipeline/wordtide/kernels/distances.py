"""Distances between prepared vectors: listed pairs, or a rectangle.

The kernels are imported on first use, since numba takes longer to load than a few pairs to score.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wordtide.kernels.metrics import Metric, Vectors

_FEW_VALUES = 1 << 21  # numpy compares this many in less time than numba takes to load
_CACHED_VALUES = 1 << 16  # a block of rows that stays in the processor's second-level cache
_PAIRS_AT_ONCE = 1 << 16


def paired(
    vectors_a: Vectors, rows_a: ArrayLike, vectors_b: Vectors, rows_b: ArrayLike, metric: Metric
) -> NDArray[np.float32]:
    """The distance between vectors_a[rows_a[n]] and vectors_b[rows_b[n]], for each n."""
    a, b = comparable(vectors_a, vectors_b)
    first, second = _checked_rows(rows_a, a), _checked_rows(rows_b, b)
    if len(first) != len(second):
        raise ValueError(f"{len(first)} rows cannot be paired with {len(second)}")
    if metric.name != "dtw" and len(first) * a.shape[1] <= _FEW_VALUES:
        return _without_kernels(a[first].astype(np.float64), b[second], metric).astype(np.float32)
    return listed(a, first, b, second, metric)


def dense(a: Vectors, b: Vectors, metric: Metric) -> NDArray[np.float32]:
    """The distance from every row of `a` to every row of `b`, on one core."""
    a, b = comparable(a, b)
    if len(a) > len(b):
        return np.ascontiguousarray(dense(b, a, metric).T)
    distances = np.empty((len(a), len(b)), np.float32)
    width = _block_rows(a.shape[1], metric)
    height = max(1, _PAIRS_AT_ONCE // width)
    for top in range(0, len(a), height):
        for left in range(0, len(b), width):
            tile = distances[top : top + height, left : left + width]
            rows, columns = np.indices(tile.shape, np.int32).reshape(2, -1)
            tile[:] = listed(a[top:], rows, b[left:], columns, metric).reshape(tile.shape)
    return distances


def listed(
    a: Vectors, rows_a: NDArray[np.int32], b: Vectors, rows_b: NDArray[np.int32], metric: Metric
) -> NDArray[np.float32]:
    """`paired` by the kernels alone, which trust their arguments."""
    distances = np.empty(len(rows_a), np.float32)
    if metric.name == "dtw":
        from wordtide.kernels import warping

        warping.listed(a, rows_a, b, rows_b, min(metric.band, a.shape[1]), distances)
    else:
        from wordtide.kernels import minkowski

        p = minkowski.kernel_p(metric)
        minkowski.listed(a, rows_a, b, rows_b, p, minkowski.power_tables(p), distances)
    return distances


def comparable(a: ArrayLike, b: ArrayLike) -> tuple[Vectors, Vectors]:
    """Both arrays as the kernels need them; copied only if they are not so already."""
    a, b = np.ascontiguousarray(a, np.float32), np.ascontiguousarray(b, np.float32)
    if a.ndim != 2 or b.ndim != 2 or a.shape[1] != b.shape[1]:
        raise ValueError(f"rows of shapes {a.shape} and {b.shape} cannot be compared")
    return a, b


def _checked_rows(rows: ArrayLike, vectors: Vectors) -> NDArray[np.int32]:
    listed_rows = np.asarray(rows)
    if listed_rows.size and not 0 <= listed_rows.min() <= listed_rows.max() < len(vectors):
        raise IndexError(f"a listed row is not among the {len(vectors)} vectors")
    return np.ascontiguousarray(listed_rows, np.int32)


def _without_kernels(a: NDArray[np.float64], b: Vectors, metric: Metric) -> NDArray[Any]:
    if metric.power is None:
        products = (a * b).sum(axis=1)
        return np.clip(1 - products, 0, 2) if metric.is_cosine else 0 - products
    differences = np.abs(a - b)
    largest = differences.max(axis=1, initial=0)
    scaled = differences / np.where(largest > 0, largest, 1)[:, None]  # or a large p overflows
    return largest * (scaled**metric.power).sum(axis=1) ** (1 / metric.power)


def _block_rows(points: int, metric: Metric) -> int:
    """How many rows to keep at hand while the other side's rows go by."""
    if metric.name == "dtw":
        from wordtide.kernels.warping import PAIRS_AT_ONCE

        return PAIRS_AT_ONCE
    return max(1, _CACHED_VALUES // max(1, points))
