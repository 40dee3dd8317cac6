"""How a model's parts are stored, and the checks on reading them: kernels check no bounds."""

from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
#: A part of a model stores arrays, JSON values, and dictionaries of the same.
State = dict[str, Any]


def require(condition: object) -> None:
    """Refuse a stored model of which this does not hold."""
    if not condition:
        raise ValueError("the stored parts do not fit together")


def within(numbers: Array, low: float, high: float) -> bool:
    """Whether each number is at least `low` and less than `high`."""
    return bool(((numbers >= low) & (numbers < high)).all())


def stored(state: State, name: str, dtype: type, *shape: int | None) -> Array:
    """A stored array of finite numbers with the given shape, where None is any size."""
    array: Any = state[name]
    require(isinstance(array, np.ndarray) and array.ndim == len(shape))
    require(all(want in (None, size) for want, size in zip(shape, array.shape, strict=True)))
    require(np.can_cast(array.dtype, dtype, "same_kind") and np.isfinite(array).all())
    return np.array(array, dtype, order="C")


def stored_number(state: State, name: str) -> float:
    number: Any = state[name]
    require(isinstance(number, float) and np.isfinite(number))
    return float(number)


def stored_texts(state: State, name: str) -> list[str]:
    texts: Any = state[name]
    require(isinstance(texts, list) and all(isinstance(text, str) for text in texts))
    return list(texts)


def stored_rows(state: State, name: str, *kinds: type) -> list[tuple[Any, ...]]:
    """A stored list of rows whose cells have the given types."""
    rows: Any = state[name]
    require(isinstance(rows, list) and all(isinstance(row, list) for row in rows))
    require(all(tuple(map(type, row)) == kinds for row in rows))
    return [tuple(row) for row in rows]


def rounded(weights: Array) -> Array:
    """Weights as the model file will hold them, so that saving changes no result."""
    return weights.astype(np.float16).astype(np.float32)


def packed(weights: Array) -> State:
    """A flat table of weights, stored as its other values and a bit for each that is not 0."""
    used = weights != 0
    values = weights[used].astype(np.float16)
    return {"size": len(weights), "used": np.packbits(used), "values": values}


def unpacked(state: State, least: int) -> Array:
    """The table that `packed` stored, which must have more than `least` weights."""
    used = np.unpackbits(state["used"]).view(bool)[: state["size"]]
    require(len(used) > least)
    weights, places = np.zeros(len(used), np.float32), np.flatnonzero(used)
    weights[places] = stored(state, "values", np.float16, len(places))
    return weights
