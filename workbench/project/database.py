"""The SQLite file: one durable writer, readers that never wait, and failures in plain words."""

import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import atomic_write
from workbench.project import migrations, schema
from workbench.project.guard import check_output
from workbench.project.identity import APPLICATION_ID, COMPANIONS, FORMAT, companion, is_project
from workbench.project.lock import Lock

Parameters = Sequence[Any] | Mapping[str, Any]

# Past this, comparing every index with its table would make opening slow.
_PAGES_CHECKED_FULLY = 4000
_READ_ONLY = "it or its folder is read-only. Copy it to a folder of your own"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk is full, failing or unplugged. Check it and try again",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: _READ_ONLY,
    sqlite3.SQLITE_PERM: _READ_ONLY,
    sqlite3.SQLITE_BUSY: "another program is using it. Close that program and try again",
}


class DamagedProject(WorkbenchError):
    """The window answers this by offering the backups."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, or is not a project. It has been left as it is; "
            "a backup can be restored from the window or with `workbench restore`."
        )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the failures that are not the program's own into messages."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "decode" in str(error):
            raise DamagedProject(path) from None
        if code in _CAUSES:
            raise WorkbenchError(f"{path}: {_CAUSES[code]}. Nothing was changed.") from None
        raise


def connect(path: Path, mode: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        f"{path.resolve().as_uri()}?mode={mode}",
        uri=True,
        isolation_level=None,
        check_same_thread=False,
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


def claim(path: Path) -> None:
    """Make sure that a new project can have this name."""
    if os.path.lexists(path):
        raise WorkbenchError(f"{path} already exists. Choose another name for the new project.")
    check_output(path)
    # SQLite would replay the log of a crashed, since deleted, project of this name.
    for ending in COMPANIONS[1:]:
        with suppress(OSError):
            companion(path, ending).unlink()


def create(path: Path) -> None:
    """Write an empty project, whole or not at all."""
    claim(path)
    with closing(sqlite3.connect(":memory:")) as empty, atomic_write(path) as file:
        empty.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            f"PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; {schema.TABLES}"
        )
        file.write(empty.serialize())


def verify(connection: sqlite3.Connection, path: Path) -> None:
    (owner,) = connection.execute("PRAGMA application_id").fetchone()
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if owner == APPLICATION_ID and version > FORMAT:
        raise WorkbenchError(
            f"{path} was made by a newer Treebank Workbench (format {version}; this one reads "
            f"up to {FORMAT}). It has been left as it is; update the workbench to open it."
        )
    try:
        connection.execute("SELECT 1 FROM corpus, versions, preferences, models LIMIT 0")
        (pages,) = connection.execute("PRAGMA page_count").fetchone()
        check = "integrity_check" if pages <= _PAGES_CHECKED_FULLY else "quick_check"
        (verdict,) = connection.execute(f"PRAGMA {check}(1)").fetchone()
    except (sqlite3.OperationalError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) != sqlite3.SQLITE_ERROR:
            raise
        raise DamagedProject(path) from None
    if (owner, verdict) != (APPLICATION_ID, "ok") or version < 1:
        raise DamagedProject(path)


class Database:
    """An open project file, usable from any thread."""

    def __init__(self, path: Path, read_only: bool) -> None:
        if not os.path.lexists(path):
            raise WorkbenchError(f"{path}: there is no such project.")
        if not is_project(path):
            raise DamagedProject(path)
        self.path = path.absolute()
        self._mode = "rw"
        if not (os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)):
            logged = companion(path, "-wal").exists()
            if not read_only:
                raise WorkbenchError(f"{path}: {_READ_ONLY}{', with its -wal file' * logged}.")
            # Without `immutable`, SQLite would need to make a log beside the file.
            self._mode = "ro" if logged else "ro&immutable=1"
        self._closed = False
        self._writing = threading.RLock()
        self._writing_thread: int | None = None
        self._after_commit: list[Callable[[], None]] = []
        self._readers = threading.Condition()
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        with explained(path), ExitStack() as held:
            if not read_only:
                held.callback(Lock(path).release)
            self._writer = held.enter_context(closing(connect(path, self._mode)))
            verify(self._writer, path)
            if self._writer.execute("PRAGMA user_version").fetchone()[0] < FORMAT:
                self._writer.execute("BEGIN IMMEDIATE")
                migrations.upgrade(self._writer)
                self._writer.execute("COMMIT")
            if read_only:
                self._writer.execute("PRAGMA query_only = ON")
            else:
                self._writer.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
                    "PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16000000;"
                    "PRAGMA wal_autocheckpoint = 128"
                )
            self._held = held.pop_all()

    def close(self) -> None:
        """Wait for reads and writes under way, then leave one file."""
        with self._writing, self._readers:
            self.refuse_more()
            self._readers.wait_for(lambda: not self._lent)
            while self._idle:
                self._idle.pop().close()
            # Give back the room of what was removed, if the disk allows it.
            with suppress(sqlite3.Error):
                self._writer.executescript("PRAGMA incremental_vacuum")
            self._held.close()

    def refuse_more(self) -> None:
        """Let no other read or write begin."""
        self._closed = True

    def _check_open(self) -> None:
        if self._closed:
            raise WorkbenchError(f"{self.path} has been closed.")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's writes or none. One inside another is part of the outer one."""
        with self._writing, explained(self.path):
            self._check_open()
            inner, waiting = self._writing_thread is not None, len(self._after_commit)
            self._writer.execute("SAVEPOINT inner" if inner else "BEGIN IMMEDIATE")
            self._writing_thread = threading.get_ident()
            try:
                yield self._writer
                self._writer.execute("RELEASE inner" if inner else "COMMIT")
            except BaseException:
                del self._after_commit[waiting:]
                if self._writer.in_transaction:
                    for undo in ("ROLLBACK TO inner", "RELEASE inner") if inner else ("ROLLBACK",):
                        self._writer.execute(undo)
                raise
            finally:
                if not inner:
                    self._writing_thread = None
            if inner:
                return
            due, self._after_commit = self._after_commit, []
        for call in due:
            call()

    def after_commit(self, call: Callable[[], None]) -> None:
        """Inside a transaction: call this once it is on the disk."""
        self._after_commit.append(call)

    @contextmanager
    def reader(self) -> Iterator[sqlite3.Connection]:
        with explained(self.path):
            if self._writing_thread == threading.get_ident():
                yield self._writer
                return
            with self._readers:
                self._check_open()
                reader = self._idle.pop() if self._idle else connect(self.path, self._mode)
                self._lent += 1
            try:
                yield reader
            finally:
                with self._readers:
                    self._idle.append(reader)
                    self._lent -= 1
                    self._readers.notify_all()

    def query(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self.reader() as reader:
            return reader.execute(sql, parameters).fetchall()
