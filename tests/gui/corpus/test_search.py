import pytest
from PySide6.QtCore import Qt

from workbench.gui.corpus.problems.rules import RulesDialog
from workbench.gui.corpus.problems.view import ProblemsView
from workbench.gui.corpus.search.box import EXAMPLES
from workbench.gui.corpus.search.replace import ReplaceDialog
from workbench.gui.corpus.search.view import SearchView
from workbench.project.checking import project_rules
from workbench.treebank.search.pattern import Pattern
from workbench.treebank.search.query import compile_query


def shown(qtbot, view):
    qtbot.addWidget(view)
    view.resize(1100, 600)
    view.show()
    return view


@pytest.fixture
def view(qtbot, session):
    return shown(qtbot, SearchView(session))


def words(project, hits):
    return [project.entry(id).sentence.words[word - 1] for id, word, *_ in hits]


def test_every_example_is_a_pattern():
    assert all(isinstance(compile_query(text), Pattern) for text in EXAMPLES.values())


def test_a_typed_word_is_listed_and_opens_in_the_editor(qtbot, view, session, settle):
    qtbot.keyClicks(view.box, "Coffee")
    qtbot.keyClick(view.box, Qt.Key.Key_Return)
    settle(session)
    hits = view.browser.table.rows.hits
    assert [word.form for word in words(session.project, hits)] == ["coffee"] * 3
    assert view.summary.text() == "3 matches in 3 sentences"
    assert not view.grab().isNull()
    with qtbot.waitSignal(session.edit_requested) as asked:
        qtbot.keyClick(view.browser.table, Qt.Key.Key_Return)
    assert asked.args[:3] == [view.matched_ids, 0, hits[0][1]]


def test_a_syntax_error_is_shown_at_its_place(view):
    view.search('pattern { W [form="😀"; }')
    assert view.error.text().startswith("Column 22")
    assert view.box.extraSelections()[0].cursor.selectedText() == ";"


def test_a_count_narrows_the_list(view, session, settle):
    view.search("pattern { S []; V -[nsubj]-> S }")
    settle(session)
    assert view.counts.table.rows[1][0] == "I"
    view.counts.select(1)
    assert {word.form for word in words(session.project, view.browser.table.rows.hits)} == {"I"}


def test_a_runaway_search_is_stopped_by_its_button(view, session, settle):
    view.search("pattern {" + "".join(f"N{n} [];" for n in range(12)) + "N11 << N11 }")
    assert view.go.text() == "Stop"
    view.go.click()
    settle(session)
    assert (view.go.text(), view.empty.title.text()) == ("Search", "The search was stopped")


def test_matches_are_changed_after_a_preview_and_undone_at_once(qtbot, view, session, settle):
    project = session.project
    view.search("pattern { W [lemma=coffee|cat] }")
    settle(session)
    hits = view.results.hits
    view.replace_action.trigger()
    dialog = view.findChild(ReplaceDialog)
    assert not dialog.go.isEnabled()
    dialog.lines[0].value.setCurrentText("PROPN")
    qtbot.waitUntil(dialog.go.isEnabled)
    assert [word.upos for word in words(project, hits)] == ["NOUN"] * 3
    dialog.changes.setData(dialog.changes.index(1, 0), Qt.CheckState.Unchecked)
    assert dialog.go.text() == "Change 2 words"
    dialog.go.click()
    settle(session)
    assert [word.upos for word in words(project, hits)] == ["PROPN", "NOUN", "PROPN"]
    assert view.results.revision == project.revision
    project.undo()
    assert [word.upos for word in words(project, hits)] == ["NOUN"] * 3


def test_a_word_is_split_and_given_a_gloss_in_one_step(qtbot, view, session, settle):
    project = session.project
    before = list(project.entries())
    view.search("coffee")
    settle(session)
    id, word = view.results.hits[0]
    view.replace_action.trigger()
    dialog = view.findChild(ReplaceDialog)
    for _ in range(2):
        dialog.more.click()
    for line, (field, value) in zip(
        dialog.lines, [("split", "* fee"), ("upos", "X"), ("Gloss", "bean")], strict=True
    ):
        line.field.setCurrentText(field)
        qtbot.keyClicks(line.value, value)
    dialog.lines[1].remove.click()
    qtbot.waitUntil(dialog.go.isEnabled)
    assert dialog.changes.preview.rows[0].change.after == "cof + fee, Gloss=bean (MISC)"
    dialog.go.click()
    settle(session)
    first, second = project.entry(id).sentence.words[word - 1 : word + 1]
    assert (first.form, first.upos, second.form) == ("cof", "NOUN", "fee")
    assert set(first.misc.split("|")) == {"Gloss=bean", "SpaceAfter=No"}
    project.undo()
    assert list(project.entries()) == before


def test_the_feature_form_is_not_completed_to_the_column(qtbot, view, session, settle):
    view.search("coffee")
    settle(session)
    hits = view.results.hits
    view.replace_action.trigger()
    dialog = view.findChild(ReplaceDialog)
    (line,) = dialog.lines
    line.field.clearEditText()
    qtbot.keyClicks(line.field, "Form")
    line.field.lineEdit().editingFinished.emit()
    qtbot.keyClicks(line.value, "Len")
    qtbot.waitUntil(dialog.go.isEnabled)
    dialog.go.click()
    settle(session)
    changed = words(session.project, hits)
    assert {(word.form, word.features["Form"]) for word in changed} == {("coffee", "Len")}


def test_the_problem_list_follows_edits_and_rules(qtbot, session, settle):
    project = session.project
    view = shown(qtbot, ProblemsView(session))
    settle(session)
    assert view.empty.title.text() == "No problems"
    entry = project.entry(project.ids()[3])
    entry.sentence.words[1].upos = "NN"
    project.commit("Retag", [entry])
    settle(session)
    assert {(id, problem.word_id) for id, problem in view.listed} == {(entry.id, 2)}
    assert "NN" in view.explanation.text()
    assert view.browser.preview.sentence == entry.sentence

    view.choose_rules()
    dialog = view.findChild(RulesDialog)
    dialog.fill.click()
    settle(session)
    dialog.go.click()
    settle(session)
    assert {"NN", "NOUN"} <= set(project_rules(project).tags)
    assert view.listed == []
