"""The small changes to the encoder's frozen matrices that tuning learns (LoRA; Hu et al. 2022)."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Generator, Tensor, nn

from workbench.models.encoder.running.bert import PARTS, BertLayer
from workbench.models.encoder.running.dense import ExactDense, RoundedDense
from workbench.models.encoder.running.layers import Dropout

#: Each adapter changes its matrix by one of this rank.
_RANK = 16
#: Only this share of a batch's pieces passes its gradient through a matrix: those that have most.
#: They have nearly all of it, since most words are soon right.
_PASSED_BACK = 0.5


class Adapter(nn.Module):
    def __init__(self, outputs: int, inputs: int, random: Generator) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.randn(_RANK, inputs, generator=random) * inputs**-0.5)
        self.up = nn.Parameter(torch.zeros(_RANK, outputs))


class AdaptedLayer(nn.Module):
    """A frozen layer of the encoder, with an `Adapter` for each of its matrices."""

    def __init__(self, frozen: BertLayer, dropout: Dropout, random: Generator) -> None:
        super().__init__()
        self._frozen, self.dropout = frozen, dropout
        self.adapters = nn.ModuleList(
            nn.ModuleList(Adapter(*shape, random) for _ in names)
            for names, shape in zip(PARTS, frozen.shapes, strict=True)
        )

    def forward(self, state: Tensor, sizes: Sequence[int]) -> Tensor:
        """The next state [piece, dimension] of inputs that have `sizes` pieces each."""
        return self._frozen(state, sizes, self._dense, self.dropout)

    def _dense(self, part: int, rows: Tensor) -> Tensor:
        adapters = self.adapters[part]
        down = torch.cat([each.down for each in adapters])
        frozen = self._frozen.parts[part]
        return _AdaptedProduct.apply(frozen, rows, down, *(each.up for each in adapters))

    def learnt(self) -> dict[str, Tensor]:
        """The weights, under the names that stored models give them."""
        return {
            f"model.{self._frozen.name}.{name}.{half}": weights
            for names, adapters in zip(PARTS, self.adapters, strict=True)
            for name, adapter in zip(names, adapters, strict=True)
            for half, weights in adapter.named_parameters()
        }


class _AdaptedProduct(torch.autograd.Function):
    """A dense part with its adapters. Each of the `ups` adds to its own block of the outputs."""

    @staticmethod
    def forward(
        context: Any, frozen: ExactDense | RoundedDense, rows: Tensor, down: Tensor, *ups: Tensor
    ) -> Tensor:
        outputs, low = frozen(rows), rows @ down.T
        for block, own, up in zip(
            outputs.chunk(len(ups), 1), low.split(_RANK, 1), ups, strict=True
        ):
            block.addmm_(own, up)
        context.frozen = frozen
        context.save_for_backward(rows, low, down, *ups)
        return outputs

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        rows, low, down, *ups = context.saved_tensors
        kept = gradient.norm(dim=1).topk(math.ceil(_PASSED_BACK * len(rows))).indices
        gradient = gradient.index_select(0, kept)
        blocks = gradient.chunk(len(ups), 1)
        of_low = torch.cat([block @ up.T for block, up in zip(blocks, ups, strict=True)], 1)
        lows = low.index_select(0, kept).split(_RANK, 1)
        of_ups = [own.T @ block for own, block in zip(lows, blocks, strict=True)]
        of_rows = None
        if context.needs_input_grad[1]:
            passed = context.frozen.backward(gradient).addmm_(of_low, down)
            of_rows = torch.zeros_like(rows).index_copy_(0, kept, passed)
        return None, of_rows, of_low.T @ rows.index_select(0, kept), *of_ups
