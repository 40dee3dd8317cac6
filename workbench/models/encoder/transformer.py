"""Running the transformer: words to pieces, pieces to windows, and back to words."""

import copy
import functools
import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.spelling import LINK, normalise

#: The transformer reads at most so many pieces at once. A piece is a unit of its own tokenizer.
_WINDOW = 500
#: Of a word with more pieces than this, only the first and the last few are read.
_PIECES_PER_WORD = 8
_LETTERS_PER_WORD = 100
_PIECES_PER_BATCH = 640
_SAFELY = {"local_files_only": True, "trust_remote_code": False}

# On a CPU, a matrix product is compiled and kept for each size. By default that grows to gigabytes.
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "128")


@functools.cache
def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


@functools.cache
def precision() -> torch.dtype:
    """The type of the numbers. bfloat16 is several times quicker, where the hardware has it."""
    if device().type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device().type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


@functools.lru_cache(1)
def _tokenizer(folder: Path, changed: int) -> Any:
    """The tokenizer is large, so it is shared. `changed` is when the folder last changed."""
    return transformers.AutoTokenizer.from_pretrained(
        folder, add_prefix_space=True, split_special_tokens=True, **_SAFELY
    )


def _check_fit(model: Any, report: dict[str, Any], tokenizer: Any) -> None:
    """Refuse missing weights, for which transformers draws random ones. The pooler is not used."""
    unfit = [*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])]
    if unfit := sorted(key for key in unfit if not key.startswith("pooler.")):
        raise ValueError(f"Its weights do not match its config.json, starting at {unfit[0]}.")
    if len(tokenizer) > model.get_input_embeddings().num_embeddings:
        raise ValueError("Its tokenizer has more pieces than its weights, so it is another's.")


@functools.lru_cache(2)
def _model(folder: Path, changed: int, depth: int) -> Any:
    """The first `depth` layers, converted to `precision`.

    The table of pieces is left as it is, so that most of it is never read from the disk.
    """
    model, report = transformers.AutoModel.from_pretrained(
        folder,
        num_hidden_layers=depth,
        use_safetensors=True,
        dtype=torch.float32,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
        **_SAFELY,
    )
    _check_fit(model, report, _tokenizer(folder, changed))
    table = model.get_input_embeddings()
    table.register_forward_hook(lambda _layer, _ids, vectors: vectors.to(precision()))
    for weights in model.parameters():
        if weights is not table.weight:
            weights.data = weights.data.to(precision())
    return model.requires_grad_(False).to(device())


class Transformer:
    def __init__(self, folder: Path, layers: Sequence[int]) -> None:
        """Load no more of the model than is needed for the outputs of these layers."""
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            changed = max(file.stat().st_mtime_ns for file in folder.iterdir())
            self.tokenizer = _tokenizer(folder, changed)
            model = _model(folder, changed, max(layers))
            # The copy shares the weights but has layers of its own, which tuning may wrap.
            self.model = copy.deepcopy(model, {id(each): each for each in model.parameters()})
            self.opening, self.closing = self.tokenizer("").input_ids
            self.window = min(_WINDOW, self.model.config.max_position_embeddings - 4)
        except Exception as error:  # Each file format has its own errors.
            cause = str(error).strip().partition("\n")[0]
            raise WorkbenchError(
                f"{folder}: this cannot be read as an encoder of the BERT family. ({cause})"
            ) from error
        self._layers = layers
        self._lock = threading.Lock()

    def encode(self, sentences: Sequence[Sequence[str]]) -> list[Array]:
        """For each sentence, [word, dimension]: the mean of a word's pieces in each layer."""
        with self._lock, torch.inference_mode():
            pieces = self.pieces({form for sentence in sentences for form in sentence})
            spelt = [[piece for form in forms for piece in pieces[form]] for forms in sentences]
            spans = [list(windows(len(ids), self.window)) for ids in spelt]
            inputs = [
                ids[start : start + self.window]
                for ids, own in zip(spelt, spans, strict=True)
                for start, _ in own
            ]
            outputs = iter(self._run(inputs))
        vectors = []
        for forms, own in zip(sentences, spans, strict=True):
            rows = np.concatenate([next(outputs)[kept] for _, kept in own])
            sizes = np.array([len(pieces[form]) for form in forms])
            means = np.add.reduceat(rows, np.cumsum(sizes) - sizes) / sizes[:, None]
            vectors.append(means.clip(-6e4, 6e4).astype(np.float16))
        return vectors

    def pieces(self, forms: set[str]) -> dict[str, list[int]]:
        """The numbers of each form's pieces. Every form gets at least one."""
        # A link is a dozen pieces of noise, which cost as much to read as a dozen words.
        texts = ["http" if normalise(form) == LINK else form[:_LETTERS_PER_WORD] for form in forms]
        split = self.tokenizer(texts, add_special_tokens=False).input_ids
        half = _PIECES_PER_WORD // 2
        return {
            form: ids[:half] + ids[half:][-half:] or [self.tokenizer.unk_token_id or 0]
            for form, ids in zip(forms, split, strict=True)
        }

    def _run(self, inputs: list[list[int]]) -> list[Array]:
        """For each input, the states [piece, dimension] of the chosen layers side by side."""
        # Inputs of like length go together, so that little is spent on padding.
        waiting = sorted(range(len(inputs)), key=lambda n: len(inputs[n]))
        outputs = {}
        while waiting:
            longest = len(inputs[waiting[-1]])
            batch = [waiting.pop()]
            while (
                waiting
                and len(batch) * longest < _PIECES_PER_BATCH
                and len(inputs[waiting[-1]]) > 0.85 * longest
            ):
                batch.append(waiting.pop())
            ids = [[self.opening, *inputs[n], self.closing] for n in batch]
            padded = self.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(device())
            states = self.model(**padded, output_hidden_states=True).hidden_states
            joined = (
                torch.cat([states[layer] for layer in self._layers], dim=2).float().cpu().numpy()
            )
            outputs.update({n: joined[row, 1 : len(inputs[n]) + 1] for row, n in enumerate(batch)})
        return [outputs[n] for n in range(len(inputs))]


def windows(length: int, size: int) -> Iterator[tuple[int, slice]]:
    """Where each overlapping window starts, and the part of it that has context enough to keep."""
    done, margin = 0, size // 4
    while done < length:
        start = max(0, min(done - margin, length - size))
        end = length if start + size >= length else start + size - margin
        yield start, slice(done - start, end - start)
        done = end
