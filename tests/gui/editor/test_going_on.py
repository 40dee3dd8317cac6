"""Fixes of one key, where the selection goes after them, and the words that are passed."""

import pytest

from tests.gui.editor.test_panel import Linguist
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.passing import passed_words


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
