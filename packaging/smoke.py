"""Take an installed `workbench` from raw text to an exported tree, and through a sample project.

Usage: python packaging/smoke.py COMMAND [--compiled]
With --compiled it starts from an empty cache folder, and no command may have to compile.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECONDS_TO_OPEN = 60
POSTS = ("آج موسم بہت اچھا ہے۔", "میں نے 3 کتابیں پڑھیں 😂")


def smoke(command: Path, compiled: bool = False) -> None:
    with tempfile.TemporaryDirectory(prefix="میرا workbench ") as name:
        folder = Path(name)
        own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), name)
        if compiled:
            own["XDG_CACHE_HOME"] = str(folder / "cache")
        environment = os.environ | own | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": ""}

        def run(line: str) -> str:
            print(f"workbench {line}", flush=True)
            done = subprocess.run(
                [command, *line.split()],
                cwd=folder,
                env=environment,
                encoding="utf-8",
                capture_output=True,
            )
            assert not done.returncode, done.stderr
            assert not (compiled and "Compiling" in done.stderr), done.stderr
            return done.stdout

        run("--version")
        run("new sample --sample urdu")
        run("export sample --set train -o train")
        run("export sample --set dev -o dev")
        run("validate dev")
        run("train train -o model --parser arc-eager")
        run("parse model dev -o parsed")
        scores = json.loads(run("evaluate dev parsed --json"))
        assert scores["LAS"] > 50, scores

        (folder / "posts.txt").write_text("\n".join(POSTS), encoding="utf-8")
        run("new own --language Urdu --text posts.txt --borrow train")
        run("silver own --confidence 0")
        run("export own --set silver -o trees")
        trees = (folder / "trees").read_text(encoding="utf-8")
        assert trees.count("\t0\troot\t") == len(POSTS), trees
        assert all(f"# text = {post}" in trees for post in POSTS), trees
        run("parse model posts.txt -o from-text")
        run("draw trees -o tree.svg")

        loop = "bootstrap sample --strategy self --iterations 1 --batch 20 --parser arc-eager"
        before, after = json.loads(run(f"{loop} --json"))["iterations"]
        assert after["sentences"] > before["sentences"], (before, after)
        # These two need what a bundle most easily lacks: helper processes and matplotlib.
        cell = "--classifier naive-bayes --features pos --window 2x1"
        (measured,) = json.loads(run(f"classifiers train --dev dev {cell} --json"))
        assert measured["UAS"] > 30, measured
        run("analyse dev parsed --chart relations.pdf")

        if sys.platform != "linux":
            return  # Only there does XDG_DATA_HOME say where the backup goes.
        print("workbench sample", flush=True)
        with subprocess.Popen([command, "sample"], cwd=folder, env=environment) as window:
            # A backup is the window's first piece of work once the project is showing.
            deadline = time.monotonic() + SECONDS_TO_OPEN
            try:
                while not any(folder.glob("*/backups/*.backups")):
                    assert window.poll() is None, "the window closed by itself"
                    assert time.monotonic() < deadline, "the window did not open the project"
                    time.sleep(0.1)
            finally:
                window.kill()


if __name__ == "__main__":
    smoke(Path(sys.argv[1]).resolve(), compiled="--compiled" in sys.argv[2:])
