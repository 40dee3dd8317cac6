import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from workbench.errors import WorkbenchError
from workbench.project.db.database import DamagedProject
from workbench.project.entry import Split
from workbench.project.exchange.exporting import export_set
from workbench.project.file.lock import ProjectInUse
from workbench.project.guard import check_output
from workbench.project.project import Project


@pytest.fixture
def closed(project, bring, trees, tmp_path):
    bring(trees * 5, Split.TRAIN)
    project.close()
    (tmp_path / "in.conllu").unlink()
    return project.path


def test_a_closed_project_is_one_file_that_looking_does_not_change(closed, tmp_path, trees):
    before = closed.read_bytes()
    for read_only in (False, True):
        with Project.open(closed, read_only) as project:
            project.ids()
        assert list(tmp_path.iterdir()) == [closed] and closed.read_bytes() == before
    with Project.open(shutil.copy(closed, tmp_path / "copy")) as copy:
        assert len(copy.ids()) == 5 * len(trees)


def test_one_writer_at_a_time_but_anyone_may_read(project, bring, trees, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "workbench", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True)

    bring(trees[:2], Split.TRAIN)
    with pytest.raises(ProjectInUse):
        Project.open(project.path)
    assert "already open" in run("undo", project.path).stderr
    assert "2 sent" in run("export", project.path, "--set", "train", "-o", tmp_path / "o").stderr
    project.commit("Remove", removed=[1])
    assert "1 sent" in run("export", project.path, "--set", "train", "-o", tmp_path / "o").stderr


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"# text = not a project\n",
        lambda data: data[: len(data) // 2],
        lambda data: data[:100] + bytes(len(data) - 100),
        lambda data: data[:-40_000] + b"\xff" * 40_000,
        lambda data: data.replace(b"\tnsubj\t", b"\tcsubj\t"),
        lambda data: data.replace(b"TABLE versions", b"TABLE \xffersions"),
    ],
)
def test_a_damaged_project_is_refused_and_left_alone(closed, damage):
    data = damage(closed.read_bytes())
    closed.write_bytes(data)
    with pytest.raises(DamagedProject, match="100%"):
        Project.open(closed)
    assert closed.read_bytes() == data and list(closed.parent.iterdir()) == [closed]


def test_a_newer_project_is_refused_and_left_alone(closed):
    with closing(sqlite3.connect(closed)) as db:
        db.execute("PRAGMA user_version = 99")
    data = closed.read_bytes()
    with pytest.raises(WorkbenchError, match="newer"):
        Project.open(closed)
    assert closed.read_bytes() == data


def test_a_full_disk_loses_nothing(project, bring, trees):
    bring(trees[:2], Split.TRAIN)
    with project.transaction() as db:
        db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(WorkbenchError, match="disk is full"):
        bring(trees * 5, Split.POOL)
    assert project.ids() == [1, 2]
    with project.transaction() as db:
        db.execute("PRAGMA max_page_count = 1000000")
    assert bring(trees, Split.POOL).counts.total() == len(trees)


def test_a_read_only_project_can_be_read_but_not_opened_for_editing(closed, monkeypatch):
    # Permissions do not bind an administrator, who may be running the tests.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(WorkbenchError, match="read-only"):
        Project.open(closed)
    with Project.open(closed, read_only=True) as project:
        assert project.ids()
        assert list(closed.parent.iterdir()) == [closed]


def test_a_job_that_outlives_its_project_gets_a_message(project, bring, trees):
    bring(trees, Split.TRAIN)
    entries = list(project.entries()) * 30

    def interrupted():
        yield from entries
        project.close()

    with pytest.raises(WorkbenchError, match="closed"):
        project.extend("Import", interrupted())
    with Project.open(project.path) as again:
        assert len(again.ids()) == len(trees)


def test_output_never_takes_the_place_of_a_project_or_an_input(project, tmp_path):
    Project.create(other := tmp_path / "other.conllu").close()
    for output in (project.path, other, tmp_path / f"{project.path.name}-wal"):
        with pytest.raises(WorkbenchError, match="overwrite a project"):
            export_set(project, "train", output)
    with pytest.raises(WorkbenchError, match="already exists"):
        Project.create(other)
    (source := tmp_path / "a").write_text("x")
    (tmp_path / "b").hardlink_to(source)
    with pytest.raises(WorkbenchError, match="also an input"):
        check_output(tmp_path / "b", source)
