"""Kernels for the Minkowski distances and dot products of float32 rows.

Powers come from the float's own bits and short polynomials, because the C library's take a hundred
times as long. Where a register holds a table of 16 floats, the exponent's part is looked up, which
serves any p at one speed. A distance is within about 1e-5 of the true one, relatively.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numba import float32, intp, njit, void
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from wordtide.kernels import simd
from wordtide.kernels.metrics import Metric, Vectors
from wordtide.kernels.simd import FLOAT, HELPER, INT, KERNEL, MATRIX, ROWS, Lanes
from wordtide.system.compiling import compiled

_STEP = 64  # points at once: several registers' worth, so that long chains overlap
_TABLE = 16  # floats in a wide register
_BITS_OF_ONE = 0x3F800000
_USUAL_P = float32(1.6)
_CUBIC = simd.fitted(lambda u: u**-0.2, 3, 0.85, 1.17)  # the range of `miss`, below
_CUBIC_SCALE = float32(_CUBIC[-1])
_DOT, _COSINE = -1.0, -2.0  # stand in for p
_RESCALE_ABOVE = 4  # up to this p, float32 holds the power of any difference from 1e-9 to 1e9
_LARGEST_P = 1e6  # a larger p changes a distance by under 1e-5 for up to 20,000 points


def kernel_p(metric: Metric) -> float:
    """The number by which the kernels know a metric."""
    if metric.power:
        return float(np.float32(min(metric.power, _LARGEST_P)))
    return _COSINE if metric.is_cosine else _DOT


@cache
def power_tables(p: float) -> Vectors:
    """The rows of `_Given` that `_split_power` needs; zeros for a p that it does not serve."""
    tables = np.zeros((3, _TABLE), np.float32)
    if 1 < p <= _RESCALE_ABOVE:
        *lower, top = simd.fitted(lambda m: m**p, 4, 1, 2)
        top = np.copysign(max(abs(top), 1e-8), top)  # it is 0 at a whole p
        exponents = p * (_TABLE * np.arange(_TABLE) - 127)
        tables[0] = top * np.exp2(p * np.arange(_TABLE))
        tables[1] = np.exp2(np.minimum(exponents, 127)) * (exponents >= -126)
        tables[1, 0] = 0  # a difference of 0 has this exponent
        tables[2, : len(lower)] = np.array(lower) / top
    return tables


class _Given(NamedTuple):
    """What stays the same along a pair of rows."""

    p: Lanes
    scale: Lanes
    low_bits: Lanes  # their factors in 2^(e p), times the quartic's top coefficient
    high_bits: Lanes
    quartic: list[Lanes]  # the other coefficients of m^p, over the top one


def _given(context: Any, builder: Any, p: Any, scale: Any, tables: Any) -> _Given:
    rows = (simd.address(context, builder, MATRIX, tables, cgutils.intp_t(n)) for n in range(3))
    low_bits, high_bits, quartic = (simd.load(builder, row, FLOAT, _TABLE) for row in rows)
    coefficients = [quartic.picked([n] * _STEP) for n in range(4)]
    return _Given(Lanes(builder, p), Lanes(builder, scale), low_bits, high_bits, coefficients)


def _mantissa(bits: Lanes) -> Lanes:
    """From 1 up to 2."""
    return ((bits & 0x007FFFFF) | _BITS_OF_ONE).bits_as(FLOAT)


def _log_of_power(x: Lanes, p: Lanes, degree: int = 5) -> Lanes:
    """p log2 x for x >= 0, but no less than the log that `_exp2` turns into exactly 0."""
    bits = x.bits_as(INT)
    # Read as an integer, a float is its log2 with straight lines between the powers of two.
    straight = (bits - _BITS_OF_ONE).converted(FLOAT)
    mantissa = _mantissa(bits) - 1.5
    curve = simd.fitted(lambda m: np.log2(m + 1.5) - (m + 0.5), degree, -0.5, 0.5)
    log = straight.times_plus(p * 2**-23, mantissa.polynomial([p * c for c in curve]))
    return log.at_least(-127.0)


def _exp2(y: Lanes, degree: int = 4) -> tuple[Lanes, Lanes]:
    """Two factors whose product is 2^y."""
    shift = 1.5 * 2**23 + 127  # adding it leaves round(y), as a biased exponent, in the low bits
    shifted = y + shift
    fraction = y - (shifted - shift)
    whole = (shifted.bits_as(INT) << 23).bits_as(FLOAT)
    return whole, fraction.polynomial(simd.fitted(np.exp2, degree, -0.5, 0.5))


def _guess_usual_power(_: _Given, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """s r and r², where s is the difference's square and r a guess at s^(-1/5).

    |difference|^1.6 is s · s^(-1/5). A float's bits are nearly its logarithm, so the guess is a
    constant less a fifth of them.
    """
    square = (x - y) * (x - y)
    fifth = (square.bits_as(INT) >> 16) * 13107
    guess = (fifth.like(0x4C2B8000) - fifth).bits_as(FLOAT)
    return square * guess, guess * guess


def _add_usual_power(_: _Given, total: Lanes, rough: Lanes, guess_squared: Lanes) -> Lanes:
    """The guess is off by the factor (s r^5)^(-1/5), which a cubic supplies.

    Leaving the cubic's scale until after the sum saves a multiplication.
    """
    miss = rough * (guess_squared * guess_squared)
    return rough.times_plus(miss.polynomial([c / _CUBIC[-1] for c in _CUBIC]), total)


def _add_product(_: _Given, total: Lanes, x: Lanes, y: Lanes) -> Lanes:
    return x.times_plus(y, total)


def _add_exp2(given: _Given, total: Lanes, y: Lanes) -> Lanes:
    return _add_product(given, total, *_exp2(y))


def _split_power(given: _Given, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The difference is ±2^e m: 2^(e p), from each half of e's eight bits, and m."""
    bits = (x - y).bits_as(INT)
    whole = (bits >> 23).looked_up(given.low_bits) * (bits >> 27).looked_up(given.high_bits)
    return whole, _mantissa(bits)


def _add_split_power(given: _Given, total: Lanes, whole: Lanes, mantissa: Lanes) -> Lanes:
    return whole.times_plus(mantissa.polynomial([*given.quartic, 1]), total)


def _over_rows(
    begin: Callable[[_Given, Lanes, Lanes], Sequence[Lanes]],
    finish: Callable[..., Lanes],
    combine: Callable[[Lanes, Lanes], Lanes] = Lanes.__add__,
) -> Any:
    """An intrinsic of (a, i, b, j, p, scale, tables) that totals a term for each point of two rows.

    A step is total = finish(given, total, *begin(given, x, y)). Each turn of the loop finishes the
    step that the turn before began, which halves the chains that the processor must wait on.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, i, b, j, *constants = arguments
        rows = [simd.address(context, builder, MATRIX, *row) for row in ((a, i), (b, j))]
        points = builder.extract_value(context.make_array(MATRIX)(context, builder, a).shape, 1)
        rest = builder.urem(points, points.type(_STEP))
        whole = builder.sub(points, rest)
        given = _given(context, builder, *constants)
        x, y = (simd.load_some(builder, builder.gep(row, [whole]), _STEP, rest) for row in rows)
        begun = [simd.Variable(value) for value in begin(given, x, y)]
        total = simd.Variable(x.like(0.0))
        with cgutils.for_range_slice(builder, rest.type(0), whole, rest.type(_STEP)) as (at, _):
            total.set(finish(given, total.get(), *(value.get() for value in begun)))
            x, y = (simd.load(builder, builder.gep(row, [at]), FLOAT, _STEP) for row in rows)
            for variable, value in zip(begun, begin(given, x, y), strict=True):
                variable.set(value)
        return finish(given, total.get(), *(value.get() for value in begun)).reduced(combine).value

    @intrinsic
    def totalled(_: Any, a: Any, i: Any, b: Any, j: Any, p: Any, scale: Any, tables: Any) -> Any:
        return float32(MATRIX, intp, MATRIX, intp, float32, float32, MATRIX), emit

    return totalled


_products = _over_rows(lambda _, x, y: [x, y], _add_product)
_magnitudes = _over_rows(lambda _, x, y: [abs(x - y)], lambda _, total, size: total + size)
_squares = _over_rows(lambda _, x, y: [x - y, x - y], _add_product)
_split_powers = _over_rows(_split_power, _add_split_power)
_usual_powers = _over_rows(_guess_usual_power, _add_usual_power)
_powers = _over_rows(lambda given, x, y: [_log_of_power(abs(x - y), given.p)], _add_exp2)
_scaled_powers = _over_rows(
    lambda given, x, y: [_log_of_power(abs(x - y) * given.scale, given.p)], _add_exp2
)
_largest = _over_rows(
    lambda _, x, y: [abs(x - y)], lambda _, most, size: most.at_least(size), Lanes.at_least
)


@intrinsic
def raised(_: Any, x: Any, p: Any) -> Any:
    """x^p to within 1e-6 or so, and 0 for x <= 0. Loops over it vectorise."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        x, p = arguments
        whole, fraction = _exp2(_log_of_power(Lanes(builder, x), Lanes(builder, p), 8), 5)
        is_positive = builder.fcmp_ordered(">", x, FLOAT(0))
        return builder.select(is_positive, (whole * fraction).value, FLOAT(0))

    return float32(float32, float32), emit


@njit(**HELPER)
def _unfinished(a: Vectors, i: int, b: Vectors, j: int, p: float, tables: Vectors) -> Any:
    """What `_finish` turns into the distance between a[i] and b[j]."""
    one = float32(1)
    if simd.HAS_WIDE_REGISTERS and 1 < p <= _RESCALE_ABOVE and p != 2:
        return _split_powers(a, i, b, j, p, one, tables)
    if p == _USUAL_P:
        return _CUBIC_SCALE * _usual_powers(a, i, b, j, p, one, tables)
    if p < 0:
        return _products(a, i, b, j, p, one, tables)
    if p == 1:
        return _magnitudes(a, i, b, j, p, one, tables)
    if p == 2:
        return _squares(a, i, b, j, p, one, tables)
    if p <= _RESCALE_ABOVE:
        return _powers(a, i, b, j, p, one, tables)
    largest = _largest(a, i, b, j, p, one, tables)
    if largest < 1e-30:
        return largest
    return largest * raised(_scaled_powers(a, i, b, j, p, one / largest, tables), one / p)


@njit(**HELPER)
def _finish(values: NDArray[np.float32], p: float) -> None:
    """Kept apart from `_unfinished` so that many roots are taken at once."""
    if p == _DOT:
        for n in range(len(values)):
            values[n] = float32(0) - values[n]
    elif p == _COSINE:
        for n in range(len(values)):
            values[n] = min(max(float32(1) - values[n], float32(0)), float32(2))
    elif p == 2:
        for n in range(len(values)):
            values[n] = np.sqrt(values[n])
    elif 1 < p <= _RESCALE_ABOVE:
        for n in range(len(values)):
            values[n] = raised(values[n], float32(1) / p)


@compiled(void(MATRIX, ROWS, MATRIX, ROWS, float32, MATRIX, float32[::1]), **KERNEL)
def listed(
    a: Vectors,
    rows_a: NDArray[np.int32],
    b: Vectors,
    rows_b: NDArray[np.int32],
    p: float,
    tables: Vectors,
    out: NDArray[np.float32],
) -> None:
    """out[n] = the distance between a[rows_a[n]] and b[rows_b[n]], given `power_tables(p)`."""
    for n in range(len(out)):
        out[n] = _unfinished(a, rows_a[n], b, rows_b[n], p, tables)
    _finish(out, p)
