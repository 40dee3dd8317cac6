"""The wrong kind of file, in or out, gets one sentence and changes nothing."""

import os
import shutil
import subprocess
import sys

import pytest

from workbench.assets import asset
from workbench.cli.main import main
from workbench.project.project import Project


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(asset("sample_data/english/dev.conllu"), "trees")
    (tmp_path / "empty").write_text("\n")
    (tmp_path / "folder").mkdir()
    Project.create(tmp_path / "project").close()

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(line):
        before = contents()
        monkeypatch.setattr(sys, "argv", ["workbench", *line.split()])
        with pytest.raises(SystemExit, match="1"):
            main()
        assert contents() == before
        printed = capsys.readouterr()
        assert not printed.out
        return printed.err

    return run


@pytest.mark.parametrize(
    "line",
    [
        "tokenize project -o out",
        "evaluate trees project",
        "crossval project",
        "simulate model project",
    ],
)
def test_a_project_is_not_mistaken_for_text_in_another_encoding(refusal, line):
    assert refusal(line) == "Error: project is a project. Export from it, and use that file.\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tokenize trees -o out", "trees: this is CoNLL, not raw text"),
        ("validate empty", "empty: the file has no sentences"),
        ("train trees -o folder", "folder: cannot be written"),
        (f"import project {'n' * 300} --as pool", "n: "),
        (f"analyse project {'n' * 300}", "n: "),
    ],
)
def test_the_first_thing_said_is_the_cause(refusal, line, cause):
    assert cause in refusal(line).splitlines()[0]


def test_a_read_only_output_is_kept(refusal, monkeypatch):
    # The superuser may write anywhere, so permissions are played.
    monkeypatch.setattr(os, "access", lambda path, mode: (str(path), mode) != ("trees", os.W_OK))
    assert "trees: cannot be written (it is read-only)" in refusal("tokenize empty -o trees")


def test_the_file_that_stdout_goes_to_is_not_replaced(tmp_path):
    (earlier := tmp_path / "all.conllu").write_text("earlier work")
    posts = asset("sample_data/english/raw.txt")
    with earlier.open("a") as stdout:
        command = [sys.executable, "-m", "workbench", "tokenize", posts, "-o", earlier]
        assert subprocess.run(command, stdout=stdout).returncode == 1
    assert earlier.read_text() == "earlier work"


def test_a_closed_pipe_ends_the_command_quietly():
    command = ["search", asset("sample_data/english/dev.conllu"), "the", "--count"]
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as stdout:
        ended = subprocess.run(
            [sys.executable, "-m", "workbench", *command],
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": ""},
        )
    assert (ended.returncode, ended.stderr) == (1, b"")


def test_a_mistyped_command_is_named(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["workbench", "evalute", "gold", "system"])
    with pytest.raises(SystemExit, match="2"):
        main()
    assert "No such command 'evalute'" in capsys.readouterr().err
