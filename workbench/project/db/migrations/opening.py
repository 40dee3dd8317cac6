"""These functions open a file of an older format.

The old file is never written to. A copy is migrated, and takes its place only when it is complete.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.files import sync_folder
from workbench.in_use import patiently, remove
from workbench.project import archive
from workbench.project.db import migrations
from workbench.project.db.migrations import format1
from workbench.project.file.connection import AS_IT_IS, READ_ONLY, DamagedProject, connect, verify
from workbench.project.file.identity import FORMAT, Stamp, companion, find_stamp, path_id, stamp_of
from workbench.project.file.lock import HeldFile
from workbench.project.file.recovery import belongs, is_hot, set_aside


def read(path: Path) -> tuple[sqlite3.Connection, Stamp]:
    """Return a migrated copy of the project in memory, and its stamp."""
    journal = companion(path, "-journal")
    if is_hot(journal) and belongs(journal, stamp_of(path)):
        # A crash left a write half done, and undoing it needs the right to change the file.
        raise WorkbenchError(f"{path}: {READ_ONLY}, with its -journal file.")
    copy = connect(None)
    copy.execute("PRAGMA temp_store = MEMORY")
    with format1.with_log(path) as logged:
        source = logged if logged and format1.is_own_log(path, logged) else path
        return copy, _migrate(source, copy, path)


def replace(held: HeldFile) -> None:
    """Back the project up, put a migrated copy in its place, and close the old file."""
    path = held.path
    draft, log = companion(path, "-draft"), companion(path, "-wal")
    format1.refuse_if_open(path)
    try:
        with format1.with_log(path) as logged:
            source = logged if logged and format1.is_own_log(path, logged) else path
            remove(draft)
            with closing(connect(draft, "rwc")) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                stamp = _migrate(source, copy, path)
                copy.execute("VACUUM")
            # The file is backed up both with and without its log, in case the wrong one was
            # migrated. The one that was migrated goes last, so that it is the newest backup.
            unused = {path, logged or path} - {source}
            for state in [*unused, source]:
                archive.add(stamp.project, path, archive.copier(state), lasting=True)
        shutil.copymode(path, draft)
        if log.exists() and log.stat().st_size and not logged:
            set_aside(log)
        # Windows cannot replace a file that is open.
        if os.name == "nt":
            held.close()
        patiently(lambda: draft.replace(path))
        sync_folder(path.parent)
    finally:
        remove(draft)
    held.close()
    for ending in ("-wal", "-shm", "-lock"):
        remove(companion(path, ending))


def _migrate(source: Path, copy: sqlite3.Connection, path: Path) -> Stamp:
    with closing(connect(source, AS_IT_IS)) as old:
        verify(old, path)
        old.backup(copy)
    copy.executescript("PRAGMA journal_mode = OFF; BEGIN")
    try:
        migrations.upgrade(copy)
    except (ValueError, TypeError, KeyError) as error:
        raise DamagedProject(path) from error
    stamp = _restamp(copy, Stamp.first(path_id(path)))
    copy.execute("COMMIT")
    return stamp


def upgrade_backup(db: sqlite3.Connection, project_id: str) -> None:
    """Migrate a backup that has been loaded into memory, if it is in an older format."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    if found < FORMAT:
        migrations.upgrade(db)
        _restamp(db, Stamp.first(project_id))


def _restamp(migrated: sqlite3.Connection, first: Stamp) -> Stamp:
    """Give a migrated project its next stamp, or `first` if its format had none."""
    for (text,) in migrated.execute("SELECT stamp FROM identity").fetchall():
        if found := find_stamp([text.encode()]):
            first = found[0].following()
    migrated.execute("DELETE FROM identity")
    migrated.execute("INSERT INTO identity VALUES (?)", (first.text,))
    return first
