"""Parts of speech: a linear-chain CRF over spelling, context and a tag dictionary."""

from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array, State, rounded, stored
from workbench.models.encoder.tags import TagProbe
from workbench.models.encoder.vectors import Encoder
from workbench.models.kernels import tagging
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger.features import ENTRIES, QUERIES, TAG_FEATURES, EncodedText
from workbench.models.tagger.keys import (
    KeyTable,
    Templates,
    distinct,
    distinct_in,
    frequent,
    renumber,
)
from workbench.progress import Progress

_EPOCHS = 6
_RATE = 0.12
_DROPOUT = 0.2
_LEAST = 2
_MAX_WEIGHTS = 12_000_000


@dataclass(frozen=True)
class _Dictionary:
    """How often each spelling had each tag."""

    spellings: KeyTable
    counts: Array
    templates: Templates

    def features(self, text: EncodedText, entries: Array, tags: Array) -> Array:
        """The keys of every word's features, as if the dictionary lacked its own `entries`."""
        queries = self.spellings.find(text.attributes[:, : len(QUERIES)])
        recalled = np.empty((len(queries), 3 * len(QUERIES)), np.uint64)
        tagging.recall(self.counts, queries, text.starts, entries, tags, recalled)
        return self.templates.keys(np.hstack([text.attributes, recalled]), text.starts)


@dataclass(frozen=True)
class PartsOfSpeech:
    dictionary: _Dictionary
    features: KeyTable
    weights: Array
    transitions: Array
    probe: TagProbe | None

    @classmethod
    def fit(
        cls, text: EncodedText, tags: Array, size: int, lemmas: Array, importance: Array, seed: int,
        progress: Progress,
    ) -> "PartsOfSpeech":  # fmt: skip
        """Learn `size` tags. A lemma counts as a word that was seen with its form's tag."""
        lemmas = lemmas * (lemmas != text.attribute("word"))
        spellings, entries = distinct(np.column_stack([text.attributes[:, : len(ENTRIES)], lemmas]))
        counts = np.zeros((len(spellings), size), np.int32)
        word, column = np.nonzero((entries != ABSENT) & (tags != ABSENT)[:, None])
        np.add.at(counts, (entries[word, column], tags[word]), 1)
        dictionary = _Dictionary(KeyTable(spellings), counts, TAG_FEATURES)

        keys, rows = distinct_in(
            dictionary.features(part, entries[words], tags[words]) for part, words in text.parts()
        )
        kept = frequent(rows, np.full(len(keys), size), _LEAST, _MAX_WEIGHTS)
        rows = renumber(rows, len(keys), kept, np.arange(len(kept)))
        weights = np.zeros((len(kept), size), np.float32)
        squares = np.ones(len(kept), np.float32)
        transitions = np.zeros((size, size), np.float32)
        random = np.random.default_rng(seed)
        noise = random.integers(1 << 62, size=1, dtype=np.uint64)
        for epoch in range(_EPOCHS):
            progress.step(epoch / _EPOCHS)
            order = random.permutation(len(importance))
            rate = _RATE * min(1, 2 * (1 - epoch / _EPOCHS))
            tagging.learn_tags(
                rows, text.starts, tags, order, importance, weights, squares, transitions, rate,
                _DROPOUT, noise,
            )  # fmt: skip
        probe = None
        if text.vectors.size:
            importance = np.repeat(importance, np.diff(text.starts))
            probe = TagProbe.fit(text.vectors, tags, size, importance, seed, progress.quiet())
        return cls(dictionary, KeyTable(keys[kept]), rounded(weights), transitions, probe)

    def probabilities(self, text: EncodedText, given: Array) -> Array:
        """Each word's probability of each tag."""
        keys = self.dictionary.features(text, np.empty((0, 0), np.int32), given)
        scores = np.zeros((len(given), len(self.transitions)), np.float32)
        if self.probe:
            scores += self.probe.evidence(text.vectors)
        rows = self.features.find(keys)
        tagging.tag_marginals(rows, text.starts, given, self.weights, self.transitions, scores)
        return scores

    def state(self) -> State:
        return {
            "tag_templates": self.dictionary.templates.written,
            "spellings": self.dictionary.spellings.keys,
            "counts": self.dictionary.counts,
            "features": self.features.keys,
            "weights": self.weights.astype(np.float16),
            "transitions": self.transitions,
            **(self.probe.state() if self.probe else {}),
        }

    @classmethod
    def restore(cls, state: State, size: int, encoder: Encoder | None) -> "PartsOfSpeech":
        spellings = KeyTable(stored(state, "spellings", np.uint64, None))
        features = KeyTable(stored(state, "features", np.uint64, None))
        return cls(
            _Dictionary(
                spellings,
                stored(state, "counts", np.int32, len(spellings), size),
                TAG_FEATURES.restored(state, "tag_templates"),
            ),
            features,
            stored(state, "weights", np.float32, len(features), size),
            stored(state, "transitions", np.float32, size, size),
            TagProbe.restore(state, encoder.width, size) if encoder else None,
        )
