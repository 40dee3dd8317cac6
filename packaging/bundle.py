"""Build the desktop bundle of this checkout in dist/, with the libraries installed here."""

import os
import shutil
import subprocess
import sys
import sysconfig
import uuid
from pathlib import Path

from contents import CHECKOUT
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from shipped_kernels import TARGET

HERE = CHECKOUT / "packaging"
# Each system has folders of its own, since one checkout builds for Linux and, under Wine, Windows.
BUILD = CHECKOUT / "build" / sysconfig.get_platform()
DIST = CHECKOUT / "dist" / sysconfig.get_platform()


def run_python(*arguments: str | Path, **variables: str) -> None:
    """Run Python on the checkout's code, even if another copy of the workbench is installed."""
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (CHECKOUT, HERE)))}
    done = subprocess.run([sys.executable, *arguments], env=os.environ | paths | variables)
    if done.returncode:
        sys.exit(done.returncode)


def draw_icon(path: Path) -> None:
    image = QImage(512, 512, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(CHECKOUT / "resources/icons/workbench.svg")).render(painter)
    image.save(str(path))


def compile_kernels(folder: Path) -> None:
    """Compile the kernels into `folder`.

    An earlier build's kernels are kept, since numba knows which of them still hold.
    """
    folder.mkdir(parents=True, exist_ok=True)
    build = folder / f"bundle-{uuid.uuid4().hex[:12]}"
    for earlier in list(folder.iterdir()):
        earlier.rename(build)
    run_python(HERE / "compile_kernels.py", NUMBA_CACHE_DIR=str(build), **TARGET)


def main() -> None:
    compile_kernels(BUILD / "kernels")
    draw_icon(BUILD / "treebank-workbench.png")
    places = "--distpath", DIST, "--workpath", BUILD
    run_python("-m", "PyInstaller", HERE / "workbench.spec", "--noconfirm", *places)
    shutil.copy(HERE / "NOTICE.txt", DIST / "treebank-workbench")
    print(f"Built {DIST / 'treebank-workbench'}")


if __name__ == "__main__":
    main()
