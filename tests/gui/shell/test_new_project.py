"""From raw text and no trees to a model, without a visit to the Parsers panel."""

import textwrap

import pytest
from PySide6.QtWidgets import QFileDialog

from workbench.assets import asset
from workbench.gui.corpus.importing import ImportDialog
from workbench.gui.preferences import Preferences
from workbench.gui.shell.new_project import NewProjectDialog
from workbench.project.checking import project_rules
from workbench.treebank import edits

POSTS = "She reads a book .\nThe dog likes the rain .\nWe love this phone !\n"
PATIENCE = 120_000


@pytest.fixture
def create(new_window, pick, tmp_path, settle):
    """Fills in the dialog and presses Create; gives the window and the dialog."""
    Preferences().put("editor/retrain", True)

    def fill_in(language, text, borrowed=None):
        window = new_window()
        window.menus.new_project()
        dialog = window.findChild(NewProjectDialog)
        dialog.language.setText(language)
        (tmp_path / "posts.txt").write_bytes(text)
        pick(tmp_path / "posts.txt")
        dialog.choose_text.click()
        if borrowed:
            pick(borrowed)
            dialog.add_file.click()
        pick(tmp_path / "new.treebank")
        dialog.go.click()
        settle(window)
        return window, dialog

    return fill_in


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
