"""The licences of everything in the bundle. The build stops if a file's terms are not known."""

import json
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path, PurePath
from typing import NamedTuple

from contents import CHECKOUT, PROJECT, QT, name_of

#: These are the terms of the parts that come without them.
TERMS = Path(__file__).with_name("terms")
_LICENCE_NAME = re.compile(r"licen[sc]e|copying|notice|copyright", re.IGNORECASE)
_MICROSOFT_RUNTIME = re.compile(r"(vcruntime|msvcp|vcomp|concrt|ucrtbase|api-ms-).*\.dll", re.I)


class Part(NamedTuple):
    """Something in the bundle that has terms of its own."""

    name: str
    about: str
    licences: tuple[Path, ...]


def gather(files: Iterable[Path], folder: Path) -> None:
    """Fill `folder` with the licences of the parts that these files belong to, and list those."""
    parts = _parts_of({file.resolve() for file in files})
    if bare := [part.name for part in parts if not part.licences]:
        sys.exit(f"These come with no licence: {', '.join(bare)}. Put each one's in {TERMS}.")
    shutil.rmtree(folder, ignore_errors=True)
    for part in parts:
        (folder / part.name).mkdir(parents=True, exist_ok=True)
        for file in part.licences:
            shutil.copyfile(file, _free_name(folder / part.name / file.name))
    lines = [f"{part.name}: {part.about}\n" for part in parts]
    (folder / "parts.txt").write_text("".join(lines), encoding="utf-8")


def _parts_of(files: set[Path]) -> list[Part]:
    """Ask each kind of owner in turn for the files that no earlier one has claimed."""
    owners: dict[Path, Part] = {}
    for claim in (_pypi, _conda, _debian, _microsoft, _python, _own):
        owners |= claim(files - owners.keys())
    if unknown := sorted(map(str, files - owners.keys())):
        sys.exit("\n".join(["The licence of these files is not known:", *unknown]))
    parts = {part.name.lower(): part for part in (*owners.values(), _python_itself())}
    return [parts[name] for name in sorted(parts)]


def _pypi(files: set[Path]) -> dict[Path, Part]:
    owners = {}
    for library in distributions():
        name, home = name_of(library), Path(str(library.locate_file(""))).resolve()
        listed = library.files or []
        if name != PROJECT["project"]["name"] and (taken := files & {home / f for f in listed}):
            own = [home / file for file in listed if _is_licence(file)]
            kept = _kept("Qt" if name in QT else name)
            about = f"{library.version}, from PyPI; {_terms_of(library)}"
            owners |= dict.fromkeys(taken, Part(name, about, (*own, *kept)))
    return owners


def _is_licence(file: PurePath) -> bool:
    return bool(_LICENCE_NAME.search(str(file))) and file.suffix not in (".py", ".pyc")


def _terms_of(library: Distribution) -> str:
    terms = library.metadata.get("License-Expression") or library.metadata.get("License") or ""
    return terms if terms and "\n" not in terms else "see its files"


def _conda(files: set[Path]) -> dict[Path, Part]:
    """If Python is conda's, each of its native libraries is a package of its own."""
    owners = {}
    for record in Path(sys.base_prefix).glob("conda-meta/*.json"):
        package = json.loads(record.read_text(encoding="utf-8"))
        if package["name"] == "python":
            continue
        taken = files & {Path(sys.base_prefix, file).resolve() for file in package["files"]}
        found = Path(package["link"]["source"], "info/licenses").rglob("*")
        licences = (*filter(Path.is_file, found), *_kept(package["name"]))
        about = f"{package['version']}, from conda; {package.get('license', 'see its files')}"
        owners |= dict.fromkeys(taken, Part(package["name"], about, licences))
    return owners


def _debian(files: set[Path]) -> dict[Path, Part]:
    system = [file for file in files if file.as_posix().startswith(("/lib", "/usr/lib"))]
    if not system or not shutil.which("dpkg"):
        return {}
    # dpkg may know a file by its place in /lib, which is a link to /usr/lib.
    patterns = ["*" + file.as_posix().removeprefix("/usr") for file in system]
    answer = subprocess.run(["dpkg", "--search", *patterns], capture_output=True, text=True).stdout
    owners = {}
    for package, file in re.findall(r"(?m)^([a-z0-9.+-]+)[:,].* (/.+)$", answer):
        notices = list(Path("/usr/share/doc").glob(f"{package}/copyright"))
        text = "".join(notice.read_text(encoding="utf-8") for notice in notices)
        cited = [each for each in Path("/usr/share/common-licenses").iterdir() if str(each) in text]
        about = "from Debian or Ubuntu; see its files"
        owners[Path(file).resolve()] = Part(package, about, (*notices, *cited))
    return {file: part for file, part in owners.items() if file in files}


def _microsoft(files: set[Path]) -> dict[Path, Part]:
    part = Part("Microsoft", "the runtime of Visual C++; see its files", _kept("Microsoft"))
    return {file: part for file in files if _MICROSOFT_RUNTIME.fullmatch(file.name)}


def _python(files: set[Path]) -> dict[Path, Part]:
    home, part = Path(sys.base_prefix).resolve(), _python_itself()
    return {
        file: part
        for file in files
        if file.is_relative_to(home) and "site-packages" not in file.parts
    }


def _python_itself() -> Part:
    homes = {Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)}
    own = [file for home in homes for file in home.glob("LICENSE*.txt")]
    return Part("Python", f"{sys.version.split()[0]}; PSF-2.0", (*own, *_kept("Python")))


def _own(files: set[Path]) -> dict[Path, Part]:
    about = f"{PROJECT['project']['version']}, with its manual, icons and sample data; MIT"
    part = Part(PROJECT["project"]["name"], about, (CHECKOUT / "LICENSE",))
    return {
        file: part
        for file in files
        if (file.is_relative_to(CHECKOUT) and "site-packages" not in file.parts)
        or any(name.startswith("treebank_workbench-") for name in file.parts)
    }


def _kept(name: str) -> tuple[Path, ...]:
    return tuple(sorted((TERMS / name).glob("*")))


def _free_name(path: Path) -> Path:
    """Number a file if its name is taken: numpy alone has a dozen that are called LICENSE."""
    taken = {other.name.lower() for other in path.parent.iterdir()}
    name, number = path.name, 1
    while name.lower() in taken:
        number += 1
        name = f"{path.stem}-{number}{path.suffix}"
    return path.with_name(name)
