"""The graph parser: a tree CRF chooses the heads, and a labeller the relations."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.kernels.graph.trees import best_trees
from workbench.models.parsers.batch import Batch
from workbench.models.parsers.graph.arcs import ArcModel
from workbench.models.parsers.parser import ArcOdds, Parse, Parser
from workbench.models.parsers.settings import GraphSettings
from workbench.models.parsers.transition.scorer import Scorer, fit_labeller, label_probabilities
from workbench.progress import Progress


@dataclass(frozen=True)
class GraphParser(Parser):
    arcs: ArcModel
    labeller: Scorer

    @classmethod
    def fit(
        cls,
        batch: Batch,
        settings: GraphSettings,
        seed: int,
        progress: Progress,
        base: "GraphParser | None" = None,
    ) -> Self:
        epochs, first, last = settings.epochs, progress.part(0, 0.8), progress.part(0.8, 1)
        arcs = ArcModel.fit(
            batch, settings.projective, epochs, seed, first, base.arcs if base else None
        )
        return cls(arcs, fit_labeller(batch, epochs, seed, last, base.labeller if base else None))

    def resume(self, batch: Batch, settings: GraphSettings, seed: int, progress: Progress) -> Self:
        return self.fit(batch, settings, seed, progress, self)

    def head_probabilities(self, batch: Batch) -> Array:
        return self.arcs.marginals(batch)

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        return label_probabilities(self.labeller, batch, heads)

    def parse(self, batch: Batch) -> Parse:
        return decode(self, batch)[0]

    def parse_with_odds(self, batch: Batch) -> tuple[Parse, ArcOdds]:
        return decode(self, batch)

    def state(self) -> State:
        return {"arcs": self.arcs.state(), "labeller": self.labeller.state()}

    @classmethod
    def restore(cls, state: State, settings: GraphSettings, relations: int) -> Self:
        return cls(ArcModel.restore(state["arcs"]), Scorer.restore(state["labeller"], relations))


def decode(parser: Parser, batch: Batch) -> tuple[Parse, ArcOdds]:
    """The tree with the most right heads to be expected, by the parser's own probabilities."""
    tables = parser.head_probabilities(batch)
    heads, cells = best_trees(tables, batch.starts, batch.heads)
    relations = parser.relation_probabilities(batch, heads)
    sure = np.where(heads > 0, relations.max(axis=1), 1)
    return Parse(heads, relations.argmax(axis=1), tables[cells] * sure), ArcOdds(tables, relations)
