"""Take an installed `workbench` from raw text to an exported tree, and through a sample project."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import docx
import openpyxl

SECONDS_TO_OPEN = 120
POSTS = ("آج موسم بہت اچھا ہے۔", "میں نے 3 کتابیں پڑھیں 😂")
_USER_FOLDERS = ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME")


class Trial:
    """Runs the workbench in a folder that is also the user's, so that it starts with nothing."""

    def __init__(self, command: Path, folder: Path, is_bundle: bool) -> None:
        self.command, self.folder, self.is_bundle = command, folder, is_bundle
        own = dict.fromkeys((*_USER_FOLDERS, "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(folder))
        if is_bundle:
            own["XDG_CACHE_HOME"] = str(folder / "cache")
        self.environment = os.environ | own | {"QT_QPA_PLATFORM": "offscreen", "PYTHONPATH": ""}

    def run(self, line: str, given: str = "") -> str:
        print(f"workbench {line}", flush=True)
        done = subprocess.run(
            [self.command, *line.split()],
            input=given,
            cwd=self.folder,
            env=self.environment,
            encoding="utf-8",
            capture_output=True,
        )
        assert not done.returncode, done.stderr
        assert not (self.is_bundle and "Compiling" in done.stderr), done.stderr
        return done.stdout


def smoke(command: Path, is_bundle: bool = False, best: bool = False) -> None:
    with tempfile.TemporaryDirectory(prefix="میرا workbench ", ignore_cleanup_errors=True) as name:
        trial = Trial(command, Path(name), is_bundle)
        train_on_the_sample(trial)
        go_from_text_to_trees(trial)
        read_office_files(trial)
        run_experiments(trial)
        if is_bundle:
            run_modules(trial)
        if best:
            add_best(trial)
        open_the_window(trial)
    print("It all works.")


def train_on_the_sample(trial: Trial) -> None:
    trial.run("--version")
    trial.run("new sample --sample urdu")
    trial.run("export sample --set train -o train")
    trial.run("export sample --set dev -o dev")
    trial.run("validate dev")
    trial.run("train train -o model --parser arc-eager")
    parse_dev(trial, "model", "parsed")


def parse_dev(trial: Trial, model: str, output: str) -> None:
    trial.run(f"parse {model} dev -o {output}")
    scores = json.loads(trial.run(f"evaluate dev {output} --json"))
    assert scores["LAS"] > 50, scores


def go_from_text_to_trees(trial: Trial) -> None:
    (trial.folder / "posts.txt").write_text("\n".join(POSTS), encoding="utf-8")
    trial.run("new own --language Urdu --text posts.txt --borrow train")
    trial.run("silver own --confidence 0")
    trial.run("export own --set silver -o trees")
    trees = (trial.folder / "trees").read_text(encoding="utf-8")
    assert trees.count("\t0\troot\t") == len(POSTS), trees
    assert all(f"# text = {post}" in trees for post in POSTS), trees
    trial.run("parse model posts.txt -o from-text")
    trial.run("draw trees -o tree.svg")


def read_office_files(trial: Trial) -> None:
    """These need python-docx and openpyxl, and ICU to find where the first sentence ends."""
    document, book = docx.Document(), openpyxl.Workbook()
    document.add_paragraph(" ".join(POSTS))
    document.save(str(trial.folder / "story.docx"))
    for row in ("text", *POSTS):
        book.active.append([row])
    book.save(trial.folder / "posts.xlsx")
    for line in ("tokenize story.docx --layout paragraphs", "tokenize posts.xlsx --column text"):
        trial.run(f"{line} -o sentences")
        sentences = (trial.folder / "sentences").read_text(encoding="utf-8")
        assert all(f"# text = {post}\n" in sentences for post in POSTS), sentences


def run_experiments(trial: Trial) -> None:
    loop = "bootstrap sample --strategy self --iterations 1 --batch 20 --parser arc-eager"
    before, after = json.loads(trial.run(f"{loop} --json"))["iterations"]
    assert after["sentences"] > before["sentences"], (before, after)
    # These two need what a bundle most easily lacks: helper processes and matplotlib.
    cell = "--classifier naive-bayes --features pos --window 2x1"
    (measured,) = json.loads(trial.run(f"classifiers train --dev dev {cell} --json"))
    assert measured["UAS"] > 30, measured
    trial.run("analyse dev parsed --chart relations.pdf")


def run_modules(trial: Trial) -> None:
    """The encoder's process is started like this, and pip must see the bundle's libraries."""
    assert trial.run("-m base64", given="trees").strip() == "dHJlZXM="
    assert "numpy==" in trial.run("-m pip list --format freeze")


def add_best(trial: Trial) -> None:
    trial.run("encoder install")
    trial.run("train train -o best --parser best --set tuning_epochs=2")
    parse_dev(trial, "best", "parsed-by-best")


def open_the_window(trial: Trial) -> None:
    program = trial.command
    if trial.is_bundle and sys.platform != "linux":
        program = program.with_stem("Treebank Workbench")
    print(f"{program.name} sample", flush=True)
    with subprocess.Popen([program, "sample"], cwd=trial.folder, env=trial.environment) as window:
        deadline = time.monotonic() + SECONDS_TO_OPEN

        def wait_until(what: str, has_happened: Callable[[], bool]) -> None:
            while not has_happened():
                assert window.poll() is None, "the window closed by itself"
                assert time.monotonic() < deadline, f"the window did not {what}"
                time.sleep(0.1)

        try:
            # A backup is the window's first piece of work once the project is showing.
            wait_until("open the project", lambda: any(trial.folder.glob("**/backups/*.backups")))
            if trial.is_bundle and sys.platform != "darwin":
                wait_until("take the double click", lambda: str(program) in double_click(trial))
        finally:
            window.kill()


def double_click(trial: Trial) -> str:
    """Return what the system has been told to run for a project."""
    try:
        if sys.platform == "win32":
            import winreg

            key = r"Software\Classes\TreebankWorkbench.Project\shell\open\command"
            return winreg.QueryValue(winreg.HKEY_CURRENT_USER, key)
        return (trial.folder / "applications/treebank-workbench.desktop").read_text("utf-8")
    except FileNotFoundError:
        return ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", type=Path, help="the path of `workbench`")
    parser.add_argument("--bundle", action="store_true", help="check what only a bundle does too")
    parser.add_argument("--best", action="store_true", help="download and train Best too")
    options = parser.parse_args()
    smoke(options.command.resolve(), is_bundle=options.bundle, best=options.best)
