"""These functions keep the user's name, which each step records, and tidy colleagues' names."""

import getpass
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_config_path

from workbench.errors import WorkbenchError
from workbench.files import cannot_be, write_whole

LONGEST_NAME = 100


def name_of(typed: str, known: Iterable[str] = ()) -> str:
    """Return a typed name in the form in which it is stored.

    If it differs from a `known` name only in letter case, the known spelling is returned.
    """
    name = " ".join(unicodedata.normalize("NFC", typed.encode(errors="replace").decode()).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise WorkbenchError(f"A name must have from 1 to {LONGEST_NAME} characters.")
    spellings = list(known)
    alike = (each for each in spellings if each.casefold() == name.casefold())
    return name if name in spellings else next(alike, name)


def own_name() -> str:
    """Return the name that the user gave, or else that of their account on this computer."""
    with suppress(OSError, UnicodeError, WorkbenchError):
        return name_of(_file().read_text(encoding="utf-8-sig"))
    with suppress(OSError, KeyError, ImportError, WorkbenchError):
        return name_of(getpass.getuser())
    return ""


def set_own_name(typed: str) -> str:
    name, path = name_of(typed), _file()
    with cannot_be("made", path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, [name.encode()])
    return name


def _file() -> Path:
    return user_config_path("treebank-workbench") / "name.txt"
