"""What raw text, a word-vector file or a pretrained encoder says about words.

Words that are used alike are put in one cluster, so that what is learnt of one holds for the rest.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from workbench.models.arrays import Array, State, stored, stored_texts
from workbench.models.encoder.vectors import Encoder
from workbench.models.lexicon.vectors import read_vectors
from workbench.models.spelling import SPELLING, Spelling, normalise, shape

#: The words are clustered several times, from coarse to fine, into so many clusters.
CLUSTERINGS = (16, 48, 128, 400)
#: At most so many of the commonest words are described.
_MAX_TYPES = 50_000
#: A word is described only if it occurs so many times.
_LEAST = 3
#: A word's neighbours on each side are counted in so many kinds.
_CONTEXTS = 200
#: The vectors are shortened to so many numbers before they are clustered.
_DIMENSIONS = 40
#: The axes and the centres of the clusters are found from so many of the commonest words.
_SAMPLE = 10_000
_ROUNDS = 8


class Lexicon:
    def __init__(
        self, words: list[str], profiles: Array, encoder: Encoder | None, spelling: Spelling
    ) -> None:
        """`profiles` [word, column] describes the normalised `words`: see the method `profiles`."""
        self.encoder = encoder
        #: Training sets this if the encoder does not know the language. It is not stored.
        self.is_foreign_to_encoder = False
        self.spelling = spelling.knowing(words)
        self._words = words
        self._rows = {word: row for row, word in enumerate(words)}
        # The last row answers for unknown words.
        self._profiles = np.vstack([profiles, np.zeros((1, len(CLUSTERINGS) + 1), np.uint16)])

    @classmethod
    def learn(
        cls,
        texts: Sequence[tuple[str, ...]],
        vectors: Path | None = None,
        seed: int = 0,
        encoder: Encoder | None = None,
    ) -> "Lexicon":
        """Cluster words by their vectors if there is a file, else by their neighbours."""
        words, points = read_vectors(vectors) if vectors else _neighbour_vectors(texts)
        casing = _casing(texts)
        clustered = len(words)
        words = list(dict.fromkeys([*words, *casing]))
        profiles = np.zeros((len(words), len(CLUSTERINGS) + 1), np.uint16)
        profiles[:, -1] = [casing.get(word, 0) for word in words]
        if clustered:
            points, random = _reduced(points), np.random.default_rng(seed)
            for column, count in enumerate(CLUSTERINGS):
                # A clustering is made only if its clusters would have four words on average.
                if count * 4 <= clustered:
                    profiles[:clustered, column] = 1 + _k_means(points, count, random)
        return cls(words, profiles, encoder, SPELLING)

    def classes(self, form: str) -> tuple[int, int]:
        """Return a word's coarse and fine cluster, where 0 means that it has none."""
        return self._classes.get(self.spelling.normalise(form), (0, 0))

    @cached_property
    def _classes(self) -> dict[str, tuple[int, int]]:
        rows = zip(self._words, self._profiles[:, :3].tolist(), strict=False)
        return {word: (coarse, fine or middle) for word, (coarse, middle, fine) in rows}

    def profiles(self, words: Sequence[str]) -> Array:
        """Describe some normalised words as [word, column], where 0 means that nothing is known.

        There is a column for each of the `CLUSTERINGS`, and a last one for the result of `_casing`.
        """
        return self._profiles[[self._rows.get(word, -1) for word in words]]

    def state(self) -> State:
        encoder = self.encoder and self.encoder.state()
        return {
            "words": self._words,
            "profiles": self._profiles[:-1],
            "encoder": encoder,
            "spelling": self.spelling.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Lexicon":
        words = stored_texts(state, "words")
        profiles = stored(state, "profiles", np.uint16, len(words), len(CLUSTERINGS) + 1)
        encoder = Encoder.restore(state["encoder"]) if state["encoder"] else None
        return cls(words, profiles, encoder, Spelling.restore(state["spelling"]))


def _casing(texts: Sequence[tuple[str, ...]]) -> dict[str, int]:
    """Say whether each word is seldom (1), sometimes (2) or mostly (3) capitalised.

    Only its uses after a word in small letters count, since there a capital is the word's own.
    """
    capitals: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    inner = Counter(
        form for text in texts for before, form in itertools.pairwise(text) if before.islower()
    )
    for form, count in inner.items():
        totals[normalise(form)] += count
        if form[:1].isupper():
            capitals[normalise(form)] += count
    return {
        word: 1 + (capitals[word] > 0.2 * total) + (capitals[word] > 0.8 * total)
        for word, total in totals.most_common(_MAX_TYPES)
        if total >= _LEAST
    }


def _neighbour_vectors(texts: Sequence[tuple[str, ...]]) -> tuple[list[str], Array]:
    """Return the frequent words, and vectors [word, context] that count their neighbours.

    The left and the right neighbours are counted apart, as in Schütze (1995).
    """
    counts: Counter[str] = Counter()
    forms: Counter[str] = Counter()
    # Counting all the texts in one call would keep the GIL for so long that the window would stall.
    for text in texts:
        forms.update(text)
    for form, count in forms.items():
        counts[normalise(form)] += count
    words = [word for word, count in counts.most_common(_MAX_TYPES) if count >= _LEAST]
    rows = {word: row for row, word in enumerate(words)}
    # A very common neighbour counts as itself, and any other by its shape and its last letter.
    very_common = set(words[: _CONTEXTS // 2])
    kinds = {}
    for form in forms:
        word = normalise(form)
        kinds[form] = word if word in very_common else f"{shape(form)} {word[-1:]}"
    common: Counter[str] = Counter()
    for form, kind in kinds.items():
        common[kind] += forms[form]
    # Column 0 stands for the edge of a sentence, and column 1 for all the rare kinds.
    columns = {kind: n for n, (kind, _) in enumerate(common.most_common(_CONTEXTS - 2), 2)}
    numbers: dict[str | None, int] = {form: number for number, form in enumerate(forms, 1)}
    # The stream has the numbers of all the forms in order, with 0 around each sentence.
    stream = np.fromiter(
        itertools.chain([0], (numbers.get(form, 0) for text in texts for form in (*text, None))),
        np.int32,
    )
    # The edges and the rare words are counted in an extra row, which is then dropped.
    row = np.array([len(words), *(rows.get(normalise(form), len(words)) for form in forms)])[stream]
    column = np.array([0, *(columns.get(kinds[form], 1) for form in forms)])[stream]
    sides = []
    for here, there in ((row[1:], column[:-1]), (row[:-1], column[1:])):
        seen = np.bincount(here * _CONTEXTS + there, minlength=(len(words) + 1) * _CONTEXTS)
        sides.append(_unit(np.sqrt(seen.reshape(-1, _CONTEXTS)[:-1], dtype=np.float32)))
    return words, np.hstack(sides)


def _unit(points: Array) -> Array:
    """Scale each of the `points` [point, dimension] to the length 1."""
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)


def _reduced(points: Array) -> Array:
    """Project the `points` [point, dimension] on their principal axes, at the length 1."""
    points = _unit(points)
    points -= points[:_SAMPLE].mean(axis=0)
    sample = points[:_SAMPLE]
    return _unit(points @ np.linalg.eigh(sample.T @ sample)[1][:, -_DIMENSIONS:])


def _k_means(points: Array, count: int, random: np.random.Generator) -> Array:
    """Return a cluster for each of the `points` [point, dimension], by spherical k-means.

    This takes less time to run than scikit-learn's k-means takes to import.
    """
    sample = points[:_SAMPLE]
    centres = sample[random.choice(len(sample), count, replace=False)]
    for _ in range(_ROUNDS):
        # A trace of the old centre keeps an empty cluster where it was.
        sums = centres * 0.01
        np.add.at(sums, (sample @ centres.T).argmax(axis=1), sample)
        centres = _unit(sums)
    blocks = range(0, len(points), _SAMPLE)
    return np.concatenate([(points[n : n + _SAMPLE] @ centres.T).argmax(axis=1) for n in blocks])
