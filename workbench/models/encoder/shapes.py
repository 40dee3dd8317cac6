"""The sizes of the encoder's network, which a stored model must have."""

HIDDEN = 192
ROLE = 96
DIRECTIONS = ("forward", "backward")
DISTANCES = (0, 1, 2, 3, 5, 8, 14)
#: Distances to the left and to the right, none, and the root.
SPANS = 2 * len(DISTANCES) + 2


def shapes(width: int, traits: int, relations: int) -> dict[str, tuple[int, ...]]:
    """The network's weights. Layers are [output, input]."""
    layers = {
        "input": (HIDDEN, width),
        "convolution": (HIDDEN, 3 * HIDDEN),
        **{f"{way}_ih": (2 * HIDDEN, HIDDEN) for way in DIRECTIONS},
        **{f"{way}_hh": (2 * HIDDEN, HIDDEN // 2) for way in DIRECTIONS},
        "roles": (4 * ROLE, HIDDEN),
        "arc": (ROLE, ROLE),
        "dependent_span": (SPANS, ROLE),
        "head_span": (SPANS, ROLE),
        "relation": (relations, 3 * ROLE + SPANS),
    }
    return {
        **layers,
        **{f"{name}_bias": shape[:1] for name, shape in layers.items()},
        "traits": (traits + 1, HIDDEN),
    }
