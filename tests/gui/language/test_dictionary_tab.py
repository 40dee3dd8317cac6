"""The dictionary, through the Editor's key and the Language panel's tab."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.editor.test_noisy_text import open_post
from tests.gui.editor.test_panel import Linguist
from workbench.gui.language.dictionary import DictionaryTab
from workbench.gui.language.dictionary.dialog import EntryDialog
from workbench.treebank.knowledge.facts import DictionaryEntry


@pytest.fixture
def tab(qtbot, session):
    made = DictionaryTab(session)
    qtbot.addWidget(made)
    made.show()
    qtbot.waitUntil(made.isActiveWindow)
    return made


def entries(session):
    return list(session.project.knowledge.current().dictionary)


def test_one_key_binds_the_next_proposal(qtbot, trained_session):
    user = Linguist(qtbot, trained_session)
    open_post(user, "She reads the zorg", word=4)
    user.press("T")
    user.type("INTJ")
    user.press("Shift+D")
    qtbot.waitUntil(lambda: bool(trained_session.knowledge.dictionary))
    assert entries(trained_session) == [("zorg", "zorg", "INTJ", "")]
    open_post(user, "The zorg sleeps", word=2)
    user.rest()
    assert user.state.row.upos == "INTJ"


def test_an_entry_is_added_changed_and_removed(qtbot, tab):
    tab.add()
    dialog = tab.findChild(EntryDialog)
    dialog.lemma.setText(" ox ")
    dialog.feats.setText("feminine")
    dialog.perform()
    assert "is not a feature" in dialog.fault.text() and not entries(tab.session)
    dialog.feats.setText("Gender = Fem")
    dialog.perform()
    qtbot.waitUntil(lambda: tab.table.selected_row == 0 and not tab.findChild(EntryDialog))
    assert tab.listed == [("", "ox", "", "Gender=Fem")]
    qtbot.keySequence(tab.table, "Return")
    dialog = tab.findChild(EntryDialog)
    dialog.upos.setCurrentText("NOUN")
    dialog.perform()
    qtbot.waitUntil(lambda: tab.listed == [("", "ox", "NOUN", "Gender=Fem")])
    tab.activateWindow()
    tab.table.setFocus()
    qtbot.waitUntil(lambda: QApplication.focusWidget() is tab.table)
    qtbot.keySequence(tab.table, "Delete")
    qtbot.waitUntil(lambda: not tab.listed)
    assert tab.pages.currentWidget() is tab.empty
    tab.session.project.undo()
    qtbot.waitUntil(lambda: len(tab.listed) == 1)


def test_the_filter_puts_whole_words_first(qtbot, tab):
    stated = [DictionaryEntry(form, upos="X") for form in ("ox", "box", "کیا", "cat")]
    tab.session.project.commit("Add", stated=stated)
    qtbot.waitUntil(lambda: len(tab.listed) == 4)
    for typed, forms in (("OX", ["ox", "box"]), ("كيا", ["کیا"]), ("x cat", ["cat"]), ("zz", [])):
        tab.text.setText(typed)
        assert [entry.form for entry in tab.listed] == forms


def test_a_tree_that_disagrees_opens_at_its_word(qtbot, tab):
    assert not tab.right.isVisible()
    tab.session.project.commit("Add", stated=[DictionaryEntry("the", upos="X")])
    qtbot.waitUntil(tab.right.isVisible)
    assert tab.against.table.rows[2][1:] == ("DET", "X")
    tab.against.selectRow(2)
    with qtbot.waitSignal(tab.session.edit_requested) as request:
        qtbot.keySequence(tab.against, "Return")
    ids, start, word, _ = request.args
    assert tab.session.project.entry(ids[start]).sentence.forms[word - 1].lower() == "the"
    tab.session.project.undo()
    qtbot.waitUntil(lambda: not tab.right.isVisible())
