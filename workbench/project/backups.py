"""Whole copies of a project: rotating backups, and restoring one beside the original."""

import os
import secrets
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from sqlite3 import connect

from workbench.project import database
from workbench.project.home import folder_for, make_folder
from workbench.project.identity import SUFFIX, companion
from workbench.project.store import Project

KEPT_LATEST = 5
KEPT_DAYS = 7

_NAME = "%Y-%m-%d %H.%M.%S.%f"


@dataclass(frozen=True)
class Backup:
    path: Path
    #: In the user's time zone.
    time: datetime
    size: int


def copy_project(project: Project, path: Path) -> None:
    """Write the project as it is now to a new file, while work on it goes on."""
    project.check()
    database.claim(path)
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with (
            project.database.reader() as reader,
            database.explained(path),
            closing(connect(draft)) as copy,
        ):
            reader.backup(copy)
            database.verify(copy, project.path)
        draft.rename(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def list_backups(path: Path) -> list[Backup]:
    """The backups of the project at `path`, newest first. It may be damaged or gone."""
    found = []
    for file in folder_for("backups", path).glob(f"*{SUFFIX}"):
        with suppress(ValueError, FileNotFoundError):
            time = datetime.strptime(file.stem, _NAME).replace(tzinfo=UTC).astimezone()
            found.append(Backup(file, time, file.stat().st_size))
    return sorted(found, key=lambda backup: backup.time, reverse=True)


def back_up(project: Project) -> Backup:
    """Make a backup unless the newest is up to date, and drop those that are too old.

    What stays is the latest few, and the last of each of the latest days that have one.
    """
    older = list_backups(project.path)
    if older and older[0].time.timestamp() > _last_written(project.path):
        return older[0]
    folder = folder_for("backups", project.path)
    make_folder(folder)
    made = folder / f"{datetime.now(UTC):{_NAME}}{SUFFIX}"
    copy_project(project, made)
    backups = list_backups(project.path)
    last_of_day = {backup.time.date(): backup for backup in reversed(backups)}
    kept = {*backups[:KEPT_LATEST], *list(last_of_day.values())[-KEPT_DAYS:]}
    for stale in {backup.path for backup in set(backups) - kept} - {made}:
        with suppress(OSError):
            stale.unlink()
    return next(backup for backup in backups if backup.path == made)


def restore(backup: Backup, original: Path, output: Path | None = None) -> Path:
    """Copy a backup to a new project, by default beside the original, which is left alone."""
    name = f"{original.stem} (restored from {backup.time:%Y-%m-%d %H.%M})"
    names = (f"{name}{f' {n}' * (n > 1)}{original.suffix}" for n in count(1))
    output = output or next(p for p in map(original.with_name, names) if not os.path.lexists(p))
    with Project.open(backup.path, read_only=True) as project:
        copy_project(project, output)
    return output


def _last_written(path: Path) -> float:
    times = []
    for file in (path, companion(path, "-wal")):
        with suppress(FileNotFoundError):
            if (status := file.stat()).st_size:
                times.append(status.st_mtime)
    # A file's clock is coarser than the one that names the backups.
    return max(times, default=float("inf")) + 2
