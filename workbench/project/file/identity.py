"""These functions recognise a project and its state from the file's bytes, without SQLite."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.files import cannot_be

SUFFIX = ".treebank"
FORMAT = 3
APPLICATION_ID = int.from_bytes(b"TBWB")
#: These are the endings of the files that may lie beside a project. The journal is there during a
#: write, and the draft during a migration. Only format 1 used the other three.
COMPANIONS = ("-journal", "-draft", "-lock", "-wal", "-shm")
BLOCK_BYTES = 128 * 1024
#: An SQLite file begins with a header of this length.
HEADER_BYTES = 100

_MAGIC = b"SQLite format 3\0"
_STAMP = re.compile(rb"TBWB stamp ([0-9a-f]{16}) ([0-9a-f]{16}) ([0-9a-f]{16})")


class Stamp(NamedTuple):
    """A stamp names a project, its present state and the state before.

    Every transaction writes a new one. It is stored as text of a fixed length, so that a search of
    the bytes finds it even in a journal or a damaged file.
    """

    project: str
    state: str
    previous: str

    @classmethod
    def first(cls, project: str | None = None) -> "Stamp":
        return cls(project or secrets.token_hex(8), secrets.token_hex(8), "0" * 16)

    def following(self) -> "Stamp":
        return Stamp(self.project, secrets.token_hex(8), self.state)

    @property
    def text(self) -> str:
        return f"TBWB stamp {' '.join(self)}"


def find_stamp(blocks: Iterable[bytes]) -> tuple[Stamp, int] | None:
    """Return the first stamp in a file's blocks with its offset, or None if there is none."""
    start, tail = 0, b""
    for block in blocks:
        if found := _STAMP.search(tail + block):
            return Stamp(*map(bytes.decode, found.groups())), start - len(tail) + found.start()
        # The end of each block is searched again with the next, in case a stamp lies across the
        # two.
        start, tail = start + len(block), block[-64:]
    return None


def read_blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            yield block


def stamp_of(path: Path) -> Stamp | None:
    try:
        found = find_stamp(read_blocks(path)) if path.is_file() else None
    except OSError:
        return None
    return found[0] if found else None


def path_id(path: Path) -> str:
    """Return an id made from the path, for a file that has no stamp to give it one."""
    return hashlib.sha256(os.fsencode(os.path.normcase(os.path.realpath(path)))).hexdigest()[:16]


def companion(path: Path, ending: str) -> Path:
    return Path(f"{path.resolve()}{ending}")


def format_in(header: bytes) -> int:
    """Return the project's format, which SQLite's header holds as its `user_version`."""
    return int.from_bytes(header[60:64])


def is_project(path: Path) -> bool:
    """Say whether the file's header marks it as a project, even a damaged one."""
    with cannot_be("read", path):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            header = file.read(72)
    return header.startswith(_MAGIC) and int.from_bytes(header[68:]) == APPLICATION_ID


def belongs_to_project(path: Path) -> bool:
    """Say whether the path is a project or one of its companions."""
    owners = {str(path.resolve()).removesuffix(ending) for ending in COMPANIONS}
    return any(is_project(Path(owner)) for owner in owners)
