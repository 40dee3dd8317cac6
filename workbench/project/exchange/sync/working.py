"""The project behind a folder that is opened by itself. It holds what the files do not."""

from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.in_use import remove
from workbench.progress import SILENT, Progress
from workbench.project.exchange.sync.folder import folder_of
from workbench.project.exchange.sync.syncing import Synced, sync
from workbench.project.file.identity import SUFFIX
from workbench.project.home import folder_for, home, make_folder
from workbench.project.project import Project

_PURPOSE = "folders"
_UNTOLD = "notes of the first sync"


def start(
    path: Path,
    folder: Path,
    progress: Progress = SILENT,
    write: bool = True,
    skip_faults: bool = False,
    repair: bool = False,
) -> tuple[Project, Synced]:
    """Make a project of the folder's sentences, and delete it again if they cannot be read."""
    project = Project.create(path)
    try:
        return project, sync(project, folder, progress, write, skip_faults, repair)
    except BaseException:
        project.close()
        remove(path)
        raise


def open_folder(folder: Path, progress: Progress = SILENT, skip_faults: bool = False) -> Project:
    """Open the folder's project, or make one. It is found again if the folder has been moved."""
    folder = folder.resolve()
    orphans = []
    for path in sorted(home(_PURPOSE).glob(f"*/*{SUFFIX}")):
        with suppress(WorkbenchError), Project.open(path, read_only=True) as project:
            if (known := folder_of(project)) == folder:
                break
            if known and not known.exists():
                orphans.append(path)
    else:
        return _reclaimed(orphans, folder, progress) or _own(folder, progress, skip_faults)
    return Project.open(path)


def _reclaimed(orphans: list[Path], folder: Path, progress: Progress) -> Project | None:
    for path in orphans:
        with suppress(WorkbenchError), Project.open(path) as project:
            # This raises if the folder holds another treebank than the project knows.
            sync(project, folder, progress, write=False)
            break
    else:
        return None
    return Project.open(path)


def _own(folder: Path, progress: Progress, skip_faults: bool) -> Project:
    place = folder_for(_PURPOSE, folder)
    make_folder(place)
    path = place / f"{folder.name}{SUFFIX}"
    if path.exists():
        with Project.open(path, read_only=True) as project:
            has_moved = folder_of(project) is not None
        if has_moved:
            # That project's folder has moved away, and this is another folder of the same name.
            path = path.with_stem(f"{folder.name} {len(list(place.glob(f'*{SUFFIX}'))) + 1}")
        else:
            # The program was killed during this project's first sync, so it holds nothing.
            remove(path)
    project, report = start(path, folder, progress, write=False, skip_faults=skip_faults)
    project.put(_UNTOLD, report.notes)
    return project


def untold_notes(project: Project) -> list[str]:
    """Return the messages from the first sync of an opened folder, and then forget them."""
    if notes := project.get(_UNTOLD, []):
        project.put(_UNTOLD, [])
    return list(notes)
