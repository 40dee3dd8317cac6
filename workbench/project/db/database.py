"""The open file: whole after every transaction, followed when it moves, missed when it goes."""

import hashlib
import itertools
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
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

# EXTRA also makes the journal's removal, which is the commit, outlast a power cut. Readers go on
# during a transaction until its pages spill into the file.
_WRITING = """PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
    PRAGMA foreign_keys = ON; PRAGMA cache_spill = 4000"""
#: The preference that is there from an erasure's commit until the file has been compacted.
_TO_COMPACT = "to compact"
_COPIES_WITHOUT_LOCK = 4
#: A larger file takes long enough to read that the user would feel an edit being held up.
_QUICK_COPY_BYTES = 30_000_000
_SECONDS_TO_AWAIT_PAUSE = 60


class NoSuchProject(WorkbenchError):
    """The window answers this by offering the backups, if there are any."""


class ProjectGone(WorkbenchError):
    """The window answers this by offering to save the work in a new file."""

    def __init__(self, path: Path, overwritten: bool) -> None:
        self.cause = (
            "was replaced by another file"
            if os.path.lexists(path)
            else "was deleted, or moved out of reach"
        )
        super().__init__(f"{path} {self.cause}, so nothing more can be saved in it.")
        #: The file's own bytes were written over, so the work is only in the backups.
        self.overwritten = overwritten


def claim(path: Path) -> None:
    """Make sure that a new project can have this name."""
    if os.path.lexists(path):
        raise WorkbenchError(f"{path} already exists. Choose another name for the new project.")
    check_output(path)
    with explained(path):
        _set_log_aside(path)


def _set_log_aside(path: Path) -> None:
    """SQLite would replay a write-ahead log into any file of its name."""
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
    """An open project file, usable from any thread."""

    def __init__(self, path: Path, read_only: bool) -> None:
        self.read_only = read_only
        self._closed = False
        self._writing = threading.RLock()
        self._writing_thread: int | None = None
        self._after_commit: list[Callable[[], None]] = []
        self._readers = threading.Condition()
        self._idle: list[sqlite3.Connection] = []
        self._lent = 0
        #: Held while a backup is stored, and while erasing, which must leave none behind.
        self.copying = threading.RLock()
        self._open(path)
        # An erasure that a crash cut short is finished now, or else at the next opening.
        with suppress(WorkbenchError):
            if not read_only and self.get(_TO_COMPACT):
                self.compact()

    def _open(self, path: Path) -> None:
        if not os.path.lexists(path):
            raise NoSuchProject(f"{path}: there is no such project.")
        if not is_project(path):
            raise DamagedProject(path)
        writable = os.access(path, os.W_OK) and os.access(path.resolve().parent, os.W_OK)
        if not (writable or self.read_only):
            logged = companion(path, "-wal").exists()
            raise WorkbenchError(f"{path}: {READ_ONLY}{', with its -wal file' * logged}.")
        with explained(path), ExitStack() as held:
            file = held.enter_context(closing(HeldFile(path, writable)))
            if not self.read_only:
                file.own()
            mode = "rw" if writable else "ro"
            with file.access(exclusive=writable):
                # Format 1 kept a write-ahead log, which its migration deals with.
                if format_in(file.read(0, 100)) != 1:
                    mode = _settle(file, mode)
                old = 0 < format_in(file.read(0, 100)) < FORMAT
                if old and self.read_only:
                    steady, stamp = opening.read(path)
                    held.enter_context(closing(steady))
                    found: tuple[Stamp, int] | None = stamp, 0
                else:
                    found = find_stamp(file.blocks())
            if old and not self.read_only:
                opening.replace(file)
                self._open(path)
                return
            if not old:
                _verify(file, path)
                steady = held.enter_context(closing(connect(path, "ro")))
            if not found:
                raise DamagedProject(path)
            #: Whether it is in an older format, and a migrated copy in memory is read instead.
            self.is_old = old
            self.path, self._file, self._mode = path, file, mode
            #: For when the file has no name by which to connect. It cannot replay a journal.
            self._steady = steady
            self._stamp, self._stamp_offset = found
            self._next_stamp = self._stamp
            self._has_written = False
            self._writer: sqlite3.Connection | None = None
            self._held = held.pop_all()

    @property
    def id(self) -> str:
        """The same in every copy of the project, wherever it is."""
        return self._stamp.project

    @property
    def state(self) -> str:
        """Changes with every write made here."""
        return self._stamp.state

    def close(self, tidy: Callable[[], object] = lambda: None) -> None:
        """Wait for reads and writes under way. No other write comes after those of `tidy`."""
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
        """Go on in a copy of the project."""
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
        """Whether the file has a name. A connection looks for journals under the one it knows."""
        if (found := self._file.locate()) is None:
            return False
        if found != self._file.path and self._writing_thread != threading.get_ident():
            with self._writing, self._readers, explained(found):
                self._check_open()
                self._disconnect()
                self.path = self._file.path = found
                self._steady = self._held.enter_context(closing(connect(found, "ro")))
                with self._file.access(exclusive=self._mode == "rw"):
                    self._mode = _settle(self._file, self._mode)
        return True

    def _check_not_overwritten(self) -> None:
        if self.read_only:
            return
        # A commit in another thread may come between any two of these reads.
        before = self._stamp
        with explained(self.path):
            there = self._file.read(self._stamp_offset, len(before.text))
            if there in (each.text.encode() for each in (before, self._next_stamp, self._stamp)):
                return
            with self._writing:
                found = find_stamp(self._file.blocks())
                if not found or found[0] not in (self._stamp, self._next_stamp):
                    raise ProjectGone(self.path, overwritten=True)
                self._stamp_offset = found[1]

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's writes or none. One inside another is part of the outer one."""
        with self._writing, explained(self.path):
            self._check_open()
            inner, waiting = self._writing_thread is not None, len(self._after_commit)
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
                    # Copies part ways in a write that changes only the stamp. So where a journal
                    # cannot tell its own file from a copy, replaying it does the copy no harm.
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
        db.execute("BEGIN IMMEDIATE")
        self._next_stamp = self._stamp.following()
        db.execute("UPDATE identity SET stamp = ?", (self._next_stamp.text,))

    def _commit(self, db: sqlite3.Connection) -> None:
        db.execute("COMMIT")
        self._stamp = self._next_stamp

    def after_commit(self, call: Callable[[], None]) -> None:
        """Inside a transaction: call this once it is on the disk."""
        self._after_commit.append(call)

    @contextmanager
    def reader(self) -> Iterator[sqlite3.Connection]:
        """A commit waits for each statement, so keep them short."""
        with explained(self.path):
            if self._writer and self._writing_thread == threading.get_ident():
                yield self._writer
                return
            self._check_open()
            named = not self.is_old and self._reconnect()
            # Beside a writer elsewhere, the threads take turns with the one lock on the file.
            with (
                self._writing if self.read_only or not named else nullcontext(),
                self._file.access(exclusive=False) if self.read_only else nullcontext(),
                self._lend() if named else nullcontext(self._steady) as reader,
            ):
                yield reader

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
        """A preference: any JSON value."""
        found = self.query("SELECT value FROM preferences WHERE key = ?", (key,))
        return json.loads(found[0][0]) if found else default

    def put(self, key: str, value: Any) -> None:
        with self.transaction() as db:
            db.execute("REPLACE INTO preferences VALUES (?, ?)", (key, json.dumps(value)))

    def wipe_freed(self, db: sqlite3.Connection) -> None:
        """Inside a transaction: what it deletes is overwritten, and `compact` becomes due."""
        db.execute("PRAGMA secure_delete = ON")
        self.put(_TO_COMPACT, True)

    def compact(self) -> None:
        """Write every page afresh, so that nothing that was deleted lingers in the file."""
        with self._writing, explained(self.path):
            with self.transaction() as db:
                self.put(_TO_COMPACT, True)
            # No reader comes between this and the new stamp, or a copy could miss the change.
            with self._readers:
                self._readers.wait_for(lambda: not self._lent)
                with self._file.access(exclusive=True):
                    db.execute("VACUUM")
                with self.transaction() as db:
                    db.execute("DELETE FROM preferences WHERE key = ?", (_TO_COMPACT,))

    def verify(self) -> None:
        """Check the file's structure, as on opening."""
        if not self.is_old and self._reconnect():
            with explained(self.path), suppress(DamagedProject):
                _verify_unlocked(self._file.path, self.path)
                return
        with self.reader() as reader:
            verify(reader, self.path)

    def copy(self, sink: Callable[[int, bytes], object]) -> int:
        """Give `sink` the numbered blocks of one state of the file, and return its size.

        Writes go on meanwhile, and the blocks that they changed are given again. Only if they
        do not pause are they held up, for the last pass; a large file waits a minute for a pause.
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
            if self.is_old:
                with self._writing:
                    data = self._steady.serialize()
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
                # An unfinished statement holds SQLite's own lock.
                with closing(reader.execute("SELECT name FROM sqlite_schema")):
                    size = give()
                self._check_not_overwritten()
                return size


def _settle(file: HeldFile, mode: str) -> str:
    """Deal with what a crash left under the file's name; return the mode in which to connect."""
    path = file.path
    if mode == "rw":
        _set_log_aside(path)
        recovery.recover(path)
        return mode
    journal = companion(path, "-journal")
    stray = recovery.is_hot(journal) and not recovery.belongs(journal, stamp_of(path))
    return AS_IT_IS if stray or companion(path, "-wal").exists() else mode


def _verify_unlocked(path: Path, name: Path) -> None:
    with explained(name), closing(connect(path, AS_IT_IS)) as db:
        verify(db, name)


def _verify(file: HeldFile, name: Path) -> None:
    """The check holds up no writer, unless a write makes it fail the first time."""
    try:
        _verify_unlocked(file.path, name)
    except DamagedProject:
        with file.access(exclusive=False):
            _verify_unlocked(file.path, name)
