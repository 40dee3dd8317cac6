"""Borrowed trees can be consulted in the Editor and in Search, and nothing there changes them."""

import pytest
from PySide6.QtCore import Qt, QUrl

from tests.gui.editor.test_panel import Linguist
from workbench.annotation import precedents
from workbench.annotation.words.bulk import preview_change
from workbench.errors import WorkbenchError
from workbench.gui.corpus.search.view import SearchView
from workbench.gui.editor.views.examples import BorrowedTreeDialog
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import SILENT
from workbench.project.columns import set_unannotated
from workbench.project.entry import Entry, Split, Status
from workbench.treebank.search.replace import Assignment, Replacement
from workbench.treebank.sentence import Cell, Sentence, Word


def borrow(project, form, lemma, times=1):
    words = [Word(form, lemma, "PRON", head=2, deprel="nsubj")]
    words.append(Word("glows", "glow", "VERB", head=0, deprel="root"))
    entries = [Entry(0, Sentence(words), Split.BORROWED, Status.ACCEPTED) for _ in range(times)]
    return project.commit("Borrow", added=[(None, entry) for entry in entries]).added


@pytest.fixture
def user(qtbot, trained_session):
    user = Linguist(qtbot, trained_session)
    borrow(user.project, "The", "thee", times=200)
    post = Entry(0, tokenize("the end"), Split.POOL, Status.RAW)
    user.ids = user.project.commit("Import", added=[(None, post)]).added
    user.open(user.ids, word=1)
    user.press("D")
    user.rest()
    return user


def test_a_borrowed_analysis_is_listed_after_hers_and_can_be_taken(user):
    own, borrowed = user.panel.examples.table.table.rows
    assert (own[1], own[3]) == ("Yours", "the")
    assert own[2] < 200
    assert list(borrowed[:5]) == ["2", "Borrowed", 200, "thee", "PRON"]
    user.press("2")
    word = user.stored().sentence.words[0]
    assert (word.lemma, word.upos) == ("thee", "PRON")


def test_a_borrowed_example_is_shown_and_not_opened_for_editing(user):
    tab = user.panel.examples
    tab.table.select(1)
    tab.lines.anchorClicked.emit(QUrl("0"))
    dialog = tab.findChild(BorrowedTreeDialog)
    assert dialog.preview.sentence.forms == ("The", "glows")
    assert user.state.queue.ids == list(user.ids)
    dialog.reject()


def test_a_borrowed_word_is_found_in_another_spelling_and_gives_a_plain_lemma(project):
    borrow(project, "مےں", "مےں")
    (found,) = precedents.analyses_of_word(project, 0, tokenize("ميں"), 1, SILENT)
    assert (found.is_borrowed, found.cells[0]) == (True, "میں")


def test_a_misspelt_word_has_the_precedents_of_its_right_spelling(project):
    borrow(project, "thou", "thou")
    misspelt = Sentence([Word("thuo", feats="Typo=Yes", misc="CorrectForm=thou")])
    (found,) = precedents.analyses_of_word(project, 0, misspelt, 1, SILENT)
    assert found.cells[0] == "thou"


def test_borrowed_constructions_follow_hers(project):
    (id,) = borrow(project, "It", "it")
    found = precedents.of_construction(project, 0, project.entry(id).sentence, 1, SILENT)
    assert [each.is_borrowed for each in found[-2:]] == [False, True]
    assert found[-1].cells == ("PRON", "nsubj", "VERB")


def test_borrowed_trees_are_searched_only_when_asked_and_stay_as_they_are(qtbot, session, settle):
    borrow(session.project, "It", "it", times=2)
    view = SearchView(session)
    qtbot.addWidget(view)
    view.search('pattern { V [lemma="glow"] }')
    settle(session)
    assert view.matched_ids == []
    view.scope.setCurrentText("Borrowed trees")
    view.search()
    settle(session)
    assert view.summary.text() == "2 matches in 2 sentences"
    assert not (view.edit_action.isEnabled() or view.replace_action.isEnabled())
    with qtbot.assertNotEmitted(session.edit_requested):
        qtbot.keyClick(view.browser.table, Qt.Key.Key_Return)
    project, change = session.project, Replacement((Assignment(0, "lemma", "x"),))
    with pytest.raises(WorkbenchError, match="read, but not changed"):
        preview_change(project, project.revision, view.results.hits, change, None, SILENT)


def test_no_key_fills_a_column_that_is_not_annotated(user):
    set_unannotated(user.project, [Cell.LEMMA])
    user.session.rules_changed.emit()
    user.rest()
    user.press("2")
    user.press("Backspace", "L")
    word = user.stored().sentence.words[0]
    assert (word.lemma, word.upos) == ("_", "PRON")
    assert not user.panel.picker.isVisible()
