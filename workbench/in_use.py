"""Waiting for a file that another program has open.

Windows refuses to replace, rename or delete such a file. A virus scanner or a sync client lets go
after a moment, but an editor may not. Other systems refuse nothing, so there these never wait.
"""

import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

#: These are the pauses between tries, in seconds. They come to about two.
_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)
# Windows says only "access denied", which may also mean that the user lacks a permission.
_IN_USE = "another program seems to have it open; close it there and try again"


def patiently(act: Callable[[], T], pauses: Sequence[float] = _PAUSES) -> T:
    """Call `act`, and call it again for a short while if it fails on a file that is in use."""
    for pause in pauses:
        try:
            return act()
        except OSError as error:
            if not _is_in_use(error):
                raise
        time.sleep(pause)
    return act()


def move(source: Path, target: Path) -> None:
    patiently(lambda: source.rename(target))


def remove(path: Path) -> None:
    """Delete a file, if it is there."""
    patiently(lambda: path.unlink(missing_ok=True))


def await_free(path: Path) -> None:
    """Raise the `OSError` that replacing this file would, if another program keeps it open."""
    if sys.platform == "win32" and path.is_file():
        # Giving a file its own name changes nothing, and needs the same right.
        move(path, path)


def cause_of(error: OSError) -> str:
    """Say why a file could not be used, in words that fit into a message."""
    return _IN_USE if _is_in_use(error) else error.strerror or str(error)


def _is_in_use(error: OSError) -> bool:
    if sys.platform != "win32" or not isinstance(error, PermissionError):
        return False
    # A failed rename names two paths, and the second exists only if it was to be replaced.
    found = [Path(name) for name in (error.filename, error.filename2) if isinstance(name, str)]
    found = [path for path in found if path.exists()]
    if not found or not os.access(found[-1], os.W_OK):
        return False
    # Windows gives the same error for opening a folder as if it were a file.
    return found[-1].is_file() or (error.filename2 is not None and len(found) == 1)
