"""A frozen pretrained transformer, which gives each word a vector that depends on its sentence.

Its process is not started until a sentence is not in the cache.
"""

import functools
import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.models.arrays import Array
from workbench.models.encoder import cache, process
from workbench.models.encoder.files import locate, versions, weight_files
from workbench.progress import Progress


@dataclass(frozen=True)
class Encoder:
    """It says which encoder a model was trained with. The weights stay outside the model file."""

    name: str
    #: A word's vector is made of the outputs of these layers.
    layers: tuple[int, ...]
    #: A word's vector has so many dimensions, over all the layers.
    width: int
    #: This digest tells the weights from any others of the same name.
    fingerprint: str
    #: Whether its weights are rounded to bytes where that is quicker. Earlier models' are not.
    rounded: bool = True

    @classmethod
    def open(cls, name: str, depth: int) -> "Encoder":
        """The encoder of this name or folder, cut off above layer `depth`."""
        return cls._in_folder(locate(name), name, depth)

    @classmethod
    def _in_folder(cls, folder: Path, name: str, depth: int) -> "Encoder":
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
        return cls(name, layers, width=size * len(layers), fingerprint=_fingerprint(folder))

    def vectors(self, sentences: Sequence[tuple[str, ...]], progress: Progress) -> Array:
        """The float16 vectors [word, dimension] of all the sentences' words, in order."""
        located = self.located()

        def encode(missing: Sequence[tuple[str, ...]]) -> list[Array]:
            return process.ask("encode", progress=progress, encoder=located, sentences=missing)

        reader = self.fingerprint, self.layers, self.rounded
        found = cache.recall(
            reader,
            sentences,
            size=lambda forms: self.width * len(forms),
            read=encode,
            progress=progress,
        )
        return np.concatenate([np.zeros(0, np.float16), *found]).reshape(-1, self.width)

    def located(self) -> dict[str, Any]:
        """Its state for the encoder's process, with its folder for a name."""
        return self.state() | {"name": str(self.folder.resolve())}

    @functools.cached_property
    def folder(self) -> Path:
        """The folder with these very weights. A later download may have put others beside it."""
        for folder in versions(self.name):
            if self._in_folder(folder, self.name, max(self.layers)) == replace(self, rounded=True):
                return folder
        raise WorkbenchError(
            f"The encoder {self.name} is not the one that this model was trained with. "
            "Put that one back, or train the model again."
        )

    def state(self) -> dict[str, Any]:
        return {**asdict(self), "layers": list(self.layers)}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Encoder":
        layers = tuple(map(int, state["layers"]))
        if not layers or min(layers) < 0:
            raise ValueError("the encoder has no layers")
        return cls(
            name=str(state["name"]),
            layers=layers,
            width=int(state["width"]),
            fingerprint=str(state["fingerprint"]),
            rounded=bool(state.get("rounded")),
        )


def standardisation(vectors: Array) -> Array:
    """For [word, dimension] vectors, the [2, dimension] means and factors that standardise them.

    Without this, a few huge dimensions would drown the others.
    """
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
