"""What the page view kernels need beyond `vectors`: wide copies and byte order."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wordtide.sources.simd import WIDTH

_VECTOR = ir.VectorType(ir.IntType(8), WIDTH)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Of the vector at an element, checked under NUMBA_BOUNDSCHECK."""
    array = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        last = builder.add(index, index.type(8 * WIDTH // kind.dtype.bitwidth - 1))
        for edge in (index, last):
            cgutils.do_boundscheck(context, builder, edge, array.nitems)
    return builder.bitcast(builder.gep(array.data, [index]), _VECTOR.as_pointer())


@intrinsic
def copy_vector(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    """Copy WIDTH bytes. Each index counts its own array's elements."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        to, of = (
            _address(context, builder, signature.args[n], values[n], values[n + 1]) for n in (0, 2)
        )
        builder.store(builder.load(of, align=1), to, align=1)

    return types.void(target, types.intp, source, types.intp), build


@intrinsic
def zero_bytes(_: Any, words: Any, at: Any) -> Any:
    """The mask of zeros among the WIDTH bytes from a word."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        loaded = builder.load(_address(context, builder, words, values[0], values[1]), align=1)
        return builder.bitcast(builder.icmp_unsigned("==", loaded, _VECTOR(None)), ir.IntType(64))

    return types.int64(words, types.intp), build


@intrinsic
def leading_zeros(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, b, s, values: b.ctlz(values[0], cgutils.false_bit)


@intrinsic
def sort_key(_: Any, word: Any) -> Any:
    """A uint64 that orders little-endian words as their bytes do."""
    return types.uint64(types.int64), lambda c, b, s, values: b.bswap(values[0])
