"""Tuning: the adapters and all the heads learn together."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from workbench.models.arrays import Array
from workbench.models.encoder.transformer import device
from workbench.models.encoder.tuning.examples import (
    LEMMA,
    UNKNOWN,
    UPOS,
    XPOS,
    Labels,
    SplittingExample,
    TuningExample,
)
from workbench.models.encoder.tuning.muon import Muon
from workbench.models.encoder.tuning.network import Spelt, TunedNetwork, batches, lower_precision
from workbench.models.encoder.vectors import Encoder
from workbench.progress import Progress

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


def tune(
    encoder: Encoder,
    labels: Labels,
    examples: Sequence[TuningExample],
    *,
    raw: Sequence[SplittingExample],
    raw_share: float,
    start: tuple[Labels, Mapping[str, Array]] | None,
    reads_letters: bool,
    passes: int,
    masked: float,
    seed: int,
    progress: Progress,
) -> dict[str, Array]:
    """The learnt weights, by their names in the network.

    Each pass also reads `raw_share` of the raw texts. `start` has the labels and weights to go on
    from, and `masked` is the share of the pieces that is hidden.
    """
    weights = _relabelled(*start, labels) if start else None
    network = TunedNetwork(
        encoder, labels, weights, reads_letters=reads_letters, seed=seed, masked=masked
    )
    random = np.random.default_rng(seed)
    words = network.spell_words([example.tree.forms for example in examples])
    texts = network.spell_texts([example.text for example in raw])
    if not start:
        _standardise(network, words, random)
    targets = [labels.targets(example) for example in examples]
    columns = torch.tensor([_COLUMNS.get(name, _FEATURE) for name in labels.columns]).to(device())

    def word_loss(batch: list[int]) -> Tensor:
        own = [(words[n], targets[n], examples[n].weight) for n in batch]
        return _word_loss(network, own, columns)

    def cut_loss(batch: list[int]) -> Tensor:
        odds = network.cut_odds([raw[n].text for n in batch], [texts[n] for n in batch])
        cuts = torch.from_numpy(np.concatenate([raw[n].cuts for n in batch])).to(odds)
        known = cuts != UNKNOWN
        return functional.binary_cross_entropy_with_logits(
            odds[known], cuts[known], reduction="sum"
        )

    pieces = sum(len(each.pieces) + 2 for each in words)
    times = min((_USUAL_PIECES / pieces) ** _GROWTH, _MOST_TIMES)
    slower = 1
    if start and times > _RESUMED:
        # A few trees still get more passes, for new labels, but the matrices move no further.
        slower = max(1, round(times))
        # Splitting may be new to the network, so it reads as much raw text as a fresh one would.
        raw_share = min(1, raw_share * times / (slower * _RESUMED))
        times = slower * _RESUMED
    steps: list[Loss] = []
    for _ in range(max(1, round(passes * times))):
        losses = [partial(word_loss, batch) for batch in _shuffled(words, 1, random)]
        losses += [partial(cut_loss, batch) for batch in _shuffled(texts, raw_share, random)]
        steps += [losses[place] for place in random.permutation(len(losses))]
    _descend(network, steps, slower, progress)
    return {name: each.detach().half().cpu().numpy() for name, each in network.learnt().items()}


def _shuffled(spelt: Sequence[Spelt], share: float, random: np.random.Generator) -> list[list[int]]:
    """A random `share` of the sentences, as batches of their places."""
    order = [n for n in random.permutation(len(spelt)).tolist() if len(spelt[n].pieces) <= _LONGEST]
    return list(batches(spelt, order[: int(np.ceil(share * len(order)))]))


def _descend(network: TunedNetwork, steps: Sequence[Loss], slower: int, progress: Progress) -> None:
    """Take a step down each loss. The matrices learn `slower` times more slowly than usual."""
    parameters = [each for each in network.parameters() if each.requires_grad]
    adapters = [each for each in network.model.parameters() if each.requires_grad]
    hidden = *network.arcs.matrices(), network.tags.hidden, network.cuts.narrow, network.cuts.hidden
    matrices = [layer.get_parameter("weight") for layer in hidden]
    muons = Muon(adapters, _ADAPTER_RATE / slower), Muon(matrices, _MATRIX_RATE / slower)
    letters = [network.letters.vectors] if network.letters else []
    taken = set(map(id, adapters + matrices + letters))
    rest = [each for each in parameters if id(each) not in taken]
    adam = torch.optim.Adam([{"params": rest}, {"params": letters}], betas=(0.9, 0.98), fused=True)
    network.train()
    for number, loss in enumerate(steps):
        done = (number + 0.5) / len(steps)
        progress.step(done)
        (loss() / _LOSS_SCALE).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        pace = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group, rate in zip(adam.param_groups, (_ADAM_RATE, _LETTER_RATE / slower), strict=True):
            group["lr"] = rate * pace
        adam.step()
        adam.zero_grad()
        for muon in muons:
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
    with lower_precision():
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
def _standardise(
    network: TunedNetwork, words: Sequence[Spelt], random: np.random.Generator
) -> None:
    """Give each dimension of each layer unit variance, since a few would drown the rest."""
    sample = itertools.islice(batches(words, random.permutation(len(words))), _SAMPLED_BATCHES)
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
