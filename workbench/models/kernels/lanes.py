"""Runs of float32 that a kernel keeps in the processor's vector registers.

numba vectorises a loop along one array. It does not see that a sum of short, scattered rows can
stay in registers, so kernels say it with `load`, `store`, `clamp`, `+`, `*` and `/`. LLVM maps
any width to whatever registers the processor has. Nothing here checks bounds.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from workbench.models.jit import primitive


class Lanes(types.Type):
    """The numba type of `width` floats that are handled as one value."""

    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: Lanes) -> Any:
    """A pointer to the lanes that begin at place `at` of the flattened array."""
    if kind.dtype != types.float32 or kind.layout != "C":
        raise TypeError("lanes need a contiguous array of float32")
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), lanes.vector.as_pointer())


@primitive
def zeros(typing: Any, width: Any) -> Any:
    """Lanes that all hold zero. `width` must be a constant, here and in `load`."""
    lanes = Lanes(width.literal_value)
    return lanes(width), lambda *_: lanes.vector(None)


@primitive
def load(typing: Any, array: Any, at: Any, width: Any) -> Any:
    """The `width` numbers that begin at place `at` of the flattened array."""
    lanes = Lanes(width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes)
        return builder.load(address, typ=lanes.vector, align=4)

    return lanes(array, types.intp, width), emit


@primitive
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    """Write the lanes to the flattened array, beginning at place `at`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], lanes)
        builder.store(values[2], address, align=4)

    return types.void(array, types.intp, lanes), emit


def _spread(builder: Any, kind: Any, value: Any) -> Any:
    """Copy a single float32 into every lane of `kind`. Any other value is returned as it is."""
    if not isinstance(kind, Lanes) or value.type == kind.vector:
        return value
    first = builder.insert_element(kind.vector(None), value, ir.IntType(32)(0))
    everywhere = ir.VectorType(ir.IntType(32), kind.vector.count)(None)
    return builder.shuffle_vector(first, first, everywhere)


@primitive
def clamp(typing: Any, given: Any, low: Any, high: Any) -> Any:
    """Limit lanes, or a single float32, to the range from `low` to `high`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        value, least, most = (_spread(builder, given, each) for each in values)
        value = builder.select(builder.fcmp_ordered("<", value, least), least, value)
        return builder.select(builder.fcmp_ordered(">", value, most), most, value)

    return given(given, types.float32, types.float32), emit


def _define(function: Any, instruction: str) -> None:
    """Let an operator take lanes on one side, and lanes or a number on the other."""

    @primitive
    def apply(typing: Any, one: Any, other: Any) -> Any:
        lanes = one if isinstance(one, Lanes) else other

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            spread = (_spread(builder, lanes, value) for value in values)
            return getattr(builder, instruction)(*spread, flags=["contract"])

        return lanes(*(lanes if kind == lanes else types.float32 for kind in (one, other))), emit

    @overload(function, strict=False)
    def choose(one: Any, other: Any) -> Any:
        has_lanes = isinstance(one, Lanes) or isinstance(other, Lanes)
        return (lambda one, other: apply(one, other)) if has_lanes else None


_define(operator.add, "fadd")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
