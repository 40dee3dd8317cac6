"""What the network sees of a state: an embedding for each attribute of the nearby words."""

from typing import Self

import numpy as np

from workbench.models.arrays import Array
from workbench.models.parsers.transition.templates import feature_lines

_NEAR = "form upos xpos feats suffix class subclass shape"
_SEEN = {
    "s0": f"{_NEAR} lemma left_deprels",
    "b0": f"{_NEAR} lemma left_deprels",
    "s1": _NEAR,
    "b1": "form upos xpos feats shape",
    "s2": "key upos",
    "b2": "key upos",
    "b3": "upos",
    **{f"{word}.mark": "form" for word in ("s0", "s1", "b0")},
    **{f"{word}.{side}": "key deprel" for word in ("s0", "b0", "s1") for side in ("left", "right")},
    **{f"{word}.{side}2": "deprel" for word in ("s0", "b0") for side in ("left", "right")},
    "s0.prev": "upos",
    "s0.next": "upos",
    "b0.prev": "upos",
}
FEATURES = ",".join(
    [f"{word}.{each}" for word, seen in _SEEN.items() for each in seen.split()]
    + ["distance", "between", "last"]
)

#: A value met in this many states is hidden half the time, which teaches the unknown value.
_RARE = 6


class Vocabulary:
    """Numbers the values of each attribute, whichever word they belong to."""

    def __init__(self, features: str, keys: Array) -> None:
        self.features, self.keys = features, keys
        attributes = [line.rpartition(".")[2] for line in feature_lines(features)]
        _, kinds = np.unique(attributes, return_inverse=True)
        #: This is the embedding row of each input's unknown value, as [input].
        self.unknown = kinds + 1
        self._first = int(self.unknown.max()) + 1
        self.size = self._first + len(keys)

    @classmethod
    def learn(cls, seen: list[tuple[Array, Array]]) -> tuple[Self, Array]:
        """The vocabulary of some results of `count`, and how often to hide each of its rows."""
        keys, places = np.unique(np.concatenate([k for k, _ in seen]), return_inverse=True)
        counts = np.bincount(places, np.concatenate([counts for _, counts in seen]))
        vocabulary = cls(FEATURES, keys)
        return vocabulary, np.append(np.zeros(vocabulary._first), _RARE / (_RARE + counts))

    def count(self, features: Array) -> tuple[Array, Array]:
        """The different keys among `features` [state, input], and how often each occurs."""
        return np.unique(self._keys_of(features), return_counts=True)

    def rows(self, features: Array) -> Array:
        """The embedding row of each of the `features`. Both are [state, input]."""
        keys = self._keys_of(features)
        places = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self._first + places, self.unknown)

    def _keys_of(self, features: Array) -> Array:
        return features * 101 + self.unknown
