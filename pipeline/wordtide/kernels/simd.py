"""Arithmetic on whole vectors of lanes, for writing numba intrinsics.

These run while a kernel is compiled, and emit generic LLVM instructions, which LLVM fits to
whatever registers the processor has. Unlike numba's own loops they keep every lane 32 bits wide
and fix the order of additions, so a pair's distance is the same wherever it is computed.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

FLOAT, INT, SHORT = ir.FloatType(), ir.IntType(32), ir.IntType(16)
# Only for choosing what is fastest: either choice is right on any processor.
HAS_WIDE_REGISTERS = "+avx512bw" in cpu_target.target_context.codegen().magic_tuple()[2]

# Signatures name read-only arrays, so one compiled kernel also serves writable ones.
MATRIX = types.Array(types.float32, 2, "C", readonly=True)
ROWS = types.Array(types.int32, 1, "C", readonly=True)
KERNEL: dict[str, Any] = {"error_model": "numpy"}
HELPER: dict[str, Any] = {  # for functions that only kernels call
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}


@dataclass(frozen=True)
class Lanes:
    """A vector or scalar of floats or integers. A Python number beside it fills every lane."""

    builder: Any
    value: Any

    @property
    def count(self) -> int:
        return getattr(self.value.type, "count", 1)

    def __add__(self, other: "Operand") -> "Lanes":
        return self._apply("add", other)

    def __sub__(self, other: "Operand") -> "Lanes":
        return self._apply("sub", other)

    def __mul__(self, other: "Operand") -> "Lanes":
        return self._apply("mul", other)

    def __and__(self, other: "Operand") -> "Lanes":
        return self._apply("and_", other)

    def __or__(self, other: "Operand") -> "Lanes":
        return self._apply("or_", other)

    def __lshift__(self, other: int) -> "Lanes":
        return self._apply("shl", other)

    def __rshift__(self, other: int) -> "Lanes":
        return self._apply("lshr", other)

    def __abs__(self) -> "Lanes":
        return self._call("fabs")

    def times_plus(self, factor: "Operand", addend: "Operand") -> "Lanes":
        return self._call("fmuladd", factor, addend)

    def at_least(self, other: "Operand") -> "Lanes":
        floor = self.like(other).value
        is_above = self.builder.fcmp_ordered(">", self.value, floor)
        return self._of(self.builder.select(is_above, self.value, floor))

    def bits_as(self, kind: Any) -> "Lanes":
        return self._of(self.builder.bitcast(self.value, self._type_of(kind)))

    def converted(self, kind: Any) -> "Lanes":
        """Signed integers as floats, or as wider integers."""
        convert = self.builder.sitofp if kind == FLOAT else self.builder.sext
        return self._of(convert(self.value, self._type_of(kind)))

    def picked(self, lanes: Iterable[int]) -> "Lanes":
        order = list(lanes)
        mask = ir.Constant(ir.VectorType(INT, len(order)), order)
        return self._of(self.builder.shuffle_vector(self.value, self.value, mask))

    def looked_up(self, table: "Lanes") -> "Lanes":
        """The table's entry at each lane's low bits; one instruction if it fits in a register."""
        places = (self & (table.count - 1)).value
        found = self._type_of(table.value.type.element)(ir.Undefined)
        for lane in map(INT, range(self.count)):
            place = self.builder.extract_element(places, lane)
            entry = self.builder.extract_element(table.value, place)
            found = self.builder.insert_element(found, entry, lane)
        return self._of(found)

    def reduced(self, combine: Callable[["Lanes", "Lanes"], "Lanes"]) -> "Lanes":
        """The scalar left by combining the two halves again and again."""
        if self.count == 2:
            ends = (self.builder.extract_element(self.value, INT(lane)) for lane in (0, 1))
            return combine(*map(self._of, ends))
        half = self.count // 2
        halves = self.picked(range(half)), self.picked(range(half, self.count))
        return combine(*halves).reduced(combine)

    def polynomial(self, coefficients: "Sequence[Operand]") -> "Lanes":
        """Horner's rule; the constant term comes first."""
        *lower, second, top = coefficients
        total = self + second if top == 1 else self.times_plus(top, second)
        for coefficient in reversed(lower):
            total = total.times_plus(self, coefficient)
        return total

    def like(self, other: "Operand") -> "Lanes":
        """`other` with as many lanes as this has."""
        if not isinstance(other, Lanes):
            kind = self.value.type
            return self._of(ir.Constant(kind, [other] * self.count if self.count > 1 else other))
        return other if other.count == self.count else other.repeated(self.count)

    def repeated(self, count: int) -> "Lanes":
        single = self.builder.bitcast(self.value, ir.VectorType(self.value.type, 1))
        return self._of(single).picked([0] * count)

    def store(self, pointer: Any) -> None:
        target = self.builder.bitcast(pointer, self.value.type.as_pointer())
        self.builder.store(self.value, target, align=4)

    def _of(self, value: Any) -> "Lanes":
        return Lanes(self.builder, value)

    def _type_of(self, kind: Any) -> Any:
        return ir.VectorType(kind, self.count) if self.count > 1 else kind

    def _apply(self, operation: str, other: "Operand") -> "Lanes":
        prefix = "f" if self.value.type == self._type_of(FLOAT) else ""
        emit = getattr(self.builder, prefix + operation)
        return self._of(emit(self.value, self.like(other).value))

    def _call(self, name: str, *others: "Operand") -> "Lanes":
        suffix = f"v{self.count}f32" if self.count > 1 else "f32"
        values = [self.value, *(self.like(other).value for other in others)]
        return self._of(_call(self.builder, f"llvm.{name}.{suffix}", self.value.type, values))


Operand = Lanes | float


class Variable:
    """Lanes that change from one turn of a loop to the next."""

    def __init__(self, first: Lanes) -> None:
        self.builder = first.builder
        self.slot = cgutils.alloca_once_value(self.builder, first.value)

    def get(self) -> Lanes:
        return Lanes(self.builder, self.builder.load(self.slot))

    def set(self, lanes: Lanes) -> None:
        self.builder.store(lanes.value, self.slot)


def address(context: Any, builder: Any, array_type: Any, array: Any, *indexes: Any) -> Any:
    """A pointer to array[indexes]; indexes left out are 0."""
    zeros = [cgutils.intp_t(0)] * (array_type.ndim - len(indexes))
    opened = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, opened, [*indexes, *zeros])


def load(builder: Any, pointer: Any, kind: Any, count: int) -> Lanes:
    source = builder.bitcast(pointer, ir.VectorType(kind, count).as_pointer())
    return Lanes(builder, builder.load(source, align=4))


def load_some(builder: Any, pointer: Any, count: int, present: Any) -> Lanes:
    """`count` floats, of which only the first `present` are read; the others are 0."""
    kind = ir.VectorType(FLOAT, count)
    limit = Lanes(builder, builder.trunc(present, INT)).repeated(count).value
    mask = builder.icmp_signed("<", ir.Constant(limit.type, list(range(count))), limit)
    values = [builder.bitcast(pointer, kind.as_pointer()), INT(4), mask, kind(None)]
    return Lanes(builder, _call(builder, f"llvm.masked.load.v{count}f32.p0", kind, values))


def fitted(function: Callable[[Any], Any], degree: int, low: float, high: float) -> list[float]:
    """Coefficients of a polynomial close to the best on this interval (Chebyshev's)."""
    series = np.polynomial.Chebyshev.interpolate(function, degree, (low, high))
    return [float(c) for c in series.convert(kind=np.polynomial.Polynomial).coef]


def _call(builder: Any, name: str, result: Any, values: list[Any]) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)
