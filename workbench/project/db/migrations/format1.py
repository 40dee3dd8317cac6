"""Opening a file of format 1, which kept its latest edits in a write-ahead log beside it.

The file itself is only ever read. A copy is migrated, and takes its place when it is whole.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.files import sync_folder
from workbench.project import archive
from workbench.project.db import migrations
from workbench.project.file.connection import AS_IT_IS, DamagedProject, connect, explained, verify
from workbench.project.file.identity import Stamp, companion, path_id
from workbench.project.file.lock import HeldFile, ProjectInUse
from workbench.project.file.recovery import set_aside

# The log is copied into the file straight after a write to it, and clocks can be this coarse.
_CHECKPOINT_SECONDS = 2


def read(path: Path) -> sqlite3.Connection:
    """The project in the present format, in memory."""
    copy = connect(None)
    copy.execute("PRAGMA temp_store = MEMORY")
    with _with_log(path) as logged:
        _migrate(logged if logged and _is_own_log(path, logged) else path, copy, path)
    return copy


def replace(held: HeldFile) -> None:
    """Back the project up, put its migrated copy in its place, and close it."""
    path = held.path
    draft, log = companion(path, "-draft"), companion(path, "-wal")
    _refuse_if_open(path)
    try:
        with _with_log(path) as logged:
            source = logged if logged and _is_own_log(path, logged) else path
            draft.unlink(missing_ok=True)
            with closing(connect(draft, "rwc")) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                _migrate(source, copy, path)
                copy.execute("VACUUM")
            # The state that was not chosen is kept too.
            for state in sorted({path, logged or path}, key=source.__eq__):
                archive.add(path_id(path), path, archive.copier(state), lasting=True)
        shutil.copymode(path, draft)
        if log.exists() and log.stat().st_size and not logged:
            set_aside(log)
        if os.name == "nt":
            held.close()
        draft.replace(path)
        sync_folder(path.parent)
    finally:
        draft.unlink(missing_ok=True)
    held.close()
    for ending in ("-wal", "-shm", "-lock"):
        companion(path, ending).unlink(missing_ok=True)


def _migrate(source: Path, copy: sqlite3.Connection, path: Path) -> None:
    with closing(connect(source, AS_IT_IS)) as old:
        verify(old, path)
        old.backup(copy)
    copy.executescript("PRAGMA journal_mode = OFF; BEGIN")
    try:
        migrations.upgrade(copy)
    except (ValueError, TypeError, KeyError) as error:
        raise DamagedProject(path) from error
    # Last, so that no page that the migrations moved holds a second stamp.
    copy.execute("INSERT INTO identity VALUES (?)", (Stamp.first(path_id(path)).text,))
    copy.execute("COMMIT")


@contextmanager
def _with_log(path: Path) -> Iterator[Path | None]:
    """A copy of the project with the log's edits, if there is a log and it fits the file.

    Nothing in a log names its file. It fits if the result is sound and has the file's history.
    """
    log = companion(path, "-wal")
    if not (log.exists() and log.stat().st_size):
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


def _is_own_log(path: Path, logged: Path) -> bool:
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


def _refuse_if_open(path: Path) -> None:
    """The release that wrote format 1 holds a transaction on a database beside the project."""
    lock = companion(path, "-lock")
    if lock.exists():
        with closing(sqlite3.connect(lock, timeout=0)) as db:
            try:
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise ProjectInUse(path) from None
