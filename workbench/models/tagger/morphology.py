"""XPOS and FEATS are chosen together, among the analyses of a word's tag.

An analysis is scored by its parts, as in MarMoT (Müller, Schmid and Schütze 2013). Scores come as
one list for many words, which `Inventory.starts` explains.
"""

import functools
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, rounded, stored, stored_number, within
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.crf import Schedule
from workbench.models.tagger.inventory import Inventory, tag_attribute
from workbench.models.tagger.keys import (
    KeyTable,
    Templates,
    distinct,
    distinct_in,
    feature_rows,
    frequent,
    renumber,
    starts_of,
)
from workbench.models.tagger.templates import Features
from workbench.models.tagger.text import EncodedText
from workbench.progress import Progress

_RATE = 0.2
_SHARED_RATE = 0.12
_DROPOUT = 0.25
#: A feature gets weights if it occurs at least so many times.
_LEAST_COUNT = 2
_MAX_WEIGHTS = 12_000_000
_USUAL_BONUS = 0.8
#: This is taken off the score of an exceptional analysis, for any word but the one that had it.
_AGAINST_EXCEPTION = 6.0


@dataclass(frozen=True, kw_only=True)
class Morphology:
    inventory: Inventory
    #: Each of these includes the word's tag, so each feature belongs to one tag.
    templates: Templates
    features: KeyTable
    #: [feature] This is the tag to which each feature belongs.
    owners: Array
    #: This is one flat array. Each row of `features` has a weight for every part of its tag's
    #: analyses, such as an XPOS or `Case=Nom`, and then a spare place that training uses.
    weights: Array
    #: These features count alike with any tag, as an ending may for nouns and adjectives.
    shared_templates: Templates
    shared_features: KeyTable
    #: [shared feature, shared part]
    shared_weights: Array

    @classmethod
    def fit(
        cls,
        text: EncodedText,
        *,
        gold: Array,
        prior: Array,
        inventory: Inventory,
        features: Features,
        importance: Array,
        schedule: Schedule,
        seed: int,
        progress: Progress,
    ) -> Self:
        """Learn what to add to `prior` so that the analyses in `gold` [word] win.

        `gold` is ABSENT where the analysis is not known, and `prior` is a list of scores for the
        other words. Each sentence counts by its `importance` [sentence].
        """
        places = np.flatnonzero(gold != ABSENT)
        tags = inventory.tag_of[gold[places]]
        # A word teaches nothing if its tag has only one analysis.
        has_choice = np.flatnonzero(inventory.sizes[tags] > 1)
        starts = inventory.starts(tags)[has_choice]
        places, tags = places[has_choice], tags[has_choice]
        own = {"tag": tag_attribute(tags)}

        templates = Templates([f"tag {template}" for template in features.analysis])
        keys, rows = distinct_in(text.keys(templates, places, own))
        # ABSENT is -1, so it writes to an extra place at the end.
        owners = np.zeros(len(keys) + 1, np.int32)
        owners[rows] = tags[:, None]
        costs = inventory.widths[owners[:-1]] + 1
        kept = frequent(rows, costs=costs, least=_LEAST_COUNT, budget=_MAX_WEIGHTS)
        offsets = _offsets(inventory, owners[kept])
        rows = renumber(rows, len(keys), kept, offsets[:-1])

        shared_templates = Templates(features.shared if inventory.shared_count else [])
        shared_features, shared_rows = feature_rows(
            text.keys(shared_templates, places, own),
            least=_LEAST_COUNT,
            budget=_MAX_WEIGHTS // (inventory.shared_count + 1),
        )

        # AdaGrad keeps each feature's sum of squared gradients in its spare place.
        weights, spare = np.zeros(offsets[-1], np.float32), offsets[1:] - 1
        weights[spare] = 1
        shared_weights = np.zeros((len(shared_features), inventory.shared_count), np.float32)
        shared_squares = np.ones(len(shared_features), np.float32)
        word_importance = np.repeat(importance, np.diff(text.starts))[places]
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(schedule.epochs):
            progress.step(epoch / schedule.epochs)
            pace = schedule.pace * (1 - epoch / schedule.epochs)
            tagging.learn_analyses(
                offsets=rows,
                shared_rows=shared_rows,
                tags=tags,
                gold=gold[places],
                prior=prior,
                starts=starts,
                order=random.permutation(len(tags)),
                importance=word_importance,
                bounds=inventory.bounds,
                parts=inventory.parts,
                widths=inventory.widths,
                columns=inventory.columns,
                weights=weights,
                shared_weights=shared_weights,
                shared_squares=shared_squares,
                rate=_RATE * pace,
                shared_rate=_SHARED_RATE * pace,
                dropout=_DROPOUT,
                random=noise,
            )
        weights[spare] = 0
        return cls(
            inventory=inventory,
            templates=templates,
            features=KeyTable(keys[kept]),
            owners=owners[kept],
            weights=rounded(weights),
            shared_templates=shared_templates,
            shared_features=shared_features,
            shared_weights=rounded(shared_weights),
        )

    @functools.cached_property
    def _offsets(self) -> Array:
        """[feature + 1] This is where each feature's weights begin. The last answers for ABSENT."""
        return np.append(_offsets(self.inventory, self.owners)[:-1], ABSENT).astype(np.int32)

    def scores(self, text: EncodedText, places: Array, tags: Array, prior: Array) -> Array:
        """Return the list of scores `prior` plus its own, for the words at `places` with `tags`."""
        inventory, totals = self.inventory, prior.copy()
        has_choice = np.flatnonzero(inventory.sizes[tags] > 1)
        if not len(has_choice):
            return totals
        starts = inventory.starts(tags)[has_choice]
        places, tags = places[has_choice], tags[has_choice].astype(np.int32)
        own = {"tag": tag_attribute(tags)}
        rows = self.features.find_in_blocks(text.keys(self.templates, places, own))
        shared_keys = text.keys(self.shared_templates, places, own)
        tagging.score_analyses(
            offsets=self._offsets[rows],
            shared_rows=self.shared_features.find_in_blocks(shared_keys),
            tags=tags,
            bounds=inventory.bounds,
            parts=inventory.parts,
            widths=inventory.widths,
            columns=inventory.columns,
            weights=self.weights,
            shared_weights=self.shared_weights,
            starts=starts,
            totals=totals,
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
        owners = stored(state, "owners", np.int32, len(features))
        require(within(owners, 0, len(inventory.tags)))
        shared_features = KeyTable(stored(state, "shared_features", np.uint64, None))
        rows, columns = len(shared_features), inventory.shared_count
        shared_weights = stored(state, "shared_weights", np.float32, rows * columns)
        return cls(
            inventory=inventory,
            templates=Templates.restore(state, "templates"),
            features=features,
            owners=owners,
            weights=stored(state, "weights", np.float32, _offsets(inventory, owners)[-1]),
            shared_templates=Templates.restore(state, "shared_templates"),
            shared_features=shared_features,
            shared_weights=shared_weights.reshape(rows, columns),
        )


def _offsets(inventory: Inventory, owners: Array) -> Array:
    """Return where the weights of features with these tags begin, and where the last ones end."""
    return starts_of(inventory.widths[owners] + 1)


@dataclass(frozen=True, kw_only=True)
class UsualAnalyses:
    """Favours the analysis that a word had most often with a tag.

    This is how a single example counts, since a feature needs two before it gets weights.
    """

    #: Each key stands for a normalised word together with a tag.
    words: KeyTable
    #: [key] This is the commonest analysis.
    analyses: Array
    bonus: float
    #: These analyses rest on a single word, and are kept from the others.
    exceptions: Array

    @classmethod
    def fit(cls, text: EncodedText, gold: Array, inventory: Inventory, exceptions: Array) -> Self:
        """Learn from the analyses in `gold` [word], which is ABSENT where none is known."""
        places = np.flatnonzero(gold != ABSENT)
        words, rows = distinct(_word_keys(text, places, inventory.tag_of[gold[places]]))
        size = len(inventory.analyses)
        # Each pair of a word and an analysis is packed into one number, so that it can be counted.
        pairs, counts = np.unique(rows.astype(np.int64) * size + gold[places], return_counts=True)
        commonest_first = pairs[np.lexsort((-counts, pairs // size))]
        _, firsts = np.unique(commonest_first // size, return_index=True)
        analyses = (commonest_first[firsts] % size).astype(np.int32)
        return cls(
            words=KeyTable(words), analyses=analyses, bonus=_USUAL_BONUS, exceptions=exceptions
        )

    def find(self, text: EncodedText, places: Array, tags: Array) -> Array:
        """Return the usual analysis, or ABSENT, of the words at `places` with these `tags`."""
        return np.append(self.analyses, ABSENT)[self.words.find(_word_keys(text, places, tags))]

    def scores(self, inventory: Inventory, text: EncodedText, places: Array, tags: Array) -> Array:
        """Return a list of scores for the words at `places` with these `tags`."""
        usual = self.find(text, places, tags)
        scores = inventory.favouring(tags, usual, self.bonus)
        if len(self.exceptions):
            penalties = np.zeros(len(inventory.analyses), np.float32)
            penalties[self.exceptions] = _AGAINST_EXCEPTION
            # Only a word's usual analysis has a score by now.
            scores -= penalties[inventory.listed(tags)] * (scores == 0)
        return scores

    def state(self) -> State:
        return {
            "words": self.words.keys,
            "analyses": self.analyses,
            "bonus": self.bonus,
            "exceptions": self.exceptions,
        }

    @classmethod
    def restore(cls, state: State, inventory: Inventory) -> Self:
        exceptions = stored(state, "exceptions", np.int32, None)
        require(within(exceptions, 0, len(inventory.analyses)))
        words = KeyTable(stored(state, "words", np.uint64, None))
        return cls(
            words=words,
            analyses=stored(state, "analyses", np.int32, len(words)),
            bonus=stored_number(state, "bonus"),
            exceptions=exceptions,
        )


def _word_keys(text: EncodedText, places: Array, tags: Array) -> Array:
    """Return a key for each word together with its tag, which fits in the lowest nine bits."""
    return (text["word"][places] << np.uint64(9)) + tag_attribute(tags)
