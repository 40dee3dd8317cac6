"""Arrays without reference counts. Each count is an atomic instruction, and a loop that hands
a dozen arrays to its helpers can spend half its time on them."""

from typing import Any

from numba import types

from workbench.models.jit import primitive


@primitive
def uncounted(typing: Any, given: Any) -> Any:
    """The same array, or tuple of arrays and numbers, with no claim on its memory.

    Only for a function's own arguments, which its caller keeps alive. Never return the result.
    """

    def strip(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            owner = context.data_model_manager[kind].get_field_position("meminfo")
            return builder.insert_value(value, value.type.elements[owner](None), owner)
        if isinstance(kind, types.BaseTuple):
            members: Any = kind
            for place, inner in enumerate(members):
                member = strip(context, builder, inner, builder.extract_value(value, place))
                value = builder.insert_value(value, member, place)
        return value

    return given(given), lambda context, builder, _, values: strip(context, builder, given, *values)
