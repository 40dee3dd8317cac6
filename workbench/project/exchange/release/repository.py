"""These functions read a release's folder as it is now, and replace files in it."""

import re
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from workbench.files import atomic_write, cannot_be, read_lines
from workbench.in_use import await_free, move, remove
from workbench.project.exchange.release import metadata
from workbench.project.home import folder_for, make_folder

LICENCE_FILE, CONTRIBUTING_FILE, UNRELEASED = "LICENSE.txt", "CONTRIBUTING.md", "not-to-release"
READMES = ("README.md", "README.txt")
_ALLOWED = {*READMES, LICENCE_FILE, UNRELEASED, CONTRIBUTING_FILE, "stats.xml"}
_ALLOWED |= {".git", ".gitignore", ".gitattributes", ".travis.yml"}
#: File managers leave these hidden files, and can make them again. UD refuses them.
_LITTER = re.compile(r"\.DS_Store|\._.*|Thumbs\.db|desktop\.ini")
#: UD itself puts this on the master branch.
_EVALUATION = "eval.log"


def names_in(folder: Path) -> set[str]:
    with cannot_be("read", folder):
        return {each.name for each in folder.iterdir()} if folder.exists() else set()


def litter(folder: Path) -> set[str]:
    return {name for name in names_in(folder) if _LITTER.fullmatch(name)}


def readme_path(folder: Path) -> Path:
    paths = [folder / name for name in READMES]
    return next(filter(Path.is_file, paths), paths[0])


def readme_text(folder: Path) -> str:
    path = readme_path(folder)
    lines = read_lines(path, lone_cr=True) if path.is_file() else ()
    return "".join(f"{line}\n" for line in lines)


def stated(folder: Path) -> dict[str, str]:
    return metadata.read(readme_text(folder))


def faults(folder: Path, data_files: set[str]) -> list[str]:
    """Return what UD would refuse among the files that a release leaves as they are."""
    names, found = names_in(folder), []
    if _EVALUATION in names:
        found.append(f"{_EVALUATION} belongs to UD's master branch. Work on the dev branch.")
    if extra := sorted(names - _ALLOWED - data_files - litter(folder) - {_EVALUATION}):
        found.append(f"UD allows no other files. Move these to {UNRELEASED}/: {', '.join(extra)}.")
    if names.issuperset(READMES):
        found.append("UD allows README.md or README.txt, but not both.")
    return found


def create(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write a new folder, whole or not at all."""
    # The files are written beside the target, so that one rename puts them all in place.
    with tempfile.TemporaryDirectory(prefix=".release-", dir=folder.absolute().parent) as around:
        new = Path(around, "release")
        _replace(new, {name: data for name, data in files.items() if data is not None})
        if folder.exists():
            folder.rmdir()
        move(new, folder)


def update(folder: Path, files: Mapping[str, bytes | None]) -> Path | None:
    """Write the files that differ, and remove those that are None.

    Returns where their earlier versions are kept, if there were any.
    """
    old = {name: (folder / name).read_bytes() for name in files if (folder / name).is_file()}
    changed = {name: data for name, data in files.items() if data != old.get(name)}
    kept = None
    if replaced := [name for name in changed if name in old]:
        # One file that is open elsewhere must not leave the release half updated.
        for name in replaced:
            with cannot_be("written", folder / name):
                await_free(folder / name)
        kept = folder_for("releases", folder) / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"
        make_folder(kept)
        for name in replaced:
            shutil.copyfile(folder / name, kept / Path(name).name)
    _replace(folder, {name: data for name, data in changed.items() if data is not None})
    for name, data in changed.items():
        if data is None:
            remove(folder / name)
    return kept


def _replace(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all the files before any takes its place, so that a full disk changes nothing."""
    with ExitStack() as stack:
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(atomic_write(folder / name))
            file.write(data)
            file.flush()
