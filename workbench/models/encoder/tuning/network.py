"""The encoder with its adapters and heads. Sentences lie end to end, so there is no padding."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Generator, Tensor, nn

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.encoder.transformer import Transformer, device, precision, windows
from workbench.models.encoder.tuning.examples import Labels
from workbench.models.encoder.tuning.heads import ArcHead, CutHead, TagHead
from workbench.models.encoder.tuning.layers import Adapted, Dropout
from workbench.models.encoder.tuning.letters import LetterReader, letter_runs
from workbench.models.encoder.vectors import Encoder

_FAMILIES = ("bert", "camembert", "roberta", "xlm-roberta")
#: Each adapter changes its layer by a matrix of this rank.
_RANK = 16
_DROPOUT = 0.15
_PIECES_PER_BATCH = 256
#: So many waiting sentences are tried for the room that is left in a batch.
_LOOK_AHEAD = 40
#: Batches are padded to a multiple of this, since a matrix product is compiled for each size.
_ROUNDED = 32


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
        self._reader = Transformer(encoder.folder, [depth])
        self.model = self._reader.model
        if self.model.config.model_type not in _FAMILIES:
            raise WorkbenchError(
                f"{encoder.name}: only BERT, RoBERTa, XLM-R and CamemBERT models can be tuned. "
                "The parser `encoder` can use this one as it is."
            )
        # On a CPU, the fused kinds of attention are several times slower to differentiate.
        self.model.set_attn_implementation("eager")
        dropout = self.model.embeddings.dropout = Dropout(_DROPOUT, self._random)
        for parent in list(self.model.encoder.modules()):
            for name, child in list(parent.named_children()):
                if isinstance(child, nn.Linear):
                    setattr(parent, name, Adapted(child, _RANK, self._random))
                elif isinstance(child, nn.Dropout):
                    setattr(parent, name, dropout)
        self._layers = sorted(range(depth, 1, -2)) or [depth]
        size = len(self._layers), self.model.config.hidden_size
        self.register_buffer("mean", torch.zeros(size[0], 1, size[1]))
        self.register_buffer("scale", torch.ones(size[0], 1, size[1]))
        self.tags = TagHead(*size, labels, self._random)
        self.arcs = ArcHead(*size, labels, self._random)
        self.cuts = CutHead(*size, self._random)
        had_letters = weights is not None and "letters.vectors" in weights
        self.letters = LetterReader(size[1], self._random) if had_letters else None
        self._lock = threading.Lock()
        if weights is not None:
            self._load(weights)
        if reads_letters and not had_letters:
            self.letters = LetterReader(size[1], self._random)
        self.to(device()).eval()

    def learnt(self) -> dict[str, Tensor]:
        """The weights that tuning changes, which are all that a model stores."""
        changed = {name: each for name, each in self.named_parameters() if each.requires_grad}
        return {**changed, "mean": self.mean, "scale": self.scale}

    @torch.no_grad()
    def _load(self, weights: Mapping[str, Array]) -> None:
        own = self.learnt()
        if {n: w.shape for n, w in weights.items()} != {n: w.shape for n, w in own.items()}:
            raise WorkbenchError("This model's tuned encoder is damaged. Train the model again.")
        for name, values in weights.items():
            own[name].copy_(torch.tensor(values))

    def spell_words(self, sentences: Sequence[Sequence[str]]) -> list[Spelt]:
        pieces = self._reader.pieces({form for forms in sentences for form in forms})
        return [
            Spelt(
                pieces=[piece for form in forms for piece in pieces[form]],
                alignment=np.array([len(pieces[form]) for form in forms]),
                runs=letter_runs(forms),
            )
            for forms in sentences
        ]

    def spell_texts(self, texts: Sequence[str]) -> list[Spelt]:
        tokenizer, spelt = self._reader.tokenizer, []
        for text in texts:
            split = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
            starts = np.maximum.accumulate([start for start, _ in split.offset_mapping] or [0])
            owners = np.maximum(starts.searchsorted(np.arange(len(text)), "right") - 1, 0)
            spelt.append(Spelt(split.input_ids or [tokenizer.unk_token_id or 0], owners))
        return spelt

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
        return pooled.float(), torch.from_numpy(is_root).to(device())

    def cut_odds(self, texts: Sequence[str], spelt: Sequence[Spelt]) -> Tensor:
        """The log odds of a cut after each character of the texts, laid end to end."""
        states, rows = self._encode(spelt)
        owners = [own[1:][each.alignment] for own, each in zip(rows, spelt, strict=True)]
        with lower_precision():
            return self.cuts((states.float() - self.mean) * self.scale, texts, owners)

    def read_words(self, sentences: Sequence[Sequence[str]], candidates: int) -> list[Array]:
        """For each sentence, the columns of a `EncoderReading` side by side."""
        with self._lock, torch.inference_mode():
            spelt, found = self.spell_words(sentences), {}
            for batch in batches(spelt, range(len(spelt))):
                states, is_root = self.word_states([spelt[n] for n in batch])
                with lower_precision():
                    tags, arcs = self.tags(states), self.arcs(states, is_root)
                    rows = torch.arange(len(tags), device=tags.device)
                    best = arcs.scores.argsort(dim=1, descending=True, stable=True)
                    best = best[:, torch.arange(candidates).clamp(max=len(rows) - 1)]
                    relations = self.arcs.relations(arcs, rows[:, None], best).flatten(1)
                heads, first = arcs.scores.log_softmax(1), 0
                for n in batch:
                    own = slice(first, first + len(sentences[n]) + 1)
                    parts = tags[own], best[own] - first, relations[own], heads[own, own]
                    found[n], first = torch.cat(parts, 1).half().cpu().numpy(), own.stop
        return [found[n] for n in range(len(sentences))]

    def read_texts(self, texts: Sequence[str]) -> list[Array]:
        """For each text, the log odds of a cut after each character."""
        with self._lock, torch.inference_mode():
            spelt, found = self.spell_texts(texts), {}
            for batch in batches(spelt, range(len(spelt))):
                odds = self.cut_odds([texts[n] for n in batch], [spelt[n] for n in batch])
                parts = odds.half().cpu().split([len(texts[n]) for n in batch])
                found.update({n: part.numpy() for n, part in zip(batch, parts, strict=True)})
        return [found[n] for n in range(len(texts))]

    def _encode(self, sentences: Sequence[Spelt]) -> tuple[Tensor, list[Array]]:
        """The states [layer, row, dimension], and each sentence's rows, its opening mark first."""
        reader, size = self._reader, 0
        inputs: list[list[int]] = []
        rows = []
        for pieces, _, _ in sentences:
            own = [size]
            for start, kept in windows(len(pieces), reader.window):
                own += range(size + 1 + kept.start, size + 1 + kept.stop)
                inputs.append(
                    [reader.opening, *pieces[start : start + reader.window], reader.closing]
                )
                size += len(inputs[-1])
            rows.append(np.array(own))
        # Attention grows with the square of a run, so a long sentence's windows go one by one.
        runs = [inputs] if len(inputs) == len(sentences) else [[each] for each in inputs]
        return torch.cat([self._run(run) for run in runs], 1), rows

    def _run(self, inputs: list[list[int]]) -> Tensor:
        """The states [layer, piece, dimension] of these inputs, laid end to end."""
        reader, embeddings = self._reader, self.model.embeddings
        size = sum(map(len, inputs))
        inputs = [*inputs, [reader.closing] * (-size % _ROUNDED)]
        ids = torch.tensor([piece for each in inputs for piece in each])
        owners = torch.tensor([n for n, each in enumerate(inputs) for _ in each], device=device())
        positions = torch.cat([torch.arange(len(each)) for each in inputs])
        if self.training and reader.tokenizer.mask_token_id is not None:
            hidden = torch.rand(len(ids), generator=self._random) < self._masked
            ids[hidden & (positions > 0) & (ids != reader.closing)] = reader.tokenizer.mask_token_id
        # RoBERTa's positions begin after that of its padding.
        positions += getattr(embeddings, "padding_idx", -1) + 1
        ids, positions = ids[None].to(device()), positions[None].to(device())
        state = embeddings(
            input_ids=ids, position_ids=positions, token_type_ids=torch.zeros_like(ids)
        )
        # This mask keeps each piece from attending to those of other inputs.
        apart = -1e4 * (owners != owners[:, None]).to(state)
        states = []
        for number, layer in enumerate(self.model.encoder.layer, 1):
            state = layer(state, apart[None, None])
            if number in self._layers:
                states.append(state[0, :size])
        return torch.stack(states)


def lower_precision() -> torch.autocast:
    return torch.autocast(device().type, torch.bfloat16, enabled=precision() == torch.bfloat16)


def batches(sentences: Sequence[Spelt], order: Iterable[int]) -> Iterator[list[int]]:
    """The places of the sentences, nearly in this order, in batches that are nearly full."""
    # The next sentence is the last of this list, from where it is quick to take.
    waiting = list(order)[::-1]
    while waiting:
        batch: list[int] = []
        room = _PIECES_PER_BATCH
        for place in reversed(range(max(0, len(waiting) - _LOOK_AHEAD), len(waiting))):
            size = len(sentences[waiting[place]].pieces) + 2
            if size <= room or not batch:
                batch.append(waiting.pop(place))
                room -= size
        yield batch
