"""A tuned encoder as a model holds it. It is run only on what is not in the cache."""

import functools
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import (
    Array,
    State,
    require,
    stored,
    stored_number,
)
from workbench.models.encoder import cache, process
from workbench.models.encoder.tuning.examples import Labels
from workbench.models.encoder.vectors import Encoder
from workbench.progress import SILENT

#: The relations are scored for so many of a word's likeliest heads.
_CANDIDATES = 6


class EncoderReading(NamedTuple):
    """Log probabilities for one sentence, with a row for its root and then one for each word."""

    #: The tags are [row, tag], normalised within each column.
    tags: Array
    #: The likeliest heads are [row, candidate], and their relations [row, candidate, relation].
    candidates: Array
    relations: Array
    #: The heads are [row, head].
    heads: Array


class Votes(NamedTuple):
    """How much a tuned encoder counts beside the others, from `scripts.fit_tuned_votes`."""

    #: It has these shares of the log probabilities of tags and of analyses.
    tags: float = 0.6
    analyses: float = 0.5
    #: Its probability of a lemma counts to this power.
    lemmas: float = 0.4
    #: Its log odds of a cut are multiplied by the first, and the tokenizer's own by the second.
    cuts: float = 2.0
    letters: float = 0.5
    #: It has these shares of the networks' votes on relations and on heads.
    arcs: float = 0.7
    heads: float = 0.8
    #: Its probability of a head is multiplied by the frozen networks', taken to this power.
    frozen: float = 0.25
    #: Its scores of arcs are divided by this, since it is too sure of them on new sentences.
    temperature: float = 3.0


#: An encoder counts for less in a language that it does not know.
FOREIGN_VOTES = Votes(tags=0.25, analyses=0.3, heads=0.65, frozen=0.5)


@dataclass(frozen=True, eq=False)
class TunedEncoder:
    encoder: Encoder
    labels: Labels
    #: These are the weights of the adapters and the heads, by their names in the network.
    weights: Mapping[str, Array]
    #: Whether it has learnt to split raw text.
    splits: bool
    #: Each tree that it learnt has two digests [tree, 2]: of its letters, and of all its cells.
    trees: Array
    votes: Votes
    #: So many of the lowest layers have no adapters, and are those of the frozen encoder.
    shared: int = 0
    #: It had so many trees when it was last tuned from the beginning.
    begun_with: int = 0

    def read(self, sentences: Sequence[tuple[str, ...]]) -> list[EncoderReading]:
        tags, relations = len(self.labels.tags), len(self.labels.relations)
        # The cache holds a reading's four tables side by side, and these are where they meet.
        ends = np.cumsum([tags, _CANDIDATES, _CANDIDATES * relations])
        found = cache.recall(
            self.fingerprint,
            sentences,
            size=lambda forms: (len(forms) + 1) * (int(ends[-1]) + len(forms) + 1),
            read=lambda missing: process.ask(
                "read_words", self._held, sentences=missing, candidates=_CANDIDATES
            ),
            progress=SILENT,
        )
        readings = []
        for forms, values in zip(sentences, found, strict=True):
            rows = values.reshape(len(forms) + 1, -1).astype(np.float32)
            of_tags, best, of_arcs, heads = np.split(rows, ends, axis=1)
            of_arcs = of_arcs.reshape(len(rows), _CANDIDATES, relations)
            readings.append(EncoderReading(of_tags, best.astype(np.int32), of_arcs, heads))
        return readings

    def cuts(self, texts: Sequence[str]) -> list[Array]:
        """For each character, the log odds that a word ends before the next."""
        return cache.recall(
            self.fingerprint,
            texts,
            size=len,
            read=lambda missing: process.ask("read_texts", self._held, texts=missing),
            progress=SILENT,
        )

    @functools.cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps(self.encoder.state()).encode())
        for values in self.weights.values():
            digest.update(values.tobytes())
        return digest.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TunedEncoder) and self.fingerprint == other.fingerprint

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    @property
    def _held(self) -> process.Held:
        return process.Held(self.fingerprint, self.material)

    def material(self) -> State:
        """What the encoder's process makes its network from."""
        return self.state() | {"encoder": self.encoder.located()}

    def state(self) -> State:
        return {
            "encoder": self.encoder.state(),
            **self.labels.state(),
            "weights": dict(self.weights),
            "splits": self.splits,
            "trees": self.trees,
            "votes": self.votes._asdict(),
            "shared": self.shared,
            "begun_with": self.begun_with,
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        labels, encoder = Labels.restore(state), Encoder.restore(state["encoder"])
        shared = int(state.get("shared", 0))
        require(0 <= shared < max(encoder.layers))
        kept = state["weights"]
        weights = {name: stored(kept, name, np.float16, *kept[name].shape) for name in kept}
        require(len(weights["tags.output.bias"]) == len(labels.tags))
        require(len(weights["arcs.output.bias"]) == len(labels.relations))
        return cls(
            encoder=encoder,
            labels=labels,
            weights=weights,
            splits=bool(state["splits"]),
            trees=stored(state, "trees", np.int64, None, 2),
            votes=Votes(*(stored_number(state["votes"], name) for name in Votes._fields)),
            shared=shared,
            begun_with=int(state.get("begun_with", 0)),
        )
