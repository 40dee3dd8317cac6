"""These functions connect to a project's file, check it, and put SQLite's errors in plain words."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from workbench.errors import WorkbenchError
from workbench.in_use import cause_of
from workbench.project.file.identity import APPLICATION_ID, FORMAT
from workbench.project.file.lock import PATIENCE

#: In this mode, SQLite takes no lock, reads no journal or log, and writes nothing.
AS_IT_IS = "ro&immutable=1"
# A file with more pages gets SQLite's quick check, since the full one would make opening slow.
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
    """The file cannot be read as a project. The window then offers the backups."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"{path} is damaged, or is not a project. It has been left as it is; "
            "a backup can be restored from the window or with `workbench restore`."
        )
        self.path = path


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn failures of the disk or the file into a `WorkbenchError` that the user can act on.

    Any other error from SQLite is a bug in the program, and is raised as it is.
    """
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
        raise WorkbenchError(f"{error.filename or path}: {cause_of(error)}.") from None


def uri(path: PurePath) -> str:
    """Return the path as a URI that SQLite accepts.

    SQLite refuses a host name, so a Windows share is written as file:////server/share.
    """
    rest = path.as_uri().removeprefix("file://")
    return f"file://{rest}" if rest.startswith("/") else f"file:////{rest}"


def connect(path: Path | None, mode: str = "rw") -> sqlite3.Connection:
    """Connect to the file, or to a new database in memory if `path` is None."""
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
    """Raise an error unless this is a sound project, in a format that this version can read."""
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
