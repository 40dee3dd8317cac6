"""The Spellings tab, through its keys and buttons."""

import pytest
from PySide6.QtWidgets import QApplication

from workbench.gui.language.spellings import SpellingsTab
from workbench.gui.language.spellings.dialog import SpellingDialog
from workbench.models.recipe import Recipe
from workbench.models.tokenizer.rules import tokenize
from workbench.models.training import train
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.treebank import edits

POSTS = ["thé zorg inthe"] * 30 + ["thé inthe @zorgs"] * 3 + ["thé"] * 3


@pytest.fixture
def tab(qtbot, session, settle):
    posts = [(None, Entry(0, tokenize(post), Split.POOL, Status.RAW)) for post in POSTS]
    session.project.commit("Import", added=posts)
    made = SpellingsTab(session)
    qtbot.addWidget(made)
    made.show()
    qtbot.waitUntil(lambda: made.isActiveWindow() and bool(made.unknown.listed), timeout=60_000)
    settle(session)
    return made


def press(qtbot, *keys):
    for key in keys:
        qtbot.keySequence(QApplication.focusWidget(), key)


def entries(tab):
    return list(tab.session.project.knowledge.current().spellings)


def test_the_commonest_forms_are_cleared_with_a_key_each(qtbot, tab):
    tab.unknown.only_likely.setChecked(False)
    assert [row[:4] for row in tab.unknown.table.table.rows[:3]] == [
        ("thé", "the", "é for e", 36),
        ("inthe", "in the", "no space", 33),
        ("zorg", "", "", 30),
    ]
    press(qtbot, "1", "1", "Space")
    assert entries(tab) == [("thé", "the"), ("inthe", "in the"), ("zorg", "zorg")]
    assert [each.form for each in tab.listed] == ["zorg", "inthe", "thé"]
    assert tab.unknown.selected.times < 30
    tab.session.project.undo()
    qtbot.waitUntil(lambda: tab.unknown.listed[0].form == "zorg")


def test_inflected_forms_and_tokens_that_the_trees_divide_are_not_doubted(tab, session, settle):
    nouns = ["table", "chair", "house", "mountain", "river", "garden"]
    tree = tokenize(" ".join([*nouns, *(noun + "s" for noun in nouns[1:]), "gon", "na"]))
    tree.words[-2].misc = "SpaceAfter=No"
    for number, word in enumerate(tree.words):
        word.head, word.deprel = number, "dep"
    post = Entry(0, tokenize("gonna tables mountian URL225"), Split.POOL, Status.RAW)
    entries = [Entry(0, tree, Split.TRAIN, Status.ACCEPTED), post]
    session.project.commit("Import", added=[(None, entry) for entry in entries])
    tab.unknown.only_likely.setChecked(False)
    settle(session)
    likely = {each.form: each.likely for each in tab.unknown.listed}
    assert (likely["tables"], likely["mountian"]) == ([], ["mountain"])
    assert likely.keys().isdisjoint({"gonna", "URL225"})


def test_a_spelling_is_typed_refused_changed_and_removed(qtbot, tab):
    press(qtbot, "Y")
    dialog = tab.findChild(SpellingDialog)
    assert (dialog.form.text(), dialog.correct.selectedText()) == ("thé", "the")
    dialog.correct.setText("a|b")
    dialog.go.click()
    assert dialog.fault.isVisible() and not entries(tab)
    dialog.correct.setText(" tea ")
    dialog.go.click()
    assert entries(tab) == [("thé", "tea")]
    tab.table.row_activated.emit(0)
    (dialog,) = (each for each in tab.findChildren(SpellingDialog) if each.isVisible())
    dialog.form.setText("tee")
    dialog.go.click()
    assert entries(tab) == [("tee", "tea")]
    tab.table.select(0)
    tab.remove_button.click()
    assert entries(tab) == [] and tab.pages.currentWidget() is tab.empty


def test_a_spelling_from_the_trees_is_listed_and_can_be_overruled(tab, session, settle):
    trees = [entry.sentence for entry in session.project.entries(Filter(Split.TRAIN))][:5]
    trees[0] = edits.mark_typo(edits.set_field(trees[0], 1, "FORM", "thé"), 1, "the")
    session.adopt_model(session.project.models.add(train(Recipe("arc-eager"), trees), "Small", {}))
    settle(session)
    assert ("thé", "the", "trees") in tab.table.table.rows
    assert "thé" not in [each.form for each in tab.unknown.listed]
    tab.table.select([each.form for each in tab.listed].index("thé"))
    tab.remove_button.click()
    assert entries(tab) == [("thé", "thé")]
