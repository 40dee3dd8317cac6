"""These functions make, list and restore a project's backups, which `archive.py` stores.

A *checked* backup is made after the project has been checked for damage. A *quick* one skips the
checks, so that it can be made after every few edits.
"""

import os
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import atomic_write
from workbench.in_use import remove
from workbench.progress import SILENT, Progress
from workbench.project import archive
from workbench.project.archive import Backup, BlockSink, LastStep
from workbench.project.db import database
from workbench.project.db.migrations import whole_copies
from workbench.project.file.connection import DamagedProject, explained
from workbench.project.file.identity import BLOCK_BYTES, path_id, read_blocks, stamp_of
from workbench.project.file.recovery import set_aside
from workbench.project.home import home
from workbench.project.models import DamagedModel
from workbench.project.project import Project
from workbench.project.stored import returned

_NO_STEP = LastStep(id=0, time=0.0)
# After a quick backup, the next waits this many times as long as that one took. So quick backups
# use at most a tenth of one processor.
_REST_FACTOR = 9
_LONGEST_REST_SECONDS = 10


def copy_project(project: Project, path: Path) -> None:
    """Write the project as it is now to a new file, while work on it goes on."""
    _check(project)
    _write(project.database.copy, path)


def back_up(project: Project) -> Backup:
    """Make a checked backup unless the newest is up to date, and drop those that are too old.

    The latest few are kept, and so is the last of each recent day. If a model is damaged, the trees
    are still backed up, as a quick backup, and `DamagedModel` is raised.
    """
    _check(project)
    try:
        project.models.check()
    except DamagedModel:
        _store(project, quick=True)
        raise
    return _store(project)


def _store(project: Project, *, quick: bool = False, replacing: Backup | None = None) -> Backup:
    file = project.database
    with file.copying:
        # If the newest backup has work that the project has lost, this marks it to be kept for
        # good, before the new backup can push it out.
        gone_back(project)
        reached = _last_step(project)
        return archive.add(
            file.id, file.path, file.copy, quick=quick, replacing=replacing, reached=reached
        )


def gone_back(project: Project) -> Backup | None:
    """Return the newest backup if it has work that the project lacks, and keep it for good.

    That happens when an older copy of the project has been put in its place. If the user restored
    that copy on purpose, the backup is still kept, but None is returned.
    """
    found = archive.newest(project.database.id, project.path)
    if not found:
        return None
    lost, its_last_step = found
    if _has_reached(project, its_last_step):
        return None
    if not lost.lasting:
        # A failure here is harmless, since nothing can be deleted from an archive that cannot be
        # written.
        with suppress(WorkbenchError):
            archive.keep_for_good(lost)
    chosen = any(_has_reached(project, step) for step in archive.restored_since(lost))
    return None if chosen else lost


def lost_work(project: Project, backup: Backup) -> str:
    """Return the message for the user when `gone_back` has found this backup."""
    return (
        f"{project.path.name} has gone back in time: an older or different copy has taken its "
        f"place. It lacks work that the backup of {backup.time:%Y-%m-%d %H:%M:%S} has. "
        "That backup is now kept for good."
    )


def _last_step(project: Project) -> LastStep:
    found = project.query(
        "SELECT id, time FROM steps WHERE state IN ('done', 'settled', 'undone')"
        " ORDER BY id DESC LIMIT 1"
    )
    return LastStep(*found[0]) if found else _NO_STEP


def _has_reached(project: Project, step: LastStep) -> bool:
    """Say whether the project once made this step, even if it has since been undone."""
    for (made,) in project.query("SELECT time FROM steps WHERE id = ?", (step.id,)):
        return bool(made == step.time)
    # An undone step may have been deleted. It is then enough that its id was once given out.
    given = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'steps'"
    return bool(project.query(given)[0][0] >= step.id)


def rewrite_all(
    project: Project, change: Callable[[bytes], bytes], progress: Progress = SILENT
) -> tuple[int, int]:
    """Replace each backup by what `change` makes of its bytes, and delete the unreadable ones.

    Return how many backups were rewritten, and how many were deleted.
    """
    listed = list_backups(project.path)
    done: Counter[str] = Counter()

    def changed(data: bytes) -> bytes | None:
        progress.step(done.total() / (len(listed) + 1), "Erasing from the backups")
        result = None
        with suppress(DamagedProject, ValueError, zlib.error), explained(project.path):
            result = change(data) if data else None
        done["deleted" if result is None else "rewritten"] += 1
        return result

    own = archive.archive_of(project.database.id)
    archives = {backup.path for backup in listed if not whole_copies.is_one(backup)}
    for path in archives | ({own} if own.exists() else set()):
        try:
            archive.rewrite(path, changed)
        except DamagedProject:
            set_aside(path)
        # An archive that was set aside as damaged may still hold the text, so it is deleted.
        for damaged in path.parent.glob(f"{path.name}.*"):
            remove(damaged)
            done["deleted"] += 1
    whole_copies.rewrite(listed, changed)
    return done["rewritten"], done["deleted"]


class Keeper:
    """A `Keeper` makes the backups of an open project.

    It makes a checked backup when asked, and between those it keeps one quick backup up to date
    with the edits. The quick one saves the work if another program writes over the file.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._busy = threading.Lock()
        self._checked: Backup | None = None
        self._latest: Backup | None = None
        self._kept = project.database.state, project.path
        self._rest_until = 0.0

    @property
    def is_due(self) -> bool:
        """Say whether there are edits to back up, and it is time to call `keep_up`."""
        behind = self._kept != (self._project.database.state, self._project.path)
        return behind and not self._busy.locked() and time.monotonic() >= self._rest_until

    def back_up(self) -> None:
        with self._busy:
            self._checked = self._latest = back_up(self._project)

    def keep_up(self) -> None:
        """Make a quick backup, in place of the quick one before it."""
        file = self._project.database
        with self._busy:
            self._kept, start = (file.state, file.path), time.thread_time()
            superseded = None if self._latest == self._checked else self._latest
            self._latest = _store(self._project, quick=True, replacing=superseded)
            rest = min(_REST_FACTOR * (time.thread_time() - start), _LONGEST_REST_SECONDS)
            self._rest_until = time.monotonic() + rest

    def catch_up(self) -> None:
        """Back up the last edits before closing. A failure is ignored, so that closing goes on."""
        if self._kept != (self._project.database.state, self._project.path):
            with suppress(WorkbenchError):
                self.keep_up()

    def rescue(self, path: Path) -> None:
        """Save a project whose file is gone to a new file, and go on working there.

        A deleted file can still be read while it is open. If it was written over, the latest backup
        is used instead.
        """
        project = self._project
        with self._busy:
            try:
                _write(project.database.copy, path)
            except database.ProjectGone:
                kept = archive.listed(archive.archive_of(project.database.id))
                own = (each for each in kept if each.source == project.path.resolve())
                if not (latest := self._latest or next(own, None)):
                    raise WorkbenchError(f"{project.path} has no backup to go on from.") from None
                restore(latest, project.path, path)
            project.database.continue_in(path)
            self._checked = self._latest


class KeptProject(Project):
    """This project backs itself up when it closes, since a command has no window to do so."""

    def __init__(self, path: Path, *, read_only: bool) -> None:
        super().__init__(path, read_only=read_only)
        self._keeper = Keeper(self)

    def close(self) -> None:
        self._keeper.catch_up()
        super().close()


def list_backups(path: Path) -> list[Backup]:
    """Return the backups of the project at `path`, which may be damaged or gone.

    Those made at this path come first, and then those made under its other names or of its copies.
    Each group has its newest first.
    """
    real, folder = path.resolve(), home("backups")
    ids = {path_id(path)}
    if stamp := stamp_of(path):
        ids.add(stamp.project)
    found = []
    for file in folder.glob(f"*{archive.SUFFIX}"):
        held = archive.listed(file)
        if file.stem in ids or any(backup.source == real for backup in held):
            found += held
            ids.add(file.stem)
    found += whole_copies.listed(path, ids)
    return sorted(found, key=lambda backup: (backup.source == real, backup.time), reverse=True)


def restore(backup: Backup, original: Path, output: Path | None = None) -> Path:
    """Copy a backup to a new project, by default beside the original, which is left alone."""
    output = output or _free_name(backup, original)
    database.claim(output)
    with explained(backup.path), atomic_write(output) as file:
        if whole_copies.is_one(backup):
            file.writelines(read_blocks(backup.path))
        else:
            file.writelines(archive.blocks_of(backup))
    try:
        with Project.open(output, read_only=True) as project:
            _check_rows(project)
            project_id, reached = project.database.id, _last_step(project)
    except database.DamagedProject:
        remove(output)
        raise database.DamagedProject(backup.path) from None
    # The note tells `gone_back` that the user chose this older copy. If it cannot be written, the
    # worst result is a needless warning.
    with suppress(WorkbenchError):
        archive.note_restore(project_id, reached)
    return output


def _free_name(backup: Backup, original: Path) -> Path:
    """Return an unused path beside the original, with the backup's time in its name."""
    name = f"{original.stem} (restored from {backup.time:%Y-%m-%d %H.%M})"
    path = original.with_name(f"{name}{original.suffix}")
    number = 1
    while os.path.lexists(path):
        number += 1
        path = original.with_name(f"{name} {number}{original.suffix}")
    return path


def _check(project: Project) -> None:
    project.database.verify()
    _check_rows(project)


def _check_rows(project: Project) -> None:
    project.check()
    returned.check(project)


def _write(copy: Callable[[BlockSink], int], path: Path) -> None:
    database.claim(path)
    with atomic_write(path) as file:

        def put(number: int, block: bytes) -> None:
            file.seek(number * BLOCK_BYTES)
            file.write(block)

        file.truncate(copy(put))
