"""Where backups are kept: a file for each project id, holding each distinct block once."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.project.file.connection import DamagedProject, connect, explained
from workbench.project.file.identity import read_blocks
from workbench.project.file.recovery import set_aside
from workbench.project.home import home, make_folder

KEPT_LATEST = 5
KEPT_DAYS = 7
SUFFIX = ".backups"

#: Takes a block's number and its bytes. A block may come again, changed.
BlockSink = Callable[[int, bytes], object]

_DIGEST_BYTES = 16
# `source` is the project's path, and `blocks` its blocks' digests, joined. A `lasting` backup is
# never dropped.
_TABLES = """PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = FAST;
CREATE TABLE IF NOT EXISTS blocks (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS backups (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, source BLOB NOT NULL,
    size INTEGER NOT NULL, lasting INTEGER NOT NULL, blocks BLOB NOT NULL
)"""


@dataclass(frozen=True)
class Backup:
    #: The file that holds it.
    path: Path
    #: Its number in that file; None for a whole copy, as format 1 made them.
    number: int | None
    #: In the user's time zone.
    time: datetime
    #: Where the project was.
    source: Path
    #: Of the project, once restored.
    size: int


def archive_of(project_id: str) -> Path:
    return home("backups") / f"{project_id}{SUFFIX}"


def add(
    project_id: str,
    source: Path,
    copy: Callable[[BlockSink], int],
    lasting: bool = False,
    quick: bool = False,
    replacing: Backup | None = None,
) -> Backup:
    """Store what `copy` gives, which returns the size, unless it is the newest backup already.

    Shared blocks are read back and mended, unless it has to be `quick`.
    """
    path = archive_of(project_id)
    make_folder(path.parent)

    def store() -> Backup:
        with explained(path), closing(connect(path, "rwc")) as db:
            db.executescript(f"{_TABLES}; BEGIN IMMEDIATE")
            made = _add(db, path, source.resolve(), copy, lasting, quick, replacing)
            db.execute("COMMIT")
            return made

    try:
        return store()
    except DamagedProject as error:
        if error.path != path:
            raise
        set_aside(path)
        return store()


def _add(
    db: sqlite3.Connection,
    path: Path,
    source: Path,
    copy: Callable[[BlockSink], int],
    lasting: bool,
    quick: bool,
    replacing: Backup | None,
) -> Backup:
    known = {digest for (digest,) in db.execute("SELECT digest FROM blocks")}
    parts: dict[int, tuple[bytes, int]] = {}
    sound = set(known) if quick else set()

    def keep(number: int, block: bytes) -> None:
        digest = _digest(block)
        if digest not in sound and not (digest in known and _block(db, digest) == block):
            db.execute("REPLACE INTO blocks VALUES (?, ?)", (digest, zlib.compress(block, 1)))
        sound.add(digest)
        parts[number] = digest, len(block)

    size = copy(keep)
    blocks, left = b"", size
    while left > 0:
        digest, length = parts[len(blocks) // _DIGEST_BYTES]
        blocks, left = blocks + digest, left - length
    name = os.fsencode(source)
    newest = "SELECT blocks FROM backups WHERE source = ? ORDER BY id DESC LIMIT 1"
    if db.execute(newest, (name,)).fetchone() != (blocks,):
        db.execute(
            "INSERT INTO backups VALUES (NULL, ?, ?, ?, 0, ?)", (time.time(), name, size, blocks)
        )
        if replacing and replacing.path == path:
            db.execute("DELETE FROM backups WHERE id = ? AND NOT lasting", (replacing.number,))
    # A copy of a project has the same id and another source, and so its own share of backups.
    own = [backup for backup in _listed(db, path) if backup.source == source]
    db.execute("UPDATE backups SET lasting = 1 WHERE id = ? AND ?", (own[0].number, lasting))
    last_of_day = {backup.time.date(): backup for backup in reversed(own)}
    stale = set(own) - {*own[:KEPT_LATEST], *list(last_of_day.values())[-KEPT_DAYS:]}
    db.executemany(
        "DELETE FROM backups WHERE id = ? AND NOT lasting", [(each.number,) for each in stale]
    )
    used = {each for (all,) in db.execute("SELECT blocks FROM backups") for each in _split(all)}
    db.executemany("DELETE FROM blocks WHERE digest = ?", zip((known | sound) - used))
    return own[0]


def listed(path: Path) -> list[Backup]:
    """Newest first. An archive that cannot be read has none."""
    with suppress(sqlite3.Error, WorkbenchError), _reading(path) as db:
        return _listed(db, path)
    return []


def blocks_of(backup: Backup) -> Iterator[bytes]:
    with _reading(backup.path) as db:
        found = db.execute("SELECT blocks FROM backups WHERE id = ?", (backup.number,)).fetchone()
        if not found:
            raise WorkbenchError("That backup has just given way to a newer one. Choose again.")
        for digest in _split(found[0]):
            if _digest(block := _block(db, digest)) != digest:
                raise WorkbenchError(
                    f"The backup of {backup.time:%Y-%m-%d %H:%M:%S} is damaged. Try another."
                )
            yield block


def copier(path: Path) -> Callable[[BlockSink], int]:
    """A `copy` for `add`, of a file that is not changing."""

    def copy(sink: BlockSink) -> int:
        size = 0
        for number, block in enumerate(read_blocks(path)):
            sink(number, block)
            size += len(block)
        return size

    return copy


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    with explained(path), closing(connect(path)) as db:
        db.execute("BEGIN")
        yield db


def _listed(db: sqlite3.Connection, path: Path) -> list[Backup]:
    found = db.execute("SELECT id, time, source, size FROM backups ORDER BY id DESC")
    return [
        Backup(path, id, datetime.fromtimestamp(made).astimezone(), Path(os.fsdecode(name)), size)
        for id, made, name, size in found
    ]


def _block(db: sqlite3.Connection, digest: bytes) -> bytes:
    """Empty if it is missing or damaged."""
    for (data,) in db.execute("SELECT data FROM blocks WHERE digest = ?", (digest,)):
        with suppress(zlib.error, TypeError):
            return zlib.decompress(data)
    return b""


def _digest(block: bytes) -> bytes:
    return hashlib.sha256(block).digest()[:_DIGEST_BYTES]


def _split(digests: bytes) -> list[bytes]:
    return [digests[at : at + _DIGEST_BYTES] for at in range(0, len(digests), _DIGEST_BYTES)]
