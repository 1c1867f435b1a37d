"""Looking at 64 bytes of text at once, from numba kernels, on any processor that LLVM knows.

Each mask has bit i set for the byte at `at + i`. Loads may run past the text into a padded block's
zeros, and are checked like any index under NUMBA_BOUNDSCHECK.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from wordtide.kernels.simd import Lanes
from wordtide.system.compiling import compiled

Bytes = NDArray[np.uint8]

WIDTH = 64
_NEWLINE = 10
_BYTE = ir.IntType(8)
_MASK = ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, WIDTH)

# Scanners allocate nothing, so they need no reference counts, which cost more than a short line.
kernel = compiled(error_model="numpy", _nrt=False)
inlined = njit(nogil=True, error_model="numpy", _nrt=False, forceinline=True)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any, kind: Any) -> Any:
    """Of a value of `kind` that begins at `array[at]`."""
    array = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        elements = 8 * context.get_abi_sizeof(kind) // array_type.dtype.bitwidth
        for index in (at, builder.add(at, at.type(elements - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())


def _load(context: Any, builder: Any, array_type: Any, array: Any, at: Any, kind: Any) -> Any:
    return builder.load(_address(context, builder, array_type, array, at, kind), align=1)


@intrinsic
def outside(_: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """The mask of bytes that are not in low..high."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = Lanes(builder, _load(context, builder, text, values[0], values[1], _VECTOR))
        low, high = Lanes(builder, values[2]), Lanes(builder, values[3])
        shifted, span = loaded - low, loaded.like(high - low)
        return builder.bitcast(builder.icmp_unsigned(">", shifted.value, span.value), _MASK)

    return types.int64(text, types.intp, types.uint8, types.uint8), build


@intrinsic
def differences(_: Any, text: Any, at: Any, other: Any) -> Any:
    """The mask of bytes that differ from those at `other`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        one, two = (_load(context, builder, text, values[0], at, _VECTOR) for at in values[1:])
        return builder.bitcast(builder.icmp_unsigned("!=", one, two), _MASK)

    return types.int64(text, types.intp, types.intp), build


@intrinsic
def eight_bytes(_: Any, text: Any, at: Any) -> Any:
    """The bytes from `at` as a little-endian integer."""
    return types.int64(text, types.intp), lambda c, b, s, v: _load(c, b, text, v[0], v[1], _MASK)


@intrinsic
def copy_vector(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """Copy WIDTH bytes. Each index counts its own array's elements."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        loaded = _load(context, builder, source, values[2], values[3], _VECTOR)
        to = _address(context, builder, target, values[0], values[1], _VECTOR)
        builder.store(loaded, to, align=1)

    return types.void(target, types.intp, source, types.intp), build


@intrinsic
def first(_: Any, mask: Any) -> Any:
    """The place of a mask's lowest bit, or 64 if it has none."""
    return types.int64(types.int64), lambda c, b, s, values: b.cttz(values[0], cgutils.false_bit)


@intrinsic
def leading_zeros(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, b, s, values: b.ctlz(values[0], cgutils.false_bit)


@intrinsic
def sort_key(_: Any, word: Any) -> Any:
    """A uint64 that orders little-endian words as their bytes do."""
    return types.uint64(types.int64), lambda c, b, s, values: b.bswap(values[0])


@intrinsic
def bit_count(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, b, s, values: b.ctpop(values[0])


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Start to load `array[at]` into the cache. It is only a hint, so any `at` is safe."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), _BYTE.as_pointer())
        to_read, to_keep, as_data = map(ir.IntType(32), (0, 3, 1))
        hint = [address, to_read, to_keep, as_data]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in hint])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), hint)

    return types.none(array, types.intp), build


@inlined
def find(text: Any, at: int, stop: int, byte: int) -> int:
    """Where `byte` first occurs from `at`, or `stop` if it does not before then."""
    while at < stop:
        mask = outside(text, at, byte, byte) ^ -1
        if mask:
            return min(at + first(mask), stop)
        at += WIDTH
    return stop


@kernel
def count_lines(text: Any, stop: int) -> int:
    """The lines of padded `text[:stop]`, the last of which may have no end."""
    count = int(stop > 0 and text[stop - 1] != _NEWLINE)
    for at in range(0, stop, WIDTH):
        count += bit_count(~outside(text, at, _NEWLINE, _NEWLINE))
    return count
