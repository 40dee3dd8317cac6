"""Where backups are kept: a file for each project id, holding each distinct block once."""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.project.file.connection import DamagedProject, connect, explained
from workbench.project.file.identity import BLOCK_BYTES, read_blocks
from workbench.project.file.recovery import set_aside
from workbench.project.home import home, make_folder

KEPT_LATEST = 5
KEPT_DAYS = 7
SUFFIX = ".backups"

#: Takes a block's number and its bytes. A block may come again, changed.
BlockSink = Callable[[int, bytes], object]

_DIGEST_BYTES = 16
_NEW_BLOCK = "REPLACE INTO blocks VALUES (?, ?)"
# `source` is the project's path, and `blocks` its blocks' digests, joined. A `lasting` backup is
# never dropped. `reached` says whether a backup was `checked`, and gives its `LastStep`; those
# made before format 3 have no row there. `restores` has the last step of each that was restored.
_TABLES = """PRAGMA auto_vacuum = FULL; PRAGMA secure_delete = FAST;
CREATE TABLE IF NOT EXISTS blocks (digest BLOB PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS backups (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, source BLOB NOT NULL,
    size INTEGER NOT NULL, lasting INTEGER NOT NULL, blocks BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS reached (
    backup INTEGER PRIMARY KEY, checked INTEGER NOT NULL, step INTEGER NOT NULL, time REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS restores (
    restored REAL NOT NULL, step INTEGER NOT NULL, time REAL NOT NULL
)"""


class LastStep(NamedTuple):
    """How far work on a project had got. With its time, it is no other copy's step of that id."""

    id: int
    time: float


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
    #: Whether it is kept for good.
    lasting: bool = field(default=False, compare=False)


def archive_of(project_id: str) -> Path:
    return home("backups") / f"{project_id}{SUFFIX}"


def add(
    project_id: str,
    source: Path,
    copy: Callable[[BlockSink], int],
    lasting: bool = False,
    quick: bool = False,
    replacing: Backup | None = None,
    reached: LastStep | None = None,
) -> Backup:
    """Store what `copy` gives, which returns the size, unless it is the newest backup already.

    Shared blocks are read back and mended, unless it has to be `quick`. A quick backup counts as
    unchecked, and never takes the place of a checked one.
    """
    path = archive_of(project_id)
    make_folder(path.parent)

    def store() -> Backup:
        with _writing(path, "rwc") as db:
            made = _add(db, path, source.resolve(), copy, quick, replacing, reached)
            db.execute("UPDATE backups SET lasting = 1 WHERE id = ? AND ?", (made.number, lasting))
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
    quick: bool,
    replacing: Backup | None,
    reached: LastStep | None,
) -> Backup:
    known = {digest for (digest,) in db.execute("SELECT digest FROM blocks")}
    parts: dict[int, tuple[bytes, int]] = {}
    sound = set(known) if quick else set()

    def keep(number: int, block: bytes) -> None:
        digest = _digest(block)
        if digest not in sound and not (digest in known and _block(db, digest) == block):
            db.execute(_NEW_BLOCK, (digest, zlib.compress(block, 1)))
        sound.add(digest)
        parts[number] = digest, len(block)

    size = copy(keep)
    blocks, left = b"", size
    while left > 0:
        digest, length = parts[len(blocks) // _DIGEST_BYTES]
        blocks, left = blocks + digest, left - length
    name = os.fsencode(source)
    latest = "SELECT blocks FROM backups WHERE source = ? ORDER BY id DESC LIMIT 1"
    if db.execute(latest, (name,)).fetchone() != (blocks,):
        db.execute(
            "INSERT INTO backups VALUES (NULL, ?, ?, ?, 0, ?)", (time.time(), name, size, blocks)
        )
        if reached:
            db.execute("INSERT INTO reached VALUES (last_insert_rowid(), 0, ?, ?)", reached)
        if replacing and replacing.path == path:
            db.execute("DELETE FROM backups WHERE id = ? AND NOT lasting", (replacing.number,))
    # A copy of a project has the same id and another source, and so its own share of backups.
    own = [backup for backup in _listed(db, path) if backup.source == source]
    if not quick:
        db.execute("UPDATE reached SET checked = 1 WHERE backup = ?", (own[0].number,))
    unchecked = {id for (id,) in db.execute("SELECT backup FROM reached WHERE NOT checked")}
    checked = [backup for backup in own if backup.number not in unchecked]
    stale = set(own) - _worth_keeping(own) - _worth_keeping(checked)
    db.executemany(
        "DELETE FROM backups WHERE id = ? AND NOT lasting", [(each.number,) for each in stale]
    )
    _drop_unused(db, known | sound)
    return own[0]


def _worth_keeping(newest_first: list[Backup]) -> set[Backup]:
    last_of_day = {backup.time.date(): backup for backup in reversed(newest_first)}
    return {*newest_first[:KEPT_LATEST], *list(last_of_day.values())[-KEPT_DAYS:]}


def _drop_unused(db: sqlite3.Connection, digests: set[bytes]) -> None:
    used = {each for (all,) in db.execute("SELECT blocks FROM backups") for each in _split(all)}
    db.executemany("DELETE FROM blocks WHERE digest = ?", zip(digests - used))
    db.execute("DELETE FROM reached WHERE backup NOT IN (SELECT id FROM backups)")


def rewrite(path: Path, change: Callable[[bytes], bytes | None]) -> None:
    """Put what `change` makes of each backup in its place, and leave no trace of what was there.

    A backup of which it makes None is deleted. One with damaged blocks is given to it empty.
    """
    with _writing(path) as db:
        db.execute("PRAGMA secure_delete = ON")
        for number, digests in db.execute("SELECT id, blocks FROM backups").fetchall():
            blocks = [_block(db, digest) for digest in _split(digests)]
            is_sound = b"".join(map(_digest, blocks)) == digests
            data = change(b"".join(blocks) if is_sound else b"")
            if data is None:
                db.execute("DELETE FROM backups WHERE id = ?", (number,))
                continue
            blocks = [data[at : at + BLOCK_BYTES] for at in range(0, len(data), BLOCK_BYTES)]
            for block in blocks:
                if _block(db, digest := _digest(block)) != block:
                    db.execute(_NEW_BLOCK, (digest, zlib.compress(block, 1)))
            db.execute(
                "UPDATE backups SET size = ?, blocks = ? WHERE id = ?",
                (len(data), b"".join(map(_digest, blocks)), number),
            )
        _drop_unused(db, {digest for (digest,) in db.execute("SELECT digest FROM blocks")})
    with explained(path), closing(connect(path)) as db:
        db.execute("VACUUM")


def newest(project_id: str, source: Path) -> tuple[Backup, LastStep] | None:
    """The last backup made at this path of which it is known how far it had got."""
    path = archive_of(project_id)
    with suppress(sqlite3.Error, WorkbenchError), _reading(path) as db:
        for backup in _listed(db, path):
            if backup.source == source.resolve():
                query = "SELECT step, time FROM reached WHERE backup = ?"
                if found := db.execute(query, (backup.number,)).fetchone():
                    return backup, LastStep(*found)
    return None


def keep_for_good(backup: Backup) -> None:
    with _writing(backup.path) as db:
        db.execute("UPDATE backups SET lasting = 1 WHERE id = ?", (backup.number,))


def note_restore(project_id: str, reached: LastStep) -> None:
    if (path := archive_of(project_id)).exists():
        with _writing(path) as db:
            db.execute("INSERT INTO restores VALUES (?, ?, ?)", (time.time(), *reached))


def restored_since(backup: Backup) -> list[LastStep]:
    """How far each backup had got that the user has restored since this one was made."""
    with _reading(backup.path) as db:
        found = db.execute(
            "SELECT step, time FROM restores"
            " WHERE restored >= (SELECT time FROM backups WHERE id = ?)",
            (backup.number,),
        )
        return [LastStep(*row) for row in found]


@contextmanager
def _writing(path: Path, mode: str = "rw") -> Iterator[sqlite3.Connection]:
    with explained(path), closing(connect(path, mode)) as db:
        db.executescript(f"{_TABLES}; BEGIN IMMEDIATE")
        yield db
        db.execute("COMMIT")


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
    found = db.execute("SELECT id, time, source, size, lasting FROM backups ORDER BY id DESC")
    return [
        Backup(
            path,
            id,
            datetime.fromtimestamp(made).astimezone(),
            Path(os.fsdecode(name)),
            size,
            bool(lasting),
        )
        for id, made, name, size, lasting in found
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
