"""Training the network. Each given head and relation is a lesson of its own."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from workbench.models.kernels import recurrent
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.jit import Array
from workbench.models.kernels.network import adam
from workbench.models.kernels.tagging import ABSENT
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.bilstm.layers import ForwardPass, Parameters, Size
from workbench.models.tagger.keys import rounded
from workbench.progress import Progress

_RATE = 0.006
_EMBEDDING_RATE = 0.1
_DECAY = 0.2
_WARM_UP = 20
_DROPOUT = 0.18
_TRAIT_DROPOUT = 0.25
_VECTOR_DROPOUT = 0.6
#: How often a sentence is shown with automatic tags. More costs accuracy where tags are right.
_RETAGGED = 0.17
#: How often a sentence is shown with some of its arcs.
_TOLD = 0.4
_SENTENCES = 5
#: The passes that are asked for hold for so many words. More words need fewer passes.
_USUAL_WORDS = 7000


class _Dropout:
    """Masks cut from one long random strip: drawing each afresh costs as much as the layers."""

    def __init__(self, share: float, random: np.random.Generator) -> None:
        self._share, self._random = share, random
        self._strip: Array = np.zeros(0, np.float32)

    def __call__(self, shape: tuple[int, ...]) -> Array:
        size = math.prod(shape)
        if len(self._strip) < 4 * size:
            kept = self._random.random(8 * size, np.float32) >= self._share
            self._strip = kept / np.float32(1 - self._share)
        start = self._random.integers(len(self._strip) - size)
        return self._strip[start : start + size].reshape(shape)


def learn(
    batch: Batch, size: Size, traits: Array, vectors: Callable[[Array], Array], passes: float,
    seed: int, progress: Progress,
) -> tuple[Array, Parameters]:  # fmt: skip
    """The embeddings and the weights.

    `traits` is [view, row, trait], with the trees' own tags first and automatic tags last.
    `vectors` gives the encoder's vectors of some rows.
    """
    random, shapes = np.random.default_rng(seed), size.shapes(len(batch.relations))
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    flat, flat_slopes = np.zeros((2, ends[-1]), np.float32)
    weights, slopes = (
        {
            name: part.reshape(shapes[name])
            for name, part in zip(shapes, np.split(whole, ends[:-1]), strict=True)
        }
        for whole in (flat, flat_slopes)
    )
    _randomise(weights, random)
    first = int(traits.max()) + 1
    count = first + recurrent.arc_trait_count(len(batch.relations))
    embeddings = random.normal(0, 0.03, (count, size.state)).astype(np.float32)
    moments, squares = (
        np.zeros((3, len(flat)), np.float32),
        np.full(len(embeddings), 0.1, np.float32),
    )
    thin, thin_traits, thin_vectors = (
        _Dropout(share, random) for share in (_DROPOUT, _TRAIT_DROPOUT, _VECTOR_DROPOUT)
    )
    lessons, importance = list(_lessons(batch, passes, random)), batch.weights.astype(np.float32)
    for step, chosen in enumerate(lessons):
        progress.step(step / len(lessons))
        rows, sizes, left = batch.rows_of(chosen), batch.sizes[chosen], 1 - step / len(lessons)
        views = (random.random(len(chosen)) < _RETAGGED) * (len(traits) - 1)
        shown = traits[views.repeat(sizes), rows]
        shown[thin_traits(shown.shape) == 0] = ABSENT
        positions, heads, labels = batch.positions[rows], batch.heads[rows], batch.labels[rows]
        told = _told(positions, sizes, random)
        arcs = recurrent.arc_traits(positions, np.where(told, heads, UNKNOWN), labels, first)
        shown, heads[told], labels[told] = np.hstack([shown, arcs]), UNKNOWN, UNKNOWN
        read = vectors(rows)
        if size.vector:
            read *= thin_vectors(read.shape)
        starts = np.concatenate([[0], sizes.cumsum()])
        states = recurrent.embed(embeddings, shown)
        state_slopes = ForwardPass(size, weights, states, read, starts, thin).learn(
            positions, heads, labels,
            importance[chosen].repeat(sizes), slopes,
        )  # fmt: skip
        rate = _RATE * min((step + 1) / _WARM_UP, left)
        adam(flat, flat_slopes, moments, rate, 0.0)
        flat *= np.float32(1 - _DECAY * rate)
        rate = _EMBEDDING_RATE * min(1, 2 * left)
        recurrent.learn_embeddings(embeddings, squares, shown, state_slopes, rate)
    embeddings[:first] *= 1 - _TRAIT_DROPOUT
    return rounded(embeddings), {name: rounded(layer) for name, layer in weights.items()}


def _told(positions: Array, sizes: Array, random: np.random.Generator) -> Array:
    """The words whose arcs are shown instead of asked for, as a linguist's locked arcs will be."""
    tells, reach, from_start = random.random((3, len(sizes))).repeat(sizes, axis=1)
    place = np.where(from_start < 0.6, positions / sizes.repeat(sizes), random.random(len(tells)))
    return (tells < _TOLD) & (place < 0.7 * reach)


def _randomise(weights: Parameters, random: np.random.Generator) -> None:
    for name, layer in weights.items():
        if name != "asks":
            layer[:] = random.normal(0, (3 * layer.shape[-2]) ** -0.5, layer.shape)
        if name.startswith("gates"):
            layer[-1].reshape(2, 4, -1)[:, 1] -= 1  # At first, cells forget quickly.


def _lessons(batch: Batch, passes: float, random: np.random.Generator) -> Iterator[Array]:
    scale = min((_USUAL_WORDS / len(batch.words)) ** 0.35, 2)
    for _ in range(math.ceil(passes * scale)):
        yield from np.array_split(random.permutation(len(batch)), -(-len(batch) // _SENTENCES))
