"""These functions deal with the write-ahead log, in which format 1 kept its latest edits.

A log is still there if the program crashed, and it may then hold work that the file lacks.
"""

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

# SQLite copies a log into its file straight after writing to the log, so the file may be dated a
# little later. Some disks keep times only to this many seconds.
_CHECKPOINT_SECONDS = 2


@contextmanager
def with_log(path: Path) -> Iterator[Path | None]:
    """Give a temporary copy of the project with its log applied, or None if no log fits the file.

    Nothing in a log says which file it is for. It is taken to fit if the copy is sound and still
    has all of the file's steps.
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
    """Return the id and time of each step that stands in the file, ignoring any log."""
    with suppress(sqlite3.DatabaseError), closing(connect(path, AS_IT_IS)) as db:
        return set(db.execute("SELECT id, time FROM steps WHERE state IN ('done', 'settled')"))
    return set()


def is_own_log(path: Path, logged: Path) -> bool:
    """Say whether the log was written for this file, and not for one that it has replaced.

    `logged` is the copy that `with_log` gave. The user may have put another sound copy of the
    project here after the crash. Such a file is dated later than the log. Or, if copying kept its
    date, it arrived later and lacks more steps than the log's commits could have added.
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
    """Count the transactions in a log.

    A log is a header followed by frames, each of which holds one page. Bytes 4 to 8 of a frame are
    zero unless it ends a transaction. Bytes 8 to 16 repeat a random "salt" from the header, and
    differ in frames that are left over from an earlier log.
    """
    with log.open("rb") as file:
        header = file.read(32)
        commits = 0
        while len(frame := file.read(24)) == 24 and frame[8:16] == header[16:24]:
            commits += any(frame[4:8])
            file.seek(int.from_bytes(header[8:12]), os.SEEK_CUR)
    return commits


def without_log(data: bytes) -> bytes:
    """Return a project's bytes with a header that does not ask for a write-ahead log.

    Bytes 18 and 19 of a file of format 1 ask for one, which a database in memory cannot have.
    """
    return data[:18] + b"\1\1" + data[20:]


def refuse_if_open(path: Path) -> None:
    """Raise `ProjectInUse` if the release that wrote format 1 has the project open.

    That release locks a project by holding a transaction on a small database beside it.
    """
    lock = companion(path, "-lock")
    if lock.exists():
        with closing(sqlite3.connect(lock, timeout=0)) as db:
            try:
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise ProjectInUse(path) from None
