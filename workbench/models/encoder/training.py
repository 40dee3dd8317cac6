"""Training the encoder's network. Each given head and relation is a lesson of its own."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from workbench.models.batch import Batch
from workbench.models.encoder.network import Dropout, Reading, inputs, tensor
from workbench.models.kernels.columns import UNKNOWN
from workbench.models.kernels.jit import Array
from workbench.models.tagger_keys import rounded
from workbench.progress import Progress

_RATE = 0.004
_WARM_UP = 20
_SENTENCES = 8
#: A handful of trees is read more often, so that the network gets this many updates per pass.
_LEAST_STEPS = 12


def learn(
    batch: Batch, vectors: Array, standard: Array, traits: Array,
    shapes: dict[str, tuple[int, ...]], epochs: int, seed: int, progress: Progress,
) -> dict[str, Array]:  # fmt: skip
    """The weights. `traits` holds a table for the trees' own tags and one for automatic tags."""
    random = np.random.default_rng(seed)
    spreads = {name: (3 * shape[-1]) ** -0.5 * (len(shape) - 1) for name, shape in shapes.items()}
    spreads.update(arc=0, traits=0.1)
    weights = {
        name: tensor(random.normal(0, spreads[name], shape).astype(np.float32)).requires_grad_()
        for name, shape in shapes.items()
    }
    optimiser = torch.optim.AdamW(
        weights.values(), betas=(0.9, 0.95), weight_decay=0.05, fused=True
    )
    dropout = Dropout(random)
    lessons = list(_lessons(batch, epochs, random))
    for step, chosen in enumerate(lessons):
        progress.step(step / len(lessons), "Training the encoder's parser")
        part, rows = batch.pick(chosen), batch.rows_of(chosen)
        words = (rows - np.repeat(chosen, part.sizes) - 1)[part.positions > 0]
        views = np.repeat(random.integers(len(traits), size=len(part)), part.sizes)
        given = inputs(part.positions, vectors[words], standard), tensor(traits[views, rows])
        reading = Reading.of(weights, *given, part.sizes, dropout)
        optimiser.param_groups[0]["lr"] = _RATE * min(
            (step + 1) / _WARM_UP, 1 - step / len(lessons)
        )
        optimiser.zero_grad()
        _loss(reading, part).backward()
        optimiser.step()
    return {name: rounded(each.detach().cpu().numpy()) for name, each in weights.items()}


def _lessons(batch: Batch, epochs: int, random: np.random.Generator) -> Iterator[Array]:
    """Groups of sentences of about one length."""
    groups = -(-len(batch) // _SENTENCES)
    for _ in range(epochs * -(-_LEAST_STEPS // groups)):
        order = np.argsort(batch.sizes + random.normal(0, 4, len(batch)))
        lessons = np.array_split(order, groups)
        yield from (lessons[n] for n in random.permutation(groups))


def _loss(reading: Reading, batch: Batch) -> Tensor:
    real = np.arange(batch.sizes.max()) < batch.sizes[:, None]
    arcs = reading.head_scores(batch.starts[:-1], batch.sizes)[tensor(real)]
    relations = reading.relation_scores(batch.positions, np.maximum(batch.heads, 0))
    losses: Tensor = sum(
        functional.cross_entropy(
            scores, tensor(gold).long(), ignore_index=UNKNOWN, reduction="none"
        )
        for scores, gold in ((arcs, batch.heads), (relations, batch.labels))
    )
    return (losses * tensor(np.repeat(batch.weights, batch.sizes).astype(np.float32))).mean()
