"""These functions pair a project with the journal of a write that a crash cut short.

SQLite pairs the two by name alone, so it would replay a journal into any file that has since taken
the project's name, and ruin it. Here they are paired by stamp. A journal holds the stamp from
before its write, and its own file has either that stamp or the next.
"""

import os
import secrets
from contextlib import closing, suppress
from pathlib import Path

from workbench.in_use import move
from workbench.project.file.connection import connect
from workbench.project.file.identity import Stamp, companion, stamp_of

_JOURNAL = "-journal"
_ASIDE = ".unused"


def set_aside(log: Path) -> None:
    """Rename a file so that nothing uses it.

    It is not deleted, since a journal's own project may have been renamed and still need it.
    """
    move(log, Path(f"{log}.{secrets.token_hex(3)}{_ASIDE}"))


def is_hot(journal: Path) -> bool:
    """Say whether the journal's write may have reached the project's file, and so must be undone.

    SQLite leaves a journal's header blank until it is about to change the project.
    """
    with suppress(OSError), journal.open("rb") as file:
        return any(file.read(8))
    return False


def belongs(journal: Path, stamp: Stamp | None) -> bool:
    """Say whether the journal was written for the file that has this stamp."""
    before = stamp_of(journal)
    return bool(stamp and before and before.state in (stamp.state, stamp.previous))


def recover(path: Path) -> None:
    """Undo a write to this file that a crash cut short. Nobody may be using the file."""
    journal = companion(path, _JOURNAL)
    if is_hot(journal):
        if not belongs(journal, stamp_of(path)):
            set_aside(journal)
    else:
        with suppress(OSError):
            journal.unlink()
    for orphan in _orphans(journal.parent):
        if not journal.exists() and belongs(orphan, stamp_of(path)):
            move(orphan, journal)
    if is_hot(journal):
        # SQLite replays a hot journal as soon as anything is read.
        with closing(connect(path)) as db:
            db.execute("PRAGMA user_version")


def _orphans(folder: Path) -> list[Path]:
    """Find the hot journals that were set aside, or whose project was renamed after the crash."""
    found = [*folder.glob(f"*{_JOURNAL}"), *folder.glob(f"*{_JOURNAL}.*{_ASIDE}")]
    return [
        each
        for each in found
        if (each.suffix == _ASIDE or not os.path.lexists(str(each).removesuffix(_JOURNAL)))
        and each.is_file()
        and is_hot(each)
    ]
