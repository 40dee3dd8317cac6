"""Writing a file that another program has open, which Windows refuses.

A file that the test itself opens is refused in just the same way.
"""

import os
import shutil
import stat
from pathlib import Path

import pytest

from tests.project.exchange.sync.users import TRAIN, User, trees
from tests.project.exchange.test_release import POSTS, UPDATE, contents, tree
from tests.systems import only_on_windows
from workbench.errors import WorkbenchError
from workbench.files import read_lines, write_whole
from workbench.progress import SILENT
from workbench.project.entry import Split
from workbench.project.exchange.document import Document
from workbench.project.exchange.release.folder import write_release
from workbench.project.guard import check_output
from workbench.project.project import Project

pytestmark = only_on_windows
CLOSE_IT = "another program seems to have it open; close it there"


@pytest.fixture
def meanwhile(monkeypatch):
    """`meanwhile(act)` has the other program do something whenever the workbench pauses."""
    return lambda act: monkeypatch.setattr("workbench.in_use.time.sleep", lambda _: act())


@pytest.fixture
def file(tmp_path):
    (tmp_path / "folder").mkdir()
    (path := tmp_path / "folder" / TRAIN).write_bytes(trees("a", "b").encode())
    return path


def test_a_file_that_is_held_for_a_moment_is_written(file, meanwhile):
    with file.open("rb") as scanner:
        meanwhile(scanner.close)
        write_whole(file, [b"new"])
    assert contents(file.parent) == {TRAIN: b"new"}


def test_what_the_other_program_writes_during_the_wait_is_kept(file, meanwhile):
    def save_and_close():
        other.write(b"theirs")
        other.close()
        os.utime(file, (0, 0))

    with file.open("wb") as other, pytest.raises(WorkbenchError, match="changed by another"):
        meanwhile(save_and_close)
        write_whole(file, [b"ours"])
    assert contents(file.parent) == {TRAIN: b"theirs"}


def test_an_output_that_stays_open_is_refused_before_any_work(file):
    with file.open("rb"), pytest.raises(WorkbenchError, match=CLOSE_IT):
        check_output(file)


def test_a_file_that_stays_open_is_left_whole(file):
    before = contents(file.parent)
    with file.open("rb"), pytest.raises(WorkbenchError, match=CLOSE_IT):
        write_whole(file, [b"new"])
    assert contents(file.parent) == before


def test_a_file_that_cannot_even_be_read_is_said_to_be_open(file):
    import _winapi

    # Word opens a document like this, and shares it with nobody.
    word = _winapi.CreateFile(str(file), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    with pytest.raises(WorkbenchError, match=f"cannot be read .{CLOSE_IT}"):
        list(read_lines(file))
    _winapi.CloseHandle(word)


def test_a_read_only_file_is_not_said_to_be_open(file):
    before = contents(file.parent)
    file.chmod(stat.S_IREAD)
    with pytest.raises(WorkbenchError, match="it is read-only"):
        write_whole(file, [b"new"])
    assert contents(file.parent) == before


def test_edits_can_be_saved_once_the_file_is_closed(file):
    document = Document.open(file)
    User(document.project, file.parent).edit("a", lemma="mine")
    with file.open("rb"), pytest.raises(WorkbenchError, match=CLOSE_IT):
        document.save()
    assert document.modified
    document.save()
    document.close()
    assert b"\tmine\t" in file.read_bytes()


def test_a_sync_goes_through_once_the_file_is_closed(project, file):
    user = User(project, file.parent)
    user.sync()
    user.edit("a", lemma="mine")
    with file.open("rb"), pytest.raises(WorkbenchError, match=CLOSE_IT):
        user.sync()
    assert not user.sync().conflicts
    assert "\tmine\t" in user.read()


def test_one_open_file_leaves_a_whole_release_as_it_was(project, bring, tmp_path):
    bring(list(map(tree, range(20))), Split.TEST)
    write_release(project, POSTS, folder := tmp_path / POSTS.folder_name, SILENT)
    before = contents(folder)
    bring([tree(20)], Split.TEST)
    for name in ("en_posts-ud-test.conllu", "stats.xml"):
        with (folder / name).open("rb"), pytest.raises(WorkbenchError, match=CLOSE_IT):
            write_release(project, UPDATE, folder, SILENT)
        assert contents(folder) == before


def test_an_old_project_is_upgraded_once_it_is_closed_elsewhere(tmp_path):
    (stored,) = (Path(__file__).parents[1] / "format2").glob("*.treebank")
    path = Path(shutil.copy(stored, tmp_path))
    with path.open("rb"), pytest.raises(WorkbenchError, match=CLOSE_IT):
        Project.open(path)
    assert contents(tmp_path) == {stored.name: stored.read_bytes()}
    with Project.open(path) as project:
        assert project.ids()


def test_an_open_project_cannot_be_deleted_or_moved(project, tmp_path):
    for lose in (project.path.unlink, lambda: project.path.rename(tmp_path / "moved")):
        with pytest.raises(PermissionError):
            lose()
    project.put("note", "still here")
    assert project.get("note") == "still here"
