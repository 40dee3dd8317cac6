"""Runs of float32 that a kernel keeps in the processor's vector registers.

numba vectorises a loop along one array. It does not see that a sum of short, scattered rows can
stay in registers, so kernels say it with `load`, `store`, `+`, and `*` by a number. LLVM maps
any width to whatever registers the processor has. Nothing here checks bounds.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import models, overload, register_model

from workbench.models.jit import primitive


class Lanes(types.Type):
    def __init__(self, width: int) -> None:
        self.vector = ir.VectorType(ir.FloatType(), width)
        super().__init__(f"Lanes({width})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        super().__init__(manager, kind, kind.vector)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: Lanes) -> Any:
    if kind.dtype != types.float32 or kind.layout != "C":
        raise TypeError("lanes need a contiguous array of float32")
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [at]), lanes.vector.as_pointer())


@primitive
def zeros(typing: Any, width: Any) -> Any:
    """`width` must be a constant, here and in `load`."""
    lanes = Lanes(width.literal_value)
    return lanes(width), lambda *_: lanes.vector(None)


@primitive
def load(typing: Any, array: Any, at: Any, width: Any) -> Any:
    """The numbers from place `at` of the flattened array."""
    lanes = Lanes(width.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1], lanes)
        return builder.load(address, typ=lanes.vector, align=4)

    return lanes(array, types.intp, width), emit


@primitive
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, array, values[0], values[1], lanes)
        builder.store(values[2], address, align=4)

    return types.void(array, types.intp, lanes), emit


@primitive
def _add(typing: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda _, builder, __, values: builder.fadd(*values, flags=["contract"])


@primitive
def _scale(typing: Any, lanes: Any, factor: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(lanes.vector(None), values[1], ir.IntType(32)(0))
        everywhere = ir.VectorType(ir.IntType(32), lanes.vector.count)(None)
        factors = builder.shuffle_vector(first, first, everywhere)
        return builder.fmul(values[0], factors, flags=["contract"])

    return lanes(lanes, types.float32), emit


@overload(operator.add, strict=False)
def _plus(one: Any, other: Any) -> Any:
    return (lambda one, other: _add(one, other)) if isinstance(one, Lanes) else None


@overload(operator.mul, strict=False)
def _times(one: Any, other: Any) -> Any:
    return (lambda one, other: _scale(one, other)) if isinstance(one, Lanes) else None
