"""The user's own folder, where backups and the working copies of plain files are kept."""

import hashlib
import os
from pathlib import Path

from platformdirs import user_data_path

from workbench.errors import WorkbenchError


def folder_for(purpose: str, path: Path) -> Path:
    """The folder that belongs to this file. It need not exist."""
    real = Path(os.path.realpath(path))
    digest = hashlib.sha256(os.fsencode(os.path.normcase(real))).hexdigest()[:12]
    return user_data_path("treebank-workbench") / purpose / f"{real.stem[:40]}-{digest}"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise WorkbenchError(f"{folder}: cannot be made ({error.strerror}).") from None
