"""The `encoder` parser: the encoder's network, together with the graph parser."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.batch import Batch
from workbench.models.encoder.member import Network
from workbench.models.encoder.settings import EncoderSettings
from workbench.models.graph.parser import GraphParser
from workbench.models.kernels.jit import Array
from workbench.models.kernels.trees import best_trees
from workbench.models.parser import Parse, Parser, State
from workbench.progress import Progress

_SHARE = 0.55


@dataclass(frozen=True)
class EncoderParser(Parser):
    network: Network
    others: GraphParser

    @classmethod
    def fit(cls, batch: Batch, settings: EncoderSettings, seed: int, progress: Progress) -> Self:
        others = GraphParser.fit(batch, settings, seed, progress.part(0, 0.1))
        return cls(Network.fit(batch, settings, seed, progress.part(0.1, 1)), others)

    def head_chances(self, batch: Batch) -> Array:
        own = self.network.head_chances(batch)
        return _SHARE * own + (1 - _SHARE) * self.others.head_chances(batch)

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        own = self.network.relation_chances(batch, heads)
        return _SHARE * own + (1 - _SHARE) * self.others.relation_chances(batch, heads)

    def parse(self, batch: Batch) -> Parse:
        tables = self.head_chances(batch)
        heads, cells = best_trees(tables, batch.starts, batch.heads)
        relations = self.relation_chances(batch, heads)
        sure = np.where(heads > 0, relations.max(axis=1), 1)
        return Parse(heads, relations.argmax(axis=1), tables[cells] * sure)

    def state(self) -> State:
        return {"network": self.network.state(), "others": self.others.state()}

    @classmethod
    def restore(cls, state: State, settings: EncoderSettings, relations: int) -> Self:
        others = GraphParser.restore(state["others"], settings, relations)
        return cls(Network.restore(state["network"], relations), others)
