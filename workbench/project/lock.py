"""One writer to a project, on every platform."""

import sqlite3
from contextlib import suppress
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.identity import companion


class ProjectInUse(WorkbenchError):
    """Another window or command has the project open."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is already open in another window or command. Close it there first."
        )


class Lock:
    """An open transaction on an empty database beside the project.

    The system ends it with the process, so a crash never leaves a project locked.
    """

    def __init__(self, path: Path) -> None:
        self._file = companion(path, "-lock")
        self._holder = sqlite3.connect(
            self._file, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            self._holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            self._holder.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise ProjectInUse(path) from None
            raise

    def release(self) -> None:
        self._holder.close()
        with suppress(OSError):
            self._file.unlink()
