"""Dynamic time warping within a band (Sakoe and Chiba 1978), for many pairs at once.

Each cell of the cost table waits for its neighbours, so one pair cannot be vectorised. The lanes
hold different pairs instead.
"""

import numpy as np
from numba import float32, intp, njit, void
from numpy.typing import NDArray

from wordtide.kernels.metrics import Vectors
from wordtide.kernels.simd import HELPER, KERNEL, MATRIX, ROWS
from wordtide.system.compiling import compiled

PAIRS_AT_ONCE = 64


@njit(**HELPER)
def _fill_lanes(
    lanes: Vectors, held: NDArray[np.int32], vectors: Vectors, rows: NDArray[np.int32]
) -> None:
    """Make column n of `lanes` vectors[rows[n]]. `held` says which row each column has already."""
    for lane in range(len(rows)):
        if held[lane] != rows[lane]:
            held[lane] = rows[lane]
            row = vectors[rows[lane]]
            for point in range(len(row)):
                lanes[point, lane] = row[point]


@njit(**HELPER)
def _least_costs(x: Vectors, y: Vectors, band: int, costs: NDArray[np.float64]) -> None:
    """Leave each lane's least summed squares in costs[band + 1].

    `costs` is one row of the table, slot s holding column i + s - band - 1 of row i, between two
    slots that stay infinite. It is float64 since a long path adds many small terms to a large sum.
    """
    points = len(x)
    for slot in range(len(costs)):
        for lane in range(PAIRS_AT_ONCE):
            costs[slot, lane] = 0 if slot == band + 1 else np.inf
    for i in range(points):
        for j in range(max(0, i - band), min(points, i + band + 1)):
            slot = j - i + band + 1
            for lane in range(x.shape[1]):
                difference = np.float64(x[i, lane] - y[j, lane])
                before = min(costs[slot - 1, lane], min(costs[slot, lane], costs[slot + 1, lane]))
                costs[slot, lane] = difference * difference + before


@compiled(void(MATRIX, ROWS, MATRIX, ROWS, intp, float32[::1]), fastmath={"nnan", "nsz"}, **KERNEL)
def listed(
    a: Vectors,
    rows_a: NDArray[np.int32],
    b: Vectors,
    rows_b: NDArray[np.int32],
    band: int,
    out: NDArray[np.float32],
) -> None:
    """out[n] = the warped distance between a[rows_a[n]] and b[rows_b[n]]."""
    lanes = np.zeros((2, a.shape[1], PAIRS_AT_ONCE), np.float32)
    held = np.full((2, PAIRS_AT_ONCE), -1, np.int32)
    costs = np.empty((2 * band + 3, PAIRS_AT_ONCE), np.float64)
    for start in range(0, len(out), PAIRS_AT_ONCE):
        stop = min(start + PAIRS_AT_ONCE, len(out))
        _fill_lanes(lanes[0], held[0], a, rows_a[start:stop])
        _fill_lanes(lanes[1], held[1], b, rows_b[start:stop])
        _least_costs(lanes[0], lanes[1], band, costs)
        for n in range(start, stop):
            out[n] = np.sqrt(costs[band + 1, n - start])
