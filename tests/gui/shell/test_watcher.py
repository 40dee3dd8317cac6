"""The open file is moved, lost or imported into."""

import shutil

import pytest

from tests.systems import moves_open_files
from workbench.assets import asset
from workbench.gui.corpus.importing import ImportDialog
from workbench.project import backups
from workbench.project.entry import Filter, Split
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project

TRAIN, TEST = (asset(f"sample_data/english/{name}.conllu") for name in ("train", "test"))


@pytest.fixture
def plain(new_window, settle, tmp_path):
    window = new_window()
    window.files.open(shutil.copy(TRAIN, tmp_path / "x-train.conllu"))
    settle(window)
    settle(window.session)
    return window


@moves_open_files
def test_the_window_follows_a_renamed_project(window, qtbot, tmp_path):
    renamed = window.files.path.rename(tmp_path / "نیا.treebank")
    qtbot.waitUntil(lambda: "نیا" in window.windowTitle())
    assert window.files.path == window.preferences.recent[0] == renamed


@pytest.mark.parametrize("overwritten", [pytest.param(False, marks=moves_open_files), True])
def test_a_lost_project_is_noticed_and_saved(window, qtbot, answer, pick, tmp_path, overwritten):
    path = window.files.path
    older = path.read_bytes()
    window.session.project.commit("Remove", removed=[1])
    qtbot.waitUntil(lambda: bool(backups.list_backups(path)) and not window.session.jobs.running)
    asked = answer("Save the work as…")
    pick(saved := tmp_path / "saved.treebank")
    path.write_bytes(older) if overwritten else path.unlink()
    qtbot.waitUntil(lambda: window.files.path == saved)
    assert ("replaced" if overwritten else "deleted") in asked[0]
    window.session.project.commit("Remove", removed=[2])
    with Project.open(saved, read_only=True) as project:
        assert project.ids()[0] == 3


@moves_open_files
def test_closing_a_lost_project_asks_again(window, qtbot, answer):
    asked = answer("Cancel")
    window.files.path.unlink()
    qtbot.waitUntil(lambda: bool(asked))
    assert not window.files.close()
    answer("Close without saving")
    assert window.files.close()


def test_importing_into_a_plain_file_makes_a_project_first(plain, qtbot, answer, pick, tmp_path):
    source = plain.files.path
    answer("Save as a project…")
    pick(made := tmp_path / "x.treebank")
    plain.menus.import_file(TEST)
    qtbot.waitUntil(lambda: bool((d := plain.findChild(ImportDialog)) and d.go.isEnabled()))
    plain.findChild(ImportDialog).go.click()
    qtbot.waitUntil(lambda: bool(plain.session.project.ids(Filter(Split.TEST))))
    assert plain.files.path == made and source.read_bytes() == TRAIN.read_bytes()


def test_closing_a_plain_file_offers_to_keep_its_imports(plain, qtbot, answer, pick, tmp_path):
    import_file(plain.session.project, InputFile(TEST), Split.TEST)
    plain.files.document.save()
    answer("Save as a project…")
    pick(made := tmp_path / "x.treebank")
    assert not plain.files.close()
    qtbot.waitUntil(lambda: plain.files.path == made)
    assert plain.session.project.ids(Filter(Split.TEST))
