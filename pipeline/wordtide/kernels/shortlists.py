"""Kernels that keep each row's k nearest so far.

Lists have shape (weightings, rows, k), ascending by distance and then id. The order in which
candidates are offered makes no difference to what is kept.
"""

from typing import Any

import numpy as np
from numba import boolean, float32, float64, int32, intp, njit, void
from numpy.typing import NDArray

from wordtide.kernels.simd import HELPER, KERNEL, ROWS
from wordtide.system.compiling import compiled

Ids = NDArray[np.int32]
Distances = NDArray[np.float32]

_IDS, _DISTANCES = int32[:, :, ::1], float32[:, :, ::1]
_TABLE = float32[:, ::1]


@njit(**HELPER)
def _insert(ids: Ids, distances: Distances, at: Any, candidate: int, distance: float) -> None:
    weighting, row = at
    place = ids.shape[2]
    while place > 0:
        before = distances[weighting, row, place - 1]
        if before < distance or (before == distance and ids[weighting, row, place - 1] < candidate):
            break
        if place < ids.shape[2]:
            ids[weighting, row, place] = ids[weighting, row, place - 1]
            distances[weighting, row, place] = before
        place -= 1
    if place < ids.shape[2]:
        ids[weighting, row, place], distances[weighting, row, place] = candidate, distance


@njit(**HELPER)
def _weigh(bounds: Distances, row: int, weights: Distances, totals: Distances) -> None:
    for column in range(len(totals)):
        totals[column] = 0
    for block in range(len(weights)):
        weight, values = weights[block], bounds[block, row]
        for column in range(len(totals)):
            totals[column] += weight * values[column]


@compiled(intp(_DISTANCES, _TABLE, _TABLE, _TABLE, ROWS, ROWS, boolean, int32[:, ::1]), **KERNEL)
def contenders(
    bounds: Distances,
    weightings: Distances,
    row_limits: Distances,
    column_limits: Distances,
    row_stems: Ids,
    column_stems: Ids,
    is_triangle: bool,
    pairs: Ids,
) -> int:
    """Fill `pairs` with the (row, column) pairs that could enter a list; return how many.

    `bounds` is (blocks, rows, columns), perhaps padded. A limit is a list's last distance, and
    limits are (weightings, rows or columns). A triangle leaves out columns from the diagonal on.
    """
    totals = np.empty(len(column_stems), np.float32)
    is_close = np.zeros(len(totals) + 8, np.uint8)
    eights = is_close[: len(is_close) // 8 * 8].view(np.uint64)
    count = 0
    for row in range(len(row_stems)):
        for weighting in range(len(weightings)):
            _weigh(bounds, row, weightings[weighting], totals)
            limit, limits = row_limits[weighting, row], column_limits[weighting]
            for column in range(len(totals)):
                is_close[column] |= (totals[column] <= limit) | (totals[column] <= limits[column])
        end = row if is_triangle else len(totals)
        for eight in range(len(eights)):
            if eights[eight]:
                for column in range(8 * eight, min(8 * eight + 8, end)):
                    pairs[0, count], pairs[1, count] = row, column
                    count += is_close[column] & (row_stems[row] != column_stems[column])
                eights[eight] = 0
    return count


@compiled(void(_IDS, _DISTANCES, ROWS, ROWS, _TABLE, _TABLE), **KERNEL)
def offer(
    ids: Ids,
    distances: Distances,
    rows: Ids,
    candidates: Ids,
    by_block: Distances,
    weightings: Distances,
) -> None:
    """Offer candidates[n], at the distances by_block[:, n], to the lists of rows[n]."""
    for weighting in range(len(weightings)):
        for n in range(len(rows)):
            total = 0.0
            for block in range(len(by_block)):
                total += float64(weightings[weighting, block]) * by_block[block, n]
            _insert(ids, distances, (weighting, rows[n]), candidates[n], float32(total))


@compiled(void(_IDS, _DISTANCES, intp, _IDS, _DISTANCES, intp, intp), **KERNEL)
def merge(
    ids: Ids,
    distances: Distances,
    first_row: int,
    new_ids: Ids,
    new_distances: Distances,
    start: int,
    stop: int,
) -> None:
    """Offer the new lists' entries with start <= id < stop to the rows from `first_row` on."""
    for weighting in range(len(new_ids)):
        for row in range(new_ids.shape[1]):
            for place in range(new_ids.shape[2]):
                candidate = new_ids[weighting, row, place]
                if start <= candidate < stop:
                    distance = new_distances[weighting, row, place]
                    _insert(ids, distances, (weighting, first_row + row), candidate, distance)
