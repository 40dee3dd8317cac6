"""Muon (Jordan et al. 2024): momentum, with each matrix's update made nearly orthogonal."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor

_MOMENTUM = 0.9
#: Rows are orthogonalised in blocks of this many, which costs little beside the gradient.
_BLOCK = 64
_ITERATIONS = 4
#: These are the coefficients of Jordan et al.'s quintic iteration.
_COEFFICIENTS = 3.4445, -4.775, 2.0315


class Muon:
    """PyTorch's own Muon takes one whole matrix at a time, in a precision that many CPUs lack."""

    def __init__(self, matrices: Sequence[Tensor], rate: float) -> None:
        """`rate` is about the size of an update to one weight."""
        self._matrices, self._rate = matrices, rate
        self._momenta = [torch.zeros_like(matrix) for matrix in matrices]

    @torch.no_grad()
    def step(self, pace: float) -> None:
        """Update the matrices that have a gradient, and clear it."""
        by_shape = defaultdict(list)
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            if matrix.grad is not None:
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = matrix.grad.lerp_(momentum, _MOMENTUM)
                matrix.grad = None
                for rows, block in zip(matrix.split(_BLOCK), update.split(_BLOCK), strict=True):
                    by_shape[block.shape].append((rows, block))
        for (_, width), pairs in by_shape.items():
            updates = orthogonalised(torch.stack([block for _, block in pairs]))
            for (rows, _), update in zip(pairs, updates, strict=True):
                rows.add_(update, alpha=-self._rate * pace * width**0.5)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Make the rows of each [matrix, row, column] nearly orthonormal.

    The Newton-Schulz iterations run on the small Gram matrix, since there are far fewer rows.
    """
    gram = matrices @ matrices.mT
    # Squared, a tiny gradient's entries would round to nothing, so they are scaled up first.
    largest = gram.amax((1, 2), keepdim=True) + 1e-30
    norm = largest * torch.linalg.matrix_norm(gram / largest, keepdim=True) + 1e-30
    factor = identity = torch.eye(gram.shape[-1], device=gram.device)
    gram, (a, b, c) = gram / norm + 1e-4 * identity, _COEFFICIENTS
    for left in reversed(range(_ITERATIONS)):
        step = torch.baddbmm(gram, gram, gram, beta=b, alpha=c) + a * identity
        factor = step @ factor
        if left:
            gram = step @ gram @ step
    return (factor / norm.sqrt()) @ matrices
