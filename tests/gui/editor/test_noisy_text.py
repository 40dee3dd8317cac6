"""Noisy text and mistakes, through the real widgets."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.editor.test_panel import Linguist
from workbench.gui.corpus.problems.rules import RulesDialog
from workbench.gui.corpus.problems.view import ProblemsView
from workbench.models.tokenizer.rules import tokenize
from workbench.project.checking import project_rules
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.treebank import edits
from workbench.treebank.validation import validate


@pytest.fixture
def user(qtbot, trained_session):
    return Linguist(qtbot, trained_session)


def open_post(user, text, word=1):
    entry = Entry(0, tokenize(text), Split.POOL, Status.RAW)
    user.ids = user.project.commit("Import", added=[(None, entry)]).added
    user.open(user.ids, word=word)
    user.rest()


@pytest.mark.parametrize("key", ["G", "M"])
def test_a_stray_space_takes_one_key_and_survives_reparsing(user, key):
    open_post(user, "She reads the bo oks .", word=4)
    user.press(key)
    whole = user.state.model.parse([tokenize("She reads the books .")])[0].words[3]
    for _ in range(2):
        sentence = user.stored().sentence
        first, second = sentence.words[3:5]
        assert (first.lemma, first.upos, first.feats) == ("book", "NOUN", f"{whole.feats}|Typo=Yes")
        assert (second.lemma, second.upos, second.head, second.deprel) == ("_", "X", 4, "goeswith")
        assert sentence.text == "She reads the bo oks ."
        assert not [problem for problem in validate(sentence) if "goeswith" in problem.code]
        user.press("Ctrl+R")


def test_a_typo_and_a_language_are_marked(user):
    open_post(user, "She reads the boks yaar", word=4)
    user.press("Y")
    user.type("books")
    user.press("Right", "Shift+L")
    user.type("urdu")
    typo, foreign = user.stored().sentence.words[3:]
    assert (typo.form, typo.lemma, typo.misc) == ("boks", "book", "CorrectForm=books")
    assert ("Typo" in typo.features, foreign.misc) == (True, "Lang=ur")
    user.press("Shift+L", "Return")
    assert user.state.row.misc == "_"


def test_a_foreign_word_keeps_only_the_features_of_its_language(user):
    open_post(user, "She reads the books", word=2)
    assert "Tense" in user.state.row.features
    user.press("Shift+L")
    user.type("chinese")
    assert "Tense" not in user.stored().sentence.words[1].features
    user.press("Ctrl+R")
    assert "Tense" not in user.stored().sentence.words[1].features
    assert user.stored().sentence.words[3].features


def test_a_post_is_split_on_offer_in_one_step(user):
    open_post(user, "It rains. We go home. She reads.")
    assert user.panel.offers.split.isVisible()
    user.press("Ctrl+Shift+B")
    texts = [user.state.sentence.text]
    for _ in range(2):
        user.press("PgDown")
        texts.append(user.state.sentence.text)
    assert texts == ["It rains.", "We go home.", "She reads."]
    assert not user.panel.offers.split.isVisible()
    user.project.undo()
    assert user.stored().sentence.text == " ".join(texts)


def test_an_unknown_label_asks_first(user):
    user.press("R")
    user.type("parataxsi")
    assert user.stored().status == Status.RAW
    user.press("Return")
    assert user.arc(1)[1] == "parataxis"
    table = user.panel.table
    user.press("Ctrl+T")
    table.setCurrentIndex(table.model().index(0, 7))
    user.press("Return")
    user.type("vocativx")
    user.qtbot.waitUntil(lambda: QApplication.focusWidget() is user.panel.picker.line)
    assert user.arc(1)[1] == "parataxis"
    user.press("Return")
    assert user.arc(1)[1] == "vocative"
    for typed in ("compound", "comp"):
        user.press("Escape", "R")
        user.type(typed)
        assert user.arc(1)[1] == "compound"


def test_accepting_errors_says_so_and_a_key_repairs_them(user):
    said = []
    user.session.status_posted.connect(said.append)
    last = len(user.state.sentence.words)
    # A tag that was left to the model would follow the relation, and there would be no error.
    tagged = edits.set_field(user.state.sentence, last, "UPOS", "PUNCT")
    user.state.apply("Relabel", edits.relabel(tagged, last, "obj"), last)
    user.rest()
    assert "error" in user.panel.offers.errors.text()
    user.press("Return")
    assert said[-1].startswith("Accepted with")
    user.press("PgUp", "End", "Shift+P")
    assert user.arc(last)[1] == "punct"


def test_the_corpus_is_repaired_singly_or_at_once(qtbot, session, settle):
    project = session.project
    entries = list(project.entries(Filter(Split.TRAIN)))[:3]
    right = [entry.sentence.words[0].upos for entry in entries]
    for entry in entries:
        entry.sentence.words[0].upos = entry.sentence.words[0].upos.lower()
    project.commit("Retag", entries)
    view = ProblemsView(session)
    qtbot.addWidget(view)
    view.show()
    settle(session)
    assert view.repair_one.text() == f"Change the tag to {right[0]}"
    for button, left in ((view.repair_one, 2), (view.repair_all, 0)):
        button.click()
        qtbot.waitUntil(lambda left=left: len(view.listed) == left, timeout=60_000)
    stored = [project.entry(entry.id) for entry in entries]
    assert [entry.sentence.words[0].upos for entry in stored] == right
    assert {entry.status for entry in stored} == {Status.ACCEPTED}

    view.choose_rules()
    dialog = view.findChild(RulesDialog)
    dialog.scheme.setCurrentText("SUD")
    dialog.go.click()
    settle(session)
    assert project_rules(project).scheme == "sud"
    assert {problem.code for _, problem in view.listed} == {"unknown-sud-relation"}


def test_redacting_a_name_says_where_it_is_left(user):
    open_post(user, "Sana reads books")
    user.state.apply("Comment", edits.set_comments(user.state.sentence, "text_ur = ثنا پڑھتی ہے"))
    said = []
    user.session.status_posted.connect(said.append)
    user.press("E")
    user.type("NAME")
    assert user.stored().sentence.words[0].lemma.upper() == "NAME"
    assert "may still be read in: # text_ur." in said[-1]


def test_a_gloss_that_a_split_cannot_divide_waits_among_the_problems(user, qtbot):
    open_post(user, "She cannot read", word=2)
    user.state.apply("Gloss", edits.set_field(user.state.sentence, 1, "MISC", "Gloss=3SG.F"), 1)
    user.state.apply("Split word", edits.split_word(user.state.sentence, 1, ["S", "he"]), 1)

    def waiting():
        return [problem.word_id for problem in user.state.problems if problem.code == "to-redo"]

    user.open(user.ids, word=1)
    qtbot.waitUntil(lambda: waiting() == [1, 2])
    user.press("Shift+P")
    qtbot.waitUntil(lambda: waiting() == [2])
