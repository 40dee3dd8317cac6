"""Connecting to a project's file, checking it, and saying SQLite's failures in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from workbench.errors import WorkbenchError
from workbench.project.file.identity import APPLICATION_ID, FORMAT
from workbench.project.file.lock import PATIENCE

#: The mode that takes no lock, reads no journal and writes nothing.
AS_IT_IS = "ro&immutable=1"
# Past this, comparing every index with its table would make opening slow.
_PAGES_CHECKED_FULLY = 4000
READ_ONLY = "it or its folder is read-only. Copy it to a folder of your own"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
    sqlite3.SQLITE_IOERR: "the disk is full, failing or unplugged. Check it and try again",
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_CANTOPEN: READ_ONLY,
    sqlite3.SQLITE_PERM: READ_ONLY,
    sqlite3.SQLITE_BUSY: "another program is using it. Close that program and try again",
}


class DamagedProject(WorkbenchError):
    """The window answers this by offering the backups."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, or is not a project. It has been left as it is; "
            "a backup can be restored from the window or with `workbench restore`."
        )
        self.path = path


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the failures that are not the program's own into messages."""
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or "decode" in str(error):
            raise DamagedProject(path) from None
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_READONLY_DBMOVED:
            raise WorkbenchError(f"{path} was being moved. Nothing was changed.") from None
        if code in _CAUSES:
            raise WorkbenchError(f"{path}: {_CAUSES[code]}. Nothing was changed.") from None
        raise
    except OSError as error:
        raise WorkbenchError(f"{error.filename or path}: {error.strerror}.") from None


def uri(path: PurePath) -> str:
    """SQLite takes no host name, so a Windows share goes in the path: file:////server/share."""
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


def connect(path: Path | None, mode: str = "rw") -> sqlite3.Connection:
    """Without a path, a database in memory."""
    connection = sqlite3.connect(
        f"{uri(path.resolve())}?mode={mode}" if path else ":memory:",
        timeout=PATIENCE,
        uri=True,
        isolation_level=None,
        check_same_thread=False,
    )
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection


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
