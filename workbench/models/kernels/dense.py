"""Matrix products for kernels, and a dense layer that adds its bias and activation in one pass.

They are compiled for the processor at hand. NumPy's BLAS is slower on a processor that is newer
than itself, since it falls back on older instructions.
"""

import numpy as np
from llvmlite.binding import get_host_cpu_features
from numba import config

from workbench.models.arrays import Array
from workbench.models.jit import helper, kernel
from workbench.models.kernels.lanes import load, store, zeros

#: A layer's width must be a multiple of this.
COLUMNS = 64
#: So many rows are multiplied at once, which spares reading the weights again for each.
ROWS = 6
# A tile has as many columns as fit in the vector registers, which are widest with AVX-512.
# The installer's kernels are compiled for a named, older processor, and get the narrow tile.
_WIDTH = COLUMNS if not config.CPU_NAME and get_host_cpu_features().get("avx512f") else 16
_ROWS_IN_CACHE = 48


@helper
def _tile(layer: Array, inputs: Array, r0: int, column: int, out: Array) -> None:
    """Fill the block of `out` that has `ROWS` rows from `r0` and `_WIDTH` columns from `column`.

    The six rows are written out one by one so that their sums stay in registers.
    """
    depth, width, last = inputs.shape[1], layer.shape[1], len(inputs) - 1
    # Past the end, the last row is worked out again.
    r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
    r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
    x0, x1, x2, x3, x4, x5 = inputs[r0], inputs[r1], inputs[r2], inputs[r3], inputs[r4], inputs[r5]
    bias = load(layer, depth * width + column, _WIDTH) if len(layer) > depth else zeros(_WIDTH)
    a = b = c = d = e = f = bias
    for k in range(depth):
        w = load(layer, k * width + column, _WIDTH)
        a, b, c = a + w * x0[k], b + w * x1[k], c + w * x2[k]
        d, e, f = d + w * x3[k], e + w * x4[k], f + w * x5[k]
    store(out, r0 * width + column, a)
    store(out, r1 * width + column, b)
    store(out, r2 * width + column, c)
    store(out, r3 * width + column, d)
    store(out, r4 * width + column, e)
    store(out, r5 * width + column, f)


@helper
def multiply(layer: Array, inputs: Array, start: int, end: int, out: Array) -> None:
    """Fill rows `start` to `end` of `out` [row, output] with `inputs` [row, input] times `layer`.

    `layer` is [input, output]. If it has one row more, that row is the bias.
    """
    for column in range(0, layer.shape[1], _WIDTH):
        for row in range(start, end, ROWS):
            _tile(layer, inputs, row, column, out)


@kernel
def leaky_dense(layer: Array, inputs: Array, leak: float, out: Array) -> None:
    """Fill `out` as `nn.layers.dense` would, and multiply the negative results by `leak`.

    `layer` is [input + 1, output], `inputs` is [row, input], and `out` is [row, output].
    """
    for start in range(0, len(inputs), _ROWS_IN_CACHE):
        end = min(start + _ROWS_IN_CACHE, len(inputs))
        multiply(layer, inputs, start, end, out)
        if leak == 1:
            continue
        for row in range(start, end):
            results = out[row]
            for k in range(len(results)):
                results[k] = max(results[k], np.float32(leak) * results[k])
