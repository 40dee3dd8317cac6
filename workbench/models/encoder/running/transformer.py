"""The frozen transformer: words to pieces, pieces to windows, and back to words."""

import functools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import Array
from workbench.models.encoder.hub import CONFIG
from workbench.models.encoder.running.bert import Bert, is_bert
from workbench.models.encoder.running.hardware import is_out_of_memory
from workbench.models.encoder.running.pieces import Pieces
from workbench.models.encoder.running.reading import read_in_batches
from workbench.models.encoder.vectors import Encoder

if TYPE_CHECKING:
    from workbench.models.encoder.running.other_models import OtherModel


class Transformer:
    def __init__(self, folder: Path, fingerprint: str, rounded: bool) -> None:
        """The `fingerprint` only makes weights that have changed be loaded again."""
        self._folder = folder
        self.model: Bert | OtherModel
        with self._refusing_damage():
            config = json.loads((folder / CONFIG).read_text("utf-8-sig"))
            self.pieces = Pieces(folder, config)
            if is_bert(config):
                self.model = Bert(folder, config, self.pieces, rounded)
            else:
                from workbench.models.encoder.running import other_models

                self.model = other_models.OtherModel(folder, self.pieces)

    @staticmethod
    def of(encoder: Encoder) -> "Transformer":
        """The transformer with this encoder's layers loaded. All who use it share its weights."""
        transformer = _loaded(encoder.folder, encoder.fingerprint, encoder.rounded)
        with transformer._refusing_damage():
            transformer.model.layers(max(encoder.layers))
        return transformer

    def encode(self, sentences: Sequence[Sequence[str]], layers: Sequence[int]) -> list[Array]:
        """For each sentence, [word, dimension]: the mean of a word's pieces in each layer."""
        spelt = self.pieces.of_sentences(sentences)
        windows = [list(self.pieces.windows(ids)) for ids, _ in spelt]
        outputs = iter(self._run([ids for own in windows for ids, _ in own], layers))
        vectors = []
        for (_, sizes), own in zip(spelt, windows, strict=True):
            rows = np.concatenate([next(outputs)[kept.start : kept.stop] for _, kept in own])
            means = np.add.reduceat(rows, np.cumsum(sizes) - sizes) / sizes[:, None]
            vectors.append(means.clip(-6e4, 6e4).astype(np.float16))
        return vectors

    def _run(self, inputs: list[list[int]], layers: Sequence[int]) -> list[Array]:
        """For each input, the states [piece, dimension] of the chosen layers side by side."""

        def read(batch: list[int]) -> list[Array]:
            states = self.model.states([inputs[n] for n in batch], layers)
            return [own.cpu().numpy() for own in states]

        return read_in_batches([len(ids) for ids in inputs], read)

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each file format has its own errors.
            if is_out_of_memory(error):
                raise
            cause = str(error).strip().partition("\n")[0]
            raise WorkbenchError(
                f"{self._folder}: this cannot be read as an encoder of the BERT family. ({cause})"
            ) from error


#: Two are kept, since a model may be compared with one of an earlier version.
_loaded = functools.lru_cache(2)(Transformer)
