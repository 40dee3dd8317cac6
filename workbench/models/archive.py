"""A model file's container: a ZIP archive of one JSON file and plain arrays. It holds no code."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models.arrays import State, require

KIND = "treebank-workbench model"
FORMAT = 2
MAX_BYTES = 4 << 30
_CONTENTS = "model.json"
_ARRAY = "$array"


def pack(contents: State) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def put(array: np.ndarray) -> dict[str, str]:
            name = f"{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(name), "w") as file:
                np.save(file, array, allow_pickle=False)
            return {_ARRAY: name}

        text = json.dumps(contents, default=put)
        archive.writestr(zipfile.ZipInfo(_CONTENTS), text, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def unpack(data: bytes, source: str) -> State:
    """The contents of a model file; `source` names it in a refusal."""
    with refusing_damage(source), zipfile.ZipFile(io.BytesIO(data)) as archive:
        require(sum(member.file_size for member in archive.filelist) <= MAX_BYTES)

        def take(value: dict[str, Any]) -> Any:
            if _ARRAY not in value:
                return value
            return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

        contents: State = json.loads(archive.read(_CONTENTS), object_hook=take)
        require(contents["kind"] == KIND)
        if contents["format"] <= FORMAT:
            return contents
    raise WorkbenchError(f"{source}: this model was made by a newer workbench. Update to open it.")


@contextmanager
def refusing_damage(source: str) -> Iterator[None]:
    """A damaged archive can fail in any of the libraries that read it, each in its own way."""
    try:
        yield
    except Exception as error:
        raise WorkbenchError(
            f"{source}: this is not a workbench model, or it is damaged."
        ) from error
