"""A frozen pretrained transformer, which gives each word a vector that depends on its sentence.

Nothing here imports PyTorch until a sentence is not in the cache.
"""

import functools
import hashlib
import json
import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.models.arrays import Array
from workbench.models.encoder import cache
from workbench.models.encoder.files import locate, weight_files
from workbench.progress import Progress

if TYPE_CHECKING:
    from workbench.models.encoder.transformer import Transformer

#: Part of every cache key: change it when the same sentence would get other vectors.
_VERSION = 1
_SENTENCES_PER_STEP = 48
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Encoder:
    """Says which encoder a model was trained with. The weights stay outside the model file."""

    name: str
    layers: tuple[int, ...]
    #: The length of a word's vector, over all the layers.
    width: int
    fingerprint: str

    @classmethod
    def open(cls, name: str, depth: int) -> "Encoder":
        """The encoder of this name or folder, cut off above layer `depth`."""
        folder = locate(name)
        try:
            config = json.loads((folder / "config.json").read_text("utf-8-sig"))
            depth = min(depth, int(config.get("num_hidden_layers") or config["n_layers"]))
            size = int(config.get("hidden_size") or config["dim"])
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise WorkbenchError(
                f"{folder / 'config.json'}: this does not describe an encoder of the BERT family."
            ) from None
        layers = tuple(sorted({round(depth * 0.36), round(depth * 0.72), depth}))
        name = str(folder.resolve()) if Path(name).expanduser().is_dir() else name
        return cls(name, layers, size * len(layers), _fingerprint(folder))

    def vectors(self, sentences: Sequence[tuple[str, ...]], progress: Progress) -> Array:
        """A float16 row for each word of the sentences."""
        folder = self._folder
        keys = [self._key(forms) for forms in sentences]
        found = cache.fetch(keys)
        missing = {
            key: forms
            for key, forms in zip(keys, sentences, strict=True)
            if len(found.get(key, b"")) != 2 * self.width * len(forms)
        }
        waiting = sorted(missing, key=lambda key: sum(map(len, missing[key])))
        for first in range(0, len(waiting), _SENTENCES_PER_STEP):
            progress.step(first / len(waiting), "Reading the sentences with the encoder")
            with _LOADING:
                transformer = _transformer(folder, self.layers, self.fingerprint)
            step = waiting[first : first + _SENTENCES_PER_STEP]
            made = transformer.encode([missing[key] for key in step])
            fresh = {key: rows.tobytes() for key, rows in zip(step, made, strict=True)}
            cache.keep(fresh)
            found.update(fresh)
        joined = bytearray().join(found.get(key, b"") for key in keys)
        return np.frombuffer(joined, np.float16).reshape(-1, self.width)

    @functools.cached_property
    def _folder(self) -> Path:
        if Encoder.open(self.name, max(self.layers)) != self:
            raise WorkbenchError(
                f"The encoder {self.name} is not the one that this model was trained with. "
                "Put that one back, or train the model again."
            )
        return locate(self.name)

    def _key(self, forms: tuple[str, ...]) -> bytes:
        described = json.dumps([_VERSION, self.fingerprint, self.layers, forms])
        return hashlib.sha256(described.encode()).digest()

    def state(self) -> dict[str, Any]:
        return {**asdict(self), "layers": list(self.layers)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Encoder":
        layers = tuple(map(int, state["layers"]))
        if not layers or min(layers) < 0:
            raise ValueError("the encoder has no layers")
        return cls(str(state["name"]), layers, int(state["width"]), str(state["fingerprint"]))


def standardisation(vectors: Array) -> Array:
    """Each dimension's mean, and the factor that gives it unit variance: a few are huge."""
    sample = vectors[:: 1 + len(vectors) // 10_000].astype(np.float32)
    return np.stack([sample.mean(axis=0), 1 / (sample.std(axis=0) + 0.01)])


def _fingerprint(folder: Path) -> str:
    """A digest of samples from all through the weights; reading them whole would take seconds."""
    digest = hashlib.sha256()
    for path in weight_files(folder):
        with cannot_be("read", path), path.open("rb") as file:
            for part in range(64):
                file.seek(path.stat().st_size * part // 64)
                digest.update(file.read(1024))
    return digest.hexdigest()[:32]


@functools.lru_cache(1)
def _transformer(folder: Path, layers: tuple[int, ...], fingerprint: str) -> "Transformer":
    """The fingerprint is only part of the key, so that changed weights are loaded again."""
    from workbench.models.encoder.transformer import Transformer

    return Transformer(folder, layers)
