"""The `encoder` parser: the committee, with the encoder's network as its weightiest member."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from workbench.models.batch import Batch
from workbench.models.committee import Committee
from workbench.models.encoder.member import Network, Opinion
from workbench.models.encoder.settings import EncoderSettings
from workbench.models.kernels.jit import Array
from workbench.models.parser import Parse, Parser, State
from workbench.progress import Progress

_SHARE = 0.5
#: A logistic regression from `_evidence` to being right, fitted on three languages' dev sets.
_CALIBRATION = np.array([-1.35, 0.72, 0.11, 0.13], np.float32)


@dataclass(frozen=True)
class EncoderParser(Parser):
    others: Committee
    network: Network

    @classmethod
    def fit(cls, batch: Batch, settings: EncoderSettings, seed: int, progress: Progress) -> Self:
        others = Committee.fit(batch, settings, seed, progress.part(0, 0.1))
        return cls(others, Network.fit(batch, settings, seed, progress.part(0.1, 1)))

    def parse(self, batch: Batch) -> Parse:
        opinion = self.network.read(batch)
        parse = self._with(opinion).parse(batch)
        odds = _CALIBRATION @ _evidence(batch, parse, opinion)
        return parse._replace(confidence=1 / (1 + np.exp(-odds)))

    def head_chances(self, batch: Batch) -> Array:
        return self._with(self.network.read(batch)).head_chances(batch)

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        return self._with(self.network.read(batch)).relation_chances(batch, heads)

    def _with(self, opinion: Opinion) -> Committee:
        return replace(self.others, guest=(cast(Parser, opinion), _SHARE))

    def state(self) -> State:
        return {"committee": self.others.state(), "network": self.network.state()}

    @classmethod
    def restore(cls, state: State, settings: EncoderSettings, relations: int) -> Self:
        others = Committee.restore(state["committee"], settings, relations)
        return cls(others, Network.restore(state["network"], relations))


def _evidence(batch: Batch, parse: Parse, opinion: Opinion) -> Array:
    """[kind, row]: the committee's confidence, and the network's in the head and the relation."""
    head = opinion.tables[batch.table_rows[:-1] + parse.heads]
    relations = opinion.relation_chances(batch, parse.heads)
    relation = np.where(parse.heads > 0, relations[np.arange(len(head)), parse.labels], 1)
    chances = np.array([parse.confidence, head, relation]).clip(1e-3, 1 - 1e-3)
    return np.vstack([np.ones_like(head), np.log(chances / (1 - chances))])
