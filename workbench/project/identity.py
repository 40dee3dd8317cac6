"""Telling a project from any other file, without changing it."""

from pathlib import Path

from workbench.errors import WorkbenchError

SUFFIX = ".treebank"
FORMAT = 2
APPLICATION_ID = int.from_bytes(b"TBWB")
#: What an open project has beside it. All but the lock are SQLite's own.
COMPANIONS = ("-lock", "-wal", "-shm", "-journal")

_MAGIC = b"SQLite format 3\0"


def companion(path: Path, ending: str) -> Path:
    return Path(f"{path.resolve()}{ending}")


def is_project(path: Path) -> bool:
    """Whether the file is a project, sound or not."""
    try:
        if not path.is_file():
            return False
        # On POSIX, closing any handle on a file drops this process's SQLite locks on it,
        # so a project that is in use is known by its lock and not read.
        if companion(path, "-lock").exists():
            return True
        with path.open("rb") as file:
            header = file.read(72)
    except OSError as error:
        raise WorkbenchError(f"{path}: cannot be read ({error.strerror}).") from None
    return header.startswith(_MAGIC) and int.from_bytes(header[68:]) == APPLICATION_ID


def belongs_to_project(path: Path) -> bool:
    """Whether the path is a project or one of its companions."""
    owners = {str(path.resolve()).removesuffix(ending) for ending in COMPANIONS}
    return any(is_project(Path(owner)) for owner in owners)
