"""Layers that draw from a generator of their own, so that a seed always gives one model."""

from collections.abc import Sequence

import torch
from torch import Generator, Tensor, nn

from workbench.models.encoder.running.bert import PARTS, Layer

#: Each adapter changes its matrix by one of this rank.
_RANK = 16
#: The mask of `Dropout` has at least so many values.
_MASK = 1 << 22


def linear(inputs: int, outputs: int, random: Generator | None = None) -> nn.Linear:
    """A dense layer with random weights, or without `random` with zeros."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.bias)
    if random:
        nn.init.uniform_(layer.weight, -(inputs**-0.5), inputs**-0.5, generator=random)
    else:
        nn.init.zeros_(layer.weight)
    return layer


class LowRank(nn.Module):
    """A change of low rank to a frozen matrix (LoRA; Hu et al. 2022)."""

    def __init__(self, outputs: int, inputs: int, random: Generator) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, inputs, generator=random) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, outputs))


class AdaptedLayer(nn.Module):
    """A frozen layer of the encoder, with a `LowRank` change to each of its matrices."""

    def __init__(self, frozen: Layer, dropout: "Dropout", random: Generator) -> None:
        super().__init__()
        self._frozen, self.dropout = frozen, dropout
        self.changes = nn.ModuleList(
            nn.ModuleList(LowRank(*shape, random) for _ in names)
            for names, shape in zip(PARTS, frozen.shapes, strict=True)
        )

    def forward(self, state: Tensor, sizes: Sequence[int]) -> Tensor:
        """The next state [piece, dimension] of inputs that have `sizes` pieces each."""
        return self._frozen(state, sizes, self._dense, self.dropout)

    def _dense(self, part: int, rows: Tensor) -> Tensor:
        changes = self.changes[part]
        down = torch.cat([change.down for change in changes])
        up = torch.block_diag(*(change.up for change in changes))
        return self._frozen.parts[part](rows).addmm_(rows @ down.T, up)

    def learnt(self) -> dict[str, Tensor]:
        """The weights, under the names that stored models give them."""
        return {
            f"model.{self._frozen.name}.{name}.{half}": weights
            for names, changes in zip(PARTS, self.changes, strict=True)
            for name, change in zip(names, changes, strict=True)
            for half, weights in change.named_parameters()
        }


class Dropout(nn.Module):
    """It takes slices of one long mask, since on a CPU fresh masks are slow to draw."""

    def __init__(self, share: float, random: Generator) -> None:
        super().__init__()
        self._share = share
        self._random = random
        self._mask = torch.zeros(0)

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        size = inputs.numel()
        if len(self._mask) < 2 * size:
            kept = torch.rand(max(_MASK, 2 * size), generator=self._random) >= self._share
            self._mask = (kept / (1 - self._share)).to(inputs)
        start = int(torch.randint(len(self._mask) - size, (), generator=self._random))
        return inputs * self._mask[start : start + size].view(inputs.shape)
