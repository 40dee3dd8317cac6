"""The tuned network's own reading of a word's letters, beside the encoder's reading of its pieces.

An encoder cuts the words of a language that it does not know into pieces that mean nothing, and so
loses their endings. Here a word is the sum of its runs of letters, as in fastText (Bojanowski et
al. 2017). Stored models hold a vector for each hash, so `_hashes` must never change.
"""

import functools
import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from workbench.models.arrays import Array
from workbench.models.encoder.running.layers import Dropout, linear
from workbench.models.spelling import shape
from workbench.treebank.text import frozen

#: The runs share so many vectors, of so many dimensions. The vector 0 stands for no run.
_VECTORS, _WIDTH = 1 << 14, 128
_RUNS_PER_WORD = 20
_RUN_DROPOUT = 0.3
#: This share of the words is not read at all in training, so that the encoder stays in use.
_WORD_DROPOUT = 0.1
#: The result counts this much beside the encoder's standardised states.
_SCALE = 1.5


@functools.lru_cache(1 << 16)
def _hashes(form: str) -> tuple[int, ...]:
    """The word, its shape, its starts and ends, and then the runs of three letters inside it."""
    word = f"<{frozen.fold_loosely(form)}>"
    runs = [word, f" {shape(form)}"]
    runs += [word[:size] for size in range(2, min(6, len(word)))]
    runs += [word[-size:] for size in range(2, min(7, len(word)))]
    runs += [word[at : at + 3] for at in range(1, min(len(word) - 3, _RUNS_PER_WORD))]
    found = [1 + zlib.crc32(run.encode(errors="replace")) % (_VECTORS - 1) for run in runs]
    return (*found, *[0] * _RUNS_PER_WORD)[:_RUNS_PER_WORD]


def letter_runs(forms: Sequence[str]) -> Array:
    """The hashes [row, run] of a sentence. Its first row is the root's, and has none."""
    return np.array([(0,) * _RUNS_PER_WORD, *map(_hashes, forms)])


class LetterReader(nn.Module):
    def __init__(self, width: int, random: Generator) -> None:
        super().__init__()
        self.vectors = nn.Parameter(0.1 * torch.randn(_VECTORS, _WIDTH, generator=random))
        self.widen = linear(_WIDTH, width, random)
        self.dropout, self._random = Dropout(_RUN_DROPOUT, random), random

    def forward(self, runs: Tensor) -> Tensor:
        """From `letter_runs` [row, run] to what is added to each row's states [row, dimension]."""
        shares = self.dropout((runs > 0).float())
        if self.training:
            is_read = torch.rand(len(runs), 1, generator=self._random) > _WORD_DROPOUT
            shares = shares * is_read.to(shares)
        words = functional.embedding_bag(runs, self.vectors, mode="sum", per_sample_weights=shares)
        return _SCALE * self.widen(words)
