"""What the program loads at its start, and Ctrl+C meanwhile."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

INTERRUPTED = """
import signal, sys

def interrupt(event, details):
    if event == "import" and details[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(interrupt)
from workbench.__main__ import main
main()
"""


@pytest.mark.parametrize("module", ["typer", "shiboken6", "workbench.gui.shell.window"])
def test_ctrl_c_at_the_start_prints_nothing(module):
    command = [sys.executable, "-c", INTERRUPTED.format(module=module)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, "")


def test_the_window_shows_before_the_numerical_libraries_are_imported():
    script = "import sys, workbench.gui.shell.window; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "numba", "matplotlib"} & set(done.stdout.split())


def test_the_version_is_the_checkouts_even_if_an_older_one_was_installed(run, monkeypatch):
    monkeypatch.setattr("importlib.metadata.version", lambda name: "0.0.1")
    declared = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    assert run("--version").out == f"Treebank Workbench {declared['project']['version']}\n"
