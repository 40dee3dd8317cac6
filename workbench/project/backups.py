"""Copies of a project: backups that follow it, restoring one, and saving one that lost its file."""

import os
import threading
import time
import zlib
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import atomic_write, write_whole
from workbench.progress import SILENT, Progress
from workbench.project import archive
from workbench.project.archive import Backup, BlockSink, LastStep
from workbench.project.db import database
from workbench.project.file.connection import DamagedProject, explained
from workbench.project.file.identity import BLOCK_BYTES, SUFFIX, path_id, read_blocks, stamp_of
from workbench.project.file.recovery import set_aside
from workbench.project.home import home
from workbench.project.models import DamagedModel
from workbench.project.project import Project
from workbench.project.stored import returned

_WHOLE_COPY_NAME = "%Y-%m-%d %H.%M.%S.%f"
_NO_STEP = LastStep(0, 0.0)
# Keeping up takes a tenth of one processor at most.
_REST = 9
_LONGEST_REST_SECONDS = 10


def copy_project(project: Project, path: Path) -> None:
    """Write the project as it is now to a new file, while work on it goes on."""
    _check(project)
    _write(project.database.copy, path)


def back_up(project: Project) -> Backup:
    """Make a backup unless the newest is up to date, and drop those that are too old.

    What stays is the latest few, and the last of each of the latest days that have one.
    If a model is damaged, the trees are backed up all the same, but as an unchecked backup.
    """
    _check(project)
    try:
        project.models.check()
    except DamagedModel:
        _store(project, quick=True)
        raise
    return _store(project)


def _store(project: Project, quick: bool = False, replacing: Backup | None = None) -> Backup:
    file = project.database
    with file.copying:
        gone_back(project)  # It keeps the backup that this one might push out.
        reached = _last_step(project)
        return archive.add(
            file.id, file.path, file.copy, quick=quick, replacing=replacing, reached=reached
        )


def gone_back(project: Project) -> Backup | None:
    """The backup with work that the project has lost, since an older copy took its place.

    That backup is kept for good. It is not returned if the older copy is one that she restored.
    """
    found = archive.newest(project.database.id, project.path)
    if not found or _has_reached(project, found[1]):
        return None
    lost = found[0]
    if not lost.lasting:
        # An archive that cannot be written drops no backup either.
        with suppress(WorkbenchError):
            archive.keep_for_good(lost)
    chosen = any(_has_reached(project, step) for step in archive.restored_since(lost))
    return None if chosen else lost


def lost_work(project: Project, backup: Backup) -> str:
    """What to tell the user of a project that has `gone_back`."""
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
    """Whether the project once made this step, which it may since have undone and dropped."""
    for (made,) in project.query("SELECT time FROM steps WHERE id = ?", (step.id,)):
        return bool(made == step.time)
    given = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'steps'"
    return bool(project.query(given)[0][0] >= step.id)


def rewrite_all(
    project: Project, change: Callable[[bytes], bytes], progress: Progress = SILENT
) -> tuple[int, int]:
    """Put what `change` makes of each backup's file in its place, and delete what is unreadable.

    Returns how many backups were rewritten, and how many deleted.
    """
    listed = list_backups(project.path)
    done: Counter[bool] = Counter()

    def changed(data: bytes) -> bytes | None:
        progress.step(done.total() / (len(listed) + 1), "Erasing from the backups")
        result = None
        with suppress(DamagedProject, ValueError, zlib.error), explained(project.path):
            result = change(data) if data else None
        done[result is not None] += 1
        return result

    own = archive.archive_of(project.database.id)
    archives = {backup.path for backup in listed if backup.number is not None}
    for path in archives | ({own} if own.exists() else set()):
        try:
            archive.rewrite(path, changed)
        except DamagedProject:
            set_aside(path)
        for damaged in path.parent.glob(f"{path.name}.*"):
            damaged.unlink()
            done[False] += 1
    for path in (backup.path for backup in listed if backup.number is None):
        if (data := changed(path.read_bytes())) is None:
            path.unlink()
        else:
            write_whole(path, [data])
    return done[True], done[False]


class Keeper:
    """An open project's backups: a checked one now and then, and one that keeps up with the edits.

    The second is what saves the work if another program writes over the file.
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
        """Whether to `keep_up` now."""
        behind = self._kept != (self._project.database.state, self._project.path)
        return behind and not self._busy.locked() and time.monotonic() >= self._rest_until

    def back_up(self) -> None:
        with self._busy:
            self._checked = self._latest = back_up(self._project)

    def keep_up(self) -> None:
        file = self._project.database
        with self._busy:
            self._kept, start = (file.state, file.path), time.thread_time()
            passing = None if self._latest == self._checked else self._latest
            self._latest = _store(self._project, quick=True, replacing=passing)
            rest = min(_REST * (time.thread_time() - start), _LONGEST_REST_SECONDS)
            self._rest_until = time.monotonic() + rest

    def catch_up(self) -> None:
        """Before closing: back up the last edits too. A failure does not hold up the closing."""
        if self._kept != (self._project.database.state, self._project.path):
            with suppress(WorkbenchError):
                self.keep_up()

    def rescue(self, path: Path) -> None:
        """Save a project whose file is gone to a new one, and go on there."""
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
    """For a command, which has no window to keep its backups: what it wrote is backed up last."""

    def __init__(self, path: Path, read_only: bool) -> None:
        super().__init__(path, read_only)
        self._keeper = Keeper(self)

    def close(self) -> None:
        self._keeper.catch_up()
        super().close()


def list_backups(path: Path) -> list[Backup]:
    """The backups of the project at `path`, which may be damaged or gone.

    Those made at this path come first, then those of its other names and copies; newest first.
    """
    real, folder = path.resolve(), home("backups")
    ids = {path_id(path), *([stamp.project] if (stamp := stamp_of(path)) else [])}
    found = []
    for file in folder.glob(f"*{archive.SUFFIX}"):
        held = archive.listed(file)
        if file.stem in ids or any(backup.source == real for backup in held):
            found += held
            ids.add(file.stem)
    # Format 1 kept whole copies in a folder named after the path, as a migrated project's id is.
    for file in (each for id in ids for each in folder.glob(f"*-{id[:12]}/*{SUFFIX}")):
        with suppress(ValueError, FileNotFoundError):
            made = datetime.strptime(file.stem, _WHOLE_COPY_NAME).replace(tzinfo=UTC).astimezone()
            here = file.parent.name.endswith(path_id(path)[:12])
            source = real if here else Path(file.parent.name.rpartition("-")[0] + SUFFIX)
            found.append(Backup(file, None, made, source, file.stat().st_size))
    return sorted(found, key=lambda backup: (backup.source == real, backup.time), reverse=True)


def restore(backup: Backup, original: Path, output: Path | None = None) -> Path:
    """Copy a backup to a new project, by default beside the original, which is left alone."""
    name = f"{original.stem} (restored from {backup.time:%Y-%m-%d %H.%M})"
    names = (f"{name}{f' {n}' * (n > 1)}{original.suffix}" for n in count(1))
    output = output or next(p for p in map(original.with_name, names) if not os.path.lexists(p))
    database.claim(output)
    whole = backup.number is None
    with explained(backup.path), atomic_write(output) as file:
        file.writelines(read_blocks(backup.path) if whole else archive.blocks_of(backup))
    try:
        with Project.open(output, read_only=True) as project:
            _check_rows(project)
            project_id, reached = project.database.id, _last_step(project)
    except database.DamagedProject:
        output.unlink()
        raise database.DamagedProject(backup.path) from None
    # Unnoted, the restored project is at worst taken for one that went back by accident.
    with suppress(WorkbenchError):
        archive.note_restore(project_id, reached)
    return output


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
