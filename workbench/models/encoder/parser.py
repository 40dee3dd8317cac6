"""The `encoder` parser: the committee, with the encoder's network as its weightiest member."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, cast

from workbench.models.batch import Batch
from workbench.models.committee import Committee
from workbench.models.encoder.member import Network
from workbench.models.encoder.settings import EncoderSettings
from workbench.models.kernels.jit import Array
from workbench.models.parser import Parse, Parser, State
from workbench.progress import Progress

_SHARE = 0.5


@dataclass(frozen=True)
class EncoderParser(Parser):
    others: Committee
    network: Network

    @classmethod
    def fit(cls, batch: Batch, settings: EncoderSettings, seed: int, progress: Progress) -> Self:
        others = Committee.fit(batch, settings, seed, progress.part(0, 0.1))
        return cls(others, Network.fit(batch, settings, seed, progress.part(0.1, 1)))

    @cached_property
    def _committee(self) -> Committee:
        return replace(self.others, guest=(cast(Parser, self.network), _SHARE))

    def parse(self, batch: Batch) -> Parse:
        return self._committee.parse(batch)

    def head_chances(self, batch: Batch) -> Array:
        return self._committee.head_chances(batch)

    def relation_chances(self, batch: Batch, heads: Array) -> Array:
        return self._committee.relation_chances(batch, heads)

    def state(self) -> State:
        return {"committee": self.others.state(), "network": self.network.state()}

    @classmethod
    def restore(cls, state: State, settings: EncoderSettings, relations: int) -> Self:
        others = Committee.restore(state["committee"], settings, relations)
        return cls(others, Network.restore(state["network"], relations))
