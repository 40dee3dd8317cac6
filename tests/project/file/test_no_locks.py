"""A project on a network share that cannot lock files."""

import errno
import sqlite3
from contextlib import closing

import pytest

from tests.project.file.test_file import crash, note_in
from workbench.errors import WorkbenchError
from workbench.project import backups
from workbench.project.db.migrations import opening
from workbench.project.entry import Split
from workbench.project.opening import open_writable_if_possible
from workbench.project.project import Project


@pytest.fixture
def path(project, bring, trees):
    bring(trees, Split.TRAIN)
    project.put("note", "saved")
    project.close()
    return project.path


@pytest.fixture
def lose_locks(monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    return lambda: monkeypatch.setattr("workbench.project.file.lock._lock", refuse)


def test_it_is_read_backed_up_and_left_as_it_is(path, trees, lose_locks, tmp_path):
    lose_locks()
    before = path.read_bytes()
    with open_writable_if_possible(path, print) as project:
        assert len(list(project.entries())) == len(trees)
        backup = backups.back_up(project)
    assert note_in(backups.restore(backup, path, tmp_path / "restored")) == "saved"
    assert path.read_bytes() == before


def test_it_is_never_written_or_made_there(path, lose_locks, tmp_path):
    lose_locks()
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(WorkbenchError, match="cannot lock files"):
        Project.open(path)
    with pytest.raises(WorkbenchError, match="cannot lock files"):
        Project.create(tmp_path / "new.treebank")
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_a_write_that_was_cut_short_is_neither_shown_nor_undone(project, path, lose_locks):
    crash(project)
    lose_locks()
    with pytest.raises(WorkbenchError, match="together with its -journal file"):
        note_in(path)
    assert b"half written" in path.read_bytes()


def test_it_is_read_again_if_another_computer_writes_meanwhile(path, lose_locks, monkeypatch):
    read = opening.read

    def read_during_a_write(path):
        monkeypatch.setattr(opening, "read", read)
        found = read(path)
        with closing(sqlite3.connect(path)) as other, other:
            other.execute("UPDATE preferences SET value = '\"theirs\"' WHERE key = 'note'")
        return found

    lose_locks()
    monkeypatch.setattr(opening, "read", read_during_a_write)
    assert note_in(path) == "theirs"
