"""The encoder's frozen dense layers, which take nearly all of its time.

In 8-bit integers they are twice as quick on an ordinary processor, and more on a recent one.
"""

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional

from workbench.models.encoder.running.hardware import device, float_type

#: AVX2 adds two products of bytes in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63
_LARGEST_INPUT = 127
_ZERO = 128
#: The half rounds to the nearest integer, since conversion rounds down.
_OFFSET = torch.tensor(_ZERO + 0.5)
_SMOOTHING = 0.4
_TINY = 1e-12


class ExactDense:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        """`weight` is [output, input], and `bias` is [output]."""
        self._weight, self._bias = (each.to(device(), float_type()) for each in (weight, bias))

    def __call__(self, rows: Tensor) -> Tensor:
        """From [row, input] to [row, output]."""
        return functional.linear(rows.to(self._weight), self._weight, self._bias).float()

    def backward(self, gradient: Tensor) -> Tensor:
        """From the gradient [row, output] to that of the inputs."""
        return (gradient.to(self._weight) @ self._weight).float()


class RoundedDense:
    """A dense layer whose weights and inputs are rounded to bytes, in both directions.

    A few of the inputs are always far larger than the rest, and would use up the range. So each
    is centred, and part of its size is moved into its weights (SmoothQuant; Xiao et al. 2023).
    """

    def __init__(self, weight: Tensor, bias: Tensor, sample: Tensor) -> None:
        """`weight` is [output, input], and `sample` holds typical inputs [row, input]."""
        centre, spread = sample.mean(0), sample.std(0)
        sizes = (spread + 0.25 * spread.mean() + _TINY) ** _SMOOTHING
        self._weight, self._bias = weight, bias + weight @ centre
        self._factors, self._shifts = 1 / sizes, -centre / sizes
        self._forward = _ByteMatrix(weight * sizes)

    def __call__(self, rows: Tensor) -> Tensor:
        """From [row, input] to [row, output]."""
        smoothed = torch.addcmul(self._shifts, rows, self._factors)
        return self._forward.times(smoothed, self._bias)

    def backward(self, gradient: Tensor) -> Tensor:
        """From the gradient [row, output] to that of the inputs, as if they were not rounded."""
        return self._transposed.times(gradient)

    @cached_property
    def _transposed(self) -> "_ByteMatrix":
        return _ByteMatrix(self._weight.T.clone(memory_format=torch.contiguous_format))


class _ByteMatrix:
    def __init__(self, weight: Tensor) -> None:
        """`weight` [output, input] is used up. Each output has a scale of its own."""
        scales = _peaks(weight) / _LARGEST_WEIGHT
        rounded = weight.div_(scales).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(rounded, [256, weight.shape[1]])
        self._scales = scales[:, 0].contiguous()
        # Taking the inputs' zero off afterwards is quicker than leaving that to the product.
        self._excess = -_ZERO * weight.sum(1) * self._scales
        self._zeros = torch.zeros(len(weight), dtype=torch.int64)

    def times(self, rows: Tensor, bias: Tensor | None = None) -> Tensor:
        """From [row, input] to [row, output]. Each row has a scale of its own."""
        scales = _peaks(rows) / _LARGEST_INPUT
        rounded = torch.addcmul(_OFFSET, rows, 1 / scales).to(torch.uint8)
        weight = self._packed, self._scales, self._zeros, self._excess
        as_floats: tuple[object, ...] = 1.0, 0, torch.float32, "none", [], ""
        product = torch.ops.onednn.qlinear_pointwise(rounded, 1.0, 0, *weight, *as_floats)
        if bias is None:
            return product.mul_(scales)
        return torch.addcmul(bias, product, scales, out=product)


def _peaks(rows: Tensor) -> Tensor:
    """The largest size [row, 1] in each row."""
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)) + _TINY
