"""The encoder with its adapters and heads. Sentences lie end to end, so there is no padding."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.encoder.running import pieces
from workbench.models.encoder.running.adapters import AdaptedLayer
from workbench.models.encoder.running.bert import Bert
from workbench.models.encoder.running.hardware import device
from workbench.models.encoder.running.heads import ArcHead, CutHead, TagHead
from workbench.models.encoder.running.layers import Dropout
from workbench.models.encoder.running.letters import LetterReader, letter_runs
from workbench.models.encoder.running.reading import read_in_batches
from workbench.models.encoder.running.transformer import Transformer
from workbench.models.encoder.tuning.examples import Labels
from workbench.models.encoder.vectors import Encoder

_DROPOUT = 0.15
_PIECES_PER_BATCH = 256


class Spelt(NamedTuple):
    """A sentence as the pieces of the encoder's own tokenizer."""

    pieces: list[int]
    #: For words, this counts each one's pieces. For raw text, it gives each character's piece.
    alignment: Array
    #: For words, these are their `letter_runs`.
    runs: Array | None = None


class TunedNetwork(nn.Module):
    #: These two are [layer, 1, dimension], and standardise the encoder's states.
    mean: Tensor
    scale: Tensor

    def __init__(
        self,
        encoder: Encoder,
        labels: Labels,
        weights: Mapping[str, Array] | None = None,
        *,
        reads_letters: bool = False,
        seed: int = 0,
        masked: float = 0,
    ) -> None:
        """Without `weights` it starts afresh. Training hides the share `masked` of the pieces.

        It reads letters if it is asked to, or if the `weights` are those of a network that did.
        """
        super().__init__()
        self._masked = masked
        depth, self._random = max(encoder.layers), Generator().manual_seed(seed)
        transformer = Transformer.of(encoder)
        if not isinstance(transformer.model, Bert):
            raise WorkbenchError(
                f"{encoder.name}: only BERT, RoBERTa, XLM-R and CamemBERT models can be tuned. "
                "The parser `encoder` can use this one as it is."
            )
        self._bert, self._pieces = transformer.model, transformer.pieces
        self.dropout = Dropout(_DROPOUT, self._random)
        self.adapted = nn.ModuleList(
            AdaptedLayer(layer, self.dropout, self._random) for layer in self._bert.layers(depth)
        )
        self._layers = sorted(range(depth, 1, -2)) or [depth]
        size = len(self._layers), self._bert.width
        self.register_buffer("mean", torch.zeros(size[0], 1, size[1]))
        self.register_buffer("scale", torch.ones(size[0], 1, size[1]))
        self.tags = TagHead(*size, labels, self._random)
        self.arcs = ArcHead(*size, labels, self._random)
        self.cuts = CutHead(*size, self._random)
        had_letters = weights is not None and "letters.vectors" in weights
        self.letters = LetterReader(size[1], self._random) if had_letters else None
        if weights is not None:
            self._load(weights)
        if reads_letters and not had_letters:
            self.letters = LetterReader(size[1], self._random)
        self.to(device()).eval()

    def learnt(self) -> dict[str, Tensor]:
        """The weights that tuning changes, which are all that a model stores."""
        changed = {n: each for n, each in self.named_parameters() if not n.startswith("adapted.")}
        for layer in self.adapted:
            changed |= layer.learnt()
        return {**changed, "mean": self.mean, "scale": self.scale}

    @torch.no_grad()
    def _load(self, weights: Mapping[str, Array]) -> None:
        own = self.learnt()
        if {n: w.shape for n, w in weights.items()} != {n: w.shape for n, w in own.items()}:
            raise WorkbenchError("This model's tuned encoder is damaged. Train the model again.")
        for name, values in weights.items():
            own[name].copy_(torch.tensor(values))

    def spell_words(self, sentences: Sequence[Sequence[str]]) -> list[Spelt]:
        return [
            Spelt(ids, sizes, runs=letter_runs(forms) if self.letters else None)
            for forms, (ids, sizes) in zip(
                sentences, self._pieces.of_sentences(sentences), strict=True
            )
        ]

    def spell_texts(self, texts: Sequence[str]) -> list[Spelt]:
        return [Spelt(*self._pieces.of_text(text)) for text in texts]

    def word_states(self, sentences: Sequence[Spelt]) -> tuple[Tensor, Tensor]:
        """The states [layer, row, dimension] that the heads read, and which rows are roots."""
        states, is_root = self.encoded_words(sentences)
        states = (states - self.mean) * self.scale
        if self.letters:
            runs = np.concatenate([each.runs for each in sentences if each.runs is not None])
            states = states + self.letters(torch.from_numpy(runs).to(device()))
        return states, is_root

    def encoded_words(self, sentences: Sequence[Spelt]) -> tuple[Tensor, Tensor]:
        """The encoder's own states [layer, row, dimension], and which rows are roots.

        Each sentence has a row for its root, and then for each word the mean of its pieces.
        """
        states, rows = self._encode(sentences)
        sizes = np.concatenate([[1, *each.alignment] for each in sentences])
        means = np.zeros((len(sizes), states.shape[1]), np.float32)
        words = np.repeat(np.arange(len(sizes)), sizes)
        means[words, np.concatenate(rows)] = 1 / sizes[words]
        is_root = np.concatenate([np.arange(len(s.alignment) + 1) == 0 for s in sentences])
        pooled = torch.from_numpy(means).to(states) @ states
        return pooled, torch.from_numpy(is_root).to(device())

    def cut_odds(self, texts: Sequence[str], spelt: Sequence[Spelt]) -> Tensor:
        """The log odds of a cut after each character of the texts, laid end to end."""
        states, rows = self._encode(spelt)
        owners = [own[1:][each.alignment] for own, each in zip(rows, spelt, strict=True)]
        return self.cuts((states - self.mean) * self.scale, texts, owners)

    def read_words(self, sentences: Sequence[Sequence[str]], candidates: int) -> list[Array]:
        """For each sentence, the columns of a `EncoderReading` side by side."""
        spelt = self.spell_words(sentences)

        def read(batch: list[int]) -> list[Array]:
            states, is_root = self.word_states([spelt[n] for n in batch])
            tags, arcs = self.tags(states), self.arcs(states, is_root)
            rows = torch.arange(len(tags), device=tags.device)
            best = arcs.scores.topk(min(candidates, len(rows)), dim=1).indices
            best = best[:, torch.arange(candidates).clamp(max=len(rows) - 1)]
            relations = self.arcs.relations(arcs, rows[:, None], best).flatten(1)
            heads, first, found = arcs.scores.log_softmax(1), 0, []
            for n in batch:
                own = slice(first, first + len(sentences[n]) + 1)
                parts = tags[own], best[own] - first, relations[own], heads[own, own]
                found.append(torch.cat(parts, 1).half().cpu().numpy())
                first = own.stop
            return found

        return read_in_batches(_sizes(spelt), read)

    def read_texts(self, texts: Sequence[str]) -> list[Array]:
        """For each text, the log odds of a cut after each character."""
        spelt = self.spell_texts(texts)

        def read(batch: list[int]) -> list[Array]:
            odds = self.cut_odds([texts[n] for n in batch], [spelt[n] for n in batch])
            parts = odds.half().cpu().split([len(texts[n]) for n in batch])
            return [part.numpy() for part in parts]

        return read_in_batches(_sizes(spelt), read)

    def _encode(self, sentences: Sequence[Spelt]) -> tuple[Tensor, list[Array]]:
        """The states [layer, row, dimension], and each sentence's rows, its opening mark first."""
        inputs: list[list[int]] = []
        rows, size = [], 0
        for sentence in sentences:
            own = [size]
            for ids, kept in self._pieces.windows(sentence.pieces):
                own += (size + place for place in kept)
                inputs.append(self._hidden(ids) if self.training else ids)
                size += len(ids)
            rows.append(np.array(own))
        state, sizes = self._bert.embed(inputs)
        states = [self.dropout(state)]
        for layer in self.adapted:
            states.append(layer(states[-1], sizes))
        return torch.stack([states[number][:size] for number in self._layers]), rows

    def _hidden(self, ids: list[int]) -> list[int]:
        """An input with some of its pieces hidden, but neither of the marks around them."""
        if (mask := self._pieces.mask) is None:
            return ids
        inner = torch.tensor(ids[1:-1])
        hidden = torch.rand(len(inner), generator=self._random) < self._masked
        return self._pieces.framed(inner.masked_fill(hidden, mask).tolist())


def batches(sentences: Sequence[Spelt], order: Iterable[int]) -> Iterator[list[int]]:
    """The places of the sentences, nearly in this order, in batches to tune on."""
    return pieces.batches(_sizes(sentences), order, _PIECES_PER_BATCH)


def _sizes(sentences: Sequence[Spelt]) -> list[int]:
    return [len(each.pieces) + 2 for each in sentences]
