"""Opening, saving and closing, and what can go wrong with each."""

import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt, QTimer

from workbench.assets import asset
from workbench.gui.dialogs.backups import BackupsDialog
from workbench.gui.dialogs.encoding import EncodingDialog
from workbench.gui.dialogs.failure import FailureDialog, log_path, report
from workbench.project.file.lock import ProjectInUse
from workbench.project.project import Project
from workbench.treebank.io import conllu

TRAIN = asset("sample_data/english/train.conllu")
NO_LIBRARY = """
import sys
class Lacking:
    def find_spec(name, *_):
        if name == "PySide6":
            raise ImportError("libEGL.so.1: cannot open shared object file")
sys.meta_path.insert(0, Lacking)
"""


@pytest.fixture
def plain(new_window, settle, tmp_path):
    """A window on a plain file from which the first sentence has been deleted."""
    path = tmp_path / "میرے درخت.conllu"
    path.write_bytes(TRAIN.read_bytes())
    window = new_window()
    window.files.open(path)
    settle(window)
    settle(window.session)
    window.workspace.corpus.browser.delete()
    settle(window.session)
    return window


def test_the_sample_opens_from_the_start_page_and_becomes_recent(new_window, settle):
    window = new_window()
    window.start_page.tiles[0].click()
    settle(window)
    assert window.session.project.get("language") == "ur"
    path = window.files.path
    assert window.close()
    assert list(path.parent.iterdir()) == [path]

    again = new_window()
    assert again.start_page.recent.topLevelItem(0).text(0) == path.name
    again.start_page.recent_chosen.emit(path)
    settle(again)
    assert again.windowTitle().startswith("Urdu sample")


def test_ctrl_s_writes_a_plain_file_back(plain, qtbot, settle):
    assert plain.isWindowModified()
    assert plain.files.path.read_bytes() == TRAIN.read_bytes()
    qtbot.keyClick(plain, Qt.Key.Key_S, Qt.KeyboardModifier.ControlModifier)
    settle(plain.session)
    assert plain.files.path.read_bytes() == TRAIN.read_bytes().split(b"\n\n", 1)[1]
    assert not plain.isWindowModified()


@pytest.mark.parametrize(("choice", "kept"), [("Cancel", True), ("Overwrite", False)])
def test_a_file_changed_on_disk_is_not_overwritten_unasked(plain, answer, settle, choice, kept):
    plain.files.path.write_text("theirs")
    asked = answer(choice)
    plain.files.save()
    settle(plain.session)
    assert "changed by another program" in asked[0]
    assert (plain.files.path.read_bytes() == b"theirs") == kept


@pytest.mark.parametrize(("choice", "lost"), [("Save", 1), ("Discard", 0)])
def test_closing_a_changed_file_asks(plain, answer, qtbot, choice, lost):
    path = plain.files.path
    answer("Cancel")
    assert not plain.close()
    answer(choice)
    plain.close()
    qtbot.waitUntil(lambda: not plain.isVisible())
    assert len(conllu.read(path)) == len(conllu.read(TRAIN)) - lost


def test_closing_during_a_job_asks_and_then_stops_it(window, answer):
    def endless(progress):
        while True:
            progress.step(0.5)

    job = window.session.jobs.start("Training", endless)
    asked = answer("Cancel")
    assert not window.close()
    assert "Training" in asked[0] and not job.cancelled
    answer("Stop and close")
    path = window.files.path
    assert window.close() and job.cancelled
    Project.open(path).close()


def test_a_project_that_is_open_elsewhere_is_refused(window, new_window, settle, errors):
    second = new_window()
    second.files.open(window.files.path)
    settle(second)
    assert isinstance(errors.pop(), ProjectInUse)
    assert second.workspace is None


def test_a_failed_opening_leaves_the_open_project_open(window, tmp_path, settle, errors):
    (faulty := tmp_path / "faulty.conllu").write_text("1\tonly two\n")
    window.files.open(faulty)
    settle(window)
    assert "line 1" in str(errors.pop())
    assert window.session.project.ids()


def test_a_damaged_project_offers_its_backups(window, settle):
    path, count = window.files.path, len(window.session.project.ids())
    window.files.back_up()
    settle(window.session)
    window.files.close()
    path.write_bytes(damaged := path.read_bytes()[:20_000])
    window.files.open(path)
    settle(window)
    window.findChild(BackupsDialog).go.click()
    settle(window)
    assert "restored" in window.files.path.name
    assert len(window.session.project.ids()) == count
    assert path.read_bytes() == damaged


def test_a_file_in_another_encoding_opens_once_it_is_named(new_window, tmp_path, settle):
    path = tmp_path / "old.conllu"
    path.write_bytes("1\tcafé\t_\t_\t_\t_\t0\troot\t_\t_\n\n".encode("cp1252"))
    window = new_window()
    window.files.open(path)
    settle(window)
    dialog = window.findChild(EncodingDialog)
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("cp1252"))
    dialog.go.click()
    settle(window)
    assert [entry.sentence.text for entry in window.session.project.entries()] == ["café"]


def test_a_plain_file_becomes_a_project_with_its_edits(plain, pick, answer, qtbot, tmp_path):
    source = plain.files.path
    pick(tmp_path / "made.treebank")
    answer("Discard")
    plain.files.save_as_project()
    qtbot.waitUntil(lambda: plain.files.path == tmp_path / "made.treebank")
    assert len(plain.session.project.ids()) == len(conllu.read(TRAIN)) - 1
    assert source.read_bytes() == TRAIN.read_bytes()


def test_no_timer_of_a_closed_project_goes_off(plain, answer):
    timers = [*plain.workspace.findChildren(QTimer), *plain.session.findChildren(QTimer)]
    for timer in timers:
        timer.start()
    answer("Discard")
    assert plain.files.close()
    assert timers and not any(timer.isActive() for timer in timers)


def test_unexpected_errors_share_one_dialog_and_go_to_the_log(new_window):
    window = new_window()
    report(window, KeyError("<b>first</b>"))
    report(window, KeyError("second"))
    (dialog,) = window.findChildren(FailureDialog)
    for text in (dialog.details.toPlainText(), log_path().read_text(encoding="utf-8")):
        assert "<b>first</b>" in text and "second" in text


@pytest.mark.parametrize(
    ("prelude", "expected"),
    [
        ("", "Qt could not start"),
        (NO_LIBRARY, "the system library libEGL.so.1 is missing"),
    ],
)
def test_a_qt_that_cannot_start_gives_a_sentence(prelude, expected):
    ended = subprocess.run(
        [sys.executable, "-c", f"{prelude}\nfrom workbench.cli.main import main; main()"],
        env=os.environ | {"QT_QPA_PLATFORM": "absent"},
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 1
    assert expected in ended.stderr and "Traceback" not in ended.stderr


def test_enter_restores_the_chosen_backup(qtbot, window, settle):
    original = window.files.path
    window.files.back_up()
    settle(window.session)
    window.files.restore()
    qtbot.keyClick(window.findChild(BackupsDialog).table, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: window.files.path != original)
    assert "restored" in window.files.path.name
