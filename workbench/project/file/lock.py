"""A hold on a project's file that does not depend on its name.

SQLite's POSIX locks belong to the process, and all go when any code in it closes the file, as a
file dialog does. These belong to one open file description, so they last until it is closed or
the process dies, and they stay with the file when it is renamed.
"""

import os
import struct
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.file.identity import BLOCK_BYTES

#: How long a read and a write wait for each other, in seconds.
PATIENCE = 60.0
# Locked bytes, far past the end of any project.
_OWNER, _QUEUE, _ACCESS = range(2**40, 2**40 + 3)

if sys.platform == "win32":
    import msvcrt

    def _lock(descriptor: int, byte: int, exclusive: bool | None) -> None:
        # SQLite's own locks are sound here, and keep reads and writes apart.
        if byte == _OWNER:
            os.lseek(descriptor, byte, os.SEEK_SET)
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)

    def _name(descriptor: int) -> str:
        raise OSError("an open file cannot be moved")

else:
    import fcntl

    def _lock(descriptor: int, byte: int, exclusive: bool | None) -> None:
        kind = {True: fcntl.F_WRLCK, False: fcntl.F_RDLCK, None: fcntl.F_UNLCK}[exclusive]
        if sys.platform == "darwin":
            # 90 is F_OFD_SETLK, which not every build of Python names.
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


class HeldFile:
    def __init__(self, path: Path, writable: bool) -> None:
        #: Where it was last seen.
        self.path = path.resolve()
        self._file = self.path.open("r+b" if writable else "rb", buffering=0)
        self._status = os.fstat(self._file.fileno())
        self._seeking = threading.Lock()

    def close(self) -> None:
        with self._seeking:
            self._file.close()

    def own(self) -> None:
        """Become the file's one writer."""
        # Another writer may have just migrated it, which puts a new file in its place.
        if not (self._take(_OWNER, True, patience=0) and self._is_at(self.path)):
            raise ProjectInUse(self.path)

    @contextmanager
    def access(self, exclusive: bool) -> Iterator[None]:
        """Keep other holders from writing, or from reading too. One thread at a time."""
        try:
            # A waiting writer holds the queue, so that new readers do not pass it.
            if not all(self._take(byte, exclusive, PATIENCE) for byte in (_QUEUE, _ACCESS)):
                raise ProjectInUse(self.path)
            _lock(self._file.fileno(), _QUEUE, None)
            yield
        finally:
            for byte in (_ACCESS, _QUEUE):
                _lock(self._file.fileno(), byte, None)

    def _take(self, byte: int, exclusive: bool, patience: float) -> bool:
        end = time.monotonic() + patience
        while True:
            with suppress(BlockingIOError, PermissionError):
                _lock(self._file.fileno(), byte, exclusive)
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
        """Where the file is now. None if it is deleted, or in a bin or a newly hidden place."""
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
