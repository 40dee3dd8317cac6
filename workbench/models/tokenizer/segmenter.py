"""What is learnt about splitting: gaps are scored, then a semi-Markov CRF picks labelled pieces.

A label is a UPOS, with whether the multiword token goes on and whether the piece is rewritten.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array, State, require, stored, stored_rows
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels import segmenting
from workbench.models.tagger.keys import KeyTable
from workbench.models.tokenizer import features
from workbench.models.tokenizer.conventions import (
    Conventions,
    Table,
    contexts,
    gap_places,
    piece_places,
    places,
)
from workbench.models.tokenizer.lattice import SETTLED, Lattice, rule_scores
from workbench.models.tokenizer.letters import CUT, INSIDE, JOINED, SPACE, UNCUT, UNKNOWN, Letters
from workbench.models.tokenizer.lexicon import Lexicon, substrings
from workbench.models.tokenizer.pieces import UNCHANGED, Rewrite, Segmentation
from workbench.models.tokenizer.probe import GapProbe, revise_by_tuned
from workbench.models.tokenizer.rules import Post

# How much a gap's score counts beside the CRF's, which has learnt less from it.
_GAP_TRUST = 0.3
# A piece adds its probability less this to a path: the choice that is best for F1.
_COST = 0.45
# The CRF is too sure of itself, and even a settled gap is now and then wrong.
_TEMPERATURE, _SUREST = 1.4, 0.9995
LONGEST_ENDING = 12


class Label(NamedTuple):
    tags: str
    joined: bool
    rewritten: bool


@dataclass(frozen=True)
class Weights:
    """A linear model's templates, and a row of weights for each feature that it knows."""

    templates: tuple[str, ...]
    keys: KeyTable
    values: Array

    def state(self) -> State:
        values = self.values.astype(np.float16)
        return {"templates": list(self.templates), "keys": self.keys.keys, "values": values}

    @classmethod
    def restore(cls, state: State, *width: int) -> "Weights":
        keys = KeyTable(stored(state, "keys", np.uint64, None))
        values = stored(state, "values", np.float32, len(keys), *width)
        return cls(tuple(map(str, state["templates"])), keys, values)


@dataclass(frozen=True, eq=False)
class Segmenter:
    labels: list[Label]
    lexicon: Lexicon
    conventions: Conventions
    gaps: Weights
    spans: Weights
    transitions: Array
    rewrites: list[Rewrite]
    #: A rewrite's number, by whether the piece is joined and an ending of "^" and the piece.
    endings: dict[tuple[bool, str], int]
    #: What the user's trees always do at a place in a token: its cut, and its piece's rewrite.
    known_cuts: Table
    known_rewrites: Table
    #: Words of scripts without spaces that the user has had to correct. They are always cut out.
    known_words: KeyTable
    probe: GapProbe | None

    def segment(self, posts: Sequence[Post], tuned: TunedEncoder | None = None) -> Segmentation:
        letters = Letters(posts)
        context, rows = contexts(letters), places(letters)
        known = self.known_cuts.get(gap_places(letters, rows))
        if len(self.known_words):
            known = np.where(known == UNKNOWN, self._around_words(letters), known)
        scores = self._scores(letters, context, known, tuned)
        lattice = Lattice.of(letters, scores)
        keys = features.span_keys(
            self.spans.templates, letters, self.lexicon.summaries, lattice.first, lattice.end
        )
        marginals = segmenting.span_marginals(
            self.spans.keys.find(keys),
            lattice.spans,
            lattice.starts,
            _GAP_TRUST * scores[lattice.end],
            self.spans.values,
            self.transitions,
        )
        totals = marginals.sum(axis=1, dtype=float)
        path = segmenting.best_path(lattice.spans, totals - _COST)
        first, end, totals = lattice.first[path], lattice.end[path], totals[path]
        flags = np.array([label[1:] for label in self.labels], np.float32)
        joined, rewritten = (marginals[path] @ flags).T / np.maximum(totals, 1e-9)

        joined *= self.conventions.joins.get(context[end]) != UNKNOWN
        joined = np.where(known[end] == UNKNOWN, joined, known[end] == JOINED)
        joined *= letters.gaps[end] < SPACE
        recalled = self.known_rewrites.get(piece_places(letters, rows, first, end, joined > 0.5))
        rewritten = np.where(recalled == UNKNOWN, rewritten, recalled > 0)
        forms, rewrites = letters.spellings(first, end), [UNCHANGED] * len(path)
        for piece in np.flatnonzero(rewritten > 0.5):
            number = recalled[piece]
            if number == UNKNOWN:
                number = self._by_ending(forms[piece], bool(joined[piece] > 0.5))
            rewrites[piece] = self.rewrites[number]
        sure = totals * np.maximum(joined, 1 - joined) * np.maximum(rewritten, 1 - rewritten)
        return Segmentation(
            letters.posts[first].tolist(),
            forms,
            rewrites,
            (joined > 0.5).tolist(),
            (letters.gaps[end] >= SPACE).tolist(),
            _calibrated(sure).round(3).tolist(),
        )

    def _around_words(self, letters: Letters) -> Array:
        """The cuts that the known words make. Where they overlap, the longest wins."""
        cuts, taken = np.full(len(letters), UNKNOWN), np.zeros(len(letters), bool)
        found = substrings(letters, np.flatnonzero(letters.unspaced))
        for length, first in reversed(list(enumerate(found, 1))):
            first = first[self.known_words.find(letters.keys(first, first + length)) >= 0]
            for start in first[letters.unspaced[first]].tolist():
                end = start + length
                if not taken[start:end].any() and letters.shapes[end] != ord("m"):
                    taken[start:end], cuts[start:end], cuts[[start, end]] = True, UNCUT, CUT
        return cuts

    def _scores(
        self, letters: Letters, context: Array, known: Array, tuned: TunedEncoder | None
    ) -> Array:
        """The log odds of a cut at each gap."""
        scores, gaps = open_gaps(letters, self.conventions, context)
        scores[known != UNKNOWN] = np.where(known[known != UNKNOWN] == UNCUT, -SETTLED, SETTLED)
        gaps = gaps[known[gaps] == UNKNOWN]
        keys = features.gap_keys(self.gaps.templates, letters, self.lexicon.summaries, gaps)
        learnt = np.append(self.gaps.values, 0)[self.gaps.keys.find(keys)].sum(axis=1)
        scores[gaps] = (rule_scores(letters, gaps) + learnt).clip(-SETTLED, SETTLED)
        if self.probe:
            self.probe.revise(letters, scores)
        if tuned:
            revise_by_tuned(tuned, letters, scores, gaps)
        return scores

    def _by_ending(self, form: str, joined: bool) -> int:
        text = f"^{form.lower()}"[-LONGEST_ENDING:]
        found = (self.endings.get((joined, text[start:])) for start in range(len(text) + 1))
        return next((number for number in found if number), 0)

    def state(self) -> State:
        return {
            "labels": [list(label) for label in self.labels],
            "lexicon": self.lexicon.state(),
            "conventions": self.conventions.state(),
            "gaps": self.gaps.state(),
            "spans": self.spans.state(),
            "transitions": self.transitions,
            "rewrites": [list(rewrite) for rewrite in self.rewrites],
            "endings": [[*key, number] for key, number in self.endings.items()],
            "known_cuts": self.known_cuts.state(),
            "known_rewrites": self.known_rewrites.state(),
            "known_words": self.known_words.keys,
            "probe": self.probe and self.probe.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Segmenter":
        labels = [Label(*row) for row in stored_rows(state, "labels", str, bool, bool)]
        size, endings = len(labels), stored_rows(state, "endings", bool, str, int)
        segmenter = cls(
            labels,
            Lexicon.restore(state["lexicon"], size),
            Conventions.restore(state["conventions"]),
            Weights.restore(state["gaps"]),
            Weights.restore(state["spans"], size + 1),
            stored(state, "transitions", np.float32, size, size),
            [Rewrite(*row) for row in stored_rows(state, "rewrites", str, str)],
            {(joined, ending): number for joined, ending, number in endings},
            Table.restore(state["known_cuts"]),
            Table.restore(state["known_rewrites"]),
            KeyTable(stored(state, "known_words", np.uint64, None)),
            GapProbe.restore(state["probe"]) if state["probe"] else None,
        )
        numbers = np.append(segmenter.known_rewrites.values, [0, *segmenter.endings.values()])
        require(size and numbers.min() >= 0 and numbers.max() < len(segmenter.rewrites))
        # An unknown column in a template shows only when it is used.
        replace(segmenter, probe=None).segment([Post("a", [(0, 1, 0)])])
        return segmenter


def _calibrated(probabilities: Array) -> Array:
    probabilities = probabilities.clip(1 - _SUREST, _SUREST)
    return 1 / (1 + (1 / probabilities - 1) ** (1 / _TEMPERATURE))


def open_gaps(letters: Letters, conventions: Conventions, context: Array) -> tuple[Array, Array]:
    """Scores that settle each gap as the rules do, and the gaps that the weights may decide."""
    scores = np.where(letters.gaps == INSIDE, -SETTLED, SETTLED)
    return scores, np.flatnonzero(conventions.departures.get(context) != UNKNOWN)
