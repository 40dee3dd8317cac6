"""Layers that draw from a generator of their own, so that a seed always gives one model."""

import torch
from torch import Generator, Tensor, nn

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
