"""These functions find the user's own folder, which holds backups and working copies of files."""

from pathlib import Path

from platformdirs import user_data_path

from workbench.files import cannot_be
from workbench.project.file.identity import path_id


def home(purpose: str) -> Path:
    return user_data_path("treebank-workbench") / purpose


def folder_for(purpose: str, path: Path) -> Path:
    """Return the folder in which things are kept for the file at `path`. It may not exist yet."""
    return home(purpose) / f"{path.resolve().stem[:40]}-{path_id(path)[:12]}"


def make_folder(folder: Path) -> None:
    with cannot_be("made", folder):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
