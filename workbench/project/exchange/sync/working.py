"""The project behind a folder that is opened by itself. It holds what the files do not."""

from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.progress import SILENT, Progress
from workbench.project.exchange.sync.folder import folder_of
from workbench.project.exchange.sync.syncing import Synced, sync
from workbench.project.file.identity import SUFFIX
from workbench.project.home import folder_for, home, make_folder
from workbench.project.project import Project

_PURPOSE = "folders"


def start(
    path: Path, folder: Path, progress: Progress = SILENT, write: bool = True
) -> tuple[Project, Synced]:
    """A new project of the folder's sentences. If they cannot be read, none is left."""
    project = Project.create(path)
    try:
        return project, sync(project, folder, progress, write)
    except BaseException:
        project.close()
        path.unlink()
        raise


def open_folder(folder: Path, progress: Progress = SILENT) -> Project:
    """The folder's project, made the first time. It is found again if the folder is moved."""
    folder = folder.resolve()
    orphans = []
    for path in sorted(home(_PURPOSE).glob(f"*/*{SUFFIX}")):
        with suppress(WorkbenchError), Project.open(path, read_only=True) as project:
            if (known := folder_of(project)) == folder:
                break
            orphans += [path] * bool(known and not known.exists())
    else:
        return _reclaimed(orphans, folder, progress) or _own(folder, progress)
    return Project.open(path)


def _reclaimed(orphans: list[Path], folder: Path, progress: Progress) -> Project | None:
    for path in orphans:
        with suppress(WorkbenchError), Project.open(path) as project:
            sync(project, folder, progress, write=False)  # Refuses another treebank.
            break
    else:
        return None
    return Project.open(path)


def _own(folder: Path, progress: Progress) -> Project:
    place = folder_for(_PURPOSE, folder)
    make_folder(place)
    path = place / f"{folder.name}{SUFFIX}"
    if path.exists():
        with Project.open(path, read_only=True) as project:
            has_moved = folder_of(project) is not None
        if has_moved:  # Its folder has, and this is another under the same name.
            path = path.with_stem(f"{folder.name} {len(list(place.glob(f'*{SUFFIX}'))) + 1}")
        else:
            path.unlink()  # A kill cut its first sync short.
    return start(path, folder, progress, write=False)[0]
