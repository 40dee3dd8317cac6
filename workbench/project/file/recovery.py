"""Pairing a project with the journal of a write that a crash cut short.

SQLite pairs them by name alone, and would replay a journal into whatever file has taken the name.
A journal holds the stamp from before its write. Its own file has that stamp or the next.
"""

import os
import secrets
from contextlib import closing, suppress
from pathlib import Path

from workbench.project.file.connection import connect
from workbench.project.file.identity import Stamp, companion, stamp_of

_JOURNAL = "-journal"
_ASIDE = ".unused"


def set_aside(log: Path) -> None:
    """Its own file may be under another name, and still need it."""
    log.rename(f"{log}.{secrets.token_hex(3)}{_ASIDE}")


def is_hot(journal: Path) -> bool:
    """Whether its write got as far as the project. Until then SQLite leaves the header blank."""
    with suppress(OSError), journal.open("rb") as file:
        return any(file.read(8))
    return False


def belongs(journal: Path, stamp: Stamp | None) -> bool:
    before = stamp_of(journal)
    return bool(stamp and before and before.state in (stamp.state, stamp.previous))


def recover(path: Path) -> None:
    """Roll back a write that was cut short, if it was to this file. Nobody may be using it."""
    journal = companion(path, _JOURNAL)
    if is_hot(journal):
        if not belongs(journal, stamp_of(path)):
            set_aside(journal)
    else:
        with suppress(OSError):
            journal.unlink()
    for orphan in _orphans(journal.parent):
        if not journal.exists() and belongs(orphan, stamp_of(path)):
            orphan.rename(journal)
    if is_hot(journal):
        with closing(connect(path)) as db:
            db.execute("PRAGMA user_version")


def _orphans(folder: Path) -> list[Path]:
    """Journals whose project was renamed after the crash."""
    found = [*folder.glob(f"*{_JOURNAL}"), *folder.glob(f"*{_JOURNAL}.*{_ASIDE}")]
    return [
        each
        for each in found
        if (each.suffix == _ASIDE or not os.path.lexists(str(each).removesuffix(_JOURNAL)))
        and each.is_file()
        and is_hot(each)
    ]
