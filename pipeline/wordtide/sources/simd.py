"""Looking at 64 bytes of text at once, from numba kernels, on any processor that LLVM knows.

Each mask has bit i set for the byte at `at + i`. Loads may run past the text into a padded block's
zeros, and are checked like any index under NUMBA_BOUNDSCHECK.
"""

from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

from wordtide.system.compiling import compiled

WIDTH = 64
_NEWLINE = 10
_BYTE = ir.IntType(8)
_MASK = ir.IntType(64)
_VECTOR = ir.VectorType(_BYTE, WIDTH)

# Scanners allocate nothing, so they need no reference counts, which cost more than a short line.
kernel = compiled(error_model="numpy", _nrt=False)
inlined = njit(nogil=True, error_model="numpy", _nrt=False, forceinline=True)


def _load(context: Any, builder: Any, signature: Any, text: Any, at: Any, kind: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, text)
    if context.enable_boundscheck:
        last = builder.add(at, at.type(context.get_abi_sizeof(kind) - 1))
        for index in (at, last):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    address = builder.bitcast(builder.gep(array.data, [at]), kind.as_pointer())
    return builder.load(address, align=1)


def _repeated(builder: Any, byte: Any) -> Any:
    lane = ir.IntType(32)
    single = builder.insert_element(_VECTOR(None), byte, lane(0))
    return builder.shuffle_vector(single, single, ir.VectorType(lane, WIDTH)(None))


@intrinsic
def outside(_: Any, text: Any, at: Any, low: Any, high: Any) -> Any:
    """The mask of bytes that are not in low..high."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        text, at, low, high = values
        loaded = _load(context, builder, signature, text, at, _VECTOR)
        shifted = builder.sub(loaded, _repeated(builder, low))
        span = _repeated(builder, builder.sub(high, low))
        return builder.bitcast(builder.icmp_unsigned(">", shifted, span), _MASK)

    return types.int64(text, types.intp, types.uint8, types.uint8), build


@intrinsic
def differences(_: Any, text: Any, at: Any, other: Any) -> Any:
    """The mask of bytes that differ from those at `other`."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        one, two = (_load(context, builder, signature, values[0], at, _VECTOR) for at in values[1:])
        return builder.bitcast(builder.icmp_unsigned("!=", one, two), _MASK)

    return types.int64(text, types.intp, types.intp), build


@intrinsic
def eight_bytes(_: Any, text: Any, at: Any) -> Any:
    """The bytes from `at` as a little-endian integer."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _load(context, builder, signature, values[0], values[1], _MASK)

    return types.int64(text, types.intp), build


@intrinsic
def first(_: Any, mask: Any) -> Any:
    """The place of a mask's lowest bit, or 64 if it has none."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], cgutils.false_bit)

    return types.int64(types.int64), build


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
