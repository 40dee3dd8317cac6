"""XPOS and FEATS, chosen together among the analyses of a word's tag.

An analysis is scored by its parts, as in MarMoT (Müller, Schmid and Schütze 2013).
"""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, rounded, stored, stored_number
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.crf import Schedule
from workbench.models.tagger.inventory import Inventory
from workbench.models.tagger.keys import (
    KeyTable,
    Templates,
    distinct,
    distinct_in,
    feature_rows,
    frequent,
    renumber,
)
from workbench.models.tagger.templates import Features
from workbench.models.tagger.text import EncodedText
from workbench.progress import Progress

_RATE = 0.2
_SHARED_RATE = 0.12
_DROPOUT = 0.25
_LEAST = 2
_USUAL_BONUS = 0.8
_MAX_WEIGHTS = 12_000_000


def tag_attribute(tags: Array) -> Array:
    """Tags as the attribute "tag"."""
    return (tags + 2).astype(np.uint64)


@dataclass(frozen=True)
class Morphology:
    inventory: Inventory
    templates: Templates
    features: KeyTable
    #: The tag with which each feature occurs, which sets how many weights it has.
    owners: Array
    weights: Array
    #: The features that count alike with any tag, as an ending does for nouns and adjectives.
    shared_templates: Templates
    shared_features: KeyTable
    shared_weights: Array

    @classmethod
    def fit(
        cls,
        text: EncodedText,
        places: Array,
        gold: Array,
        prior: Array,
        inventory: Inventory,
        written: Features,
        importance: Array,
        seed: int,
        progress: Progress,
        schedule: Schedule,
    ) -> Self:
        """Learn what to add to `prior`, as `scores` does, for the analyses of some words."""
        tags = inventory.tag_of[gold]
        has_choice = np.flatnonzero(np.diff(inventory.bounds)[tags] > 1)
        starts = inventory.starts(tags)[has_choice]
        places, gold, tags = places[has_choice], gold[has_choice], tags[has_choice]
        importance, own = (
            np.repeat(importance, np.diff(text.starts))[places],
            {"tag": tag_attribute(tags)},
        )
        templates = Templates([f"tag {template}" for template in written.analysis])
        keys, rows = distinct_in(text.keys(templates, places, own))
        owners = np.zeros(len(keys) + 1, np.int32)
        owners[rows] = tags[:, None]
        kept = frequent(rows, inventory.widths[owners[:-1]] + 1, _LEAST, _MAX_WEIGHTS)
        offsets = _offsets(inventory, owners[kept])
        rows = renumber(rows, len(keys), kept, offsets[:-1])
        shared_templates = Templates(written.shared if inventory.shared else [])
        shared, shared_rows = feature_rows(
            text.keys(shared_templates, places, own), _LEAST, _MAX_WEIGHTS // (inventory.shared + 1)
        )

        weights = np.zeros(offsets[-1], np.float32)
        weights[offsets[1:] - 1] = 1
        shared_weights = np.zeros((len(shared), inventory.shared), np.float32)
        squares = np.ones(len(shared), np.float32)
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(schedule.epochs):
            progress.step(epoch / schedule.epochs)
            pace = schedule.pace * (1 - epoch / schedule.epochs)
            tagging.learn_analyses(
                rows,
                shared_rows,
                tags,
                gold,
                prior,
                starts,
                random.permutation(len(tags)),
                importance,
                inventory.bounds,
                inventory.parts,
                inventory.widths,
                inventory.columns,
                weights,
                shared_weights,
                squares,
                _RATE * pace,
                _SHARED_RATE * pace,
                _DROPOUT,
                noise,
            )
        weights[offsets[1:] - 1] = 0
        return cls(
            inventory,
            templates,
            KeyTable(keys[kept]),
            owners[kept],
            rounded(weights),
            shared_templates,
            shared,
            rounded(shared_weights),
        )

    @functools.cached_property
    def _offsets(self) -> Array:
        """Where each feature's weights begin. The last place answers for ABSENT."""
        return np.append(_offsets(self.inventory, self.owners)[:-1], ABSENT).astype(np.int32)

    def scores(self, text: EncodedText, places: Array, tags: Array, prior: Array) -> Array:
        """For the word at each place, the scores of all the analyses of a tag, laid end to end."""
        inventory, totals, tags = self.inventory, prior.copy(), tags.astype(np.int32)
        has_choice = np.flatnonzero(np.diff(inventory.bounds)[tags] > 1)
        if not len(has_choice):
            return totals
        starts, places, tags = (
            inventory.starts(tags)[has_choice],
            places[has_choice],
            tags[has_choice],
        )
        own = {"tag": tag_attribute(tags)}
        rows, shared_rows = (
            np.concatenate([table.find(part) for part in text.keys(templates, places, own)])
            for table, templates in (
                (self.features, self.templates),
                (self.shared_features, self.shared_templates),
            )
        )
        tagging.score_analyses(
            self._offsets[rows],
            shared_rows,
            tags,
            inventory.bounds,
            inventory.parts,
            inventory.widths,
            inventory.columns,
            self.weights,
            self.shared_weights,
            starts,
            totals,
        )
        return totals

    def state(self) -> State:
        return {
            "templates": self.templates.written,
            "features": self.features.keys,
            "owners": self.owners,
            "weights": self.weights.astype(np.float16),
            "shared_templates": self.shared_templates.written,
            "shared_features": self.shared_features.keys,
            "shared_weights": self.shared_weights.astype(np.float16).ravel(),
        }

    @classmethod
    def restore(cls, state: State, inventory: Inventory) -> Self:
        features = KeyTable(stored(state, "features", np.uint64, None))
        shared = KeyTable(stored(state, "shared_features", np.uint64, None))
        owners = stored(state, "owners", np.int32, len(features))
        require(((owners >= 0) & (owners < len(inventory.tags))).all())
        shared_weights = stored(state, "shared_weights", np.float32, len(shared) * inventory.shared)
        return cls(
            inventory,
            Templates.restore(state, "templates"),
            features,
            owners,
            stored(state, "weights", np.float32, _offsets(inventory, owners)[-1]),
            Templates.restore(state, "shared_templates"),
            shared,
            shared_weights.reshape(len(shared), inventory.shared),
        )


def _offsets(inventory: Inventory, owners: Array) -> Array:
    return np.concatenate([[0], np.cumsum(inventory.widths[owners] + 1)])


@dataclass(frozen=True)
class Usual:
    """The commonest analysis of each pair of word and tag."""

    words: KeyTable
    analyses: Array
    bonus: float

    @classmethod
    def fit(cls, text: EncodedText, places: Array, gold: Array, inventory: Inventory) -> Self:
        words, rows = distinct(_word_keys(text, places, inventory.tag_of[gold]))
        size = len(inventory.analyses)
        pairs, counts = np.unique(rows.astype(np.int64) * size + gold, return_counts=True)
        pairs = pairs[np.lexsort((-counts, pairs // size))]
        usual = pairs[np.unique(pairs // size, return_index=True)[1]] % size
        return cls(KeyTable(words), usual.astype(np.int32), _USUAL_BONUS)

    def find(self, text: EncodedText, places: Array, tags: Array) -> Array:
        return np.append(self.analyses, ABSENT)[self.words.find(_word_keys(text, places, tags))]

    def state(self) -> State:
        return {"words": self.words.keys, "analyses": self.analyses, "bonus": self.bonus}

    @classmethod
    def restore(cls, state: State) -> Self:
        words = KeyTable(stored(state, "words", np.uint64, None))
        analyses = stored(state, "analyses", np.int32, len(words))
        return cls(words, analyses, stored_number(state, "bonus"))


def favouring(inventory: Inventory, tags: Array, analyses: Array, bonus: float) -> Array:
    """Scores of the tags' analyses, with a bonus for these where they are among them."""
    starts, firsts = inventory.starts(tags), inventory.bounds[tags]
    scores = np.zeros(starts[-1], np.float32)
    among = (analyses >= firsts) & (analyses < inventory.bounds[tags + 1])
    scores[(starts[:-1] + analyses - firsts)[among]] = bonus
    return scores


def _word_keys(text: EncodedText, places: Array, tags: Array) -> Array:
    return (text["word"][places] << np.uint64(9)) + tag_attribute(tags)
