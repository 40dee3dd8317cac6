"""The meter sees the keys that reach the window, and the Editor follows the choice of columns."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest

from workbench.annotation.meter import CHANGED, Meter
from workbench.gui.corpus.problems.rules import RulesDialog
from workbench.project.entry import Filter, Split
from workbench.treebank.sentence import Cell
from workbench.treebank.unannotated import filled_columns


@pytest.fixture
def editor(window, model, settle, qtbot):
    session = window.session
    session.adopt_model(session.project.models.add(model, "Small", {}))
    settle(session)
    session.edit(session.project.ids(Filter(Split.POOL)))
    panel = window.workspace.panel("editor")
    qtbot.waitUntil(lambda: panel.state.sentence.is_tree, timeout=120_000)
    return panel


def press(*keys):
    for key in keys:
        QTest.keySequence(QGuiApplication.focusWindow(), QKeySequence(key))


def test_keys_count_in_the_tree_and_its_pickers_but_not_in_other_panels(window, editor, qtbot):
    session = window.session
    press("Shift+Right", "Home", "R", "V", "O", "C", "Return")
    QTest.mouseClick(
        window.windowHandle(),
        Qt.MouseButton.LeftButton,
        pos=editor.hint.mapTo(window, editor.hint.rect().center()),
    )
    session.show_panel("corpus")
    press("Down", "Down", "Down")
    session.show_panel("editor")
    editor.setFocus()
    press("Return")
    editor.tabs.setCurrentWidget(editor.progress)
    qtbot.waitUntil(lambda: bool(editor.progress.forecast.text()), timeout=60_000)
    meter = Meter.of(session.project)
    (tree,) = meter.trees
    assert (tree.labour.keys, tree.labour.clicks) == (8, 1)
    assert tree.labour.seconds > 0
    assert editor.progress.figures[CHANGED].text() == f"{100 * tree.changed / tree.words:.0f}"
    editor.progress.view.setCurrentText("Each tree")
    assert editor.progress.table.table.rows[0][:5] == [tree.id, tree.words, tree.changed, 8, 1]


def test_the_open_tree_follows_the_dialog_at_once(window, editor, qtbot):
    def choose(annotated):
        dialog = RulesDialog(window, window.session)
        dialog.columns[Cell.FEATS].setChecked(annotated)
        dialog.perform()

    assert Cell.FEATS in filled_columns([editor.state.sentence])
    choose(False)
    assert filled_columns([editor.state.sentence]) == {Cell.LEMMA}
    choose(True)
    qtbot.waitUntil(lambda: Cell.FEATS in filled_columns([editor.state.sentence]), timeout=60_000)
