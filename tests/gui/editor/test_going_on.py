"""Fixes of one key, where the selection goes after them, and the words that are passed."""

import pytest

from tests.gui.editor.test_panel import Linguist
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.layers import Layer
from workbench.treebank.passing import passed_words
from workbench.treebank.sentence import TAGS


@pytest.fixture
def user(qtbot, trained_session):
    return Linguist(qtbot, trained_session)


@pytest.fixture
def always_going_on(monkeypatch):
    monkeypatch.setattr("workbench.annotation.walking._WORTH_STAYING", 0)


def test_a_digit_takes_the_analysis_that_the_card_shows(user):
    user.state.select(6)
    user.rest()
    offered = user.state.adviser.fixes[7].value
    user.press("7")
    assert WordAnalysis.of(user.stored().sentence.words[5]) == offered


def test_a_digit_does_nothing_until_its_fix_is_on_show(user):
    revision = user.project.revision
    user.press("Right", "1")
    assert user.project.revision == revision


def test_the_selection_goes_on_after_a_fix_and_backspace_returns(user, always_going_on):
    user.press("Right", "T", "1")
    assert user.state.word > 2
    user.press("Backspace")
    assert user.state.word == 2


def test_going_on_can_be_turned_off(user, always_going_on):
    user.state.set_going_on(on=False)
    user.press("Right", "T", "1")
    assert user.state.word == 2


def test_a_fix_passes_the_words_before_it_but_an_edit_of_spacing_does_not(user):
    user.press("J", "4", "W")
    assert not passed_words(user.state.sentence)
    user.press("T", "1")
    assert list(passed_words(user.state.sentence)) == [1, 2, 3, 4]
    user.press("Shift+U")
    assert not passed_words(user.state.sentence)


def test_a_lemma_is_picked_by_its_digit_or_typed_with_digits(user):
    user.press("J", "3", "L")
    offered = user.panel.picker.shown[0].value
    user.press("1")
    assert user.stored().sentence.words[2].lemma == offered
    user.press("J", "3", "L", "Ctrl+A")
    user.type("love1")
    assert user.stored().sentence.words[2].lemma == "love1"


def test_a_pass_holds_its_own_layer_of_the_passed_words_and_stores_no_other(user):
    user.panel.menu.passes.begin(Layer.TAGS)
    user.rest()
    user.press("J", "4", "T", "1")
    assert [word.passed for word in user.state.sentence.words[:5]] == [TAGS] * 4 + [()]
    user.panel.grab()
    user.press("Return")
    stored = user.stored().sentence
    assert not passed_words(stored) and set(stored.heads) == {None}


def test_the_fixes_on_the_card_leave_room_for_the_present_arc(user):
    for word in range(1, 8):
        user.state.select(word)
        user.rest()
        others = sum(fix.probability for n, fix in user.state.adviser.fixes.items() if n <= 5)
        assert others + user.state.row.confidence <= 1 + 1e-9


def test_news_of_training_does_not_hide_what_was_just_said(user):
    said = []
    user.session.status_posted.connect(said.append)
    user.session.status("Accepted with 1 error.")
    user.session.news("Trained.")
    assert said[-1] == "Accepted with 1 error.  Trained."


def test_a_pass_marks_no_change_in_the_cells_that_it_hides(user):
    user.panel.menu.passes.begin(Layer.ARCS)
    user.rest()
    user.press("Space")
    assert user.stored().sentence.words[0].checked
    assert not user.canvas.drawing.highlights
