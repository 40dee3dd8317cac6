"""`HeldFile` keeps a project's file open and locked, whatever happens to its name.

SQLite's own POSIX locks belong to the whole process, which loses them all when any of its code
opens and closes the file, as a file dialog does. The locks here belong to one opening of the file
(an "open file description"). They last until that is closed or the process dies, and they stay with
the file when it is renamed.
"""

import os
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.in_use import patiently
from workbench.project.file.identity import BLOCK_BYTES

#: A read waits this many seconds for a write to end, and a write as long for a read.
PATIENCE = 60.0
# Each lock is taken on one byte, far past the end of any project. The one writer holds `_OWNER` for
# as long as it has the project open. `_ACCESS` is held during a read or a write, and `_QUEUE` while
# waiting for `_ACCESS`. `_TRIAL` guards nothing: taking it shows whether the disk has locks.
_OWNER, _QUEUE, _ACCESS, _TRIAL = range(2**40, 2**40 + 4)


class _Hold(Enum):
    EXCLUSIVE = auto()
    SHARED = auto()
    RELEASED = auto()


if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, byte: int, hold: _Hold) -> None:
        # On Windows, SQLite's own locks survive and keep reads and writes apart, so `_QUEUE` and
        # `_ACCESS` are not needed.
        if byte in (_OWNER, _TRIAL):
            os.lseek(descriptor, byte, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _name(descriptor: int) -> str:
        raise OSError("an open file cannot be moved")

else:
    import fcntl

    def _lock(descriptor: int, byte: int, hold: _Hold) -> None:
        kind = {
            _Hold.EXCLUSIVE: fcntl.F_WRLCK,
            _Hold.SHARED: fcntl.F_RDLCK,
            _Hold.RELEASED: fcntl.F_UNLCK,
        }[hold]
        if sys.platform == "darwin":
            # The number 90 is F_OFD_SETLK, for which some builds of Python have no name.
            fcntl.fcntl(descriptor, 90, struct.pack("qqihh", byte, 1, 0, kind, os.SEEK_SET))
        else:
            request = struct.pack("hhqqi4x", kind, os.SEEK_SET, byte, 1, 0)
            fcntl.fcntl(descriptor, fcntl.F_OFD_SETLK, request)

    def _name(descriptor: int) -> str:
        if sys.platform == "darwin":
            return os.fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
        return str(Path(f"/proc/self/fd/{descriptor}").readlink())


class ProjectInUse(WorkbenchError):
    """Another window or command has the project open."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is already open in another window or command. Close it there first."
        )


class NoLocks(WorkbenchError):
    """The project is on a disk that cannot lock files, so it is never written there."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is on a disk or network share that cannot lock files, so two programs could "
            "damage it at once. To work on a project, keep it in a folder on this computer."
        )


class HeldFile:
    def __init__(self, path: Path, *, writable: bool) -> None:
        #: This is where the file was last seen.
        self.path = path.resolve()
        self._file = patiently(lambda: self.path.open("r+b" if writable else "rb", buffering=0))
        self._status = os.fstat(self._file.fileno())
        self._seeking = threading.Lock()

    def close(self) -> None:
        with self._seeking:
            self._file.close()

    def can_lock(self) -> bool:
        """Say whether the file's disk has locks. Some network shares do not."""
        try:
            self._take(_TRIAL, _Hold.SHARED, patience=0)
        except OSError:
            return False
        return True

    def own(self) -> None:
        """Become the file's only writer, or raise `ProjectInUse` if it has one."""
        if not self.can_lock():
            raise NoLocks(self.path)
        # The path is checked too, because another writer may have just migrated the project, which
        # puts a new file in the place of the one that is open here.
        if not (self._take(_OWNER, _Hold.EXCLUSIVE, patience=0) and self._is_at(self.path)):
            raise ProjectInUse(self.path)

    @contextmanager
    def access(self, *, exclusive: bool) -> Iterator[None]:
        """Keep other processes from writing, and if `exclusive` from reading too.

        The locks do not tell threads apart, so only one thread at a time may call this.
        """
        hold = _Hold.EXCLUSIVE if exclusive else _Hold.SHARED
        try:
            # A writer holds `_QUEUE` while it waits, so that new readers cannot keep it waiting for
            # ever.
            if not all(self._take(byte, hold, PATIENCE) for byte in (_QUEUE, _ACCESS)):
                raise ProjectInUse(self.path)
            _lock(self._file.fileno(), _QUEUE, _Hold.RELEASED)
            yield
        finally:
            for byte in (_ACCESS, _QUEUE):
                _lock(self._file.fileno(), byte, _Hold.RELEASED)

    def _take(self, byte: int, hold: _Hold, patience: float) -> bool:
        end = time.monotonic() + patience
        while True:
            with suppress(BlockingIOError, PermissionError):
                _lock(self._file.fileno(), byte, hold)
                return True
            if time.monotonic() >= end:
                return False
            time.sleep(0.001)

    def read(self, offset: int, size: int) -> bytes:
        with self._seeking:
            if self._file.closed:
                raise WorkbenchError(f"{self.path} has been closed.")
            self._file.seek(offset)
            return self._file.read(size)

    def blocks(self) -> Iterator[bytes]:
        offset = 0
        while block := self.read(offset, BLOCK_BYTES):
            yield block
            offset += len(block)

    def locate(self) -> Path | None:
        """Return where the file is now, or None if it has been deleted.

        A move into the desktop's trash, or into any other hidden folder, counts as deleting it.
        """
        if self._is_at(self.path):
            return self.path
        with suppress(OSError, ValueError):
            moved = Path(_name(self._file.fileno()))
            new_parts = set(moved.parts) - set(self.path.parts)
            hidden = any(part.startswith(".") or part == "Trash" for part in new_parts)
            if self._is_at(moved) and not hidden:
                return moved
        return None

    def _is_at(self, path: Path) -> bool:
        try:
            return os.path.samestat(path.stat(), self._status)
        except OSError:
            return False
