"""Parsers that err differently vote on the arcs, and a decoder finds the best-supported tree.

The method is Sagae and Lavie's (2006) reparsing, with each vote weighed by the voter's own
probability.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from workbench.models.cores import side_by_side
from workbench.models.kernels.crf import tree_marginals
from workbench.models.kernels.jit import Array
from workbench.models.kernels.trees import best_trees
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.bilstm.layers import Reading
from workbench.models.parsers.bilstm.network import Network, vectors_of
from workbench.models.parsers.graph.arcs import ArcModel
from workbench.models.parsers.parser import Parse, Parser, State
from workbench.models.parsers.settings import CommitteeSettings
from workbench.models.parsers.transition.parser import TransitionParser
from workbench.models.parsers.transition.scorer import Scorer, fit_labeller, label_chances
from workbench.models.parsers.transition.settings import MemberSettings
from workbench.progress import Progress


class Seat(NamedTuple):
    system: str
    backwards: bool
    #: It also learns from automatic tags, and so leans on the words more than the others do.
    wary: bool


SEATS = [
    Seat("arc-eager", backwards=False, wary=False),
    Seat("arc-eager", backwards=True, wary=True),
    Seat("arc-standard", backwards=False, wary=False),
    Seat("covington", backwards=False, wary=True),
    Seat("arc-hybrid", backwards=True, wary=False),
    Seat("planar", backwards=False, wary=True),
    Seat("covington", backwards=True, wary=False),
    Seat("arc-hybrid", backwards=False, wary=True),
    Seat("planar", backwards=True, wary=False),
]


class Charter(NamedTuple):
    """The shares of the vote, and a logistic regression from `decide`'s evidence to being right."""

    #: Of the networks, the CRF and the transition parsers.
    heads: list[float]
    #: Of the networks, the labeller and the transition parsers.
    relations: list[float]
    calibration: list[float]


# Both were fitted on held-out trees of several languages.
_PLAIN = Charter(
    [0.35, 0.2, 0.45],
    [0.35, 0.25, 0.4],
    [1.4, 1.44, -0.36, 0.08, 0.15, 0.07, -3.56, 1.12, 0.26, 0.7, -1.42, -0.3, -1.2, -0.74],
)
_ON_ENCODER = Charter(
    [0.55, 0.15, 0.3],
    [0.55, 0.2, 0.25],
    [0.74, 1.14, -0.21, 0.19, 0.22, 0.08, -3.09, -0.02, 0.14, 0.65, 1.14, -2.06, -1.26, -1.4],
)


#: The CRF spends no time on an arc to which the networks give less.
_UNLIKELY = 1e-3


class _Poll(NamedTuple):
    readings: list[Reading]
    #: The [word, head] tables of the networks, of the CRF, and of the whole committee.
    network_tables: Array
    crf_tables: Array
    tables: Array
    parses: list[Parse]


@dataclass(frozen=True)
class Committee(Parser):
    charter: Charter
    networks: list[Network]
    crf: ArcModel
    seats: list[Seat]
    members: list[TransitionParser]
    labeller: Scorer

    @classmethod
    def fit(cls, batch: Batch, settings: CommitteeSettings, seed: int, progress: Progress) -> Self:
        seats, epochs = SEATS[: settings.members], settings.epochs
        trusting, encoder = replace(batch, retagged=None), settings.open_encoder()
        vectors = vectors_of(batch, encoder, progress.quiet())
        network = partial(Network.fit, batch, encoder, vectors, settings.network_epochs)

        def member(number: int, seat: Seat) -> Callable[[Progress], TransitionParser]:
            own = MemberSettings(system=seat.system, backwards=seat.backwards, epochs=epochs)
            return partial(
                TransitionParser.fit, batch if seat.wary else trusting, own, seed + number
            )

        *learnt, labeller = side_by_side(
            [
                *(partial(network, seed + number) for number in range(settings.networks)),
                partial(ArcModel.fit, batch, True, epochs, seed),
                *(member(number, seat) for number, seat in enumerate(seats, 1)),
                partial(fit_labeller, batch, epochs, seed),
            ],
            progress,
        )
        networks, (crf, *members) = learnt[: settings.networks], learnt[settings.networks :]
        return cls(_ON_ENCODER if encoder else _PLAIN, networks, crf, seats, members, labeller)

    def parse(self, batch: Batch) -> Parse:
        heads, labels, evidence = self.decide(batch)
        odds = np.array(self.charter.calibration, np.float32) @ evidence
        return Parse(heads, labels, 1 / (1 + np.exp(-odds)))

    def decide(self, batch: Batch) -> tuple[Array, Array, Array]:
        """The heads, the relations, and [kind, row] what speaks for each arc."""
        poll = self._poll(batch)
        heads, cells = best_trees(poll.tables, batch.starts, batch.heads)
        relations, by_network = self._relations(batch, heads, poll.readings, poll.parses)
        labels = relations.argmax(axis=1)
        relation, network_relation = (
            np.where(heads > 0, chances[np.arange(len(heads)), labels], 0.99)
            for chances in (relations, by_network)
        )
        votes = poll.tables[cells]
        agreeing = np.mean([parse.heads == heads for parse in poll.parses], axis=0)
        chances = [votes * relation, relation, network_relation]
        chances += [poll.network_tables[cells], poll.crf_tables[cells]]
        evidence = [np.ones_like(votes), *map(_log_odds, chances), votes, relation, agreeing]
        evidence.append(_mean(batch, votes))
        doubts = np.zeros_like(votes) if batch.tag_doubts is None else batch.tag_doubts
        evidence += [doubts, doubts**0.5, doubts[batch.firsts + heads] ** 0.5, _mean(batch, doubts)]
        return heads, labels, np.array(evidence, np.float32)

    def head_chances(self, batch: Batch) -> Array:
        return self._poll(batch).tables

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        return self._relations(batch, heads, self._read(batch), [])[0]

    def _read(self, batch: Batch) -> list[Reading]:
        vectors = vectors_of(batch, self.networks[0].encoder, Progress())
        return [network.read(batch, vectors) for network in self.networks]

    def _poll(self, batch: Batch) -> _Poll:
        networks, crf, members = self.charter.heads
        readings = self._read(batch)
        shares = np.mean([reading.shares for reading in readings], axis=0)
        network_tables = tree_marginals(shares, batch.starts, batch.heads)
        crf_tables = self.crf.marginals(batch, np.maximum(shares, network_tables) > _UNLIKELY)
        tables = networks * network_tables + crf * crf_tables
        parses = [member.parse(batch) for member in self.members]
        for parse in parses:
            tables[batch.table_rows[:-1] + parse.heads] += parse.confidence * (
                members / len(parses)
            )
        return _Poll(readings, network_tables, crf_tables, tables, parses)

    def _relations(
        self, batch: Batch, heads: Array, readings: list[Reading], parses: list[Parse]
    ) -> tuple[Array, Array]:
        """[row, relation], by all the voters and by the networks alone."""
        networks, labeller, members = self.charter.relations
        read = np.mean([each.relation_chances(batch.positions, heads) for each in readings], axis=0)
        chances = networks * read + labeller * label_chances(self.labeller, batch, heads)
        for parse in parses:
            rows = np.flatnonzero((parse.heads == heads) & (heads > 0))
            chances[rows, parse.labels[rows]] += parse.confidence[rows] * (members / len(parses))
        return chances / chances.sum(axis=1, keepdims=True), read

    def state(self) -> State:
        return {
            "charter": self.charter._asdict(),
            "networks": [network.state() for network in self.networks],
            "crf": self.crf.state(),
            "seats": self.seats,
            "members": [member.state() for member in self.members],
            "labeller": self.labeller.state(),
        }

    @classmethod
    def restore(cls, state: State, settings: CommitteeSettings, relations: int) -> Self:
        charter, seats = Charter(**state["charter"]), [Seat(*seat) for seat in state["seats"]]
        networks = [Network.restore(stored, relations) for stored in state["networks"]]
        members = [
            TransitionParser.restore(
                stored, MemberSettings(system=seat.system, backwards=seat.backwards), relations
            )
            for seat, stored in zip(seats, state["members"], strict=True)
        ]
        if not networks or not members or [*map(len, charter)] != [*map(len, _PLAIN)]:
            raise ValueError("a part of the committee is missing")
        if len({network.encoder for network in networks}) > 1:
            raise ValueError("the networks read different encoders")
        crf, labeller = ArcModel.restore(state["crf"]), Scorer.restore(state["labeller"], relations)
        return cls(charter, networks, crf, seats, members, labeller)


def _mean(batch: Batch, values: Array) -> Array:
    """For each row, the mean over its sentence's words."""
    sums = np.add.reduceat(values * (batch.positions > 0), batch.starts[:-1])
    return np.repeat(sums / (batch.sizes - 1), batch.sizes)


def _log_odds(chances: Array) -> Array:
    return np.log((np.maximum(chances, 0) + 0.005) / np.maximum(1.005 - chances, 0.005))
