from dataclasses import replace

import pytest

from workbench.gui.language.writing import WritingTab
from workbench.gui.language.writing.dialog import SettingDialog
from workbench.models.tokenizer.rules import tokenize
from workbench.project.entry import Entry, Split, Status
from workbench.treebank import edits
from workbench.treebank.sentence import Sentence, Word


@pytest.fixture
def tab(qtbot, session, settle):
    made = WritingTab(session)
    qtbot.addWidget(made)
    made.show()
    made.activated()
    settle(session)
    return made


def add_to_pool(project, text):
    return project.commit("Add", added=[(None, Entry(0, tokenize(text), Split.POOL, Status.RAW))])


def row_of(tab, name):
    return next(place for place, row in enumerate(tab.table.table.rows) if name in row[0])


def test_a_correction_splits_the_untouched_pool_again_in_one_step(tab, session, settle):
    project = session.project
    (fresh,), (touched,) = (add_to_pool(project, f"{word} ka^m").added for word in ("a", "bc"))
    entry = project.entry(touched)
    edited = edits.split_word(entry.sentence, 1, ["b", "c"])
    project.commit("Split", [replace(entry, sentence=edited)])
    tab.activated()
    settle(session)
    tab.add_button.click()
    dialog = tab.findChild(SettingDialog)
    dialog.subject.setText("k")
    assert not dialog.go.isEnabled()
    dialog.subject.setText("^")
    assert "ka^m" in dialog.examples.text()
    dialog.go.click()
    settle(session)
    settle(session)
    assert list(project.entry(fresh).sentence.forms) == ["a", "ka^m"]
    assert project.entry(touched).sentence.forms == edited.forms
    assert tab.table.table.rows[row_of(tab, "circumflex")][1:4] == [
        "is a letter inside a word",
        "You",
        2,
    ]
    project.undo()
    assert list(project.entry(fresh).sentence.forms) == ["a", "ka", "^", "m"]
    assert not project.knowledge.current().writing


def test_a_suggestion_of_the_trees_waits_for_her_and_can_be_removed(tab, session, settle):
    project = session.project
    trees = [Sentence([Word(form, upos="X", head=0, deprel="root")]) for form in ("a^b", "c^d")]
    added = [(None, Entry(0, tree, Split.TRAIN, Status.ACCEPTED)) for tree in trees]
    project.commit("Accept", added=added)
    (raw,) = add_to_pool(project, "e^f").added
    tab.activated()
    settle(session)
    assert "circumflex" in tab.suggestion.text()
    assert len(project.entry(raw).sentence.words) == 3
    tab.follow_button.click()
    settle(session)
    settle(session)
    assert len(project.entry(raw).sentence.words) == 1
    tab.table.select(row_of(tab, "circumflex"))
    tab.remove_button.click()
    settle(session)
    settle(session)
    assert len(project.entry(raw).sentence.words) == 3
    assert not tab.follow_button.isVisible()
