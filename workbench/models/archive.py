"""A model file's container: a ZIP archive of one JSON file and plain arrays. It holds no code."""

import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from workbench.errors import WorkbenchError
from workbench.models import migrations
from workbench.models.arrays import State, require

KIND = "treebank-workbench model"
FORMAT = 3
MAX_BYTES = 4 << 30
_CONTENTS = "model.json"
_ARRAY = "$array"


def pack(contents: State) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def put(array: np.ndarray) -> dict[str, str]:
            member = f"{len(archive.filelist)}.npy"
            with archive.open(zipfile.ZipInfo(member), "w") as file:
                np.save(file, array, allow_pickle=False)
            return {_ARRAY: member}

        text = json.dumps(contents, default=put)
        archive.writestr(zipfile.ZipInfo(_CONTENTS), text, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


def read(data: bytes) -> State:
    """What was given to `pack`, with lists in place of tuples."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        require(sum(member.file_size for member in archive.filelist) <= MAX_BYTES)

        def take(value: dict[str, Any]) -> Any:
            if _ARRAY not in value:
                return value
            return np.load(io.BytesIO(archive.read(value[_ARRAY])), allow_pickle=False)

        contents: State = json.loads(archive.read(_CONTENTS), object_hook=take)
    return contents


def unpack(data: bytes, name: str) -> State:
    """The contents of a model file, in the present format. A refusal calls it by `name`."""
    with refusing_damage(name):
        contents = read(data)
        require(contents["kind"] == KIND)
        if contents["format"] <= FORMAT:
            migrations.upgrade(contents)
            return contents
    raise too_new(name)


def too_new(name: str) -> WorkbenchError:
    return WorkbenchError(f"{name}: this model was made by a newer workbench. Update to open it.")


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    """A damaged archive can fail in any of the libraries that read it, each in its own way."""
    try:
        yield
    except Exception as error:
        raise WorkbenchError(f"{name}: this is not a workbench model, or it is damaged.") from error
