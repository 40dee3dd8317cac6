"""Tunings that were interrupted, kept in the cache so that they can go on."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.files import write_whole
from workbench.models import archive
from workbench.models.arrays import stored_number
from workbench.models.encoder import cache
from workbench.models.encoder.tuning.tuned import TunedEncoder

_MOST_KEPT = 4


class Unfinished(NamedTuple):
    tuned: TunedEncoder
    #: This share of the steps has been taken.
    done: float


def keep(method: str, unfinished: Unfinished) -> None:
    """`method` names all that decides a tuning, except the trees. A full disk costs only time."""
    path = _path(method, unfinished.tuned)
    with suppress(OSError, WorkbenchError):
        cache.make_folder()
        write_whole(path, [archive.pack(unfinished.tuned.state() | {"done": unfinished.done})])
        for old in _newest_first("")[_MOST_KEPT:]:
            old.unlink()


def kept(method: str) -> Iterator[Unfinished]:
    """The unfinished tunings of this method, whatever their trees, the latest first."""
    for path in _newest_first(_digest(method.encode())):
        with suppress(OSError, WorkbenchError), archive.refusing_damage(path.name):
            state = archive.read(path.read_bytes())
            yield Unfinished(TunedEncoder.restore(state), stored_number(state, "done"))


def is_any_kept() -> bool:
    return bool(_newest_first(""))


def forget(method: str, tuned: TunedEncoder) -> None:
    with suppress(OSError):
        _path(method, tuned).unlink()


def _path(method: str, tuned: TunedEncoder) -> Path:
    name = f"{_digest(method.encode())}-{_digest(tuned.trees.tobytes())}{cache.UNFINISHED}"
    return cache.cache_file().with_name(name)


def _newest_first(prefix: str) -> list[Path]:
    with suppress(OSError):
        paths = cache.cache_file().parent.glob(f"{prefix}*{cache.UNFINISHED}")
        return sorted(paths, key=lambda path: -path.stat().st_mtime_ns)
    return []


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=8).hexdigest()
