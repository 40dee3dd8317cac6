"""From raw text and no trees to a model, without a visit to the Parsers panel."""

import textwrap

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from workbench.assets import asset
from workbench.errors import WorkbenchError
from workbench.gui.corpus.borrowing import BorrowDialog
from workbench.gui.corpus.importing import ImportDialog
from workbench.gui.dialogs.base import Notice
from workbench.gui.preferences import Preferences
from workbench.gui.shell.new_project import NewProjectDialog
from workbench.learning.training import project_recipe
from workbench.models.encoder import files
from workbench.models.recipe import Recipe
from workbench.project.checking import project_rules
from workbench.project.entry import Split, Status
from workbench.treebank import edits

POSTS = "She reads a book .\nThe dog likes the rain .\nWe love this phone !\n"
PATIENCE = 120_000


@pytest.fixture
def fill_in(new_window, pick, tmp_path, qtbot, encoder_download):
    """Fills in the dialog, and waits for its offer; gives the window and the dialog."""
    Preferences().put("editor/retrain", True)

    def fill(language, text):
        window = new_window()
        window.start_page.tiles[2].click()
        dialog = window.findChild(NewProjectDialog)
        dialog.language.setText(language)
        (tmp_path / "posts.txt").write_bytes(text)
        pick(tmp_path / "posts.txt")
        dialog.choose_text.click()
        pick(tmp_path / "new.treebank")
        qtbot.waitUntil(lambda: bool(dialog.about_best.text()), timeout=PATIENCE)
        return window, dialog

    return fill


@pytest.fixture
def create(fill_in, pick, answer, tmp_path, settle):
    """Fills in the dialog and presses Create, declining any download."""

    def press(language, text, borrowed=None):
        window, dialog = fill_in(language, text)
        if borrowed:
            pick(borrowed)
            dialog.add_file.click()
        pick(tmp_path / "new.treebank")
        answer("Go on without")
        dialog.go.click()
        settle(window)
        return window, dialog

    return press


def ticked(dialog):
    return [treebank.name for treebank in dialog.treebanks.treebanks()]


def borrowed_count(window):
    return window.session.project.counts()[Split.BORROWED, Status.ACCEPTED]


def proposal(qtbot, window):
    assert window.workspace.current == "editor"
    state = window.workspace.panel("editor").state
    qtbot.waitUntil(lambda: state.is_open and state.sentence.is_tree, timeout=PATIENCE)
    assert window.focusWidget() is window.workspace.panel("editor").canvas
    return state


def test_the_first_accepted_tree_trains_the_proposal_for_the_next(create, qtbot):
    window, _ = create("english", POSTS.encode())
    assert project_rules(window.session.project).language == "en"
    state, editor = proposal(qtbot, window), window.workspace.panel("editor")
    assert not window.session.project.models.list()
    for number in range(1, 5):
        state.apply("Tag", edits.set_field(state.sentence, number, "UPOS", "INTJ"))
    editor.menu.corrections.accept()
    assert state.sentence.text == "The dog likes the rain ."
    qtbot.waitUntil(lambda: state.sentence.words[1].upos == "INTJ", timeout=PATIENCE)
    editor.menu.corrections.accept()
    assert not state.correction.is_gold and state.queue.place == 1, "it has not been read yet"
    qtbot.waitUntil(lambda: not state.is_unread)
    editor.menu.corrections.accept()
    assert state.queue.place == 2


def test_what_is_borrowed_makes_the_first_proposal(create, qtbot):
    window, _ = create("en", POSTS.encode(), asset("sample_data/english/train.conllu"))
    state = proposal(qtbot, window)
    qtbot.waitUntil(lambda: state.sentence.words[2].upos == "DET", timeout=PATIENCE)
    assert state.sentence.comment("sent_id") == "1"


def test_text_in_another_encoding_is_asked_about(create, qtbot, settle):
    window, _ = create("Urdu", "آج بارش\n".encode("cp1256"))
    settle(window.session)
    dialog = window.findChild(ImportDialog)
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("cp1256"))
    settle(window.session)
    dialog.go.click()
    assert proposal(qtbot, window).sentence.text == "آج بارش"


def test_the_project_is_not_proposed_to_go_with_the_borrowed_trees(create, tmp_path, monkeypatch):
    begun_in, show = {}, QFileDialog.__init__

    def record(dialog, parent, title, folder, filters):
        begun_in[title] = folder
        show(dialog, parent, title, folder, filters)

    monkeypatch.setattr(QFileDialog, "__init__", record)
    Preferences().put("editor/retrain", False)
    create("en", POSTS.encode(), asset("sample_data/english/dev.conllu"))
    assert begun_in["Save the project as"] == str(tmp_path)


@pytest.mark.parametrize(("language", "fault"), [("Urdoo", "Urdu (ur)"), ("Urdu", "raw text")])
def test_a_fault_keeps_the_dialog_and_leaves_no_project(create, tmp_path, language, fault):
    window, dialog = create(language, POSTS.encode(), tmp_path / "posts.txt")
    assert fault in dialog.fault.text() and dialog.go.isEnabled()
    assert not window.files.session and not (tmp_path / "new.treebank").exists()


@pytest.mark.parametrize("width", [70, 2000])
def test_prose_is_not_taken_for_posts_unasked(create, settle, width):
    prose = textwrap.fill(" ".join(POSTS.split() * 12), width)
    window, _ = create("english", prose.encode())
    settle(window.session)
    assert not window.session.project.ids()
    dialog = window.findChild(ImportDialog)
    assert dialog.text_layout.currentData() == "paragraphs"
    dialog.go.click()
    settle(window.session)
    assert len(window.session.project.ids()) == 36


def test_one_consent_brings_a_treebank_and_best(
    mirror, fill_in, answer, encoder_download, settle, qtbot
):
    window, dialog = fill_in("English", POSTS.encode())
    Preferences().put("editor/retrain", False)
    assert ticked(dialog) == ["English-Sample"] and dialog.best.isChecked()
    assert "knows English" in dialog.about_best.text() and "1.1 GB" in dialog.about_best.text()
    assert not mirror.requests
    asked = answer("Download")
    encoder_download.may_end.clear()
    dialog.go.click()
    settle(window)
    (consent,) = asked
    for fact in ("kB, from 127.0.0.1", "CC BY-SA 4.0", "1.1 GB, from huggingface.co", "MIT"):
        assert fact in consent
    assert borrowed_count(window) > 0
    assert project_recipe(window.session.project) == Recipe("best")
    assert proposal(qtbot, window).sentence.text == "She reads a book ."
    assert [job.title for job in window.session.jobs.shown] == ["Getting Best"]
    encoder_download.may_end.set()
    settle(window.session)
    assert encoder_download.calls == 1 and not window.findChild(Notice)


def test_without_consent_nothing_is_downloaded(mirror, create, encoder_download):
    window, _ = create("English", POSTS.encode())
    assert not (mirror.requests or encoder_download.calls or borrowed_count(window))
    assert project_recipe(window.session.project) == Recipe()


def test_create_waits_for_the_offer_for_what_was_just_typed(mirror, fill_in, answer, qtbot):
    window, dialog = fill_in("", POSTS.encode())
    assert not ticked(dialog) and not dialog.best.isChecked()
    asked = answer("Cancel")
    dialog.language.setText("English")
    dialog.go.click()
    qtbot.waitUntil(lambda: bool(asked))
    assert "English-Sample" in asked[0] and dialog.isVisible() and not window.files.session


def test_her_ticks_stand_until_she_names_another_language(fill_in, pick, tmp_path, qtbot):
    _, dialog = fill_in("Irish", POSTS.encode())
    assert ticked(dialog) == ["Irish-IDT"]
    dialog.treebanks.topLevelItem(0).setCheckState(0, Qt.CheckState.Unchecked)
    dialog.best.click()
    pick(tmp_path / "posts.txt")
    with qtbot.waitSignal(dialog.treebanks.ticks_changed):
        dialog.choose_text.click()
    assert not ticked(dialog) and not dialog.best.isChecked()
    dialog.language.setText("Welsh")
    qtbot.waitUntil(lambda: ticked(dialog) == ["Welsh-CCG"])
    assert not dialog.best.isChecked()


def test_best_is_not_offered_where_it_cannot_be_installed(fill_in, monkeypatch):
    monkeypatch.setattr(files, "readiness", lambda *_: files.Readiness.NOT_INSTALLED)
    monkeypatch.setattr("workbench.extras.obstacle", lambda: "There is no pip.")
    _, dialog = fill_in("English", POSTS.encode())
    assert not (dialog.best.isEnabled() or dialog.best.isChecked())
    assert "There is no pip." in dialog.about_best.text()


def test_with_no_network_the_project_is_made_and_she_borrows_later(
    mirror, unplugged, fill_in, answer, encoder_download, settle, qtbot
):
    window, dialog = fill_in("English", POSTS.encode())
    Preferences().put("editor/retrain", False)
    answer("Download")
    with unplugged():
        dialog.go.click()
        settle(window)
    notice = window.findChild(Notice)
    assert "There is no connection" in notice.text.text() and "Parsers" in notice.text.text()
    assert len(window.session.project.ids()) == 3
    assert not (borrowed_count(window) or encoder_download.calls)
    notice.reject()

    window.menus.offer_treebanks()
    later = window.findChild(BorrowDialog)
    qtbot.waitUntil(lambda: ticked(later) == ["English-Sample"])
    mirror.breaks_at = 0.5
    later.go.click()
    settle(window.session)
    assert "connection broke" in later.fault.text() and not borrowed_count(window)
    mirror.breaks_at = 1
    with qtbot.waitSignal(later.accepted, timeout=PATIENCE):
        later.go.click()
    assert borrowed_count(window) > 0

    window.menus.offer_treebanks()
    again = window.findChildren(BorrowDialog)[-1]
    qtbot.waitUntil(lambda: again.treebanks.topLevelItemCount() == 1)
    assert again.treebanks.topLevelItem(0).text(0) == "Urdu-Sample" and not again.go.isEnabled()


@pytest.mark.parametrize("skips", [True, False])
def test_a_slow_download_is_skipped_or_cancelled(
    mirror, fill_in, answer, qtbot, settle, tmp_path, skips
):
    window, dialog = fill_in("English", POSTS.encode())
    dialog.best.click()
    answer("Download")
    mirror.flowing.clear()
    dialog.go.click()
    qtbot.waitUntil(lambda: "English-Sample" in dialog.doing.text() and bool(mirror.requests))
    if skips:
        dialog.skip.click()
    else:
        dialog.reject()
    # Neither waits for a host that has gone silent.
    qtbot.waitUntil(
        lambda: not any(each.isVisible() for each in window.findChildren(NewProjectDialog))
    )
    mirror.flowing.set()
    settle(window)
    assert (tmp_path / "new.treebank").exists() == skips
    assert not (skips and borrowed_count(window))


def test_a_failed_download_of_best_is_told(mirror, fill_in, answer, encoder_download, qtbot):
    window, dialog = fill_in("English", POSTS.encode())
    Preferences().put("editor/retrain", False)
    encoder_download.error = WorkbenchError("The disk is full.")
    answer("Download")
    dialog.go.click()
    qtbot.waitUntil(lambda: window.findChild(Notice) is not None, timeout=PATIENCE)
    assert "The disk is full." in window.findChild(Notice).text.text()
