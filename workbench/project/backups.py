"""Copies of a project: backups that follow it, restoring one, and saving one that lost its file."""

import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import atomic_write
from workbench.project import archive
from workbench.project.archive import Backup, BlockSink
from workbench.project.db import database
from workbench.project.file.connection import explained
from workbench.project.file.identity import BLOCK_BYTES, SUFFIX, path_id, read_blocks, stamp_of
from workbench.project.home import home
from workbench.project.project import Project
from workbench.project.stored import returned

_WHOLE_COPY_NAME = "%Y-%m-%d %H.%M.%S.%f"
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
    """
    _check(project)
    return archive.add(project.database.id, project.path, project.database.copy)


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
            self._latest = archive.add(file.id, file.path, file.copy, quick=True, replacing=passing)
            rest = min(_REST * (time.thread_time() - start), _LONGEST_REST_SECONDS)
            self._rest_until = time.monotonic() + rest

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
    except database.DamagedProject:
        output.unlink()
        raise database.DamagedProject(backup.path) from None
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
