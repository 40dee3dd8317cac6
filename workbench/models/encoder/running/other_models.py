"""Encoders that are built otherwise than BERT, which the library transformers runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor

from workbench.models.encoder.running.hardware import device
from workbench.models.encoder.running.pieces import SAFELY, Pieces


class OtherModel:
    def __init__(self, folder: Path, pieces: Pieces) -> None:
        self._folder, self._pieces = folder, pieces
        self._models: dict[int, Any] = {}

    def layers(self, depth: int) -> Any:
        """The model, cut off above this layer."""
        if depth not in self._models:
            self._models[depth] = self._load(depth)
        return self._models[depth]

    def _load(self, depth: int) -> Any:
        model, report = transformers.AutoModel.from_pretrained(
            self._folder,
            num_hidden_layers=depth,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
            ignore_mismatched_sizes=True,
            **SAFELY,
        )
        # For weights that are missing, transformers draws random ones. The pooler is not used.
        unfit = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
        if unfit := sorted(key for key in unfit if not key.startswith("pooler.")):
            raise ValueError(f"Its weights do not match its config.json, starting at {unfit[0]}.")
        self._pieces.check_fit(model.get_input_embeddings().num_embeddings)
        return model.to(device())

    def states(self, inputs: Sequence[Sequence[int]], layers: Sequence[int]) -> list[Tensor]:
        """For each input, the states [piece, dimension] of these layers side by side."""
        model, found = self.layers(max(layers)), []
        for ids in inputs:
            output = model(torch.tensor([ids], device=device()), output_hidden_states=True)
            found.append(torch.cat([output.hidden_states[layer][0] for layer in layers], 1))
        return found
