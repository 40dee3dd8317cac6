"""What raw text, a word-vector file or a pretrained encoder says about words."""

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

#: How many clusters each clustering has, from coarse to fine.
CLUSTERINGS = (16, 48, 128, 400)
_MAX_TYPES = 50_000
_LEAST = 3
_CONTEXTS = 200
_DIMENSIONS = 40
_SAMPLE = 10_000
_ROUNDS = 8


class Lexicon:
    def __init__(
        self, words: list[str], profiles: Array, encoder: Encoder | None, spelling: Spelling
    ) -> None:
        self.encoder, self.spelling = encoder, spelling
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
                if count * 4 <= clustered:
                    profiles[:clustered, column] = 1 + _k_means(points, count, random)
        return cls(words, profiles, encoder, SPELLING)

    def classes(self, form: str) -> tuple[int, int]:
        """A word's coarse and fine cluster; 0 is unknown."""
        return self._classes.get(self.spelling.normalise(form), (0, 0))

    @cached_property
    def _classes(self) -> dict[str, tuple[int, int]]:
        rows = zip(self._words, self._profiles[:, :3].tolist(), strict=False)
        return {word: (coarse, fine or middle) for word, (coarse, middle, fine) in rows}

    def profiles(self, words: Sequence[str]) -> Array:
        """For each normalised word, its cluster in each clustering and then its casing."""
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
        encoder = Encoder.restore(state["encoder"]) if state.get("encoder") else None
        return cls(words, profiles, encoder, Spelling.restore(state["spelling"]))


def _casing(texts: Sequence[tuple[str, ...]]) -> dict[str, int]:
    """Whether a word is seldom (1), sometimes (2) or mostly (3) capitalised within a sentence."""
    capitals: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    inner = Counter(
        form for text in texts for before, form in itertools.pairwise(text) if before.islower()
    )
    for form, count in inner.items():
        totals[normalise(form)] += count
        capitals[normalise(form)] += count * form[:1].isupper()
    return {
        word: 1 + (capitals[word] > 0.2 * total) + (capitals[word] > 0.8 * total)
        for word, total in totals.most_common(_MAX_TYPES)
        if total >= _LEAST
    }


def _neighbour_vectors(texts: Sequence[tuple[str, ...]]) -> tuple[list[str], Array]:
    """Each frequent word's left and right neighbours, as in Schütze (1995)."""
    counts: Counter[str] = Counter()
    forms: Counter[str] = Counter()
    # Sentence by sentence: one long call would keep the GIL, and the window would stall.
    for text in texts:
        forms.update(text)
    for form, count in forms.items():
        counts[normalise(form)] += count
    words = [word for word, count in counts.most_common(_MAX_TYPES) if count >= _LEAST]
    rows = {word: row for row, word in enumerate(words)}
    # A rare neighbour counts by its shape and last letter.
    kinds = {
        form: word
        if rows.get(word := normalise(form), _CONTEXTS) < _CONTEXTS // 2
        else f"{shape(form)} {word[-1:]}"
        for form in forms
    }
    common: Counter[str] = Counter()
    for form, kind in kinds.items():
        common[kind] += forms[form]
    columns = {kind: n for n, (kind, _) in enumerate(common.most_common(_CONTEXTS - 2), 2)}
    numbers: dict[str | None, int] = {form: number for number, form in enumerate(forms, 1)}
    stream = np.fromiter(
        itertools.chain([0], (numbers.get(form, 0) for text in texts for form in (*text, None))),
        np.int32,
    )
    row = np.array([len(words), *(rows.get(normalise(form), len(words)) for form in forms)])[stream]
    column = np.array([0, *(columns.get(kinds[form], 1) for form in forms)])[stream]
    sides = []
    for here, there in ((row[1:], column[:-1]), (row[:-1], column[1:])):
        seen = np.bincount(here * _CONTEXTS + there, minlength=(len(words) + 1) * _CONTEXTS)
        sides.append(_unit(np.sqrt(seen.reshape(-1, _CONTEXTS)[:-1], dtype=np.float32)))
    return words, np.hstack(sides)


def _unit(points: Array) -> Array:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-9)


def _reduced(points: Array) -> Array:
    """The points along their principal axes, at unit length."""
    points = _unit(points)
    points -= points[:_SAMPLE].mean(axis=0)
    sample = points[:_SAMPLE]
    return _unit(points @ np.linalg.eigh(sample.T @ sample)[1][:, -_DIMENSIONS:])


def _k_means(points: Array, count: int, random: np.random.Generator) -> Array:
    """Spherical k-means on the commonest words; scikit-learn's takes longer to import."""
    sample = points[:_SAMPLE]
    centres = sample[random.choice(len(sample), count, replace=False)]
    for _ in range(_ROUNDS):
        sums = centres * 0.01
        np.add.at(sums, (sample @ centres.T).argmax(axis=1), sample)
        centres = _unit(sums)
    blocks = range(0, len(points), _SAMPLE)
    return np.concatenate([(points[n : n + _SAMPLE] @ centres.T).argmax(axis=1) for n in blocks])
