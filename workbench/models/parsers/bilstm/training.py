"""Training the network. Each given head and relation is an example of its own."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array, rounded
from workbench.models.kernels import bilstm
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.tagging import ABSENT
from workbench.models.nn.optimisers import Adam, learn_embeddings
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.bilstm.layers import ForwardPass, Parameters, Size
from workbench.progress import Progress

_RATE = 0.006
_EMBEDDING_RATE = 0.1
#: When training resumes, the rate is cut to this share, and AdaGrad's sums start at this value.
_RESUMED_PACE = 0.45
_RESUMED_SQUARE = 2.0
#: It then makes only this share of the passes, lest it forget what it knew.
_RESUMED_PASSES = 0.6
_DECAY = 0.2
_WARM_UP = 20
_DROPOUT = 0.28
_FEATURE_DROPOUT = 0.33
_VECTOR_DROPOUT = 0.6
#: This share of sentences is shown with automatic tags. More would cost accuracy on right tags.
_RETAGGED = 0.27
#: This share of sentences is shown with some of its arcs given.
_GIVEN = 0.4
#: A pass has about so many steps, each of which learns from between so many sentences.
_STEPS_PER_PASS, _FEWEST_SENTENCES, _MOST_SENTENCES = 45, 5, 12
#: The number of passes in the settings is for up to so many words. More words get fewer passes.
_MOST_WORDS = 25_000


class EarlierNetwork(NamedTuple):
    """A trained network from which training goes on."""

    #: The number of its words' features. The features of given arcs come after them.
    first: int
    #: Its embeddings, as [feature, state].
    embeddings: Array
    weights: Parameters

    def copy_into(self, first: int, embeddings: Array, weights: Parameters) -> None:
        """The new network may have more features and more relations, after the old ones."""
        words, arcs = np.split(self.embeddings, [self.first])
        embeddings[: len(words)] = words / (1 - _FEATURE_DROPOUT)
        embeddings[first : first + len(arcs)] = arcs
        for name, layer in self.weights.items():
            weights[name][..., : layer.shape[-1]] = layer


class _Dropout:
    """Makes dropout masks by cutting them from one long random strip.

    Drawing each mask afresh would take as long as the layers themselves.
    """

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
    batch: Batch,
    size: Size,
    first: int,
    features: Array,
    vectors: Callable[[Array], Array],
    passes: float,
    seed: int,
    progress: Progress,
    start: EarlierNetwork | None,
) -> tuple[Array, Parameters]:
    """Train a network, and return its embeddings [feature, state] and its weights.

    `features` is [view, row, slot]. The first view has the trees' own tags, and the last has
    automatic tags. The features are numbered below `first`, where those of given arcs begin.
    `vectors` takes some rows and gives their encoder's vectors, as [row, vector].
    """
    random, shapes = np.random.default_rng(seed), size.shapes(len(batch.relations))
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    flat, flat_gradients = np.zeros((2, ends[-1]), np.float32)
    weights, gradients = (
        {
            name: part.reshape(shapes[name])
            for name, part in zip(shapes, np.split(whole, ends[:-1]), strict=True)
        }
        for whole in (flat, flat_gradients)
    )
    _randomise(weights, random)
    count = first + bilstm.arc_feature_count(len(batch.relations))
    embeddings = random.normal(0, 0.03, (count, size.state)).astype(np.float32)
    adam, squares = Adam(flat), np.full(len(embeddings), 0.1, np.float32)
    if start:
        start.copy_into(first, embeddings, weights)
        squares[: start.first] = _RESUMED_SQUARE
    pace = _RESUMED_PACE if start else 1
    passes *= _RESUMED_PASSES if start else 1
    dropout, feature_dropout, vector_dropout = (
        _Dropout(share, random) for share in (_DROPOUT, _FEATURE_DROPOUT, _VECTOR_DROPOUT)
    )
    steps, importance = list(_minibatches(batch, passes, random)), batch.weights.astype(np.float32)
    for step, chosen in enumerate(steps):
        progress.step(step / len(steps))
        rows, sizes, left = batch.rows_of(chosen), batch.sizes[chosen], 1 - step / len(steps)
        views = np.where(random.random(len(chosen)) < _RETAGGED, len(features) - 1, 0)
        shown = features[views.repeat(sizes), rows]
        shown[feature_dropout(shown.shape) == 0] = ABSENT
        positions, heads, labels = batch.positions[rows], batch.heads[rows], batch.labels[rows]
        given = _given(positions, sizes, random)
        arcs = bilstm.arc_features(positions, np.where(given, heads, UNKNOWN), labels, first)
        shown, heads[given], labels[given] = np.hstack([shown, arcs]), UNKNOWN, UNKNOWN
        read = vectors(rows)
        if size.vector:
            read *= vector_dropout(read.shape)
        starts = np.concatenate([[0], sizes.cumsum()])
        states = bilstm.embed(embeddings, shown)
        d_states = ForwardPass(size, weights, states, read, starts, dropout).backward(
            positions, heads, labels, importance[chosen].repeat(sizes), gradients
        )
        rate = pace * _RATE * min((step + 1) / _WARM_UP, left)
        adam.step(flat_gradients, rate)
        flat *= np.float32(1 - _DECAY * rate)
        rate = _EMBEDDING_RATE * min(1, 2 * left)
        learn_embeddings(embeddings, squares, shown, d_states, rate)
    embeddings[:first] *= 1 - _FEATURE_DROPOUT
    return rounded(embeddings), {name: rounded(layer) for name, layer in weights.items()}


def _given(positions: Array, sizes: Array, random: np.random.Generator) -> Array:
    """Choose, as Boolean [row], words whose arcs are shown to the network instead of asked for.

    This teaches it to use the arcs that a user has locked. A user mostly works from the start of a
    sentence, so most such words are chosen there.
    """
    draws, reach, from_start = random.random((3, len(sizes))).repeat(sizes, axis=1)
    place = np.where(from_start < 0.6, positions / sizes.repeat(sizes), random.random(len(draws)))
    return (draws < _GIVEN) & (place < 0.7 * reach)


def _randomise(weights: Parameters, random: np.random.Generator) -> None:
    for name, layer in weights.items():
        if name != "asks":
            layer[:] = random.normal(0, (3 * layer.shape[-2]) ** -0.5, layer.shape)
        if name.startswith("gates"):
            layer[-1].reshape(2, 4, -1)[:, 1] -= 1  # At first, cells forget quickly.


def _minibatches(batch: Batch, passes: float, random: np.random.Generator) -> Iterator[Array]:
    sentences = min(max(len(batch) // _STEPS_PER_PASS, _FEWEST_SENTENCES), _MOST_SENTENCES)
    for _ in range(math.ceil(passes * min(_MOST_WORDS / len(batch.words), 1) ** 0.6)):
        yield from np.array_split(random.permutation(len(batch)), math.ceil(len(batch) / sentences))
