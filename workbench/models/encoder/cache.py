"""What encoders made of the sentences that they have read, kept between runs up to a fixed size."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from platformdirs import user_cache_path

from workbench.files import cannot_be
from workbench.progress import Progress
from workbench.wording import sized

if TYPE_CHECKING:
    from workbench.models.arrays import Array

Text = TypeVar("Text", str, tuple[str, ...])

MAX_BYTES = 1_000_000_000
#: This is part of every key. Change it when the same sentence would get other values.
_VERSION = 1
_SENTENCES_PER_STEP = 48

#: An interrupted tuning is kept beside the vectors, in a file whose name ends so.
UNFINISHED = ".tuning"

_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, stored REAL, data BLOB);
CREATE INDEX IF NOT EXISTS by_age ON vectors (stored);
"""


def cache_file() -> Path:
    return user_cache_path("treebank-workbench") / "encoder" / "vectors.sqlite"


def make_folder() -> None:
    # Vectors give away much of the text, so other users of the computer may not read them.
    cache_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)


def describe_cache() -> str:
    size = sum(file.stat().st_size for file in _files())
    return f"The sentences it has read take {sized(size)} of a cache of {sized(MAX_BYTES)}."


def clear_cache() -> None:
    for file in _files():
        with cannot_be("removed", file):
            file.unlink(missing_ok=True)


def recall(
    reader: object,
    sentences: Sequence[Text],
    *,
    size: Callable[[Text], int],
    read: "Callable[[Sequence[Text]], list[Array]]",
    progress: Progress,
) -> "list[Array]":
    """A flat array of `size` float16 values for each sentence, from the cache or else `read`.

    `reader` is a JSON value that tells this way of reading from all others.
    """
    import numpy as np

    keys = [hashlib.sha256(json.dumps([_VERSION, reader, s]).encode()).digest() for s in sentences]
    found = fetch(keys)
    missing = {
        key: sentence
        for key, sentence in zip(keys, sentences, strict=True)
        if len(found.get(key, b"")) != 2 * size(sentence)
    }
    # Sentences of like length are read together, so that little is spent on padding.
    waiting = sorted(missing, key=lambda key: sum(map(len, missing[key])))
    for first in range(0, len(waiting), _SENTENCES_PER_STEP):
        progress.step(first / len(waiting), "Reading the sentences with the encoder")
        step = waiting[first : first + _SENTENCES_PER_STEP]
        made = read([missing[key] for key in step])
        fresh = {key: values.tobytes() for key, values in zip(step, made, strict=True)}
        keep(fresh)
        found.update(fresh)
    return [np.frombuffer(found.get(key, b""), np.float16) for key in keys]


def fetch(keys: Sequence[bytes]) -> dict[bytes, bytes]:
    found: dict[bytes, bytes] = {}
    with _failures_ignored(), _connection() as database:
        for key in keys:
            found.update(database.execute("SELECT key, data FROM vectors WHERE key = ?", [key]))
    return found


def keep(vectors: Mapping[bytes, bytes]) -> None:
    """Store these, and drop the oldest to make room."""
    with _failures_ignored(), _connection() as database, database:
        rows = [(key, time.time(), data) for key, data in vectors.items()]
        database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        oldest = "DELETE FROM vectors WHERE rowid = (SELECT rowid FROM vectors ORDER BY stored)"
        while database.execute(used).fetchone()[0] > MAX_BYTES:
            if not database.execute(oldest).rowcount:
                break


def _files() -> list[Path]:
    folder = cache_file().parent
    return [*folder.glob(f"{cache_file().name}*"), *folder.glob(f"*{UNFINISHED}")]


def _failures_ignored() -> suppress:
    """A full disk or a damaged cache must cost only time: the vectors can be made again."""
    return suppress(OSError, sqlite3.Error)


@contextmanager
def _connection() -> Iterator[sqlite3.Connection]:
    make_folder()
    with closing(sqlite3.connect(cache_file())) as database:
        database.executescript(_SCHEMA)
        yield database
