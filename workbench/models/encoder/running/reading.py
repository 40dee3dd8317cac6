"""Reading many inputs at once. Each core takes whole batches, which beats sharing each product."""

import functools
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import torch

from workbench.models.arrays import Array
from workbench.models.encoder.running.hardware import device
from workbench.models.encoder.running.pieces import batches

#: A core's batch has between so many pieces.
_LEAST, _MOST = 128, 768
_CORES = torch.get_num_threads()


def read_in_batches(sizes: Sequence[int], read: Callable[[list[int]], list[Array]]) -> list[Array]:
    """A result for each input, of `sizes` pieces. `read` gives those of a batch of their places."""
    total = sum(sizes)
    is_shared_out = device().type == "cpu" and total >= _CORES * _LEAST and len(sizes) >= _CORES
    if is_shared_out:
        count = min(len(sizes), _CORES * math.ceil(total / (_CORES * _MOST)))
        # Dealt out in order of size, the batches come out nearly even.
        by_size = sorted(range(len(sizes)), key=sizes.__getitem__)
        groups = [by_size[first::count] for first in range(count)]
    else:
        groups = list(batches(sizes, range(len(sizes)), _MOST))
    results = (_cores().map if is_shared_out else map)(torch.inference_mode()(read), groups)
    found = {
        place: result
        for group, own in zip(groups, results, strict=True)
        for place, result in zip(group, own, strict=True)
    }
    return [found[place] for place in range(len(sizes))]


@functools.cache
def _cores() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_CORES, initializer=_keep_to_one_core)


def _keep_to_one_core() -> None:
    # A thread takes the usual number when it first asks, so it must ask before it sets its own.
    torch.get_num_threads()
    torch.set_num_threads(1)
