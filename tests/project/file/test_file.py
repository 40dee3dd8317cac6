"""What users and other programs do to the file of an open, or crashed, project."""

import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import PureWindowsPath

import pytest

from tests.systems import moves_open_files
from workbench.files import atomic_write
from workbench.project import backups
from workbench.project.db.database import ProjectGone
from workbench.project.entry import Split
from workbench.project.file.connection import uri
from workbench.project.file.lock import ProjectInUse
from workbench.project.project import Project

# Dies with some of a write in the file, and the rest undone only in the journal.
CRASH = """
import os, sys, pathlib
from workbench.project.project import Project
project = Project.open(pathlib.Path(sys.argv[1]))
project.put("note", "saved")
with project.transaction() as db:
    db.execute("PRAGMA cache_size = 1")
    db.execute("PRAGMA cache_spill = 1")
    db.execute("UPDATE versions SET conllu = 'half written'")
    project.put("note", "x" * 1_000_000)
    os._exit(0)
"""


def note_in(path, read_only=True):
    with Project.open(path, read_only) as project:
        return project.get("note")


def workbench(*arguments, **options):
    command = [sys.executable, "-m", "workbench", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)


@pytest.fixture
def older(project, bring, trees, tmp_path):
    """A copy from before the open project's last edit."""
    bring(trees, Split.TRAIN)
    project.put("note", "old")
    copy = shutil.copy(project.path, tmp_path / "older")
    project.put("note", "new")
    return copy


def crash(project):
    project.close()
    subprocess.run([sys.executable, "-c", CRASH, project.path], check=True)
    assert b"half written" in project.path.read_bytes()


def test_a_copy_of_an_open_project_has_every_edit(project, older, tmp_path):
    assert note_in(older) == "old"
    assert note_in(shutil.copy(project.path, tmp_path / "copy"), read_only=False) == "new"


@moves_open_files
def test_a_moved_project_is_followed_with_its_lock(project, older, tmp_path):
    first = project.path
    (tmp_path / "a").mkdir()
    moved = first.rename(tmp_path / "a" / "renamed")
    shutil.copy(older, first)
    project.put("note", "moved")
    assert project.path == moved
    moved = (tmp_path / "a").rename(tmp_path / "b") / "renamed"
    project.put("note", "moved again")
    assert (note_in(moved), note_in(first)) == ("moved again", "old")
    with pytest.raises(ProjectInUse):
        Project.open(moved)
    assert list(moved.parent.iterdir()) == [moved]


def bin_it(path, older):
    (folder := path.parent / ".local/share/Trash/files").mkdir(parents=True)
    path.rename(folder / path.name)


@pytest.mark.parametrize(
    "lose",
    [
        pytest.param(lambda path, older: path.unlink(), marks=moves_open_files),
        pytest.param(bin_it, marks=moves_open_files),
        pytest.param(lambda path, older: older.replace(path), marks=moves_open_files),
        lambda path, older: shutil.copy(older, path),
        lambda path, older: path.write_bytes(b""),
    ],
)
def test_a_lost_file_stops_edits_and_the_work_can_be_saved(project, older, tmp_path, lose):
    path, keeper = project.path, backups.Keeper(project)
    keeper.keep_up()
    lose(path, older)
    theirs = path.exists() and path.read_bytes()
    with pytest.raises(ProjectGone):
        project.database.follow()
    with pytest.raises(ProjectGone):
        project.put("note", "refused")
    keeper.rescue(saved := tmp_path / "saved")
    assert project.get("note") == "new"
    project.put("note", "going on")
    assert note_in(saved) == "going on"
    assert theirs == (path.exists() and path.read_bytes())


@moves_open_files
def test_a_deleted_project_can_still_be_read_and_backed_up(project, older, trees):
    project.path.unlink()
    assert len(list(project.entries())) == len(trees)
    assert note_in(backups.restore(backups.back_up(project), project.path)) == "new"


@moves_open_files
def test_a_project_taken_out_of_the_bin_goes_on(project, older, tmp_path):
    path = project.path
    for note in ("first", "second"):
        project.put("note", note)
        path.rename(tmp_path / ".hidden")
        assert project.get("note") == note
        (tmp_path / ".hidden").rename(path)


def test_browsing_the_folder_loses_no_lock(project, older):
    with project.transaction():
        project.put("note", "under way")
        project.path.read_bytes()
        assert "already open" in workbench("undo", project.path).stderr
    assert workbench("info", project.path).returncode == 0
    assert note_in(project.path) == "under way"


@pytest.mark.parametrize("read_only", [False, True])
@pytest.mark.parametrize("name", [None, "renamed"])
def test_a_write_cut_short_is_rolled_back(project, older, name, read_only):
    crash(project)
    path = project.path.rename(project.path.with_name(name)) if name else project.path
    assert note_in(path, read_only) == "saved"
    assert not list(path.parent.glob("*-journal*"))


@pytest.mark.parametrize("read_only", [False, True])
def test_a_journal_is_not_replayed_into_a_copy_that_was_put_back(project, older, read_only):
    crash(project)
    crashed = project.path.rename(project.path.with_name("crashed"))
    shutil.copy(older, project.path)
    assert note_in(project.path, read_only) == "old"
    assert project.path.read_bytes() == older.read_bytes()
    assert note_in(crashed) == "saved"


def test_readers_and_copies_see_whole_edits_and_fail_none(project, older, tmp_path):
    def edit():
        for number in range(40):
            entries = [project.entry(1), project.entry(2)]
            for entry in entries:
                entry.note = str(number)
            project.commit("Edit", entries)

    (editing := threading.Thread(target=edit)).start()
    with Project.open(project.path, read_only=True) as other:
        while editing.is_alive():
            for source in (project, other):
                backups.copy_project(source, copy := tmp_path / "copy")
                with Project.open(copy) as copied:
                    assert copied.entry(1).note == copied.entry(2).note
                copy.unlink()
    assert project.entry(2).note == "39"


def test_a_closed_project_is_read_without_writing_to_its_disk(project, older):
    resource = pytest.importorskip("resource")

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    project.close()
    assert workbench("info", project.path, preexec_fn=no_room).returncode == 0


@pytest.mark.parametrize("nameless", [True, False])
def test_a_killed_write_leaves_no_draft(tmp_path, nameless):
    script = (
        "import os, sys, pathlib; from workbench.files import atomic_write\n"
        f"if not {nameless}: vars(os).pop('O_TMPFILE', None)\n"
        "with atomic_write(pathlib.Path(sys.argv[1])) as file: file.write(b'half'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script, out := tmp_path / "out"], check=True)
    assert len(list(tmp_path.iterdir())) == (not (nameless and hasattr(os, "O_TMPFILE")))
    with atomic_write(out) as file:
        file.write(b"whole")
    assert list(tmp_path.iterdir()) == [out]


def test_a_windows_share_has_no_host_in_its_uri():
    assert uri(PureWindowsPath(r"\\server\share\a b")) == "file:////server/share/a%20b"
    assert uri(PureWindowsPath(r"C:\a")) == "file:///C:/a"
