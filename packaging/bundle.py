"""Build the desktop bundle in dist/, from the workbench installed beside PyInstaller."""

import ast
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import uuid
from importlib.metadata import distributions
from pathlib import Path

import PyInstaller.__main__
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from shipped_kernels import TARGET

from workbench.assets import asset

HERE = Path(__file__).resolve().parent
DIST, BUILD = HERE.parent / "dist", HERE.parent / "build"
BUNDLE = DIST / "treebank-workbench"
LICENCE_NAME = re.compile(r"licen[sc]e|copying|notice|copyright", re.IGNORECASE)


def draw_icon(path: Path) -> None:
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(asset("resources/icons/workbench.svg"))).render(painter)
    image.save(str(path))


def compile_kernels(folder: Path) -> None:
    """Compile the kernels into `folder`.

    An earlier build's kernels are kept, since numba knows which of them still hold.
    """
    folder.mkdir(parents=True, exist_ok=True)
    build = folder / f"bundle-{uuid.uuid4().hex[:12]}"
    for earlier in list(folder.iterdir()):
        earlier.rename(build)
    environment = os.environ | TARGET | {"NUMBA_CACHE_DIR": str(build)}
    subprocess.run([sys.executable, HERE / "compile_kernels.py"], env=environment, check=True)


def gather_python_licences(folder: Path) -> None:
    listed = []
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        about = package.metadata
        terms = about.get("License-Expression") or about.get("License") or "see its files"
        listed.append(f"{package.name} {package.version}: {terms.strip().splitlines()[0]}\n")
        for file in package.files or ():
            if LICENCE_NAME.search(str(file)) and file.suffix not in (".py", ".pyc"):
                target = folder / package.name / "-".join(file.parts[1:])
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), target)
    (folder / "packages.txt").write_text("".join(listed), encoding="utf-8")
    for home in (sysconfig.get_path("stdlib"), sys.base_prefix):
        for file in Path(home).glob("LICENSE.txt"):
            shutil.copy(file, folder / "Python.txt")


def gather_debian_licences(folder: Path) -> None:
    """Copy the licences of the system libraries that PyInstaller took, and the texts they cite."""
    (collected,) = ast.literal_eval((BUILD / "workbench/COLLECT-00.toc").read_text())
    taken = [
        f"*/{name}" for name, source, _ in collected if source.startswith(("/lib", "/usr/lib"))
    ]
    owners = subprocess.run(["dpkg", "--search", *taken], capture_output=True, text=True).stdout
    shutil.copytree("/usr/share/common-licenses", folder)
    for package in {line.partition(":")[0] for line in owners.splitlines()}:
        for file in Path("/usr/share/doc").glob(f"{package}/copyright"):
            shutil.copy(file, folder / f"{package}.txt")


def main() -> None:
    DIST.mkdir(exist_ok=True)
    draw_icon(icon := DIST / "treebank-workbench.png")
    compile_kernels(BUILD / "kernels")
    places = ["--distpath", str(DIST), "--workpath", str(BUILD)]
    PyInstaller.__main__.run([str(HERE / "workbench.spec"), "--noconfirm", *places])
    shutil.copy(HERE / "NOTICE.txt", BUNDLE)
    gather_python_licences(BUNDLE / "licences")
    if sys.platform == "linux":
        gather_debian_licences(BUNDLE / "licences/system")
        for file in (icon, HERE / "treebank-workbench.desktop", HERE / "add-to-menu.sh"):
            shutil.copy(file, BUNDLE)
    print(f"Built {BUNDLE}")


if __name__ == "__main__":
    main()
