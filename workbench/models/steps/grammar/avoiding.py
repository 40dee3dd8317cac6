"""Changing a proposal, in the model's own cells, until none of the user's patterns matches.

Changes are tried from the likeliest down, with a fine for each of UD's rules that they break. The
first that leaves fewer matches is taken.
"""

import functools
import heapq
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.models.arrays import Array
from workbench.models.kernels.graph.faults import HEAD, LABEL, TAG
from workbench.models.kernels.graph.repairs import WORD
from workbench.models.steps.grammar.analyses import OtherAnalyses
from workbench.models.steps.grammar.choices import SentenceChoices, rate
from workbench.models.steps.grammar.relevance import Relevance
from workbench.treebank.knowledge.rules.book import (
    CompiledRule,
    RuleMatch,
    basic_tree,
    compile_rule,
    matches_of,
)
from workbench.treebank.sentence import Cell, Sentence, Word

#: Each unit of the weight of UD's faults is worth this much of the log probability.
_FINE = 3.0
#: For one match, at most so many changes to arcs are listed: of its own words, and of others.
_OWN_MOVES, _OTHER_MOVES = 150, 60
#: So many changes may be made that only exchange one match for another.
_DETOURS = 4
#: Once so many changes to a sentence were tried in vain, each match gets only `_LAST_TRIES`. So a
#: pattern that no tree can avoid does not hold up the Editor.
_VAIN_TRIES, _LAST_TRIES = 250, 8


@dataclass(frozen=True)
class _Candidate:
    """A tree as a table for the kernels and as words. Candidates share the words that are alike."""

    tree: Array
    words: list[Word]

    @property
    def key(self) -> tuple[tuple[object, ...], ...]:
        return tuple((w.lemma, w.upos, w.xpos, w.feats, w.head, w.deprel) for w in self.words)


@dataclass(order=True)
class _Option:
    loss: float
    make: Callable[[], _Candidate | None] = field(compare=False)
    #: This is set once the loss includes the fine.
    state: _Candidate | None = field(default=None, compare=False)


class Avoidance:
    """The search for one sentence."""

    def __init__(
        self,
        sentence: Sentence,
        rules: Sequence[CompiledRule],
        choices: SentenceChoices,
        analyses: OtherAnalyses,
        *,
        rated: bool,
    ) -> None:
        self._sentence, self._rules, self._rated = sentence, rules, rated
        self._choices, self._analyses = choices, analyses
        self._start = _Candidate(choices.odds.proposed, list(sentence.words))
        self._vain_tries = 0

    def best_words(self) -> list[Word]:
        """The words of the likeliest proposal that was found with the fewest matches."""
        state = best = self._start
        matches = self._matches(state, self._rules)
        fewest, detours = len(matches), 0
        hopeless: set[RuleMatch] = set()
        seen = {state.key}
        while match := next((each for each in matches if each not in hopeless), None):
            after = self._without(match, state, matches, seen, may_detour=detours < _DETOURS)
            if after is None:
                hopeless.add(match)
                continue
            before, state, matches = len(matches), after, self._matches(after, self._rules)
            seen.add(state.key)
            detours += len(matches) >= before
            if len(matches) < fewest:
                best, fewest = state, len(matches)
        return self._lawful(best, fewest).words

    def _matches(self, state: _Candidate, rules: Sequence[CompiledRule]) -> list[RuleMatch]:
        return list(matches_of(rules, basic_tree(replace(self._sentence, words=state.words))))

    def _without(
        self,
        match: RuleMatch,
        state: _Candidate,
        matches: list[RuleMatch],
        seen: set[tuple[tuple[object, ...], ...]],
        may_detour: bool,
    ) -> _Candidate | None:
        """The likeliest change with fewer matches, or else the likeliest without this one."""
        rule, detour = compile_rule(match.rule), None
        options = self._options(match, Relevance.of(rule.query), state)
        most, tries = max(_VAIN_TRIES - self._vain_tries, _LAST_TRIES), 0
        own_before = sum(each.rule == match.rule for each in matches)
        for after in itertools.islice(self._likeliest_first(options, state), most):
            tries += 1
            own = self._matches(after, [rule])
            if any(set(each.words) == set(match.words) for each in own) or after.key in seen:
                continue
            if len(own) < own_before and len(self._matches(after, self._rules)) < len(matches):
                return after
            detour = detour or after
        self._vain_tries += tries
        return detour if may_detour else None

    def _likeliest_first(self, options: list[_Option], state: _Candidate) -> Iterator[_Candidate]:
        """Work out each option only when its turn comes."""
        weight = self._choices.weight(state.tree)
        heapq.heapify(options)
        while options:
            option = heapq.heappop(options)
            if option.state:
                yield option.state
            elif after := option.make():
                fine = _FINE * max(self._choices.weight(after.tree) - weight, 0)
                heapq.heappush(options, _Option(option.loss + fine, option.make, after))

    def _options(self, match: RuleMatch, relevance: Relevance, state: _Candidate) -> list[_Option]:
        moves, gains = self._choices.moves(state.tree, relevance.with_arcs_read(match.words))
        options = self._arc_options(state, moves, gains, _OWN_MOVES)
        retagged = relevance.with_tags_read(match.words)
        if relevance.looks_around:
            heads = state.tree[:, HEAD]
            others = [id for id in range(1, len(heads)) if id not in match.words]
            near = [id for id in others if heads[id] in match.words or id in heads[[*match.words]]]
            moves, gains = self._choices.moves(state.tree, others)
            touches = np.isin(moves[:, WORD], near) | np.isin(moves[:, HEAD], match.words)
            options += self._arc_options(state, moves[touches], gains[touches], _OTHER_MOVES)
            retagged += near
        for id in retagged:
            for probability, tags in self._analyses.offers(id):
                make = functools.partial(self._with_tags, state, id, tags, probability)
                options.append(_Option(-math.log(probability), make))
        return options

    def _arc_options(
        self, state: _Candidate, moves: Array, gains: Array, most: int
    ) -> list[_Option]:
        def make(place: int) -> _Candidate:
            return self._with_arcs(state, self._choices.moved(state.tree, moves[place]))

        likeliest = np.argsort(-gains, kind="stable")[:most].tolist()
        return [_Option(-float(gains[n]), functools.partial(make, n)) for n in likeliest]

    def _with_arcs(self, state: _Candidate, tree: Array) -> _Candidate:
        words = list(state.words)
        for id in np.flatnonzero((tree != state.tree).any(axis=1)).tolist():
            word = words[id - 1] = words[id - 1].copy()
            word.head = int(tree[id, HEAD])
            word.deprel = self._choices.tables.relations[tree[id, LABEL]]
            if self._rated:
                rate(word, Cell.DEPREL, self._choices.probability(tree, id))
        return _Candidate(tree, words)

    def _with_tags(
        self, state: _Candidate, id: int, tags: Callable[[], Word], probability: float
    ) -> _Candidate | None:
        word = self._analyses.with_tags(id, tags(), probability if self._rated else None)
        if word is None:
            return None
        present = state.words[id - 1]
        word.head, word.deprel, word.confidence = present.head, present.deprel, present.confidence
        tree, known = state.tree.copy(), self._choices.tables.tags
        if word.upos in known:
            tree[id, TAG] = known.index(word.upos)
        return _Candidate(tree, [*state.words[: id - 1], word, *state.words[id:]])

    def _lawful(self, state: _Candidate, matches: int) -> _Candidate:
        """Mend the faults that the changes caused, if that brings no match back."""
        if self._choices.weight(state.tree) <= self._choices.weight(self._start.tree):
            return state
        arc = [HEAD, LABEL]
        changed = np.flatnonzero((state.tree[:, arc] != self._start.tree[:, arc]).any(axis=1))
        mended = self._with_arcs(state, self._choices.repaired(state.tree, keeping=changed))
        return mended if len(self._matches(mended, self._rules)) <= matches else state
