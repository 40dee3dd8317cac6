"""Parsers that err differently vote on the arcs, and a decoder finds the best-supported tree.

The method is Sagae and Lavie's (2006) reparsing, with each vote weighed by the voter's own
probability. The networks vote first. The others follow one by one, the costliest last, and each
counts only in the sentences where the vote is still close.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State, require
from workbench.models.cores import side_by_side
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.graph.crf import tree_marginals
from workbench.models.kernels.graph.margins import clear_winners, narrowest_leads
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.bilstm.layers import ForwardPass
from workbench.models.parsers.bilstm.network import BiLSTM, vectors_of
from workbench.models.parsers.graph.arcs import ArcModel
from workbench.models.parsers.parser import ArcOdds, Parse, Parser
from workbench.models.parsers.settings import CommitteeSettings, EncoderSettings
from workbench.models.parsers.transition.parser import TransitionParser
from workbench.models.parsers.transition.scorer import Scorer, fit_labeller, label_probabilities
from workbench.models.parsers.transition.settings import MemberSettings
from workbench.progress import SILENT, Progress


class Voter(NamedTuple):
    """How one of the committee's transition parsers differs from the others."""

    system: str
    backwards: bool
    #: If this is set, it also learns from automatic tags, and so relies more on the words.
    retagged: bool


VOTERS = [
    Voter("arc-eager", backwards=False, retagged=False),
    Voter("arc-eager", backwards=True, retagged=True),
    Voter("arc-standard", backwards=False, retagged=False),
    Voter("covington", backwards=False, retagged=True),
    Voter("arc-hybrid", backwards=True, retagged=False),
    Voter("planar", backwards=False, retagged=True),
    Voter("covington", backwards=True, retagged=False),
    Voter("arc-hybrid", backwards=False, retagged=True),
    Voter("planar", backwards=True, retagged=False),
]


class VoteWeights(NamedTuple):
    """How much each kind of voter counts, and how the votes become a confidence."""

    #: These are the shares of the networks, the CRF and the transition parsers in choosing heads.
    heads: list[float]
    #: These are the shares of the networks, the labeller and the transition parsers in relations.
    relations: list[float]
    #: These are the coefficients of a logistic regression from `decide`'s features to being right.
    calibration: list[float]


# Both were fitted on held-out trees of several languages.
_PLAIN = VoteWeights(
    heads=[0.35, 0.2, 0.45],
    relations=[0.35, 0.25, 0.4],
    calibration=[
        0.7,
        1.27,
        -0.3,
        0.09,
        0.1,
        0.07,
        -2.48,
        0.8,
        0.35,
        0.86,
        -1.05,
        -0.66,
        -1.18,
        -1.1,
    ],
)
_ON_ENCODER = VoteWeights(
    heads=[0.55, 0.15, 0.3],
    relations=[0.55, 0.2, 0.25],
    calibration=[
        0.74,
        1.14,
        -0.21,
        0.19,
        0.22,
        0.08,
        -3.09,
        -0.02,
        0.14,
        0.65,
        1.14,
        -2.06,
        -1.26,
        -1.4,
    ],
)


#: A voter counts in a sentence if some word's best head so far leads by less than a set share of
#: all votes. These are the shares for the second and third transition parser, and for the CRF.
_LEADS = {1: 0.1, 2: 0.04}
_CRF_LEAD = 0.03
#: No head can lead by this much, so a voter with this limit always counts.
_ALWAYS = 2.0
_UNLIKELY, _VERY_UNLIKELY = 0.02, 1e-3


class _Votes(NamedTuple):
    """What the voters said of a batch. Each array holds the [word, head] tables."""

    passes: list[ForwardPass]
    network_tables: Array
    crf_tables: Array
    #: These hold the votes of all who were asked, from which confidence is judged.
    tables: Array
    parses: list[Parse]
    #: These hold only the votes that count, from which the trees are chosen.
    counted_tables: Array
    counted_parses: list[Parse]


class _RelationVotes(NamedTuple):
    """Each array is [row, relation]. The rows of the first two are probabilities."""

    by_all: Array
    by_networks: Array
    #: The labeller counts only where the others left the relation in doubt.
    counted: Array


class _Election(NamedTuple):
    votes: _Votes
    #: The winning heads, and their places in the [word, head] tables, both as [row].
    heads: Array
    cells: Array
    relations: _RelationVotes


@dataclass(frozen=True)
class Committee(Parser):
    weights: VoteWeights
    networks: list[BiLSTM]
    crf: ArcModel
    voters: list[Voter]
    members: list[TransitionParser]
    labeller: Scorer
    #: Each member counts where a lead is below its entry here. The last entry is the CRF's.
    leads: list[float]
    #: A relation that leads by more than this is settled, and the labeller is told it as a fact.
    relation_lead: float = _ALWAYS
    #: The CRF spends no time on an arc to which the networks give less.
    unlikely: float = _VERY_UNLIKELY

    @classmethod
    def fit(
        cls,
        batch: Batch,
        settings: CommitteeSettings,
        seed: int,
        progress: Progress,
        base: "Committee | None" = None,
    ) -> Self:
        voters = base.voters if base else VOTERS[: settings.members]
        epochs = settings.epochs
        starts = base.networks if base else [None] * settings.networks
        as_tagged, encoder = replace(batch, retagged=None), settings.open_encoder()
        vectors = vectors_of(batch, encoder, progress.quiet())
        network = partial(BiLSTM.fit, batch, encoder, vectors, settings.network_epochs)

        def member(number: int, voter: Voter) -> Callable[[Progress], TransitionParser]:
            own = MemberSettings(system=voter.system, backwards=voter.backwards, epochs=epochs)
            learn = base.members[number - 1].resume if base else TransitionParser.fit
            return partial(learn, batch if voter.retagged else as_tagged, own, seed + number)

        def fit_crf(own: Progress) -> ArcModel:
            start = base.crf if base else None
            return ArcModel.fit(
                batch, projective=True, epochs=epochs, seed=seed, progress=own, base=start
            )

        *learnt, labeller = side_by_side(
            [
                *(partial(network, seed + n, base=start) for n, start in enumerate(starts)),
                fit_crf,
                *(member(number, voter) for number, voter in enumerate(voters, 1)),
                partial(fit_labeller, batch, epochs, seed, base=base.labeller if base else None),
            ],
            progress,
        )
        networks, (crf, *members) = learnt[: len(starts)], learnt[len(starts) :]
        weights, always = cls._weights(settings), [_ALWAYS] * (len(members) + 1)
        committee = cls(weights, networks, crf, voters, members, labeller, leads=always)
        if isinstance(settings, EncoderSettings):
            # The encoder takes nearly all the time, so nothing is gained by skipping voters.
            return committee
        leads = [*(_LEADS.get(number, _ALWAYS) for number in range(len(members))), _CRF_LEAD]
        _, labellers_share, _ = weights.relations
        return replace(committee, leads=leads, relation_lead=labellers_share, unlikely=_UNLIKELY)

    @classmethod
    def _weights(cls, settings: CommitteeSettings) -> VoteWeights:
        return _ON_ENCODER if isinstance(settings, EncoderSettings) else _PLAIN

    def resume(
        self, batch: Batch, settings: CommitteeSettings, seed: int, progress: Progress
    ) -> Self:
        return self.fit(batch, settings, seed, progress, self)

    def parse(self, batch: Batch) -> Parse:
        return self.parse_with_odds(batch)[0]

    def parse_with_odds(self, batch: Batch) -> tuple[Parse, ArcOdds]:
        election = self._elect(batch, everyone=batch.rated)
        labels = election.relations.by_all.argmax(axis=1)
        confidence = np.zeros(len(labels), np.float32)
        if batch.rated:
            features = self._evidence(batch, election)
            log_odds = np.array(self.weights.calibration, np.float32) @ features
            confidence = 1 / (1 + np.exp(-log_odds))
        odds = ArcOdds(election.votes.counted_tables, election.relations.counted)
        return Parse(election.heads, labels, confidence), odds

    def decide(self, batch: Batch) -> tuple[Array, Array, Array]:
        """The heads [row], the relations [row], and what confidence rests on, as [feature, row]."""
        election = self._elect(batch, everyone=True)
        labels = election.relations.by_all.argmax(axis=1)
        return election.heads, labels, self._evidence(batch, election)

    def _evidence(self, batch: Batch, election: _Election) -> Array:
        votes, heads, cells, (relations, by_network, _) = election
        labels = relations.argmax(axis=1)
        relation, network_relation = (
            np.where(heads > 0, probabilities[np.arange(len(heads)), labels], 0.99)
            for probabilities in (relations, by_network)
        )
        support = votes.tables[cells]
        agreeing = np.mean([parse.heads == heads for parse in votes.parses], axis=0)
        doubts = np.zeros_like(support) if batch.tag_doubts is None else batch.tag_doubts
        # The stored coefficients of the calibration are in this order.
        features = [
            np.ones_like(support),
            _log_odds(support * relation),
            _log_odds(relation),
            _log_odds(network_relation),
            _log_odds(votes.network_tables[cells]),
            _log_odds(votes.crf_tables[cells]),
            support,
            relation,
            agreeing,
            _mean(batch, support),
            doubts,
            doubts**0.5,
            doubts[batch.firsts + heads] ** 0.5,
            _mean(batch, doubts),
        ]
        return np.array(features, np.float32)

    def _elect(self, batch: Batch, everyone: bool) -> _Election:
        votes = self._vote(batch, everyone)
        heads, cells = best_trees(votes.counted_tables, batch.starts, batch.heads)
        relations = self._relations(batch, heads, votes.passes, votes.counted_parses)
        return _Election(votes, heads, cells, relations)

    def head_probabilities(self, batch: Batch) -> Array:
        return self._vote(batch, everyone=True).tables

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        return self._relations(batch, heads, self._forward(batch), []).by_all

    def _forward(self, batch: Batch) -> list[ForwardPass]:
        vectors = vectors_of(batch, self.networks[0].encoder, SILENT)
        return [network.forward(batch, vectors) for network in self.networks]

    def _vote(self, batch: Batch, everyone: bool) -> _Votes:
        """Collect the votes on the heads.

        With `everyone`, voters are also asked where they do not count, in order to judge
        confidence.
        """
        networks, crf, members = self.weights.heads
        passes = self._forward(batch)
        head_tables = np.mean([each.head_tables for each in passes], axis=0)
        network_tables = self._network_tables(batch, head_tables)
        tables, rows = networks * network_tables, batch.table_rows[:-1]
        counted_tables = tables.copy()

        def turn(lead: float) -> tuple[Array, Array, Batch]:
            """Say where the next voter counts and where it is asked, both as Boolean [row].

            The third result is the batch of the sentences about which it is asked.
            """
            close = narrowest_leads(counted_tables, batch.starts) < lead
            counts = np.repeat(close, batch.sizes)
            if everyone or close.all():
                return counts, np.ones_like(counts), batch
            return counts, counts, batch.pick(np.flatnonzero(close))

        parses, counted_parses = [], []
        for member, lead in zip(self.members, self.leads, strict=False):
            counts, asked, part = turn(lead)
            parse = Parse(
                heads=np.zeros(len(rows), np.int32),
                labels=np.zeros(len(rows), np.int32),
                confidence=np.zeros(len(rows), np.float32),
            )
            if len(part):
                parse.heads[asked], parse.labels[asked], parse.confidence[asked] = member.parse(
                    part
                )
            parses.append(parse)
            counted_parses.append(parse._replace(confidence=parse.confidence * counts))
            vote = parse.confidence * (members / len(self.members))
            tables[rows + parse.heads] += vote
            counted_tables[rows + parse.heads] += vote * counts
        counts, asked, part = turn(self.leads[-1])
        counts, asked = (np.repeat(each, np.diff(batch.table_rows)) for each in (counts, asked))
        likely = np.maximum(head_tables[asked], network_tables[asked]) > self.unlikely
        crf_tables = np.zeros_like(tables)
        crf_tables[asked] = self.crf.marginals(part, likely)
        tables += crf * crf_tables
        counted_tables += crf * crf_tables * counts
        return _Votes(
            passes=passes,
            network_tables=network_tables,
            crf_tables=crf_tables,
            tables=tables,
            parses=parses,
            counted_tables=counted_tables,
            counted_parses=counted_parses,
        )

    def _network_tables(self, batch: Batch, head_tables: Array) -> Array:
        """The networks' vote, as [word, head] tables, given the mean of their own tables."""
        return tree_marginals(head_tables, batch.starts, batch.heads)

    def _network_relations(self, batch: Batch, heads: Array, frozen: Array) -> Array:
        """The networks' vote, as [row, relation], given the mean of their own probabilities."""
        return frozen

    def _relations(
        self, batch: Batch, heads: Array, passes: list[ForwardPass], parses: list[Parse]
    ) -> _RelationVotes:
        """Collect the votes on the relations.

        A transition parser votes on a word's relation only where it chose the head in `heads`
        [row].
        """
        networks, labeller, members = self.weights.relations
        by_network = np.mean(
            [each.relation_probabilities(batch.positions, heads) for each in passes], axis=0
        )
        by_network = self._network_relations(batch, heads, by_network)
        probabilities = networks * by_network
        for parse in parses:
            rows = np.flatnonzero((parse.heads == heads) & (heads > 0))
            share = members / len(parses)
            probabilities[rows, parse.labels[rows]] += share * parse.confidence[rows]
        settled = clear_winners(probabilities, self.relation_lead)
        settled = np.where(batch.labels == UNKNOWN, settled, batch.labels)
        by_labeller = label_probabilities(self.labeller, replace(batch, labels=settled), heads)
        in_doubt = np.flatnonzero(settled == UNKNOWN)
        by_all = probabilities + labeller * by_labeller
        probabilities[in_doubt] = by_all[in_doubt]
        by_all /= by_all.sum(axis=1, keepdims=True)
        return _RelationVotes(by_all=by_all, by_networks=by_network, counted=probabilities)

    def state(self) -> State:
        return {
            "charter": self.weights._asdict(),
            "networks": [network.state() for network in self.networks],
            "crf": self.crf.state(),
            "seats": self.voters,
            "members": [member.state() for member in self.members],
            "labeller": self.labeller.state(),
            "leads": self.leads,
            "relation_lead": self.relation_lead,
            "unlikely": self.unlikely,
        }

    @classmethod
    def restore(cls, state: State, settings: CommitteeSettings, relations: int) -> Self:
        weights, voters = (
            VoteWeights(**state["charter"]),
            [Voter(*voter) for voter in state["seats"]],
        )
        networks = [BiLSTM.restore(each, relations) for each in state["networks"]]
        members = [
            TransitionParser.restore(
                each, MemberSettings(system=voter.system, backwards=voter.backwards), relations
            )
            for voter, each in zip(voters, state["members"], strict=True)
        ]
        require(members and [*map(len, weights)] == [*map(len, _PLAIN)])
        require(len({network.encoder for network in networks}) == 1)
        crf, labeller = ArcModel.restore(state["crf"]), Scorer.restore(state["labeller"], relations)
        leads = [*map(float, state["leads"])]
        require(len(leads) == len(members) + 1)
        relation_lead = float(state["relation_lead"])
        require(relation_lead >= weights.relations[1])
        unlikely = float(state["unlikely"])
        return cls(
            weights=weights,
            networks=networks,
            crf=crf,
            voters=voters,
            members=members,
            labeller=labeller,
            leads=leads,
            relation_lead=relation_lead,
            unlikely=unlikely,
        )


def _mean(batch: Batch, values: Array) -> Array:
    """For each row, the mean of `values` [row] over the words of its sentence."""
    sums = np.add.reduceat(values * (batch.positions > 0), batch.starts[:-1])
    return np.repeat(sums / (batch.sizes - 1), batch.sizes)


def _log_odds(probabilities: Array) -> Array:
    return np.log((np.maximum(probabilities, 0) + 0.005) / np.maximum(1.005 - probabilities, 0.005))
