"""Install the workbench outside the checkout, read-only, and run the sample project."""

import argparse
import site
import stat
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from smoke import smoke

CHECKOUT = Path(__file__).resolve().parents[1]


def pip(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *map(str, arguments)], check=True)


def make_read_only(folder: Path) -> dict[Path, int]:
    """Make a folder read-only, and return when each file in it was last changed.

    The times show any writing even where permissions do not bind, as for the root user.
    """
    paths = [path for path in folder.rglob("*") if not path.is_symlink()]
    for path in paths:
        path.chmod(path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    return {path: path.stat().st_mtime_ns for path in paths}


def check(folder: Path, git: bool, fresh: bool) -> None:
    environment = folder / "environment"
    venv.create(environment)
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    if git:
        source = f"git+{CHECKOUT.as_uri()}"
    else:
        pip("wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
        source = str(next(folder.glob("*.whl")))
    pip("--python", environment, "install", source, *([] if fresh else ["--no-deps"]))
    if not fresh:
        # A folder named in a .pth file lends its packages, but not its editable installs.
        (Path(paths["purelib"]) / "lent.pth").write_text("\n".join(site.getsitepackages()))
    before = make_read_only(environment)
    smoke(next(Path(paths["scripts"]).glob("workbench*")))
    written = {path for path, _ in make_read_only(environment).items() - before.items()}
    assert not written, f"the installation was written to: {written}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--git", action="store_true", help="install the last commit by git URL")
    parser.add_argument("--fresh", action="store_true", help="install the dependencies anew too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        check(Path(name), git=options.git, fresh=options.fresh)
    print("The installation works.")
