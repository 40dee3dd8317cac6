"""The grid of features, worked with keys and the mouse."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from tests.gui.editor.test_panel import Linguist
from workbench.project.entry import Status


@pytest.fixture
def user(qtbot, trained_session):
    return Linguist(qtbot, trained_session)


def feature(user, word, name):
    return user.stored().sentence.words[word - 1].features.get(name)


def test_the_grid_has_a_row_for_each_word_and_looking_changes_nothing(user):
    revision = user.project.revision
    user.press("F", "Down", "Right", "End")
    user.rest()
    table = user.panel.grid.table
    assert table.hasFocus() and not user.canvas.isVisible()
    assert table.model().rowCount() == user.state.word == 7
    assert {"Number", "Person"} <= set(table.names)
    assert user.panel.grid.text.text() == user.panel.text.text()
    assert table.height() > 0.6 * user.panel.height()
    assert table.header.values["Number"]["Sing"] == "S"
    user.panel.grab()
    user.press("Escape")
    assert user.canvas.hasFocus()
    assert (user.project.revision, user.stored().status) == (revision, Status.RAW)


def test_one_key_sets_a_value_and_marks_it_and_the_same_key_clears_it(user):
    user.state.select(6)
    user.press("F", "P")
    assert feature(user, 6, "Number") == "Plur"
    assert user.panel.grid.table.changed[6] == {"Number"}
    user.press("P")
    assert feature(user, 6, "Number") is None


def test_a_value_is_given_to_several_words_as_one_step(user):
    user.state.select(4)
    user.press("F", "Shift+Down", "Shift+Down", "P")
    assert [feature(user, word, "Number") for word in (4, 5, 6)] == ["Plur"] * 3
    user.session.undo_or_redo(back=True)
    user.rest()
    assert user.stored().status == Status.RAW


def test_the_keys_of_values_work_under_an_urdu_layout(user):
    user.state.select(6)
    user.press("F")
    user.press_in_layout("P", "پ")
    assert feature(user, 6, "Number") == "Plur"


def test_a_new_value_is_picked_once_and_then_has_a_key_that_stays(user):
    user.state.select(6)
    user.press("F", "+")
    user.type("Case=Erg")
    grid = user.panel.grid
    assert feature(user, 6, "Case") == "Erg" and grid.table.hasFocus()
    keys = dict(grid.in_use.keys)
    key = keys["Case=Erg"]
    user.press("Up", f"Shift+{key}" if key.isupper() else key.upper())
    assert feature(user, 5, "Case") == "Erg"
    user.press("Delete", "Escape", "F")
    assert feature(user, 5, "Case") is None
    assert all(grid.in_use.keys.get(value, key) == key for value, key in keys.items())


def test_the_full_stop_repeats_every_change_but_one_that_was_undone(user):
    user.state.select(6)
    user.press("F", "P", "3")
    user.session.undo_or_redo(back=True)
    user.rest()
    user.press("+")
    user.type("Case=Erg")
    assert feature(user, 6, "Person") is None
    user.press("Up", ".")
    assert [feature(user, 5, name) for name in ("Number", "Person", "Case")] == [
        "Plur",
        None,
        "Erg",
    ]


def test_a_click_selects_a_cell_and_enter_lists_its_values(user):
    user.press("F")
    table = user.panel.grid.table
    column = table.model().headers.index("Number")
    point = table.visualRect(table.model().index(5, column)).center()
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=point)
    user.press("Return")
    assert user.state.word == 6
    assert {row.value.partition("=")[0] for row in user.panel.picker.shown} == {"Number"}


def test_a_tree_is_not_accepted_from_behind_the_grid(user, monkeypatch):
    monkeypatch.setattr("workbench.gui.editor.state._GLANCE_SECONDS", 30)
    user.press("F", "Ctrl+Return")
    assert user.stored().status == Status.RAW
    assert QApplication.focusWidget() is user.canvas


def test_turning_the_sentence_closes_the_grid(user):
    user.press("F", "PgDown")
    assert user.state.queue.place == 1 and user.canvas.hasFocus()
