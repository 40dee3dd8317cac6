"""Rules by example, from the Editor's key to the Rules tab, Search and Problems."""

import pytest
from PySide6.QtWidgets import QApplication, QStyledItemDelegate

from workbench.gui.corpus.problems.view import ProblemsView
from workbench.gui.corpus.search.rules.applying import ApplyRewriteDialog
from workbench.gui.corpus.search.rules.dialog import RuleDialog
from workbench.gui.corpus.search.view import SearchView
from workbench.gui.editor.panel import EditorPanel
from workbench.gui.jobs import Latest
from workbench.gui.language.rules import RulesTab
from workbench.project import privacy
from workbench.project.entry import Entry, Split, Status
from workbench.treebank import edits
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.examples import example_for, examples_of
from workbench.treebank.knowledge.rules.text import examples_text
from workbench.treebank.sentence import Author, Cell, Sentence, Word

NAME = "pattern { H [upos=PROPN]; D [upos=PROPN]; H -[compound]-> D; D [form=Ali] }"
FLAT = SavedRule("Names", "rewrite", NAME, "head_first(H, D, flat)", "First word <b>first</b>.")


def name_tree(*forms, authors="ppppppp"):
    last = len(forms)
    rows = [(form, "PROPN", last, "compound") for form in forms[:-1]]
    rows += [(forms[-1], "PROPN", last + 1, "nsubj"), ("sings", "VERB", 0, "root")]
    return Sentence([Word(f, f, upos, head=h, deprel=r, authors=authors) for f, upos, h, r in rows])


def add(project, sentence, split=Split.TRAIN, status=Status.ACCEPTED):
    return project.commit("Import", added=[(None, Entry(0, sentence, split, status))]).added[0]


def relations(sentence):
    return [word.deprel for word in sentence.words]


@pytest.fixture
def rest(qtbot, session):
    def wait(widget):
        qtbot.wait(1)
        qtbot.waitUntil(
            lambda: (
                not session.jobs.running and not any(w.busy for w in widget.findChildren(Latest))
            ),
            timeout=120_000,
        )
        qtbot.wait(1)

    return wait


@pytest.fixture
def show(qtbot, session, rest):
    def shown(kind):
        panel = kind(session)
        qtbot.addWidget(panel)
        panel.resize(1200, 660)
        panel.show()
        qtbot.waitUntil(panel.isActiveWindow)
        rest(panel)
        return panel

    return shown


def test_a_correction_becomes_a_rewrite_for_proposals_and_accepted_trees(
    qtbot, session, show, rest
):
    project = session.project
    first = add(project, name_tree("Ali", "Khan"), Split.DEV)
    gold = add(project, name_tree("Sana", "Mir", "Shah"))
    proposed = add(
        project, name_tree("Asif", "Ali", authors="tttttmm"), Split.POOL, Status.AUTOMATIC
    )
    editor = show(EditorPanel)
    session.edit([first, proposed], 0, 2)
    rest(editor)
    editor.state.set_reparsing(False)
    editor.state.apply(
        "Attach", edits.confirm(edits.attach(editor.state.sentence, 2, 1, "flat"), [1])
    )
    qtbot.keySequence(QApplication.focusWidget(), "Shift+O")
    dialog = editor.findChild(RuleDialog)
    rest(editor)
    assert dialog.use == "rewrite"
    assert gold in [hit[0] for hit in dialog.matches.table.rows.hits]
    dialog.name.setText("Names are flat")
    dialog.save_and_apply.click()
    rest(editor)
    (rule,) = session.knowledge.rules
    assert [example.caption for example in examples_of(rule)] == ["Like this"]
    assert not project.knowledge.without_held_out().rules
    editor.findChild(ApplyRewriteDialog).go.click()
    rest(editor)
    assert relations(project.entry(gold).sentence) == ["nsubj", "flat", "flat", "root"]
    assert project.entry(gold).status == Status.ACCEPTED
    assert relations(project.entry(proposed).sentence)[0] == "compound"
    project.undo()
    assert relations(project.entry(gold).sentence) == ["compound", "compound", "nsubj", "root"]


def test_a_corrected_name_is_a_good_example_though_the_rewrite_has_more_to_do(
    qtbot, session, show, rest
):
    id = add(session.project, name_tree("Ali", "Raza", "Khan"))
    editor = show(EditorPanel)
    session.edit([id], 0, 2)
    rest(editor)
    editor.state.apply("Attach", edits.attach(editor.state.sentence, 2, 1, "flat"))
    qtbot.keySequence(QApplication.focusWidget(), "Shift+O")
    editor.findChild(RuleDialog).go.click()
    rest(editor)
    (rule,) = session.knowledge.rules
    assert [example.caption for example in examples_of(rule)] == ["Like this"]


def test_ticks_change_the_count_and_a_check_becomes_a_problem(qtbot, session, show, rest):
    id = add(session.project, name_tree("Zia", "Ali"))
    editor = show(EditorPanel)
    session.edit([id], 0, 1)
    rest(editor)
    qtbot.keySequence(QApplication.focusWidget(), "Shift+O")
    dialog = editor.findChild(RuleDialog)
    rest(editor)
    assert dialog.count.text() == "1 match in 1 sentence"
    assert not dialog.uses["rewrite"].isEnabled()
    boxes = {box.accessibleName(): box for box in dialog.grid.boxes.values()}
    boxes["Lemma of A: Zia"].click()
    rest(editor)
    assert len(dialog.matches.table.rows.hits) > 2
    boxes["Form of A: Zia"].click()
    dialog.uses["check"].click()
    dialog.go.click()
    rest(editor)
    assert [p.message for p in editor.state.problems if p.code.startswith("rule")] == [
        "Your rule “Zia” is broken by “Zia”."
    ]
    problems = show(ProblemsView)
    assert (id, "rule: Zia") in [(each, problem.code) for each, problem in problems.listed]
    session.project.undo()
    rest(problems)
    assert "rule: Zia" not in [problem.code for _, problem in problems.listed]


def test_a_guideline_shows_only_where_it_applies(session, show, rest):
    ids = [add(session.project, name_tree(*forms)) for forms in (["Zia"], ["Ali", "Khan"])]
    session.project.commit("Add", stated=[FLAT])
    editor = show(EditorPanel)
    place = editor.tabs.indexOf(editor.guidelines)
    session.edit(ids)
    rest(editor)
    assert not editor.tabs.isTabVisible(place)
    session.edit(ids, 1)
    rest(editor)
    assert editor.tabs.isTabVisible(place)
    editor.tabs.setCurrentIndex(place)
    assert editor.guidelines.list.item(0).text() == f"Names: “Ali Khan”\n{FLAT.note}"
    listed = editor.guidelines.list
    plain = QStyledItemDelegate(listed)
    roomy = listed.sizeHintForRow(0)
    listed.setItemDelegate(plain)
    assert roomy > listed.sizeHintForRow(0)
    editor.guidelines.apply_button.click()
    assert relations(session.project.entry(ids[1]).sentence) == ["nsubj", "flat", "root"]


def test_a_search_is_saved_recalled_edited_and_removed(session, show, rest):
    search = show(SearchView)
    search.search("pattern { V -[obj]-> O }")
    search.save()
    dialog = search.findChild(RuleDialog)
    dialog.go.click()
    assert dialog.error.text() == "Give the rule a name."
    dialog.name.setText("Objects")
    dialog.go.click()
    search.search("the")
    rest(search)
    search.saved.aboutToShow.emit()
    next(each for each in search.saved.actions() if each.text() == "Objects").trigger()
    assert search.box.toPlainText() == "pattern { V -[obj]-> O }"
    rest(search)
    tab = show(RulesTab)
    tab.edit()
    dialog = tab.findChild(RuleDialog)
    rest(tab)
    dialog.add_example.click()
    dialog.uses["rewrite"].click()
    dialog.commands.setPlainText("X.upos = NOUN")
    dialog.go.click()
    assert "no node called X" in dialog.error.text()
    dialog.commands.setPlainText("O.upos = NOUN")
    dialog.go.click()
    rest(tab)
    assert (tab.selected.changes, len(tab.examples.examples)) == ("O.upos = NOUN", 1)
    tab.remove()
    rest(tab)
    assert tab.pages.currentWidget() is tab.empty


def test_the_guidelines_are_one_page_with_stand_ins_if_private(session, show, rest, pick, tmp_path):
    sentence = name_tree("@sana_mir", "Khan")
    add(session.project, sentence)
    rule = FLAT._replace(note=f"{FLAT.note} Ask @sana_mir.")
    rule = rule._replace(examples=examples_text([example_for(rule, sentence, [1, 2])]))
    session.project.commit("Add", stated=[rule, SavedRule("Only a search", "search", "the")])
    tab = show(RulesTab)
    pick(path := tmp_path / "guidelines.html")
    tab.export_guidelines()
    rest(tab)
    page = path.read_text(encoding="utf-8")
    assert page.count("<svg") == 1
    assert "&lt;b&gt;first&lt;/b&gt;. Ask @sana_mir." in page
    assert "Only a search" not in page
    privacy.make_private(session.project)
    tab.export_guidelines()
    rest(tab)
    page = path.read_text(encoding="utf-8")
    assert "sana" not in page
    assert "@USER" in page


def test_a_stored_proposal_follows_a_rule_at_once(trained_session, show, rest):
    session = trained_session
    (tree,) = session.model.parse([name_tree("Zia").unparsed(keep_tags=False)])
    id = add(session.project, tree, Split.POOL, Status.AUTOMATIC)
    editor = show(EditorPanel)
    session.edit([id])
    rest(editor)
    rule = SavedRule("Zia", "rewrite", "pattern { A [form=Zia] }", "A.lemma = Ziauddin")
    session.project.commit("Add", stated=[rule])
    rest(editor)
    word = editor.state.sentence.words[0]
    assert (word.lemma, word.authors[Cell.LEMMA]) == ("Ziauddin", Author.MODEL)
