"""Layers that draw from a generator of their own, so that a seed gives one model in any thread."""

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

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


class Adapted(nn.Module):
    """A frozen dense layer, and a change to it of low rank (LoRA; Hu et al. 2022)."""

    def __init__(self, frozen: nn.Linear, rank: int, random: Generator) -> None:
        super().__init__()
        self.frozen, inputs = frozen, frozen.in_features
        self.down = nn.Parameter(torch.randn(rank, inputs, generator=random) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(rank, frozen.out_features))

    def forward(self, inputs: Tensor) -> Tensor:
        """From [..., input] to [..., output]."""
        rows = inputs.flatten(0, -2)
        outputs = functional.linear(rows, self.frozen.weight, self.frozen.bias)
        outputs.addmm_(rows @ self.down.to(rows.dtype).T, self.up.to(rows.dtype))
        return outputs.unflatten(0, inputs.shape[:-1])


class Dropout(nn.Module):
    """It takes slices of one long mask, since on a CPU fresh masks are slow to draw."""

    def __init__(self, share: float, random: Generator) -> None:
        super().__init__()
        self._share = share
        self._random = random
        self._mask = torch.zeros(0)
        #: The attention layers of transformers read this as their own dropout, and get none.
        self.p = 0.0

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.training:
            return inputs
        size = inputs.numel()
        if len(self._mask) < 2 * size:
            kept = torch.rand(max(_MASK, 2 * size), generator=self._random) >= self._share
            self._mask = (kept / (1 - self._share)).to(inputs)
        start = int(torch.randint(len(self._mask) - size, (), generator=self._random))
        return inputs * self._mask[start : start + size].view(inputs.shape)
