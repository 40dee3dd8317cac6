"""The layers of BERT (Devlin et al. 2019) and its near kin, read straight from their files.

Inputs lie end to end, so there is no padding. The library transformers takes longer to load a
model than this takes to read a few hundred sentences.
"""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor
from torch.nn import functional

from workbench.models.encoder.files import weight_files
from workbench.models.encoder.running.dense import ExactDense, RoundedDense
from workbench.models.encoder.running.hardware import device, multiplies_bytes
from workbench.models.encoder.running.pieces import Pieces

_FAMILIES = ("bert", "camembert", "roberta", "xlm-roberta")
_ACTIVATIONS = {
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "gelu_pytorch_tanh": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
    "silu": functional.silu,
    "swish": functional.silu,
}
#: A layer has four dense parts. The first does the work of three of the file's matrices.
PARTS = (
    ("attention.self.query", "attention.self.key", "attention.self.value"),
    ("attention.output.dense",),
    ("intermediate.dense",),
    ("output.dense",),
)
#: Batches are padded to a multiple of this, since a matrix product is compiled for each size.
_ROUNDED = 16
#: The sizes of a dense layer's inputs are learnt from so many inputs of so many random pieces.
_SAMPLE = 4, 30

#: This runs a layer's dense part, given the part's number and its inputs [piece, input].
Dense = Callable[[int, Tensor], Tensor]


def is_bert(config: Mapping[str, Any]) -> bool:
    return config.get("model_type") in _FAMILIES and _activation(config) is not None


def _activation(config: Mapping[str, Any]) -> Any:
    return _ACTIVATIONS.get(config.get("hidden_act", "gelu"))


class Weights:
    """The tensors of a model's files. They are mapped, so only what is used is ever read."""

    def __init__(self, folder: Path, config: Mapping[str, Any]) -> None:
        self.width: int = config["hidden_size"]
        self._epsilon = config.get("layer_norm_eps", 1e-12)
        self._tensors = {}
        for path in weight_files(folder):
            with safe_open(path, "pt") as file:
                for key in file.keys():  # noqa: SIM118  It is not a dictionary.
                    name = key.removeprefix("bert.").removeprefix("roberta.")
                    name = name.replace(".gamma", ".weight").replace(".beta", ".bias")
                    self._tensors[name] = file.get_tensor(key)

    def get(self, name: str, *shape: int) -> Tensor:
        if name not in self._tensors or self._tensors[name].shape != shape:
            raise ValueError(f"Its weights do not match its config.json, starting at {name}.")
        return self._tensors[name]

    def dense(self, names: Sequence[str], outputs: int, inputs: int) -> tuple[Tensor, Tensor]:
        """The weights [output, input] and the biases of these matrices, one above another."""
        weights = [self.get(f"{name}.weight", outputs, inputs) for name in names]
        biases = [self.get(f"{name}.bias", outputs) for name in names]
        return (torch.cat(weights) if names[1:] else weights[0]).float(), torch.cat(biases).float()

    def norm(self, name: str) -> Callable[[Tensor], Tensor]:
        scale, shift = (
            self.get(f"{name}.LayerNorm.{part}", self.width).to(device(), torch.float32)
            for part in ("weight", "bias")
        )
        return lambda rows: functional.layer_norm(rows, scale.shape, scale, shift, self._epsilon)


class BertLayer:
    def __init__(self, weights: Weights, config: Mapping[str, Any], number: int) -> None:
        self.name = f"encoder.layer.{number}"
        width, inner = weights.width, config["intermediate_size"]
        #: Each part's matrices have so many outputs and inputs.
        self.shapes = (width, width), (width, width), (inner, width), (width, inner)
        self._heads, self._activation = config["num_attention_heads"], _activation(config)
        self._matrices = [
            weights.dense([f"{self.name}.{name}" for name in names], *shape)
            for names, shape in zip(PARTS, self.shapes, strict=True)
        ]
        self._norms = [weights.norm(f"{self.name}.{of}") for of in ("attention.output", "output")]
        self.parts: list[ExactDense | RoundedDense] = []

    def keep_exact(self) -> None:
        self.parts = [ExactDense(*matrix) for matrix in self._matrices]

    def round(self, state: Tensor, sizes: Sequence[int]) -> Tensor:
        """Round the weights to suit this typical `state`, and return the layer's output for it."""

        def dense(part: int, rows: Tensor) -> Tensor:
            self.parts.append(RoundedDense(*self._matrices[part], sample=rows))
            return functional.linear(rows, *self._matrices[part])

        return self(state, sizes, dense)

    def __call__(
        self,
        state: Tensor,
        sizes: Sequence[int],
        dense: Dense | None = None,
        dropout: Callable[[Tensor], Tensor] = lambda rows: rows,
    ) -> Tensor:
        """The next state [piece, dimension] of inputs that have `sizes` pieces each."""
        dense = dense or (lambda part, rows: self.parts[part](rows))
        attended = []
        for own in dense(0, state).unflatten(1, (3, self._heads, -1)).split(list(sizes)):
            query, key, value = (each.transpose(0, 1)[None] for each in own.unbind(1))
            mixed = functional.scaled_dot_product_attention(query, key, value)
            attended.append(mixed[0].transpose(0, 1).flatten(1))
        state = self._norms[0](state + dropout(dense(1, torch.cat(attended))))
        return self._norms[1](state + dropout(dense(3, self._activation(dense(2, state)))))


class Bert:
    """It loads each layer when that is first asked for."""

    def __init__(
        self, folder: Path, config: Mapping[str, Any], pieces: Pieces, rounded: bool
    ) -> None:
        self._config, self._pieces = config, pieces
        self._weights = weights = Weights(folder, config)
        self.width = weights.width
        self._words, self._positions, self._types = (
            weights.get(f"embeddings.{name}_embeddings.weight", size, self.width)
            for name, size in (
                ("word", config["vocab_size"]),
                ("position", config.get("max_position_embeddings", 512)),
                ("token_type", config.get("type_vocab_size", 2)),
            )
        )
        pieces.check_fit(len(self._words))
        self._norm = weights.norm("embeddings")
        # RoBERTa's positions begin after that of its padding.
        self._first = 0 if config["model_type"] == "bert" else config.get("pad_token_id", 1) + 1
        self._layers: list[BertLayer] = []
        self._sample = None
        if rounded and multiplies_bytes():
            # A tokenizer lists its commoner pieces first.
            random = torch.Generator().manual_seed(0)
            drawn = (len(self._words) ** torch.rand(_SAMPLE, generator=random)).long().tolist()
            self._sample = self.embed([pieces.framed(ids[: pieces.window]) for ids in drawn])

    def layers(self, depth: int) -> list[BertLayer]:
        """The first `depth` layers."""
        while len(self._layers) < depth:
            layer = BertLayer(self._weights, self._config, len(self._layers))
            if self._sample:
                self._sample = layer.round(*self._sample), self._sample[1]
            else:
                layer.keep_exact()
            self._layers.append(layer)
        return self._layers[:depth]

    def embed(self, inputs: Sequence[Sequence[int]]) -> tuple[Tensor, list[int]]:
        """The first state [piece, dimension], and the sizes of the inputs and of any padding."""
        if padding := -sum(map(len, inputs)) % _ROUNDED:
            inputs = [*inputs, [self._pieces.closing] * padding]
        ids = torch.tensor(list(itertools.chain(*inputs)))
        positions = self._first + torch.cat([torch.arange(len(each)) for each in inputs])
        summed = self._words[ids].float() + self._types[0] + self._positions[positions]
        return self._norm(summed.to(device())), [len(each) for each in inputs]

    def states(self, inputs: Sequence[Sequence[int]], layers: Sequence[int]) -> list[Tensor]:
        """For each input, the states [piece, dimension] of these layers side by side."""
        state, sizes = self.embed(inputs)
        states = [state]
        for layer in self.layers(max(layers)):
            states.append(layer(states[-1], sizes))
        return list(torch.cat([states[n] for n in layers], 1).split(sizes)[: len(inputs)])
