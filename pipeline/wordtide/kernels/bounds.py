"""Lower bounds on distances, from one product of 16-bit integer matrices.

A row is mapped to features whose squared Euclidean distance bounds the metric from below:

- p < 2: sign(x)|x|^(p/2) and |x|^(p/2), the Mazur map. For values of one sign,
  (x^(p/2) - y^(p/2))² <= |x - y|^p, since a power below 1 is subadditive; `_mazur` weighs the two
  features so that it also holds for opposite signs. At p = 1.6 the bound is about 95% of the
  distance for books and views alike, and rules out about 96% of pairs from a top 20 of books.
- p >= 2: the values themselves, by Hölder's inequality. It rules out less as p grows.
- dot products: the values themselves, as -x·y = (|x - y|² - |x|² - |y|²) / 2.

The features are rounded to 16 bits, and each row's rounding error is measured and allowed for.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import float32, float64, int32, intp, njit, types, void
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from wordtide.kernels import simd
from wordtide.kernels.metrics import Metric, Vectors
from wordtide.kernels.minkowski import kernel_p, raised
from wordtide.kernels.simd import HELPER, INT, KERNEL, MATRIX, SHORT, Lanes
from wordtide.system.compiling import compiled

_LANES = 16  # rows in a panel
# The patch of the product that is summed in registers: 24 of 512 bits, or else 8 of 256.
_PATCH_ROWS, _PATCH_PANELS = (8, 3) if simd.HAS_WIDE_REGISTERS else (4, 1)
ALIGNMENT = 48  # a tile starts on a multiple of this, which every patch size divides
_DEPTH = 128  # feature pairs at a time: a patch's panels then stay in the first-level cache
_CACHED_ROWS = 192  # and these rows' panels and sums in the second
_ROWS_FOR_MEAN = 1000
_LENGTH = 32000  # of a rounded row, so that no value overflows 16 bits and no dot product 32
_SHRINK = 0.002  # for a distance d and an error e, (d - e)² >= (1 - _SHRINK) d² - e² / _SHRINK

_PANELS = int32[:, :, ::1]


class Sketch(NamedTuple):
    """With q a row's rounded features, the bound for rows i and j is a root of
    offsets[i] + offsets[j] - scales[i] · scales[j] · (q_i · q_j).
    """

    panels: NDArray[np.int32]  # [row // 16, feature // 2, row % 16], two int16 features in each
    offsets: NDArray[np.float32]
    scales: NDArray[np.float32]


def aligned_rows(rows: int) -> int:
    return -(-rows // ALIGNMENT) * ALIGNMENT


def sketch_bytes(points: int) -> int:
    """The most that one row's sketch takes."""
    return 4 * points + 8


def origin_for(vectors: Vectors, metric: Metric) -> Vectors:
    """Where to measure features from, given one row or more.

    A shift of all rows changes no Minkowski distance, and the Mazur map is exact where either value
    is 0. So the bound is tighter around the mean row: up to a quarter fewer pairs are measured.
    """
    if metric.power is None:
        return np.zeros(vectors.shape[1], np.float32)
    return vectors[:: 1 + len(vectors) // _ROWS_FOR_MEAN].mean(axis=0)


def sketch(vectors: Vectors, origin: Vectors, metric: Metric) -> Sketch:
    """The rows' rounded features, padded with empty rows to a multiple of ALIGNMENT.

    Only sketches with the same origin can be compared.
    """
    rows, points = aligned_rows(len(vectors)), vectors.shape[1]
    p = kernel_p(metric)
    is_mapped = 1 <= p < 2
    signed, gain = _mazur(p) if is_mapped else (1, 0.5 if p < 0 else max(points, 1) ** (2 / p - 1))
    pairs = points if is_mapped else (points + 1) // 2
    panels = _zeros_on_cache_line((rows // _LANES, pairs, _LANES))
    sizes = np.zeros((4, rows))
    _round_features(vectors, origin, p / 2 if is_mapped else 1, signed, panels, sizes)
    steps, squares, rounded_squares, error_squares = sizes

    # The second term covers float32 rounding, both here and in the exact distances.
    slack = 2 * error_squares / _SHRINK + (points / 16 + 100) * 2**-24 * squares + 1e-30
    offsets = gain * ((1 - _SHRINK) * rounded_squares - slack)
    if p < 0:
        offsets += (metric.is_cosine * (1 - 1e-6) - squares) / 2
    scales = steps * np.sqrt(2 * gain * (1 - _SHRINK))
    return Sketch(panels, offsets.astype(np.float32), scales.astype(np.float32))


def lower_bounds(
    a: Sketch, top: int, b: Sketch, left: int, metric: Metric, out: NDArray[np.float32]
) -> None:
    """Make out[i, j] at most the distance between a's row top + i and b's row left + j.

    `top`, `left` and the shape of `out` are multiples of ALIGNMENT.
    """
    root = 1 / min(metric.power, 2) if metric.power else 0
    _multiply(a.panels[top // _LANES :], b.panels[left // _LANES :], out.view(np.int32))
    _to_bounds(a.offsets[top:], a.scales[top:], b.offsets[left:], b.scales[left:], root, out)


@cache
def _mazur(p: float) -> tuple[float, float]:
    """The signed feature's share of the weight, and a gain that makes the bound hold.

    For 1 and -t the features are 1 + t^p + c t^(p/2) apart, squared, and the truth is (1 + t)^p.
    c = 2^p - 2 would be exact at t = 1, but a little less costs less gain at small t.
    """
    c = 0.85 * (2**p - 2)
    t = np.geomspace(1e-9, 1, 2000)
    return 0.5 + c / 4, float(np.min((1 + t) ** p / (1 + t**p + c * t ** (p / 2))))


def _zeros_on_cache_line(shape: tuple[int, int, int]) -> NDArray[np.int32]:
    """A load across two cache lines takes twice as long."""
    size = shape[0] * shape[1] * shape[2]
    spare = np.zeros(size + _LANES, np.int32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


@njit(**HELPER)
def _map_features(row: Vectors, power: float, signed: float, features: Vectors) -> None:
    if power == 1:
        for n in range(len(row)):
            features[n] = row[n]
        return
    with_sign, without_sign = np.sqrt(signed), np.sqrt(float32(1) - signed)
    second = features[len(row) :]
    for n in range(len(row)):
        size = raised(abs(row[n]), power)
        features[n] = size * (with_sign if row[n] > 0 else -with_sign)
        second[n] = size * without_sign


@compiled(
    void(MATRIX, float32[::1], float32, float32, _PANELS, float64[:, ::1]),
    fastmath={"reassoc"},
    **KERNEL,
)
def _round_features(
    vectors: Vectors,
    origin: Vectors,
    power: float,
    signed: float,
    panels: NDArray[np.int32],
    sizes: NDArray[np.float64],
) -> None:
    """sizes[:, row] = the rounding step, and the squared lengths of features, rounded and error."""
    features = np.zeros(2 * panels.shape[1], np.float32)
    rounded = np.zeros(len(features), np.int16)
    pairs = rounded.view(np.int32)
    shifted = np.empty(len(origin), np.float32)
    for row in range(len(vectors)):
        for n in range(len(shifted)):
            shifted[n] = vectors[row, n] - origin[n]
        _map_features(shifted, power, signed, features)
        squares = rounded_squares = error_squares = 0.0
        for n in range(len(features)):
            squares += float64(features[n]) * features[n]
        per_step = _LENGTH / np.sqrt(max(squares, 1e-60))
        for n in range(len(features)):
            scaled = features[n] * per_step
            whole = np.rint(scaled)
            rounded[n] = np.int32(whole)
            rounded_squares += whole * whole
            error_squares += (scaled - whole) * (scaled - whole)
        step = 1 / per_step
        sizes[0, row], sizes[1, row] = step, squares
        sizes[2, row], sizes[3, row] = rounded_squares * step * step, error_squares * step * step
        panel, lane = panels[row // _LANES], row % _LANES
        for n in range(len(pairs)):
            panel[n, lane] = pairs[n]


def _halves(pairs: Lanes) -> Lanes:
    """The two 16-bit halves of each lane, widened."""
    builder = pairs.builder
    halves = builder.bitcast(pairs.value, ir.VectorType(SHORT, 2 * _LANES))
    return Lanes(builder, halves).converted(INT)


def _emit_patch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    a, row, b, column, first, last, out = arguments
    index, (row, column) = row.type, (Lanes(builder, row), Lanes(builder, column))
    cells = [(i, j) for i in range(_PATCH_ROWS) for j in range(_PATCH_PANELS)]
    zeros = Lanes(builder, INT(0)).repeated(_LANES)
    sums = {cell: simd.Variable(zeros) for cell in cells}
    rows = simd.address(context, builder, _PANELS, a, (row >> 4).value, index(0), (row & 15).value)
    panels = [
        simd.address(context, builder, _PANELS, b, ((column >> 4) + j).value)
        for j in range(_PATCH_PANELS)
    ]
    with cgutils.for_range_slice(builder, first, last, index(1)) as (depth, _):
        at = Lanes(builder, depth) * _LANES
        pointers = [builder.gep(panel, [at.value]) for panel in panels]
        columns = [_halves(simd.load(builder, pointer, INT, _LANES)) for pointer in pointers]
        for i, j in cells:
            pair = Lanes(builder, builder.load(builder.gep(rows, [(at + i).value])))
            products = _halves(pair.repeated(_LANES)) * columns[j]
            # Processors have one instruction for multiplying and adding adjacent pairs like this.
            even, odd = (products.picked(range(start, 2 * _LANES, 2)) for start in (0, 1))
            sums[i, j].set(sums[i, j].get() + (even + odd))
    for i, j in cells:
        place = (row + i).value, (column + j * _LANES).value
        target = simd.address(context, builder, signature.args[-1], out, *place)
        (simd.load(builder, target, INT, _LANES) + sums[i, j].get()).store(target)
    return context.get_dummy_value()


@intrinsic
def _add_patch(
    _: Any, a: Any, row: Any, b: Any, column: Any, first: Any, last: Any, out: Any
) -> Any:
    """Add the products of feature pairs first to last to the patch at out[row, column]."""
    return types.void(_PANELS, intp, _PANELS, intp, intp, intp, int32[:, ::1]), _emit_patch


@compiled(void(_PANELS, _PANELS, int32[:, ::1]), **KERNEL)
def _multiply(a: NDArray[np.int32], b: NDArray[np.int32], out: NDArray[np.int32]) -> None:
    rows, columns = out.shape
    for top in range(0, rows, _CACHED_ROWS):
        bottom = min(top + _CACHED_ROWS, rows)
        for row in range(top, bottom):
            for column in range(columns):
                out[row, column] = 0
        for first in range(0, a.shape[1], _DEPTH):
            last = min(first + _DEPTH, a.shape[1])
            for column in range(0, columns, _PATCH_PANELS * _LANES):
                for row in range(top, bottom, _PATCH_ROWS):
                    _add_patch(a, row, b, column, first, last, out)


@compiled(void(*[float32[::1]] * 4, float32, float32[:, ::1]), **KERNEL)
def _to_bounds(
    row_offsets: Vectors,
    row_scales: Vectors,
    column_offsets: Vectors,
    column_scales: Vectors,
    root: float,
    tile: NDArray[np.float32],
) -> None:
    """Turn the int32 products that `tile` holds into bounds, in place."""
    for i in range(len(tile)):
        row, offset, scale = tile[i], row_offsets[i], row_scales[i]
        for j in range(len(row)):
            product = float32(np.float32(row[j]).view(np.int32))
            row[j] = offset + column_offsets[j] - scale * column_scales[j] * product
        if root:
            for j in range(len(row)):
                # The margin covers the error of powers, here and in the exact distances.
                row[j] = raised(row[j], root) * float32(0.9999)
