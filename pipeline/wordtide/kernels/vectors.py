"""Arithmetic that the project's own measures share. A row of zeros is a word without a signal."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Fit = dict[str, NDArray[Any]]  # the arrays that fitting a signal gives
Vectors = NDArray[np.float32]  # C-contiguous, a row per term, no NaN

# Few enough rows that a step's temporary arrays stay in the processor's cache.
CHUNK_ROWS = 512
# A direction is damped only if it holds about this many rows' worth of variance, so a small
# lexicon is left nearly as it is. Of 1, 3, 15, 30 and 100, this did best on MEN dev when the
# lexicon was cut to its own words; the whole lexicon hardly notices.
WHITENING_RIDGE = 30.0


def row_slices(count: int) -> Iterator[slice]:
    return (slice(start, start + CHUNK_ROWS) for start in range(0, count, CHUNK_ROWS))


def in_chunks(compute: Callable[[slice], NDArray[Any]], count: int, width: int) -> Vectors:
    """The rows that `compute` gives for each chunk of `count` rows, as one array."""
    rows = np.empty((count, width), np.float32)
    for chunk in row_slices(count):
        rows[chunk] = compute(chunk)
    return rows


def lengths(rows: NDArray[Any]) -> NDArray[Any]:
    """The length of each row, as a column."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]


def unit(rows: NDArray[Any]) -> NDArray[Any]:
    """Rows scaled to length 1. One too short to be more than rounding error becomes zeros."""
    length = lengths(rows)
    return rows * ((length > 1e-6) / np.maximum(length, 1e-6))


def present(rows: NDArray[Any]) -> NDArray[np.bool_]:
    """Which rows have the signal."""
    return np.asarray(rows.any(axis=1))


def nonzero(rows: NDArray[Any]) -> tuple[NDArray[np.bool_], Vectors]:
    """Which rows have the signal, and just those rows."""
    has = present(rows)
    return has, (rows if has.all() else rows[has]).astype(np.float32, copy=False)


def spectrum(products: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """A symmetric matrix's eigenvalues, largest first and at least 0, and its axes as columns."""
    strengths, axes = np.linalg.eigh(np.asarray(products, np.float64))
    return np.maximum(strengths[::-1], 0), axes[:, ::-1]


def whitening(rows: Vectors, power: float) -> Vectors:
    """A matrix that damps the directions which many unit rows share; fully at power 0.5.

    It is symmetric, so a column still stands for the same year afterwards.
    """
    strengths, axes = spectrum(rows.T @ rows)
    return ((axes * (1 + strengths / WHITENING_RIDGE) ** -power) @ axes.T).astype(np.float32)


def leading_axes(rows: Any, most: int, passes: int) -> tuple[NDArray[Any], Vectors]:
    """Sums of squares along the strongest axes of a dense or sparse matrix, and those axes.

    Seeded subspace iteration (Halko, Martinsson and Tropp 2011); exact when `most` covers the rank.
    """
    count = min(most, *rows.shape)
    images = np.random.default_rng(0).standard_normal((rows.shape[0], count), np.float32)
    for _ in range(passes):
        axes = _orthonormal(rows.T @ images)
        images = rows @ axes
    strengths, turn = spectrum(_products(images))
    if len(strengths) == 0:  # no row has the signal; vectors still need a column to hold zeros
        return np.zeros(1), np.zeros((rows.shape[1], 1), np.float32)
    return strengths, (axes @ turn).astype(np.float32)


def _orthonormal(columns: Vectors) -> Vectors:
    """A basis of the columns' span. Several times faster than QR on a tall matrix."""
    strengths, turn = spectrum(_products(columns))
    kept = strengths > 1e-11 * strengths.max(initial=0)
    return (columns @ (turn[:, kept] / np.sqrt(strengths[kept]))).astype(np.float32)


def _products(rows: Vectors) -> NDArray[np.float64]:
    precise = rows.astype(np.float64)
    return precise.T @ precise
