"""Parsers that err differently vote on the arcs, and a decoder finds the best-supported tree.

The method is Sagae and Lavie's (2006) reparsing, with each vote weighed by the voter's own
probability.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from workbench.models.batch import Batch
from workbench.models.cores import side_by_side
from workbench.models.graph.arcs import ArcModel
from workbench.models.kernels.jit import Array
from workbench.models.kernels.trees import best_trees
from workbench.models.parser import Parse, Parser, State
from workbench.models.parser_settings import CommitteeSettings
from workbench.models.transition.parser import TransitionParser
from workbench.models.transition.scorer import Scorer, fit_labeller, label_chances
from workbench.models.transition.settings import MemberSettings
from workbench.progress import Progress


class Seat(NamedTuple):
    system: str
    backwards: bool
    #: It also learns from automatic tags, and so leans on the words more than the others do.
    wary: bool


SEATS = [
    Seat("arc-eager", backwards=False, wary=False),
    Seat("arc-eager", backwards=True, wary=True),
    Seat("covington", backwards=False, wary=True),
    Seat("arc-standard", backwards=False, wary=False),
    Seat("arc-hybrid", backwards=True, wary=False),
    Seat("planar", backwards=False, wary=True),
    Seat("covington", backwards=True, wary=False),
    Seat("arc-hybrid", backwards=False, wary=True),
    Seat("planar", backwards=True, wary=False),
]
_CRF_SHARE = 0.3
_LABELLER_SHARE = 0.4
#: A logistic regression from `_evidence` to being right, fitted on five languages' dev sets.
_CALIBRATION = np.array([3.01, 1.8, -0.46, 0.07, -1.61, 0.19, -0.39], np.float32)


class _Poll(NamedTuple):
    marginals: Array
    parses: list[Parse]
    tables: Array


@dataclass(frozen=True)
class Committee(Parser):
    seats: list[Seat]
    members: list[TransitionParser]
    crf: ArcModel
    labeller: Scorer
    #: A parser of another kind, with its share of the vote. It is stored by whoever brought it.
    guest: tuple[Parser, float] | None = None

    @classmethod
    def fit(cls, batch: Batch, settings: CommitteeSettings, seed: int, progress: Progress) -> Self:
        seats, epochs = SEATS[: settings.members], settings.epochs
        trusting = replace(batch, retagged=None)

        def member(number: int, seat: Seat) -> Callable[[Progress], TransitionParser]:
            own = MemberSettings(system=seat.system, backwards=seat.backwards, epochs=epochs)
            lessons = batch if seat.wary else trusting
            return lambda step: TransitionParser.fit(lessons, own, seed + number, step)

        crf, *members, labeller = side_by_side(
            [
                lambda step: ArcModel.fit(batch, True, epochs, seed, step),
                *(member(number, seat) for number, seat in enumerate(seats, 1)),
                lambda step: fit_labeller(batch, epochs, seed, step),
            ],
            progress,
        )
        return cls(seats, members, crf, labeller)

    def parse(self, batch: Batch) -> Parse:
        poll = self._poll(batch)
        heads, cells = best_trees(poll.tables, batch.starts, batch.heads)
        relations = self._relations(batch, heads, poll)
        evidence = _evidence(poll, heads, cells, relations)
        return Parse(heads, relations.argmax(axis=1), 1 / (1 + np.exp(-_CALIBRATION @ evidence)))

    def head_chances(self, batch: Batch) -> Array:
        return self._poll(batch).tables

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        return self._relations(batch, heads, None)

    def _poll(self, batch: Batch) -> _Poll:
        marginals = self.crf.marginals(batch)
        parses = [member.parse(batch) for member in self.members]
        tables = _CRF_SHARE * marginals
        for parse in parses:
            votes = parse.confidence * ((1 - _CRF_SHARE) / len(parses))
            tables[batch.table_rows[:-1] + parse.heads] += votes
        if self.guest:
            guest, share = self.guest
            tables += share * (guest.head_chances(batch) - tables)
        return _Poll(marginals, parses, tables)

    def _relations(self, batch: Batch, heads: Array, poll: _Poll | None) -> Array:
        chances = _LABELLER_SHARE * label_chances(self.labeller, batch, heads)
        for parse in poll.parses if poll else ():
            rows = np.flatnonzero((parse.heads == heads) & (heads > 0))
            votes = parse.confidence[rows] * ((1 - _LABELLER_SHARE) / len(self.members))
            chances[rows, parse.labels[rows]] += votes
        chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1e-9)
        if self.guest:
            guest, share = self.guest
            chances += share * (guest.relation_chances(batch, heads) - chances)
        return chances

    def state(self) -> State:
        return {
            "seats": self.seats,
            "members": [member.state() for member in self.members],
            "crf": self.crf.state(),
            "labeller": self.labeller.state(),
        }

    @classmethod
    def restore(cls, state: State, settings: CommitteeSettings, relations: int) -> Self:
        seats = [Seat(*seat) for seat in state["seats"]]
        members = [
            TransitionParser.restore(
                stored, MemberSettings(system=seat.system, backwards=seat.backwards), relations
            )
            for seat, stored in zip(seats, state["members"], strict=True)
        ]
        labeller = Scorer.restore(state["labeller"], relations)
        return cls(seats, members, ArcModel.restore(state["crf"]), labeller)


def _evidence(poll: _Poll, heads: Array, cells: Array, relations: Array) -> Array:
    """[kind, row]: what speaks for each chosen arc."""
    votes = poll.tables[cells]
    relation = np.where(heads > 0, relations.max(axis=1), 0.99)
    agreeing = np.mean([parse.heads == heads for parse in poll.parses], axis=0)
    odds = [_log_odds(each) for each in (votes * relation, relation, poll.marginals[cells])]
    return np.array([np.ones_like(votes), *odds, votes, relation, agreeing], np.float32)


def _log_odds(chances: Array) -> Array:
    return np.log((chances + 0.005) / np.maximum(1.005 - chances, 0.005))
