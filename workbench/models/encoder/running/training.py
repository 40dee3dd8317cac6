"""Tuning: the adapters and all the heads learn together."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from workbench.models.arrays import Array, State
from workbench.models.encoder.running.hardware import device
from workbench.models.encoder.running.muon import Muon
from workbench.models.encoder.running.network import Spelt, TunedNetwork, batches
from workbench.models.encoder.tuning.examples import LEMMA, UNKNOWN, UPOS, XPOS, Labels
from workbench.models.encoder.vectors import Encoder

#: These are the learning rates of the adapters, of the heads' matrices, of the vectors of
#: letters, and of all else.
_ADAPTER_RATE = 2e-4
_MATRIX_RATE = 7e-4
_LETTER_RATE = 1e-2
_ADAM_RATE = 2e-3
#: The rates rise over this share of the steps, and then fall to nothing.
_WARM_UP = 0.08
#: A text of so many pieces gets the passes that were asked for. Any other gets those passes times
#: the ratio of the sizes to the power `_GROWTH`, but at most `_MOST_TIMES` as many.
_USUAL_PIECES = 10_000
_GROWTH = 0.6
_MOST_TIMES = 3
#: A network that goes on from other trees gets this share of the passes, lest it forget them.
_RESUMED = 1 / 3
#: A sentence of more pieces would take too much memory, and is left to the other voters.
_LONGEST = 1000
#: The loss of each column, and of any feature, counts this much beside that of an arc.
_COLUMNS = {UPOS: 1.0, XPOS: 0.5, LEMMA: 0.5}
_FEATURE = 0.3
#: The arc head scores twice. The loss of its first scores counts this much.
_FIRST_ARCS = 0.5
#: A batch's summed loss is divided by this before its gradient is clipped.
_LOSS_SCALE = 256
_SAMPLED_BATCHES = 4

Loss = Callable[[], Tensor]


class Tuning:
    """A tuning that is under way, taken one step at a time."""

    def __init__(self, material: State) -> None:
        """`material` is a `TunedEncoder`'s, with these added:

        - `sentences`: the forms, the `Labels.targets` and the weight of each tree.
        - `raw`: each `SplittingExample`. A pass reads `raw_share` of them.
        - `start`: the state of a `TunedEncoder` to go on from, or None. `done` is the share of this
          tuning's steps that it has taken.
        - `follows`: whether this tuning began from a finished one.
        - `reads_letters`, `masked` and `seed`, as for `TunedNetwork`, and `passes`.
        """
        labels, start = Labels.restore(material), material["start"]
        self._network = network = TunedNetwork(
            Encoder.restore(material["encoder"]),
            labels,
            _relabelled(Labels.restore(start), start["weights"], labels) if start else None,
            **{name: material[name] for name in ("reads_letters", "seed", "masked")},
        )
        self._sentences, self._raw = material["sentences"], material["raw"]
        self._words = network.spell_words([forms for forms, _, _ in self._sentences])
        self._texts = network.spell_texts([text for text, _ in self._raw])
        columns = [_COLUMNS.get(name, _FEATURE) for name in labels.columns]
        self._columns = torch.tensor(columns).to(device())
        self._random = np.random.default_rng(material["seed"])
        sample = self._random.permutation(len(self._words))
        if not start:
            _standardise(network, self._words, sample)
        self._steps, slower = self._plan(
            material["passes"], material["raw_share"], material["follows"]
        )
        self._taken = round(material["done"] * len(self._steps))
        self._descent = _Descent(network.train(), slower)

    def step(self) -> float:
        """Take the next step, if there is one, and return the share of the steps that is done."""
        if self._taken < len(self._steps):
            self._descent.step(self._steps[self._taken], (self._taken + 0.5) / len(self._steps))
            self._taken += 1
        return self._done

    def weights(self) -> State:
        """The weights so far, by their names in the network, and the share that is done."""
        learnt = self._network.learnt()
        weights = {name: each.detach().half().cpu().numpy() for name, each in learnt.items()}
        return {"weights": weights, "done": self._done}

    @property
    def _done(self) -> float:
        return self._taken / len(self._steps) if self._steps else 1.0

    def _plan(self, passes: int, raw_share: float, follows: bool) -> tuple[list[Loss], int]:
        """The loss of each step, and how many times more slowly than usual the matrices learn."""
        pieces = sum(len(each.pieces) + 2 for each in self._words)
        times = min((_USUAL_PIECES / pieces) ** _GROWTH, _MOST_TIMES)
        slower = 1
        if follows and times > _RESUMED:
            # A few trees still get more passes, for new labels, but the matrices move no further.
            slower = max(1, round(times))
            # Splitting may be new to the network, so it reads as much raw text as a fresh one.
            raw_share = min(1, raw_share * times / (slower * _RESUMED))
            times = slower * _RESUMED
        steps: list[Loss] = []
        for _ in range(max(1, round(passes * times))):
            losses = [partial(self._word_loss, each) for each in self._shuffled(self._words, 1)]
            losses += [
                partial(self._cut_loss, each) for each in self._shuffled(self._texts, raw_share)
            ]
            steps += [losses[place] for place in self._random.permutation(len(losses))]
        return steps, slower

    def _shuffled(self, spelt: Sequence[Spelt], share: float) -> list[list[int]]:
        """A random `share` of the sentences, as batches of their places."""
        places = self._random.permutation(len(spelt)).tolist()
        order = [n for n in places if len(spelt[n].pieces) <= _LONGEST]
        return list(batches(spelt, order[: int(np.ceil(share * len(order)))]))

    def _word_loss(self, batch: list[int]) -> Tensor:
        own = [(self._words[n], self._sentences[n][1], self._sentences[n][2]) for n in batch]
        return _word_loss(self._network, own, self._columns)

    def _cut_loss(self, batch: list[int]) -> Tensor:
        texts, cuts = zip(*(self._raw[n] for n in batch), strict=True)
        odds = self._network.cut_odds(texts, [self._texts[n] for n in batch])
        right = torch.from_numpy(np.concatenate(cuts)).to(odds)
        known = right != UNKNOWN
        return functional.binary_cross_entropy_with_logits(
            odds[known], right[known], reduction="sum"
        )


class _Descent:
    """The optimisers. The matrices learn `slower` times more slowly than usual."""

    def __init__(self, network: TunedNetwork, slower: int) -> None:
        self._parameters = list(network.parameters())
        adapters = list(network.adapted.parameters())
        cuts = network.cuts
        hidden = *network.arcs.matrices(), network.tags.hidden, cuts.narrow, cuts.hidden
        matrices = [layer.get_parameter("weight") for layer in hidden]
        self._muons = Muon(adapters, _ADAPTER_RATE / slower), Muon(matrices, _MATRIX_RATE / slower)
        letters = [network.letters.vectors] if network.letters else []
        taken = set(map(id, adapters + matrices + letters))
        rest = [each for each in self._parameters if id(each) not in taken]
        self._rates = _ADAM_RATE, _LETTER_RATE / slower
        groups = [{"params": rest}, {"params": letters}]
        self._adam = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def step(self, loss: Loss, done: float) -> None:
        (loss() / _LOSS_SCALE).backward()
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0)
        pace = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group, rate in zip(self._adam.param_groups, self._rates, strict=True):
            group["lr"] = rate * pace
        self._adam.step()
        self._adam.zero_grad()
        for muon in self._muons:
            muon.step(pace)


def _word_loss(
    network: TunedNetwork, batch: Sequence[tuple[Spelt, Array, float]], columns: Tensor
) -> Tensor:
    """The summed loss of sentences that each come with their `Labels.targets` and their weight.

    `columns` says how much each column of tags counts.
    """
    states, is_root = network.word_states([spelt for spelt, _, _ in batch])
    targets = torch.from_numpy(np.concatenate([own for _, own, _ in batch])).to(device())
    weights = states.new_tensor([weight for _, own, weight in batch for _ in own])
    words = (~is_root).nonzero()[:, 0]
    roots = is_root.nonzero()[:, 0][is_root.cumsum(0)[words] - 1]
    counted, targets = (targets != UNKNOWN) * weights[:, None], targets.clamp(min=0)
    heads = roots + targets[:, 0]
    tags, arcs = network.tags(states), network.arcs(states, is_root)
    relations = network.arcs.relations(arcs, words, heads)
    of_heads = arcs.scores.log_softmax(1) + _FIRST_ARCS * arcs.first.log_softmax(1)
    right = [
        of_heads[words, heads][:, None],
        relations.gather(1, targets[:, 1:2]),
        tags[words].gather(1, targets[:, 2:]) * columns,
    ]
    return -(torch.cat(right, 1) * counted).sum()


@torch.no_grad()
def _standardise(network: TunedNetwork, words: Sequence[Spelt], order: Array) -> None:
    """Give each dimension of each layer unit variance, since a few would drown the rest."""
    sample = itertools.islice(batches(words, order), _SAMPLED_BATCHES)
    read = [network.encoded_words([words[n] for n in batch]) for batch in sample]
    states = torch.cat([own[:, ~is_root] for own, is_root in read], 1)
    network.mean.copy_(states.mean(1, keepdim=True))
    spread = states.std(1, keepdim=True, correction=0)
    # A handful of words says little about the spread, and one word says nothing.
    network.scale.copy_(1 / (spread + 0.01 + 1 / states.shape[1]))


def _relabelled(old: Labels, weights: Mapping[str, Array], new: Labels) -> dict[str, Array]:
    """The weights with outputs for other labels. A new subtype starts as its relation."""
    known = old.relation_numbers
    rows = {
        "tags": [old.tag_numbers.get(tag, UNKNOWN) for tag in new.tags],
        "arcs": [known.get(r, known.get(r.partition(":")[0], UNKNOWN)) for r in new.relations],
    }
    changed = dict(weights)
    for head, part in itertools.product(rows, ("weight", "bias")):
        values = weights[name := f"{head}.output.{part}"]
        changed[name] = np.concatenate([values, np.zeros_like(values[:1])])[rows[head]]
    return changed
