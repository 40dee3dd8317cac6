"""A small network over the encoder's vectors that scores heads and relations.

A convolution and a BiLSTM mix in the context and its tags; arcs are scored biaffinely (Dozat and
Manning 2017). The weights are a plain dictionary and every random draw comes from the run's own
generator, so that trainings in several threads do not disturb each other.
"""

import functools
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from workbench.models.encoder.shapes import DIRECTIONS, DISTANCES, HIDDEN, ROLE, SPANS
from workbench.models.kernels.jit import Array

_DROPOUT = 0.25
_VECTOR_DROPOUT = 0.3
_WORD_DROPOUT = 0.1
_TRAIT_DROPOUT = 0.2
# These damp the layers that have very many inputs, which would otherwise learn too fast.
_INPUT_DAMPING = 0.2
_ARC_DAMPING = 0.3
_NEVER = -1e4


@functools.cache
def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def tensor(array: Array) -> Tensor:
    return torch.as_tensor(array, device=device())


def inputs(positions: Array, vectors: Array, standard: Array) -> Tensor:
    """The words' standardised vectors, with a row of zeros for each root."""
    mean, scale = tensor(standard)
    rows = mean.new_zeros(len(positions), len(mean))
    rows[tensor(positions > 0)] = (tensor(vectors) - mean) * scale
    return rows


class Dropout:
    """Masks cut from one long random strip: drawing each afresh costs as much as the layers."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        self._strips: dict[float, Tensor] = {}

    def mask(self, shape: tuple[int, ...], share: float) -> Tensor:
        size = int(np.prod(shape))
        if len(self._strips.get(share, ())) < 2 * size:
            self._strips[share] = tensor(self._random.random(4 * size) >= share).float()
        start = self._random.integers(len(self._strips[share]) - size)
        return self._strips[share][start : start + size].view(shape)

    def __call__(self, values: Tensor, share: float) -> Tensor:
        return values * self.mask(values.shape, share) / (1 - share)


@dataclass(frozen=True)
class Reading:
    """What the network makes of some sentences. Rows are as in a `Batch`: the root, then words."""

    weights: dict[str, Tensor]
    #: Each row as a dependent and as a head, for arcs and then for relations.
    roles: Tensor

    @classmethod
    def of(
        cls, weights: dict[str, Tensor], vectors: Tensor, traits: Tensor, sizes: Array,
        dropout: Dropout | None = None,
    ) -> "Reading":  # fmt: skip
        def thinned(values: Tensor) -> Tensor:
            return dropout(values, _DROPOUT) if dropout else values

        if dropout:
            vectors = dropout(vectors, _VECTOR_DROPOUT)
            vectors *= dropout.mask((len(vectors), 1), _WORD_DROPOUT)
            traits = traits * dropout.mask(traits.shape, _TRAIT_DROPOUT).long()
        known = functional.embedding_bag(traits, weights["traits"], mode="sum", padding_idx=0)
        states = thinned(_INPUT_DAMPING * _layer(weights, "input", vectors) + known)
        after = np.repeat(np.cumsum(sizes), sizes) - np.arange(len(states)) - 1
        before = np.repeat(sizes, sizes) - after - 1
        left = states.roll(1, 0) * tensor(before > 0)[:, None]
        right = states.roll(-1, 0) * tensor(after > 0)[:, None]
        mixed = _layer(weights, "convolution", torch.cat([left, states, right], 1))
        states = states + thinned(functional.gelu(mixed))
        passes = [
            _recur(weights, way, states, sizes, steps)
            for way, steps in zip(DIRECTIONS, (before, after), strict=True)
        ]
        states = states + 2 * thinned(torch.cat(passes, 1))
        return cls(weights, thinned(functional.leaky_relu(_layer(weights, "roles", states), 0.1)))

    def head_scores(self, starts: Array, sizes: Array) -> Tensor:
        """[sentence, word, head] for the sentences at these rows, padded to the longest."""
        places = np.arange(sizes.max())
        rows = tensor(starts[:, None] + np.minimum(places, sizes[:, None] - 1))
        roles = functional.embedding(rows, self.roles[:, : 2 * ROLE])
        dependents, heads = roles.chunk(2, dim=2)
        spans = tensor(_spans(places[:, None], places)).expand(len(sizes), -1, -1)
        scores = (
            _ARC_DAMPING * _layer(self.weights, "arc", dependents) @ heads.mT
            + _layer(self.weights, "dependent_span", dependents).gather(2, spans)
            + _layer(self.weights, "head_span", heads).mT.gather(1, spans)
        )
        impossible = (places >= sizes[:, None, None]) | (places[:, None] == places)
        return scores.masked_fill(tensor(impossible), _NEVER)

    def relation_scores(self, positions: Array, heads: Array) -> Tensor:
        """[row, relation], for the words with these IDs and heads."""
        dependents, governors = self.roles[:, 2 * ROLE :].chunk(2, dim=1)
        rows = tensor(np.arange(len(heads)) - positions + heads)
        governors = functional.embedding(rows, governors)
        spans = functional.one_hot(tensor(_spans(positions, heads)), SPANS)
        pairs = torch.cat([dependents, governors, dependents * governors, spans], 1)
        return _layer(self.weights, "relation", pairs)


def _layer(weights: dict[str, Tensor], name: str, values: Tensor) -> Tensor:
    return functional.linear(values, weights[name], weights[f"{name}_bias"])


def _recur(
    weights: dict[str, Tensor], way: str, states: Tensor, sizes: Array, steps: Array
) -> Tensor:
    """An LSTM that reads each row at its step, so the padding comes last in either direction."""
    places = tensor(np.repeat(np.arange(len(sizes)), sizes)), tensor(steps)
    padded = states.new_zeros(len(sizes), sizes.max(), HIDDEN).index_put(places, states)
    own = {}
    for part in ("ih", "hh"):
        own[f"weight_{part}_l0"] = weights[f"{way}_{part}"]
        own[f"bias_{part}_l0"] = weights[f"{way}_{part}_bias"]
    lstm = torch.nn.LSTM(HIDDEN, HIDDEN // 2, batch_first=True, device="meta")
    return torch.func.functional_call(lstm, own, padded)[0][places]


def _spans(words: Array, heads: Array) -> Array:
    steps = np.sign(heads - words) * np.searchsorted(DISTANCES, abs(heads - words))
    return np.where(heads == 0, SPANS - 1, steps + len(DISTANCES))
