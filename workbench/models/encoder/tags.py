"""The encoder's opinion of each word's UPOS, which the tagger's CRF takes as evidence."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array, State, stored
from workbench.models.encoder.vectors import standardisation
from workbench.models.kernels.tagging import ABSENT
from workbench.models.nn.layers import cross_entropy_gradient
from workbench.models.nn.optimisers import Adam
from workbench.progress import Progress

_EPOCHS = 6
_BATCH = 128
_RATE = 0.0015
_DROPOUT = 0.3
#: The probe's scores count so many times as much as the CRF's own features.
_TRUST = 1.6


@dataclass(frozen=True)
class TagProbe:
    """Softmax regression on a word's vector."""

    #: The weights are [dimension, tag], and the bias is [tag].
    weights: Array
    bias: Array

    @classmethod
    def fit(
        cls,
        vectors: Array,
        tags: Array,
        size: int,
        importance: Array,
        seed: int,
        progress: Progress,
    ) -> "TagProbe":
        """Learn by RMSProp, which is Adam without momentum, and with dropout.

        `vectors` is [word, dimension]. For each word, `tags` has a number below `size` or ABSENT,
        and `importance` says how much it counts.
        """
        random = np.random.default_rng(seed)
        mean, scale = standardisation(vectors)
        # Each step takes a slice of these dropout masks, which is quicker than drawing new ones.
        masks = (random.random((8 * _BATCH, len(mean)), np.float32) > _DROPOUT) * scale
        masks /= 1 - _DROPOUT
        weights = np.zeros((len(mean), size), np.float32)
        adam, step = Adam(weights, beta1=0, epsilon=0.1), 0
        tagged = np.flatnonzero(tags != ABSENT)
        bias = np.log(np.bincount(tags[tagged], minlength=size) + 0.5, dtype=np.float32)
        for epoch in range(_EPOCHS):
            order = random.permutation(tagged)
            for first in range(0, len(order), _BATCH):
                progress.step((epoch + first / len(order)) / _EPOCHS)
                words = order[first : first + _BATCH]
                mask = masks[random.integers(7 * _BATCH) :][: len(words)]
                inputs = (vectors[words] - mean) * mask
                errors = cross_entropy_gradient(inputs @ weights + bias, tags[words])
                step += 1
                rate, beta2 = _RATE * (1 - epoch / _EPOCHS), 1 - 1 / min(step, 1000)
                adam.step(inputs.T @ (errors * importance[words, None]), rate, beta2)
        # The standardisation goes into the weights, so that they take vectors as they come.
        weights *= scale[:, None]
        return cls(weights, bias - mean @ weights)

    def scaled(self, factor: float) -> "TagProbe":
        return TagProbe(self.weights * np.float32(factor), self.bias * np.float32(factor))

    def evidence(self, vectors: Array) -> Array:
        """The scores [word, tag] of these [word, dimension] vectors."""
        return _TRUST * (vectors @ self.weights + self.bias)

    def state(self) -> State:
        return {"probe_weights": self.weights, "probe_bias": self.bias}

    @classmethod
    def restore(cls, state: State, width: int, size: int) -> "TagProbe":
        return cls(
            stored(state, "probe_weights", np.float32, width, size),
            stored(state, "probe_bias", np.float32, size),
        )
