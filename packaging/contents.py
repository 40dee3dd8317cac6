"""What goes into the bundle.

PyInstaller would take only the modules that the workbench imports. But the libraries that are
added later import others, so Python's and every bundled library's are taken whole.
"""

import os
import pkgutil
import re
import sys
import sysconfig
import tomllib
from collections.abc import Iterable, Iterator
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))
#: Nothing that is added later uses Qt, most of which is not needed.
QT = ("pyside6-essentials", "shiboken6")
#: A module that is imported by `import_module` may have hyphens, as rich's tables of letters do.
_NAME = re.compile(r"[\w-]+")
_CPP_RUNTIME = re.compile(r"(msvcp|vcruntime)140(_(\d|atomic_wait|threads))?\.dll", re.IGNORECASE)
_TESTS = {"test", "tests", "conftest"}
_UNWANTED_STANDARD = {
    *("tkinter", "_tkinter", "turtle", "turtledemo", "idlelib"),
    *("curses", "_curses", "_curses_panel", "readline", "dbm", "_dbm", "_gdbm", "nis"),
    *("distutils", "ensurepip", "lib2to3", "antigravity", "this"),
}


def name_of(library: Distribution) -> str:
    return canonicalize_name(library.name)


def libraries() -> list[Distribution]:
    """Return the workbench's dependencies and theirs, and pip, which adds the encoder's."""
    found: dict[str, Distribution] = {}

    def add(requirements: Iterable[str], extras: set[str]) -> None:
        for wanted in map(Requirement, requirements):
            marker = wanted.marker
            if not marker or any(marker.evaluate({"extra": extra}) for extra in {"", *extras}):
                library = distribution(wanted.name)
                if name_of(library) not in found or wanted.extras:
                    found[name_of(library)] = library
                    add(library.requires or (), wanted.extras)

    add([*PROJECT["project"]["dependencies"], "pip"], set())
    return list(found.values())


def modules() -> list[str]:
    """Return the modules of the workbench, of its libraries and of Python, without their tests."""
    own = [path.relative_to(CHECKOUT) for path in (CHECKOUT / "workbench").rglob("*.py")]
    theirs = [file for each in libraries() if name_of(each) not in QT for file in each.files or ()]
    return sorted({*_module_names([*own, *theirs]), *_standard_modules()})


def left_out() -> list[str]:
    """Return what must stay out even if a library can use it: all else that is installed here."""
    taken = {module.partition(".")[0] for module in modules()} | {"PySide6", "shiboken6"}
    files = [file for library in distributions() for file in library.files or ()]
    installed = {module.partition(".")[0] for module in _module_names(files)}
    return sorted((installed - taken) | (_UNWANTED_STANDARD & sys.stdlib_module_names))


def assets() -> list[tuple[str, str]]:
    """Return the folders that the wheel has beside the code, each with its place in the bundle."""
    places = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    return [(str(CHECKOUT / folder), place) for folder, place in places.items()]


def cpp_runtime() -> list[tuple[str, str]]:
    """Return Microsoft's C++ runtime, on Windows, each file with its place in the bundle.

    PyTorch needs more of it than the bundle does, and only an administrator could install it.
    """
    if sys.platform != "win32":
        return []
    for folder in (Path(sys.base_prefix), Path(os.environ["SYSTEMROOT"], "System32")):
        if (folder / "msvcp140_atomic_wait.dll").exists():
            files = filter(_CPP_RUNTIME.fullmatch, (file.name for file in folder.iterdir()))
            return [(str(folder / name), ".") for name in files]
    sys.exit("Install Microsoft's Visual C++ Redistributable, part of which the bundle carries.")


def _standard_modules() -> Iterator[str]:
    folder = Path(sysconfig.get_path("stdlib"))
    here = {module.name for module in pkgutil.iter_modules()}
    for name in (sys.stdlib_module_names & here) - _UNWANTED_STANDARD:
        yield name
        yield from _module_names(path.relative_to(folder) for path in (folder / name).rglob("*.py"))


def _module_names(files: Iterable[PurePath]) -> Iterator[str]:
    for file in files:
        if file.name.endswith((".py", *EXTENSION_SUFFIXES)):
            parts = [*file.parts[:-1], file.name.partition(".")[0]]
            if all(map(_NAME.fullmatch, parts)) and not _TESTS.intersection(parts):
                yield ".".join(parts).removesuffix(".__init__")
