"""`Database` reads and writes an open project file.

The file is complete after every transaction, so the user may copy it at any time. If she moves it
while it is open, work goes on in the new place. If it is deleted or written over, the next write
raises `ProjectGone`.
"""

import hashlib
import itertools
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from workbench.errors import WorkbenchError
from workbench.files import atomic_write
from workbench.project.db import schema
from workbench.project.db.migrations import opening
from workbench.project.file import recovery
from workbench.project.file.connection import (
    AS_IT_IS,
    READ_ONLY,
    DamagedProject,
    connect,
    explained,
    verify,
)
from workbench.project.file.identity import (
    APPLICATION_ID,
    BLOCK_BYTES,
    FORMAT,
    HEADER_BYTES,
    Stamp,
    companion,
    find_stamp,
    format_in,
    is_project,
    stamp_of,
)
from workbench.project.file.lock import HeldFile
from workbench.project.guard import check_output

Parameters = Sequence[Any] | Mapping[str, Any]

# SQLite commits by deleting its rollback journal, and `synchronous = EXTRA` makes that survive a
# power cut. Readers can go on during a transaction until it has changed more than `cache_spill`
# pages, when SQLite starts writing them to the file.
_WRITING = """PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA cache_spill = 4000"""
#: This preference is set when an erasure commits, and deleted once the file has been compacted. If
#: it is found on opening, a crash came between the two.
_TO_COMPACT = "to compact"
#: `copy` reads the file this many times, hoping that no write comes meanwhile, before it blocks
#: writes.
_COPIES_WITHOUT_LOCK = 4
#: Blocking writes while a file larger than this is read would be a delay that the user feels.
_QUICK_COPY_BYTES = 30_000_000
_SECONDS_TO_AWAIT_PAUSE = 60
#: A file that cannot be locked is read up to this many times, until no write comes meanwhile.
_READS_WITHOUT_LOCK = 5


class NoSuchProject(WorkbenchError):
    """Nothing is at the path. The window then offers the backups, if there are any."""


class ProjectGone(WorkbenchError):
    """The open file was deleted or replaced. The window then offers to save to a new file."""

    def __init__(self, path: Path, overwritten: bool) -> None:
        self.cause = (
            "was replaced by another file"
            if os.path.lexists(path)
            else "was deleted, or moved out of reach"
        )
        super().__init__(f"{path} {self.cause}, so nothing more can be saved in it.")
        #: This is true if the file's own bytes were written over, so that only backups have the
        #: work.
        self.overwritten = overwritten


def claim(path: Path) -> None:
    """Make sure that a new project can have this name."""
    if os.path.lexists(path):
        raise WorkbenchError(f"{path} already exists. Choose another name for the new project.")
    check_output(path)
    with explained(path):
        _set_log_aside(path)


def _set_log_aside(path: Path) -> None:
    """Rename any write-ahead log at this name, since SQLite would apply it to whatever file is
    here.
    """
    if (log := companion(path, "-wal")).exists():
        recovery.set_aside(log)


def create(path: Path) -> None:
    """Write an empty project, whole or not at all."""
    claim(path)
    with closing(connect(None)) as empty, atomic_write(path) as file:
        empty.executescript(
            f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT};"
            + schema.TABLES
        )
        empty.execute("INSERT INTO identity VALUES (?)", (Stamp.first().text,))
        file.write(empty.serialize())


class Database:
    """A `Database` is an open project file, which any thread may use.

    It has one connection for writing, and lends each reading thread a connection of its own.
    """

    def __init__(self, path: Path, *, read_only: bool) -> None:
        self.read_only = read_only
        self._closed = False
        #: One thread at a time holds this lock, for the whole of a transaction.
        self._writing = threading.RLock()
        self._writing_thread: int | None = None
        self._after_commit: list[Callable[[], None]] = []
        #: This guards `_idle`, the reading connections that are free, and `_lent`, the number in
        #: use.
        self._readers = threading.Condition()
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        #: Making a backup and erasing both hold this lock, so that no backup of the text is stored
        #: while the text is being erased.
        self.copying = threading.RLock()
        self._open(path)
        # An erasure that a crash cut short is finished now, or else at the next opening.
        with suppress(WorkbenchError):
            if not read_only and self.get(_TO_COMPACT):
                self.compact()

    def _open(self, path: Path) -> None:
        """Lock the file, recover from any crash, migrate it if it is old, and check that it is
        sound.
        """
        if not os.path.lexists(path):
            raise NoSuchProject(f"{path}: there is no such project.")
        if not is_project(path):
            raise DamagedProject(path)
        writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
        if not (writable or self.read_only):
            if companion(path, "-wal").exists():
                raise WorkbenchError(f"{path}: {READ_ONLY}, with its -wal file.")
            raise WorkbenchError(f"{path}: {READ_ONLY}.")
        with explained(path), ExitStack() as held:
            file = held.enter_context(closing(HeldFile(path, writable=writable)))
            if not self.read_only:
                file.own()
            mode = "rw" if writable else "ro"
            snapshot: tuple[sqlite3.Connection, Stamp] | None = None
            if self.read_only and not file.can_lock():
                snapshot = _read_unlocked(file, path)
            else:
                with file.access(exclusive=writable):
                    # A file of format 1 may have edits in its write-ahead log, which its migration
                    # needs, so the log must not be set aside.
                    if format_in(file.read(0, HEADER_BYTES)) != 1:
                        mode = _recover(file, mode)
                    old = 0 < format_in(file.read(0, HEADER_BYTES)) < FORMAT
                    if old and self.read_only:
                        snapshot = opening.read(path)
                    else:
                        found = find_stamp(file.blocks())
            if snapshot:
                lasting_reader, found = held.enter_context(closing(snapshot[0])), (snapshot[1], 0)
            elif old:
                opening.replace(file)
                self._open(path)
                return
            else:
                _verify(file, path)
                lasting_reader = held.enter_context(closing(connect(path, "ro")))
            if not found:
                raise DamagedProject(path)
            #: This is true if a file of an older format, or on a disk without locks, was opened for
            #: reading only. The file is then left alone, and queries go to a copy in memory.
            self.is_in_memory = snapshot is not None
            self.path, self._file, self._mode = path, file, mode
            #: This connection stays open, so that the file can still be read after it is deleted,
            #: when no new connection can be made. It is read-only, so it cannot replay a journal.
            #: If there is a copy in memory, it is that copy.
            self._lasting_reader = lasting_reader
            self._stamp, self._stamp_offset = found
            self._next_stamp = self._stamp
            self._has_written = False
            self._writer: sqlite3.Connection | None = None
            self._held = held.pop_all()

    @property
    def id(self) -> str:
        """Return the project's id, which is the same in every copy of it."""
        return self._stamp.project

    @property
    def state(self) -> str:
        """Return a random name for the file's contents, which every write made here changes."""
        return self._stamp.state

    def close(self, tidy: Callable[[], object] = lambda: None) -> None:
        """Wait for the reads and writes under way, then close the file.

        `tidy` is called first if the file is writable. No other write can come after its writes.
        """
        with self._writing:
            if not self.read_only:
                tidy()
            with self._readers:
                self._closed = True
                self._disconnect()
                self._held.close()

    def _disconnect(self) -> None:
        self._readers.wait_for(lambda: not self._lent)
        while self._idle:
            self._idle.pop().close()
        if self._writer:
            self._writer.close()
            self._writer = None

    def _check_open(self) -> None:
        if self._closed:
            raise WorkbenchError(f"{self.path} has been closed.")

    def continue_in(self, path: Path) -> None:
        """Switch to the file at `path`, which must be a copy of this project."""
        with self._writing, self._readers:
            self._check_open()
            self._disconnect()
            former = self._held
            self._open(path)
            former.close()

    def follow(self) -> None:
        """Bring `path` up to date if the file has moved. Raise `ProjectGone` if it is lost."""
        self._check_open()
        self._check_not_overwritten()
        if not self._reconnect():
            raise ProjectGone(self.path, overwritten=False)

    def _reconnect(self) -> bool:
        """Connect again if the file has moved, and return False if it cannot be found.

        SQLite looks for a journal under the name by which it connected, so the old connections must
        go.
        """
        if (found := self._file.locate()) is None:
            return False
        if found != self._file.path and self._writing_thread != threading.get_ident():
            with self._writing, self._readers, explained(found):
                self._check_open()
                self._disconnect()
                self.path = self._file.path = found
                self._lasting_reader = self._held.enter_context(closing(connect(found, "ro")))
                with self._file.access(exclusive=self._mode == "rw"):
                    self._mode = _recover(self._file, self._mode)
        return True

    def _check_not_overwritten(self) -> None:
        """Raise `ProjectGone` if the file no longer has a stamp that was written here."""
        if self.read_only:
            return
        # Another thread may commit while the file is being read. So the stamp from before that
        # commit, the one being written and the one from after it all count as ours.
        before = self._stamp
        with explained(self.path):
            there = self._file.read(self._stamp_offset, len(before.text))
            if there in (each.text.encode() for each in (before, self._next_stamp, self._stamp)):
                return
            # Compacting moves the stamp, so the whole file is searched before giving up.
            with self._writing:
                found = find_stamp(self._file.blocks())
                if not found or found[0] not in (self._stamp, self._next_stamp):
                    raise ProjectGone(self.path, overwritten=True)
                self._stamp_offset = found[1]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Store all the writes of a `with` block, or none if it raises.

        A transaction inside another becomes part of the outer one.
        """
        with self._writing, explained(self.path):
            self._check_open()
            inner = self._writing_thread is not None
            waiting = len(self._after_commit)
            try:
                with self._savepoint() if inner else self._outermost() as db:
                    yield db
            except BaseException:
                del self._after_commit[waiting:]
                raise
            if inner:
                return
            due, self._after_commit = self._after_commit, []
        for call in due:
            call()

    @contextmanager
    def _savepoint(self) -> Iterator[sqlite3.Connection]:
        db = self._writer
        assert db
        db.execute("SAVEPOINT inner")
        try:
            yield db
        except BaseException:
            if db.in_transaction:
                db.execute("ROLLBACK TO inner")
            raise
        finally:
            if db.in_transaction:
                db.execute("RELEASE inner")

    @contextmanager
    def _outermost(self) -> Iterator[sqlite3.Connection]:
        if self.read_only:
            raise WorkbenchError(f"{self.path} is open for reading only.")
        self.follow()
        with self._file.access(exclusive=True):
            if not self._writer:
                self._writer = connect(self._file.path)
                self._writer.executescript(_WRITING)
            db = self._writer
            self._writing_thread = threading.get_ident()
            try:
                if not self._has_written:
                    # Two copies of a project have the same stamp until one is written to. If that
                    # first write crashed, its journal would seem to belong to both copies (see
                    # `recovery.belongs`), and might be replayed into the wrong one. So the first
                    # write after opening changes nothing but the stamp, which makes its journal
                    # harmless to either.
                    self._begin(db)
                    self._commit(db)
                    self._has_written = True
                self._begin(db)
                changes = db.total_changes
                yield db
                if db.total_changes > changes:
                    self.follow()
                    self._commit(db)
            finally:
                self._writing_thread = None
                if db.in_transaction:
                    db.execute("ROLLBACK")

    def _begin(self, db: sqlite3.Connection) -> None:
        """Start a transaction by writing the next stamp.

        SQLite then saves the old stamp in its rollback journal, which shows whose journal it is.
        """
        db.execute("BEGIN IMMEDIATE")
        self._next_stamp = self._stamp.following()
        db.execute("UPDATE identity SET stamp = ?", (self._next_stamp.text,))

    def _commit(self, db: sqlite3.Connection) -> None:
        db.execute("COMMIT")
        self._stamp = self._next_stamp

    def after_commit(self, call: Callable[[], None]) -> None:
        """Have `call` run once the transaction under way is on the disk, and not if it fails."""
        self._after_commit.append(call)

    @contextmanager
    def reader(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection for reading.

        A commit has to wait for any statement that is running, so keep each one short. Inside a
        transaction this gives the writer's own connection, which sees the changes so far.
        """
        with explained(self.path):
            if self._writer and self._writing_thread == threading.get_ident():
                yield self._writer
                return
            self._check_open()
            can_connect = not self.is_in_memory and self._reconnect()
            with ExitStack() as held:
                if self.read_only or not can_connect:
                    # All threads share the one lock on the file, and the one lasting connection,
                    # so they must take turns when either is used.
                    held.enter_context(self._writing)
                if self.read_only and not self.is_in_memory:
                    # Another process may be the writer, and must not commit during this read.
                    held.enter_context(self._file.access(exclusive=False))
                yield held.enter_context(self._lend()) if can_connect else self._lasting_reader

    @contextmanager
    def _lend(self) -> Iterator[sqlite3.Connection]:
        with self._readers:
            self._check_open()
            reader = self._idle.pop() if self._idle else connect(self._file.path, self._mode)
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

    def get(self, key: str, default: Any = None) -> Any:
        """Return the preference stored under `key`, which may be any JSON value."""
        found = self.query("SELECT value FROM preferences WHERE key = ?", (key,))
        return json.loads(found[0][0]) if found else default

    def put(self, key: str, value: Any) -> None:
        with self.transaction() as db:
            db.execute("REPLACE INTO preferences VALUES (?, ?)", (key, json.dumps(value)))

    def wipe_freed(self, db: sqlite3.Connection) -> None:
        """Make the present transaction overwrite what it deletes, and make `compact` due."""
        db.execute("PRAGMA secure_delete = ON")
        self.put(_TO_COMPACT, True)

    def compact(self) -> None:
        """Write every page afresh, so that nothing that was deleted lingers in the file."""
        with self._writing, explained(self.path):
            with self.transaction() as db:
                self.put(_TO_COMPACT, True)
            # VACUUM rewrites the file without changing its stamp. Readers are kept out until the
            # next transaction has changed the stamp, or else `copy` could mix blocks from before
            # and after without noticing.
            with self._readers:
                self._readers.wait_for(lambda: not self._lent)
                with self._file.access(exclusive=True):
                    db.execute("VACUUM")
                with self.transaction() as db:
                    db.execute("DELETE FROM preferences WHERE key = ?", (_TO_COMPACT,))

    def verify(self) -> None:
        """Check the file's structure, as on opening."""
        if not self.is_in_memory and self._reconnect():
            with explained(self.path), suppress(DamagedProject):
                _verify_unlocked(self._file.path, self.path)
                return
        with self.reader() as reader:
            verify(reader, self.path)

    def copy(self, sink: Callable[[int, bytes], object]) -> int:
        """Give `sink` the numbered blocks of one state of the file, and return the file's size.

        Writes may go on meanwhile. The file is then read again, and the blocks that changed are
        given again. If writes never pause for a whole pass, they are blocked for one last pass. A
        large file first waits up to a minute for a pause.
        """
        given: dict[int, bytes] = {}

        def give() -> int:
            size = 0
            for number, block in enumerate(self._file.blocks()):
                size += len(block)
                if given.get(number) != (digest := hashlib.sha256(block).digest()):
                    sink(number, block)
                    given[number] = digest
            return size

        def stamp() -> list[Any]:
            self._check_not_overwritten()
            return self.query("SELECT stamp FROM identity")

        with explained(self.path):
            if self.is_in_memory:
                with self._writing:
                    data = self._lasting_reader.serialize()
                for number, start in enumerate(range(0, len(data), BLOCK_BYTES)):
                    sink(number, data[start : start + BLOCK_BYTES])
                return len(data)
            patience = time.monotonic() + _SECONDS_TO_AWAIT_PAUSE
            for tries in itertools.count(1):
                before, size = stamp(), give()
                if stamp() == before:
                    return size
                if tries >= _COPIES_WITHOUT_LOCK:
                    if size <= _QUICK_COPY_BYTES or time.monotonic() > patience:
                        break
                    time.sleep(0.5)
            with self._writing, self.reader() as reader:
                # A statement whose rows have not been fetched holds SQLite's read lock, which keeps
                # other processes from committing.
                with closing(reader.execute("SELECT name FROM sqlite_schema")):
                    size = give()
                self._check_not_overwritten()
                return size


def _recover(file: HeldFile, mode: str) -> str:
    """Deal with any rollback journal or log that a crash left, and return the connection mode.

    Without the right to write, one that is not this file's cannot be renamed, so it is ignored.
    """
    path = file.path
    if mode == "rw":
        _set_log_aside(path)
        recovery.recover(path)
        return mode
    journal = companion(path, "-journal")
    stray = recovery.is_hot(journal) and not recovery.belongs(journal, stamp_of(path))
    return AS_IT_IS if stray or companion(path, "-wal").exists() else mode


def _read_unlocked(file: HeldFile, path: Path) -> tuple[sqlite3.Connection, Stamp]:
    """Copy a project that cannot be locked into memory, and return the copy and its stamp.

    A computer on which locks do work may be writing to it. So the copy counts only if no write was
    under way before or after it, and none was made in between.
    """
    journal = companion(path, "-journal")

    def is_half_written() -> bool:
        return recovery.is_hot(journal) and recovery.belongs(journal, stamp_of(path))

    def state() -> tuple[bytes, int]:
        # SQLite counts its commits in the header. A write that was rolled back changes the date.
        return file.read(0, HEADER_BYTES), path.stat().st_mtime_ns

    for _ in range(_READS_WITHOUT_LOCK):
        before = state()
        if not is_half_written():
            try:
                copy, stamp = opening.read(path)
            except (WorkbenchError, sqlite3.DatabaseError):
                # A file that is read during a write can look damaged.
                if not is_half_written() and state() == before:
                    raise
            else:
                if not is_half_written() and state() == before:
                    return copy, stamp
                copy.close()
        time.sleep(0.2)
    raise WorkbenchError(
        f"{path} is being written, or a write to it was cut short. Try again, or copy it to this "
        "computer together with its -journal file."
    )


def _verify_unlocked(path: Path, name: Path) -> None:
    with explained(name), closing(connect(path, AS_IT_IS)) as db:
        verify(db, name)


def _verify(file: HeldFile, name: Path) -> None:
    """Check the file's structure, if possible without making a writer wait.

    A write during the check can make a sound file look damaged, so a failed check is repeated under
    a lock.
    """
    try:
        _verify_unlocked(file.path, name)
    except DamagedProject:
        with file.access(exclusive=False):
            _verify_unlocked(file.path, name)
