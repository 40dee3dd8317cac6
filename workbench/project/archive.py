"""An archive is the SQLite file, in the user's own folder, that holds one project's backups.

A backup is a list of the digests of the project's blocks. Each distinct block is stored once, so a
new backup takes only the room of what has changed.
"""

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

#: A sink is called with a block's number and its bytes. The same number may come again with newer
#: bytes.
BlockSink = Callable[[int, bytes], object]

_DIGEST_BYTES = 16
_NEW_BLOCK = "REPLACE INTO blocks VALUES (?, ?)"
# In `backups`, `source` is the project's path and `blocks` is the digests of its blocks, joined. A
# `lasting` backup is never dropped. `reached` gives a backup's `LastStep`, and says whether the
# project was `checked` for damage first. A backup of an older format has no row there. `restores`
# has the last step of each backup that the user restored.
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
    """This is the last step that a project had made, which shows how far its work had got.

    Two copies of a project may each make a step with the same id, so the time tells those apart.
    """

    id: int
    time: float


@dataclass(frozen=True)
class Backup:
    #: This is the file that holds the backup.
    path: Path
    #: This is its id in that archive, or None if the file is a plain copy (see `whole_copies`).
    number: int | None
    #: This is when it was made, in the user's time zone.
    time: datetime
    #: This is where the project was at that time.
    source: Path
    #: This is the size in bytes that the restored project will have.
    size: int
    #: A lasting backup is never dropped to make room for newer ones.
    lasting: bool = field(default=False, compare=False)


def archive_of(project_id: str) -> Path:
    return home("backups") / f"{project_id}{SUFFIX}"


def add(
    project_id: str,
    source: Path,
    copy: Callable[[BlockSink], int],
    *,
    lasting: bool = False,
    quick: bool = False,
    replacing: Backup | None = None,
    reached: LastStep | None = None,
) -> Backup:
    """Store a backup and return it, or return the newest one if nothing has changed since.

    `copy` must give the project's blocks to a sink, and return its size. A block that the archive
    already has is read back and, if damaged, stored again. A `quick` backup skips that, counts as
    unchecked, and never pushes out a checked one. The backup that it is `replacing` is deleted. If
    the archive itself is damaged, it is set aside and a new one is begun.
    """
    path = archive_of(project_id)
    make_folder(path.parent)

    def store() -> Backup:
        with _writing(path, "rwc") as db:
            made = _add(
                db, path, source.resolve(), copy, quick=quick, replacing=replacing, reached=reached
            )
            if lasting:
                db.execute("UPDATE backups SET lasting = 1 WHERE id = ?", (made.number,))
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
    *,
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
    # The file may have shrunk while it was copied, so only the blocks within its final size count.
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
    # Copies of a project share its id, and so its archive. Old backups are dropped for each path
    # separately, so that work in one copy never pushes out the backups of another.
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
    used = {
        each for (joined,) in db.execute("SELECT blocks FROM backups") for each in _split(joined)
    }
    db.executemany("DELETE FROM blocks WHERE digest = ?", zip(digests - used))
    db.execute("DELETE FROM reached WHERE backup NOT IN (SELECT id FROM backups)")


def rewrite(path: Path, change: Callable[[bytes], bytes | None]) -> None:
    """Replace each backup by what `change` makes of its bytes, leaving no trace of the old ones.

    If `change` returns None, the backup is deleted. For a damaged backup, it is given empty bytes.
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
    """Return the newest backup of this path that records its last step, and that step."""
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
    """Return the last step of each backup that the user has restored since this one was made."""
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
    """Return an archive's backups, newest first, or none if it cannot be read."""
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
    """Return a function that `add` can take as its `copy`, for a file that is not changing."""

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
            path=path,
            number=id,
            time=datetime.fromtimestamp(made).astimezone(),
            source=Path(os.fsdecode(name)),
            size=size,
            lasting=bool(lasting),
        )
        for id, made, name, size, lasting in found
    ]


def _block(db: sqlite3.Connection, digest: bytes) -> bytes:
    """Return the block with this digest, or empty bytes if it is missing or damaged."""
    for (data,) in db.execute("SELECT data FROM blocks WHERE digest = ?", (digest,)):
        with suppress(zlib.error, TypeError):
            return zlib.decompress(data)
    return b""


def _digest(block: bytes) -> bytes:
    return hashlib.sha256(block).digest()[:_DIGEST_BYTES]


def _split(digests: bytes) -> list[bytes]:
    return [digests[at : at + _DIGEST_BYTES] for at in range(0, len(digests), _DIGEST_BYTES)]
