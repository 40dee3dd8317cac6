"""XPOS and FEATS, chosen together among the analyses that were seen with a word's UPOS.

An analysis is scored by its parts, as in MarMoT (Müller, Schmid and Schütze 2013).
"""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from workbench.models.arrays import Array, State, require, rounded, stored, stored_number, within
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.features import ANALYSIS_FEATURES, EncodedText
from workbench.models.tagger.keys import (
    KeyTable,
    Templates,
    distinct,
    distinct_in,
    frequent,
    renumber,
)
from workbench.progress import Progress

#: UPOS, XPOS and FEATS.
Analysis = tuple[str, str, str]

_EPOCHS = 3
_RATE = 0.4
_DROPOUT = 0.1
_LEAST = 2
_USUAL_BONUS = 0.8
_MAX_PARTS = 96
_MAX_WEIGHTS = 12_000_000


class Inventory:
    """The sorted analyses, laid out for the kernels."""

    def __init__(self, analyses: Sequence[Analysis]) -> None:
        self.analyses = list(analyses)
        sizes = Counter(upos for upos, _, _ in analyses)
        self.tags = list(sizes)
        #: Where each tag's analyses begin, and each analysis's tag.
        self.bounds = np.cumsum([0, *sizes.values()])
        self.tag_of = np.repeat(np.arange(len(sizes), dtype=np.int32), np.diff(self.bounds))
        numbered, widths = [], []
        for first, end in zip(self.bounds, self.bounds[1:], strict=False):
            named = [
                dict.fromkeys([(xpos,), *feats.split("|"), (xpos, feats)])
                for _, xpos, feats in analyses[first:end]
            ]
            shared = Counter(part for parts in named for part in parts).most_common(_MAX_PARTS)
            numbers = {part: number for number, (part, _) in enumerate(shared)}
            numbered += [[numbers[part] for part in parts if part in numbers] for parts in named]
            widths.append(len(numbers))
        self.widths = np.array(widths, np.int64)
        self.parts = np.full((len(analyses), max(map(len, numbered), default=0)), ABSENT, np.int32)
        for row, numbers_of_parts in zip(self.parts, numbered, strict=True):
            row[: len(numbers_of_parts)] = numbers_of_parts
        #: A number for each XPOS and FEATS, and the two numbers of each analysis.
        self.numbers = {v: n for n, v in enumerate(dict.fromkeys(chain(*analyses)))}
        self.values = np.array([[self.numbers[v] for v in a[1:]] for a in analyses], np.int32)

    @property
    def leaves_choice(self) -> bool:
        return len(self.analyses) > len(self.tags)


@dataclass(frozen=True)
class Morphology:
    inventory: Inventory
    features: KeyTable
    #: The tag with which each feature occurs, which sets how many weights it has.
    owners: Array
    weights: Array
    #: Pairs of word and tag, and the commonest analysis of each.
    words: KeyTable
    usual: Array
    templates: Templates = ANALYSIS_FEATURES
    usual_bonus: float = _USUAL_BONUS

    @classmethod
    def fit(
        cls, text: EncodedText, gold: Array, inventory: Inventory, importance: Array, seed: int,
        progress: Progress,
    ) -> "Morphology":  # fmt: skip
        tags = np.append(inventory.tag_of, np.int32(ABSENT))[gold]
        open_words = np.append(np.diff(inventory.bounds) > 1, False)[tags]
        keys, rows = distinct_in(
            _features(ANALYSIS_FEATURES, part, tags[span])[open_words[span]]
            for part, span in text.parts()
        )
        words, word_rows = distinct(_word_keys(text, tags)[open_words])
        importance = np.repeat(importance, np.diff(text.starts))[open_words]
        tags, gold = tags[open_words], gold[open_words]

        owners = np.zeros(len(keys) + 1, np.int32)
        owners[rows] = tags[:, None]
        kept = frequent(rows, inventory.widths[owners[:-1]] + 1, _LEAST, _MAX_WEIGHTS)
        offsets = _offsets(inventory, owners[kept])
        rows = renumber(rows, len(keys), kept, offsets[:-1])
        weights = np.zeros(offsets[-1], np.float32)
        weights[offsets[1:] - 1] = 1  # AdaGrad's sums.
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(_EPOCHS):
            progress.step(epoch / _EPOCHS)
            tagging.learn_analyses(
                rows, tags, gold, random.permutation(len(tags)), importance, inventory.bounds,
                inventory.parts, inventory.widths, weights, _RATE * (1 - epoch / _EPOCHS),
                _DROPOUT, noise,
            )  # fmt: skip
        weights[offsets[1:] - 1] = 0

        size = len(inventory.analyses)
        pairs, counts = np.unique(word_rows.astype(np.int64) * size + gold, return_counts=True)
        pairs = pairs[np.lexsort((-counts, pairs // size))]
        usual = pairs[np.unique(pairs // size, return_index=True)[1]] % size
        return cls(
            inventory, KeyTable(keys[kept]), owners[kept], rounded(weights), KeyTable(words),
            usual.astype(np.int32),
        )  # fmt: skip

    @functools.cached_property
    def _lookups(self) -> tuple[Array, Array]:
        """Offsets and usual analyses, each with a last place that answers for ABSENT."""
        offsets = _offsets(self.inventory, self.owners).astype(np.int32)
        offsets[-1] = ABSENT
        return offsets, np.append(self.usual, np.int32(ABSENT))

    def choose(self, text: EncodedText, tags: Array, wanted: Array) -> tuple[Array, Array]:
        """Each word's analysis given its tag, and the probabilities of its XPOS and its FEATS.

        An analysis agrees, if any can, with the word's `wanted` values (see `Inventory.values`).
        """
        inventory, probabilities = self.inventory, np.ones((len(tags), 2), np.float32)
        if not inventory.leaves_choice:
            return tags, probabilities
        offsets, usual = self._lookups
        chosen = np.empty_like(tags)
        tagging.choose_analyses(
            offsets[self.features.find(_features(self.templates, text, tags))], tags,
            usual[self.words.find(_word_keys(text, tags))], self.usual_bonus, inventory.bounds,
            inventory.parts, inventory.widths, self.weights, inventory.values, wanted, chosen,
            probabilities,
        )  # fmt: skip
        return chosen, probabilities

    def state(self) -> State:
        return {
            "analysis_templates": self.templates.written,
            "usual_bonus": self.usual_bonus,
            "analysis_features": self.features.keys,
            "analysis_owners": self.owners,
            "analysis_weights": self.weights.astype(np.float16),
            "analysed_words": self.words.keys,
            "usual_analyses": self.usual,
        }

    @classmethod
    def restore(cls, state: State, inventory: Inventory) -> "Morphology":
        features = KeyTable(stored(state, "analysis_features", np.uint64, None))
        owners = stored(state, "analysis_owners", np.int32, len(features))
        require(within(owners, 0, len(inventory.tags)))
        weights = stored(state, "analysis_weights", np.float32, _offsets(inventory, owners)[-1])
        words = KeyTable(stored(state, "analysed_words", np.uint64, None))
        usual = stored(state, "usual_analyses", np.int32, len(words))
        templates = ANALYSIS_FEATURES.restored(state, "analysis_templates")
        bonus = stored_number(state, "usual_bonus")
        return cls(inventory, features, owners, weights, words, usual, templates, bonus)


def _offsets(inventory: Inventory, owners: Array) -> Array:
    return np.concatenate([[0], np.cumsum(inventory.widths[owners] + 1)])


def _features(templates: Templates, text: EncodedText, tags: Array) -> Array:
    attributes = np.column_stack([text.attributes, (tags + 2).astype(np.uint64)])
    return templates.keys(attributes, text.starts)


def _word_keys(text: EncodedText, tags: Array) -> Array:
    return (text.attribute("word") << np.uint64(9)) + (tags + 2).astype(np.uint64)
