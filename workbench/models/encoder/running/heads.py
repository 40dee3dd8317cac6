"""The small networks that turn the encoder's states into tags, arcs, relations and cuts.

The words of a batch lie end to end, each sentence after a row for its root.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn import functional

from workbench.models.arrays import Array
from workbench.models.encoder.running.layers import Dropout, linear
from workbench.models.encoder.tuning.examples import Labels

#: These are the widths of hidden layers, of a word's context, of the vectors by which words stand
#: in an arc's way, and of a letter's vector.
_HIDDEN = 256
_CONTEXT = 384
_BLOCKING = 32
_LETTER = 64
_CONVOLUTIONS = 2
_DROPOUT = 0.3
#: A class of distance begins at each of these. One more class is for arcs from the root.
_DISTANCES = (1, 2, 3, 4, 5, 6, 8, 11, 15, 21, 31)
_CLASSES = 2 * len(_DISTANCES) + 2
#: Products of two learnt vectors would otherwise learn faster than the rest, and overfit.
_BILINEAR_SCALE = 0.06
_BLOCKING_SCALE = 0.1
_MIX_SCALE = 5.0
#: Letters share so many vectors, by their code points.
_LETTERS = 4096
#: So many places are told apart at each end of a piece.
_PLACES = 5
_IMPOSSIBLE = -1e4


class Mix(nn.Module):
    """A learnt mean over the layers (Peters et al. 2018), from [layer, row, dimension] states."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.zeros(layers))

    def forward(self, states: Tensor) -> Tensor:
        return ((_MIX_SCALE * self.shares).softmax(0)[:, None, None] * states).sum(0)


class TagHead(nn.Module):
    def __init__(self, layers: int, width: int, labels: Labels, random: Generator) -> None:
        super().__init__()
        self.mix, self.dropout = Mix(layers), Dropout(_DROPOUT, random)
        self.hidden = linear(width, 2 * _HIDDEN, random)
        self.output = linear(2 * _HIDDEN, len(labels.tags))
        self._sizes = [len(numbers) for numbers in labels.columns.values()]

    def forward(self, states: Tensor) -> Tensor:
        """From states [layer, row, dimension] to log probabilities [row, tag], by column."""
        hidden = functional.gelu(self.hidden(self.dropout(self.mix(states))))
        scores = self.output(self.dropout(hidden))
        return torch.cat([part.log_softmax(1) for part in scores.split(self._sizes, 1)], 1)


class Arcs(NamedTuple):
    #: The scores are [row, head], before and after each word sees its likely head and dependents.
    first: Tensor
    scores: Tensor
    #: Relations are scored from each row's [row, dimension] vectors as a dependent and as a head,
    #: and from each arc's [row, head] class of distance.
    dependents: Tensor
    heads: Tensor
    distances: Tensor


class ArcHead(nn.Module):
    """A biaffine parser (Dozat and Manning 2017) that is told what few trees cannot teach it.

    It sees each word's neighbours, each arc's length, and the words that an arc passes over.
    """

    def __init__(self, layers: int, width: int, labels: Labels, random: Generator) -> None:
        super().__init__()
        self.mix, self.dropout = Mix(layers), Dropout(_DROPOUT, random)
        self.narrow = linear(width, _CONTEXT, random)
        self.convolutions = nn.ModuleList(
            linear(3 * _CONTEXT, _CONTEXT, random) for _ in range(_CONVOLUTIONS)
        )
        self.roles = linear(_CONTEXT, 4 * _HIDDEN, random)
        self.revision = linear(2 * _HIDDEN, 4 * _HIDDEN)
        self.bilinear = linear(_HIDDEN, _HIDDEN)
        self.reach, self.head_reach = linear(_HIDDEN, _CLASSES), linear(_HIDDEN, _CLASSES)
        self.blocked = linear(_HIDDEN, 2 * _BLOCKING)
        self.blocking = linear(_HIDDEN, 2 * _BLOCKING, random)
        self.distances = nn.Parameter(torch.zeros(_CLASSES, _HIDDEN))
        self.output = linear(2 * _HIDDEN, len(labels.relations))

    def forward(self, states: Tensor, is_root: Tensor) -> Arcs:
        """`states` is [layer, row, dimension], and `is_root` is [row]."""
        is_word = ~is_root[:, None]
        context = self.narrow(self.dropout(self.mix(states)))
        for convolution in self.convolutions:
            own = self._normalised(context) * is_word
            window = torch.cat([own.roll(1, 0), own, own.roll(-1, 0)], 1)
            context = context + functional.gelu(convolution(window))
        roles = self.roles(self._normalised(context))

        rows, sentences = torch.arange(len(roles), device=roles.device), is_root.cumsum(0)
        offsets = rows - rows[:, None]
        sizes = torch.bucketize(offsets.abs(), rows.new_tensor(_DISTANCES), right=True)
        distances = (sizes * offsets.sign() + len(_DISTANCES)).masked_fill(is_root, _CLASSES - 1)
        possible = (sentences == sentences[:, None]) & (offsets != 0)

        def passed(blocked: Tensor, blocking: Tensor) -> Tensor:
            """For [row, other row], how far the words between them stand in the first's way."""
            costs = functional.softplus(_BLOCKING_SCALE * blocked @ blocking.T - 2) * possible
            sums = costs.cumsum(1)
            own = sums.diagonal()[:, None]
            return torch.where(offsets > 0, sums - costs - own, own - sums)

        def scored(roles: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            """The scores [row, head], and each row's vectors as a dependent and as a head."""
            both = self.dropout(functional.gelu(roles[:, : 2 * _HIDDEN]))
            dependent, head = both.chunk(2, 1)
            scores = _BILINEAR_SCALE * self.bilinear(dependent) @ head.T
            scores = scores + self.reach(dependent).gather(1, distances)
            scores = scores + self.head_reach(head).gather(1, distances.T).T
            up = self.blocked(dependent)[:, :_BLOCKING], self.blocking(head)[:, :_BLOCKING]
            down = self.blocked(head)[:, _BLOCKING:], self.blocking(dependent)[:, _BLOCKING:]
            scores = scores - (passed(*up) + passed(*down).T) * ~is_root
            return scores.masked_fill(~possible, _IMPOSSIBLE), dependent, head

        first, dependent, head = scored(roles)
        likely = first.detach().softmax(1) * is_word
        roles = roles + self.revision(torch.cat([likely @ head, likely.T @ dependent], 1))
        dependents, heads = roles[:, 2 * _HIDDEN :].chunk(2, 1)
        return Arcs(first, scored(roles)[0], dependents, heads, distances)

    def relations(self, arcs: Arcs, words: Tensor, heads: Tensor) -> Tensor:
        """The log probabilities [..., relation] of the arcs between these rows."""
        dependent, head = arcs.dependents[words], arcs.heads[heads]
        joined = dependent + head + self.distances[arcs.distances[words, heads]]
        features = torch.cat([joined.relu(), dependent.relu() * head.tanh()], -1)
        return self.output(self.dropout(features)).log_softmax(-1)

    def _normalised(self, rows: Tensor) -> Tensor:
        return self.dropout(functional.layer_norm(rows, rows.shape[1:]))

    def matrices(self) -> list[nn.Module]:
        """The layers whose weights Muon trains."""
        return [self.narrow, *self.convolutions, self.roles, self.revision, self.bilinear]


class CutHead(nn.Module):
    """It reads the pieces either side of a gap, and the characters with their places in those."""

    def __init__(self, layers: int, width: int, random: Generator) -> None:
        super().__init__()
        self.mix, self.dropout = Mix(layers), Dropout(_DROPOUT, random)
        self.letters = nn.Parameter(0.3 * torch.randn(_LETTERS, _LETTER, generator=random))
        self.places = nn.Parameter(0.5 * torch.randn(_PLACES**2, _LETTER, generator=random))
        self.narrow = linear(width, 2 * _LETTER, random)
        self.hidden = linear(12 * _LETTER, _HIDDEN, random)
        self.output = linear(_HIDDEN, 1)

    def forward(self, states: Tensor, texts: Sequence[str], rows: Sequence[Array]) -> Tensor:
        """The log odds of a cut after each character. `rows` has each character's piece."""
        pieces, windows = self.narrow(self.dropout(self.mix(states))), []
        for text, own in zip(texts, rows, strict=True):
            at = np.arange(len(text))
            into, rest = at - own.searchsorted(own), own.searchsorted(own, "right") - 1 - at
            places = into.clip(max=_PLACES - 1) * _PLACES + rest.clip(max=_PLACES - 1)
            codes = np.array([ord(character) % _LETTERS for character in text])
            letters = torch.cat([self.letters[codes], self.places[places]], 1)
            letters = functional.pad(letters, (0, 0, 1, 2))
            around = functional.pad(pieces[own], (0, 0, 0, 1))
            near = [letters[shift : shift + len(text)] for shift in range(4)]
            windows.append(torch.cat([around[:-1], around[1:], *near], 1))
        hidden = functional.gelu(self.hidden(self.dropout(torch.cat(windows))))
        return self.output(self.dropout(hidden))[:, 0]
