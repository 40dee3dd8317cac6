"""What is learnt about splitting: gaps are scored, then a semi-Markov CRF picks labelled pieces.

The CRF is that of Sarawagi and Cohen (2004), "Semi-Markov conditional random fields for
information extraction". `docs/tokenizer.md` gives the outline, and `letters.py` the notation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array, State, require, stored, stored_rows
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels import segmenting
from workbench.models.tagger.keys import KeyTable
from workbench.models.tokenizer import features
from workbench.models.tokenizer.conventions import (
    KeyedNumbers,
    SplitConventions,
    contexts,
    gap_places,
    piece_places,
    places,
)
from workbench.models.tokenizer.lattice import CERTAIN, SETTLED, UNLIKELY, Lattice, rule_scores
from workbench.models.tokenizer.letters import (
    CUT,
    INSIDE,
    JOINED,
    MARK,
    MISSING_SPACE,
    SPACE,
    UNCUT,
    UNKNOWN,
    Letters,
    letter_readings,
)
from workbench.models.tokenizer.lexicon import PieceLexicon, substrings
from workbench.models.tokenizer.pieces import UNCHANGED, PieceOdds, Rewrite, Segmentation
from workbench.models.tokenizer.probe import GapProbe, revise_by_tuned
from workbench.models.tokenizer.rules import SplitPost, by_rules
from workbench.treebank.knowledge.writing import USUAL_WRITING, Spaces, Writing

# A gap's score counts this much in the CRF. In training it counts less, so that the CRF's own
# features learn more.
_GAP_TRUST = 0.3
# A piece adds its probability, less this cost, to the worth of a path. That choice is best for F1.
_COST = 0.45
# The CRF is too sure of itself, so its log odds are divided by this.
_TEMPERATURE = 1.4
# Even a settled gap is now and then wrong, so no probability is taken for more than this.
_SUREST = 0.9995
#: A rewrite is chosen by at most so many of a piece's last letters.
LONGEST_ENDING = 12


class Label(NamedTuple):
    """What the CRF says of a piece."""

    #: These are the UPOS of its words. They only help to find the pieces, and are not kept.
    tags: str
    #: This says whether its multiword token goes on after it.
    joined: bool
    rewritten: bool


class _ChosenPieces(NamedTuple):
    """The pieces of the best path. Every array is [piece]."""

    first: Array
    end: Array
    #: This is the probability that these rows are a piece.
    likely: Array
    #: If they are a piece, these are the probabilities that it is joined and that it is rewritten.
    joined: Array
    rewritten: Array


@dataclass(frozen=True)
class TemplateWeights:
    """A linear model's templates, and a row of weights for each feature that it knows."""

    templates: tuple[str, ...]
    keys: KeyTable
    #: For gaps this is [feature]. For spans it is [feature, label + 1], and the last column counts
    #: for every label.
    values: Array

    @cached_property
    def _padded(self) -> Array:
        """[feature + 1] The weights of gaps, and a 0 for any feature that is not known."""
        return np.append(self.values, 0)

    def gap_scores(self, keys: Array) -> Array:
        """[gap] The sum of the weights of each gap's features, given as keys [gap, template]."""
        return np.asarray(self._padded.take(self.keys.find(keys)).sum(axis=1))

    def state(self) -> State:
        values = self.values.astype(np.float16)
        return {"templates": list(self.templates), "keys": self.keys.keys, "values": values}

    @classmethod
    def restore(cls, state: State, *width: int) -> "TemplateWeights":
        keys = KeyTable(stored(state, "keys", np.uint64, None))
        values = stored(state, "values", np.float32, len(keys), *width)
        return cls(tuple(map(str, state["templates"])), keys, values)


@dataclass(frozen=True, eq=False)
class Segmenter:
    """All that a tokenizer has learnt from trees."""

    labels: list[Label]
    lexicon: PieceLexicon
    conventions: SplitConventions
    gaps: TemplateWeights
    spans: TemplateWeights
    #: [label, label] This scores each label after each other.
    transitions: Array
    #: The first of these is `UNCHANGED`.
    rewrites: list[Rewrite]
    #: This gives a rewrite's number, by whether a piece is joined and by how it ends. An ending
    #: that is the whole piece begins with "^".
    endings: dict[tuple[bool, str], int]
    #: This gives the letter for which a vowel sign stands when a piece begins with it.
    openings: dict[str, str]
    #: A joined piece takes the rewrites with these numbers whenever it has their ending.
    habits: list[int]
    #: These hold what the user's trees always do at a place in a token: the cut that they make
    #: there, and the number of the rewrite of the piece that begins there.
    known_cuts: KeyedNumbers
    known_rewrites: KeyedNumbers
    #: The user has had to correct these words of scripts without spaces. They are always cut out.
    known_words: KeyTable
    probe: GapProbe | None
    #: Whether ’ is read as ', so that what is learnt for one holds for both.
    one_apostrophe: bool

    def segment(
        self, posts: Sequence[SplitPost], writing: Writing, tuned: TunedEncoder | None = None
    ) -> Segmentation:
        letters = Letters(posts, letter_readings(writing, self.one_apostrophe))
        context = contexts(letters)
        row_keys = places(letters)
        known = self._known(letters, row_keys, writing)
        path = self._best_path(letters, self._scores(letters, context, known, tuned))
        first, end = path.first, path.end

        # A piece is joined to the next only where trees join any, and never across a space.
        agreed = self.conventions.joined(letters, context, first, end)
        joined = np.where(agreed == UNKNOWN, path.joined, agreed)
        joined[self.conventions.joins.get(context[end]) == UNKNOWN] = 0
        joined = np.where(known[end] == UNKNOWN, joined, known[end] == JOINED)
        space_after = letters.gaps[end] >= SPACE
        joined[space_after] = 0
        if self.openings:
            # A vowel sign is never a token's first letter.
            joined[(letters.shapes[end] == MARK) & ~space_after] = 1
        is_joined = joined > 0.5

        recalled = self.known_rewrites.get(piece_places(letters, row_keys, first, end, is_joined))
        rewritten = np.where(recalled == UNKNOWN, path.rewritten, recalled > 0)
        forms = letters.spellings(first, end)
        rewrites = {}
        for piece in np.flatnonzero(rewritten > 0.5).tolist():
            number = recalled[piece]
            if number == UNKNOWN:
                number = self._by_ending(forms[piece], joined=bool(is_joined[piece]))
            rewrites[piece] = self.rewrites[number]
        if self.habits or self.openings:
            self._spell_out(forms, is_joined, recalled == UNKNOWN, rewrites)

        sure = path.likely * np.maximum(joined, 1 - joined) * np.maximum(rewritten, 1 - rewritten)
        return Segmentation(
            starts=np.searchsorted(first, letters.starts).tolist(),
            forms=forms,
            space_after=space_after.tolist(),
            confidences=_calibrated(sure).round(3).tolist(),
            joined=set(np.flatnonzero(is_joined).tolist()),
            rewrites=rewrites,
            lacking_space=np.flatnonzero(known[end] == MISSING_SPACE).tolist(),
        )

    def _spell_out(
        self, forms: list[str], is_joined: Array, is_new: Array, rewrites: dict[int, Rewrite]
    ) -> None:
        """Add to `rewrites` what the pieces of unseen multiword tokens take by their letters alone.

        `is_joined` and `is_new` are [piece].
        """
        habits = [self.rewrites[number] for number in self.habits]
        for piece in np.flatnonzero(is_joined & is_new).tolist():
            form = forms[piece].lower()
            if fitting := [habit for habit in habits if form.endswith(habit.ending)]:
                rewrites[piece] = max(fitting, key=lambda habit: len(habit.ending))
        for piece in (np.flatnonzero(is_joined[:-1] & is_new[1:]) + 1).tolist():
            if letter := self.openings.get(sign := forms[piece][0]):
                rewrite = rewrites.get(piece, UNCHANGED)
                rewrites[piece] = rewrite._replace(opening=sign, new_opening=letter)

    def piece_odds(self, post: SplitPost, writing: Writing) -> PieceOdds:
        """How likely each stretch of the post is to be a piece, with no gap but a space settled."""
        letters = Letters([post], letter_readings(writing, self.one_apostrophe))
        known = self._known(letters, places(letters), writing)
        scores = self._scores(letters, contexts(letters), known, None)
        scores = np.where(letters.gaps >= SPACE, SETTLED, scores.clip(UNLIKELY + 0.1, CERTAIN))
        lattice = Lattice.of(letters, scores)
        marginals = self._marginals(letters, lattice, scores).astype(float)
        likely = marginals.sum(axis=1)
        joined = marginals @ np.array([label.joined for label in self.labels], float)
        spaces = np.cumsum([letter == " " for letter in letters.text])
        before = letters.offsets - spaces[letters.offsets]
        spans = zip(before[lattice.first].tolist(), before[lattice.end].tolist(), strict=True)
        return dict(zip(spans, zip(likely.tolist(), joined.tolist(), strict=True), strict=True))

    def _known(self, letters: Letters, row_keys: Array, writing: Writing) -> Array:
        """[row] The cuts that the user's trees or settings leave no doubt of."""
        known = self.known_cuts.get(gap_places(letters, row_keys))
        if len(self.known_words):
            known = np.where(known == UNKNOWN, self._around_words(letters), known)
        _bind(known, letters, writing)
        return known

    def _marginals(self, letters: Letters, lattice: Lattice, scores: Array) -> Array:
        """[span, label] The probability that each span is a piece with each label."""
        keys = features.span_keys(
            self.spans.templates, letters, self.lexicon.summaries, lattice.first, lattice.end
        )
        marginals = segmenting.span_marginals(
            rows=self.spans.keys.find(keys),
            spans=lattice.spans,
            starts=lattice.starts,
            priors=_GAP_TRUST * scores[lattice.end],
            weights=self.spans.values,
            transitions=self.transitions,
        )
        return np.asarray(marginals)

    def _best_path(self, letters: Letters, scores: Array) -> _ChosenPieces:
        """The pieces that the CRF chooses, given the log odds of a cut at each gap [row]."""
        lattice = Lattice.of(letters, scores)
        # [label, 2] These say whether each label is joined, and whether it is rewritten.
        flags = np.array([(label.joined, label.rewritten) for label in self.labels], np.float32)
        # If there are no multiword tokens, a post with one path leaves the CRF nothing to decide.
        if flags.any():
            is_open = np.ones(len(lattice.starts) - 1, bool)
        else:
            is_open = lattice.has_several_paths()
        spans, part = lattice.of_posts(is_open)
        marginals = self._marginals(letters, part, scores)
        likely = np.ones(len(lattice.spans))
        likely[spans] = marginals.sum(axis=1, dtype=float)
        flagged = np.zeros((len(lattice.spans), 2), np.float32)
        flagged[spans] = marginals @ flags
        path = segmenting.best_path(lattice.spans, likely - _COST)
        joined, rewritten = flagged[path].T / np.maximum(likely[path], 1e-9)
        return _ChosenPieces(
            first=lattice.first[path],
            end=lattice.end[path],
            likely=likely[path],
            joined=joined,
            rewritten=rewritten,
        )

    def _around_words(self, letters: Letters) -> Array:
        """[row] The cuts that the known words make. Where they overlap, the longest wins."""
        cuts = np.full(len(letters), UNKNOWN)
        taken = np.zeros(len(letters), bool)
        found = substrings(letters, np.flatnonzero(letters.unspaced))
        for length, first in reversed(list(enumerate(found, 1))):
            first = first[self.known_words.find(letters.keys(first, first + length)) >= 0]
            for start in first[letters.unspaced[first]].tolist():
                end = start + length
                if not taken[start:end].any() and letters.shapes[end] != MARK:
                    taken[start:end] = True
                    cuts[start:end] = UNCUT
                    cuts[[start, end]] = CUT
        return cuts

    def _scores(
        self, letters: Letters, context: Array, known: Array, tuned: TunedEncoder | None
    ) -> Array:
        """[row] The log odds of a cut, given each gap's key in `contexts` and its known cut."""
        scores, gaps = open_gaps(letters, self.conventions, context)
        scores[known != UNKNOWN] = np.where(known[known != UNKNOWN] == UNCUT, -SETTLED, SETTLED)
        gaps = gaps[known[gaps] == UNKNOWN]
        keys = features.gap_keys(self.gaps.templates, letters, self.lexicon.summaries, gaps)
        learnt = self.gaps.gap_scores(keys)
        scores[gaps] = (rule_scores(letters, gaps) + learnt).clip(-SETTLED, SETTLED)
        if self.probe:
            self.probe.revise(letters, scores)
        if tuned:
            revise_by_tuned(tuned, letters, scores, gaps)
        return scores

    def _by_ending(self, form: str, joined: bool) -> int:
        """The number of the rewrite for the longest known ending of this piece."""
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
            "openings": [list(pair) for pair in self.openings.items()],
            "habits": self.habits,
            "known_cuts": self.known_cuts.state(),
            "known_rewrites": self.known_rewrites.state(),
            "known_words": self.known_words.keys,
            "probe": self.probe and self.probe.state(),
            "one_apostrophe": self.one_apostrophe,
        }

    @classmethod
    def restore(cls, state: State) -> "Segmenter":
        labels = [Label(*row) for row in stored_rows(state, "labels", str, bool, bool)]
        size, endings = len(labels), stored_rows(state, "endings", bool, str, int)
        segmenter = cls(
            labels=labels,
            lexicon=PieceLexicon.restore(state["lexicon"], size),
            conventions=SplitConventions.restore(state["conventions"]),
            gaps=TemplateWeights.restore(state["gaps"]),
            spans=TemplateWeights.restore(state["spans"], size + 1),
            transitions=stored(state, "transitions", np.float32, size, size),
            rewrites=[Rewrite(*row) for row in stored_rows(state, "rewrites", str, str, str, str)],
            endings={(joined, ending): number for joined, ending, number in endings},
            openings=dict(stored_rows(state, "openings", str, str)),
            habits=list(map(int, state["habits"])),
            known_cuts=KeyedNumbers.restore(state["known_cuts"]),
            known_rewrites=KeyedNumbers.restore(state["known_rewrites"]),
            known_words=KeyTable(stored(state, "known_words", np.uint64, None)),
            probe=GapProbe.restore(state["probe"]) if state["probe"] else None,
            one_apostrophe=bool(state["one_apostrophe"]),
        )
        listed = [0, *segmenter.endings.values(), *segmenter.habits]
        numbers = np.append(segmenter.known_rewrites.values, listed)
        require(size and numbers.min() >= 0 and numbers.max() < len(segmenter.rewrites))
        # An unknown column in a template shows only when it is used.
        replace(segmenter, probe=None).segment([by_rules("a")], USUAL_WRITING)
        return segmenter


def _bind(known: Array, letters: Letters, writing: Writing) -> None:
    """Add to the `known` cuts [row] those that the user's settings leave no doubt of.

    A token that she has split herself keeps its cuts.
    """
    if writing.binding_marks:
        bound = letters.beside_any(writing.binding_marks.values) & (known == UNKNOWN)
        known[bound] = np.where(letters.gaps[bound] == INSIDE, UNCUT, CUT)
    if writing.spaces is Spaces.NO:
        known[letters.gaps == SPACE] = CUT


def _calibrated(probabilities: Array) -> Array:
    probabilities = probabilities.clip(1 - _SUREST, _SUREST)
    return 1 / (1 + (1 / probabilities - 1) ** (1 / _TEMPERATURE))


def open_gaps(
    letters: Letters, conventions: SplitConventions, context: Array
) -> tuple[Array, Array]:
    """Scores [row] that settle each gap as the rules do, and the rows that weights may decide.

    `context` [row] holds each gap's key in `contexts`.
    """
    scores = np.where(letters.gaps == INSIDE, -SETTLED, SETTLED)
    return scores, np.flatnonzero(conventions.departures.get(context) != UNKNOWN)
