"""Take an installed `workbench` through the sample project: python packaging/smoke.py COMMAND"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECONDS_TO_OPEN = 60


def smoke(command: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="میرا workbench ") as name:
        folder = Path(name)
        own = dict.fromkeys(("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), name)
        environment = os.environ | own | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": ""}

        def run(line: str) -> str:
            print(f"workbench {line}", flush=True)
            return subprocess.check_output(
                [command, *line.split()], cwd=folder, env=environment, encoding="utf-8"
            )

        run("--version")
        run("new sample --sample urdu")
        run("export sample --set train -o train")
        run("export sample --set dev -o dev")
        run("validate dev")
        run("train train -o model --parser arc-eager")
        run("parse model dev -o parsed")
        scores = json.loads(run("evaluate dev parsed --json"))
        assert scores["LAS"] > 50, scores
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
                while not any(folder.glob("*/backups/*/*.treebank")):
                    assert window.poll() is None, "the window closed by itself"
                    assert time.monotonic() < deadline, "the window did not open the project"
                    time.sleep(0.1)
            finally:
                window.kill()


if __name__ == "__main__":
    smoke(Path(sys.argv[1]).resolve())
