"""The write-ahead log in which a file of format 1 kept its latest edits."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.project.file.connection import AS_IT_IS, DamagedProject, connect, explained, verify
from workbench.project.file.identity import companion, format_in, read_blocks
from workbench.project.file.lock import ProjectInUse

# The log is copied into the file straight after a write to it, and clocks can be this coarse.
_CHECKPOINT_SECONDS = 2


@contextmanager
def with_log(path: Path) -> Iterator[Path | None]:
    """A copy of the project with the log's edits, if there is a log and it fits the file.

    Nothing in a log names its file. It fits if the result is sound and has the file's history.
    """
    log = companion(path, "-wal")
    if not (log.exists() and log.stat().st_size) or format_in(next(read_blocks(path))) != 1:
        yield None
        return
    with TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder, "project")))
        shutil.copyfile(log, f"{copy}-wal")
        fits = False
        with suppress(sqlite3.DatabaseError, UnicodeDecodeError), closing(connect(copy)) as db:
            db.execute("PRAGMA journal_mode = DELETE").fetchall()
            fits = db.execute("PRAGMA integrity_check(1)").fetchall() == [("ok",)] and (
                _steps(path) <= set(db.execute("SELECT id, time FROM steps"))
                and not db.execute(
                    "SELECT 1 FROM sentences WHERE version NOT IN (SELECT id FROM versions) UNION"
                    " SELECT 1 FROM versions WHERE step NOT IN (SELECT id FROM steps)"
                ).fetchall()
            )
        yield copy if fits else None


def _steps(path: Path) -> set[tuple[int, float]]:
    """The steps in force in the file alone."""
    with suppress(sqlite3.DatabaseError), closing(connect(path, AS_IT_IS)) as db:
        return set(db.execute("SELECT id, time FROM steps WHERE state IN ('done', 'settled')"))
    return set()


def is_own_log(path: Path, logged: Path) -> bool:
    """False if a sound file was put there after the crash.

    It then has a later date than the log or, if it kept its date, was touched later and lacks more
    steps than the log has commits.
    """
    log = companion(path, "-wal")
    file, crash = path.stat(), log.stat()
    later = file.st_mtime > crash.st_mtime + _CHECKPOINT_SECONDS
    gap = file.st_ctime > crash.st_ctime and len(_steps(logged) - _steps(path)) > _commits(log)
    if not (later or gap):
        return True
    try:
        with explained(path), closing(connect(path, AS_IT_IS)) as db:
            verify(db, path)
    except DamagedProject:
        return True
    return False


def _commits(log: Path) -> int:
    """A frame that ends a commit gives the file's size; one from an earlier log has other salts."""
    with log.open("rb") as file:
        header = file.read(32)
        commits = 0
        while len(frame := file.read(24)) == 24 and frame[8:16] == header[16:24]:
            commits += any(frame[4:8])
            file.seek(int.from_bytes(header[8:12]), os.SEEK_CUR)
    return commits


def refuse_if_open(path: Path) -> None:
    """The release that wrote format 1 holds a transaction on a database beside the project."""
    lock = companion(path, "-lock")
    if lock.exists():
        with closing(sqlite3.connect(lock, timeout=0)) as db:
            try:
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise ProjectInUse(path) from None
