"""The libraries that the desktop bundle adds, in a folder of the user's.

The bundle carries pip, and its own libraries whole and with their metadata. So pip counts those as
installed, is held to their versions, and adds only what is missing: there is never a second numpy.
The added libraries fit those versions alone, and their folder is named after them.
"""

import hashlib
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from workbench.in_use import patiently

#: On Windows a virus scanner holds new files for a while, and their folder cannot be renamed.
_SECONDS_BETWEEN_RENAMES = (1,) * 30


class LibraryDraft(NamedTuple):
    """A place for an installation that is not yet in use."""

    scratch: Path
    pip_options: list[str]


def is_running() -> bool:
    return getattr(sys, "frozen", False)


def console_program() -> Path:
    """Return the bundle's program that takes `-m MODULE`. The window's has no standard streams."""
    return Path(sys.executable).with_stem("workbench")


def libraries_home() -> Path:
    return user_data_path("treebank-workbench") / "libraries"


def use_libraries() -> None:
    """Let the added libraries be imported, now or once they are there. The bundle's come first."""
    prefix = dict.fromkeys(("base", "platbase"), str(_libraries()))
    folders = (sysconfig.get_path(kind, vars=prefix) for kind in ("purelib", "platlib"))
    sys.path += dict.fromkeys(folders)


@contextmanager
def adding_libraries() -> Iterator[LibraryDraft]:
    """Give a draft that becomes the added libraries if the block ends without an error."""
    from workbench.files import cannot_be

    home = libraries_home()
    with cannot_be("written", home):
        home.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=home))
        try:
            pins, prefix = scratch / "pins.txt", scratch / "new"
            pins.write_text("\n".join(_pins()), encoding="utf-8")
            options = ["--prefix", str(_unlimited(prefix)), "--constraint", str(pins), "--no-user"]
            # Building from source would take a compiler and a real Python.
            yield LibraryDraft(scratch, [*options, "--only-binary", ":all:"])
            _put_in_use(prefix, scratch)
        finally:
            shutil.rmtree(_unlimited(scratch), ignore_errors=True)


def _put_in_use(prefix: Path, scratch: Path) -> None:
    """Make `prefix` the added libraries, and move all that is beside them into `scratch`.

    That is what other versions added, and what an installation left when it was killed. A folder
    is moved before it is deleted so that none is ever half there, even if Windows has it in use.
    """
    libraries = _libraries()
    for other in list(libraries.parent.iterdir()):
        if other != scratch:
            with suppress(OSError):
                other.rename(scratch / other.name)
    patiently(lambda: prefix.rename(libraries), _SECONDS_BETWEEN_RENAMES)


def _libraries() -> Path:
    fitted = " ".join([sys.implementation.cache_tag, sysconfig.get_platform(), *_pins()])
    return libraries_home() / hashlib.sha256(fitted.encode()).hexdigest()[:8]


def _pins() -> list[str]:
    """Return the bundle's own libraries, as in "numpy==2.4.6"."""
    names = sorted(path.stem.lower() for path in Path(sys.prefix).glob("*.dist-info"))
    # No added library depends on these two, so a new version of them costs no download.
    apart = ("treebank_workbench-", "pip-")
    return [name.replace("-", "==") for name in names if not name.startswith(apart)]


def _unlimited(path: Path) -> Path:
    """Lift Windows' limit of 260 characters, which the paths of PyTorch's licences would pass."""
    if sys.platform == "win32" and path.drive.endswith(":"):
        return Path(f"\\\\?\\{path}")
    return path
