"""The folder that a project is kept in step with."""

import os
from collections.abc import Collection
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be
from workbench.project.exchange.sync import markers, sides
from workbench.project.exchange.sync.files import TreeFile, stamp
from workbench.project.exchange.sync.git import Repository
from workbench.project.exchange.sync.strays import Stray, find_strays, is_merge_tools
from workbench.project.project import Project
from workbench.treebank.borrowing import files_in
from workbench.treebank.io.formats import is_conllx

#: This preference holds the folder's absolute `path`, and also its path `relative` to the project,
#: which still finds it after both were moved together.
_FOLDER = "synced folder"


def folder_of(project: Project) -> Path | None:
    """Return the synced folder, which may no longer exist, or None if there never was one."""
    if not (stored := project.get(_FOLDER)):
        return None
    beside = (project.path.parent / stored["relative"]).resolve()
    return beside if beside.is_dir() else Path(stored["path"])


def remember(project: Project, folder: Path) -> None:
    path, home = folder.resolve(), project.path.resolve().parent
    relative = os.path.relpath(path, home) if path.drive == home.drive else str(path)
    if project.get(_FOLDER) != (place := {"path": str(path), "relative": relative}):
        project.put(_FOLDER, place)


def conllu_files(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise WorkbenchError(f"{folder}: there is no such folder.")
    # A symbolic link to another of the files would double its sentences.
    real = {path.resolve(): path for path in files_in(folder)[::-1] if not is_conllx(path)}
    return sorted(real.values())


def state_of(folder: Path) -> dict[Path, tuple[int, ...] | None]:
    """Return a value that differs once any file has changed, come or gone. No file is read."""
    return {path: stamp(path) for path in conllu_files(folder)}


def read_folder(
    folder: Path, synced: Collection[str] = ()
) -> tuple[dict[str, TreeFile], list[Stray]]:
    """Return the treebank's files by name, and the stray copies that are left out."""
    files, strays, repository = {}, [], Repository(folder)
    for path, found in state_of(folder).items():
        name = path.relative_to(folder).as_posix()
        if is_merge_tools(name) and name not in synced:
            strays.append(Stray(name))
            continue
        with cannot_be("read", path):
            data = path.read_bytes()
        if markers.has_markers(data):
            files[name] = markers.merged_file(folder, name, data, repository)
        else:
            files[name] = TreeFile(folder, name, data)
        files[name].read_as = found
    sides.follow_moves(files.values())
    for stray in find_strays(files, synced):
        strays.append(stray)
        del files[stray.file]
    return files, strays
