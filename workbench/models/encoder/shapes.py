"""The sizes of the encoder's network, which a stored model must have."""

_HIDDEN = 192
ROLE = 96
DILATIONS = (1, 2)
DISTANCES = (0, 1, 2, 3, 5, 8, 14)
#: Distances to the left and to the right, none, and the root.
SPANS = 2 * len(DISTANCES) + 2


def shapes(width: int, traits: int, relations: int) -> dict[str, tuple[int, ...]]:
    """The network's weights. Layers are [output, input]."""
    layers = {
        "input": (_HIDDEN, width),
        **{f"convolution{step}": (_HIDDEN, 3 * _HIDDEN) for step in DILATIONS},
        "roles": (4 * ROLE, _HIDDEN),
        "arc": (ROLE, ROLE),
        "dependent_span": (SPANS, ROLE),
        "head_span": (SPANS, ROLE),
        "relation": (relations, 3 * ROLE + SPANS),
    }
    return {
        **layers,
        **{f"{name}_bias": shape[:1] for name, shape in layers.items()},
        "traits": (traits + 1, _HIDDEN),
    }
