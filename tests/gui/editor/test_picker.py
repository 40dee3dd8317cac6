"""Picking splits and labels with digits, through the real widgets."""

import pytest

from tests.gui.editor.test_keys_to_fix import Counter


@pytest.fixture
def user(qtbot, trained_session):
    return Counter(qtbot, trained_session)


def test_a_digit_takes_a_split_which_the_full_stop_repeats_and_one_undo_takes_back(user):
    user.begin("so so ok")
    user.press("S", "1")
    assert user.state.sentence.forms == ("s", "o", "so", "ok")
    user.select(4)
    user.press(".")
    user.select(3)
    user.press(".")
    assert user.state.sentence.forms == ("s", "o", "s", "o", "ok")
    user.session.undo_or_redo(back=True)
    assert user.stored().sentence.forms == ("s", "o", "so", "ok")


def test_typed_spaces_make_words_with_enter_and_a_multiword_token_with_2(user):
    user.begin("abcd 12")
    user.press("S", "Left", "Space", "2")
    assert [(t.first, t.last) for t in user.state.sentence.multiword_tokens] == [(1, 2)]
    user.select(3)
    user.press("S")
    user.type("1 2")
    assert user.state.sentence.forms == ("abc", "d", "1", "2")
    assert len(user.state.sentence.multiword_tokens) == 1


def test_a_digit_picks_after_a_letter_but_is_typed_into_a_new_label(user):
    user.begin("She reads a book .")
    user.press("R")
    user.qtbot.keyClicks(user.panel.picker.line, "a")
    wanted = user.panel.picker.shown[2].value
    user.press("3")
    assert user.word(1).deprel == wanted
    user.press("R")
    user.qtbot.keyClicks(user.panel.picker.line, "k1")
    assert user.panel.picker.line.text() == "k1"
