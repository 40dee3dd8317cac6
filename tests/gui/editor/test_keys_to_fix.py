"""How many keys a correction takes once the word is selected, through the real widgets."""

import pytest
from PySide6.QtWidgets import QApplication

from tests.gui.editor.test_panel import Linguist
from workbench.gui.corpus.lexicon.change import ChangeWordsDialog, describe_analysis
from workbench.gui.corpus.lexicon.view import LexiconView
from workbench.models.tokenizer.rules import tokenize
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.treebank import edits
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.sentence import TAGS, Author


class Counter(Linguist):
    """Counts the keys pressed since a word was selected."""

    keys = 0

    def press(self, *sequences):
        self.keys += len(sequences)
        super().press(*sequences)

    def select(self, word):
        self.state.select(word)
        self.keys = 0

    def begin(self, *posts):
        entries = [(None, Entry(0, tokenize(post), Split.POOL, Status.RAW)) for post in posts]
        self.ids = self.project.commit("Import", added=entries).added
        self.open(self.ids)

    def word(self, word, place=0):
        return self.stored(place).sentence.words[word - 1]


@pytest.fixture
def user(qtbot, trained_session):
    return Counter(qtbot, trained_session)


@pytest.fixture
def beginner(qtbot, session):
    """With no model trained yet."""
    return Counter(qtbot, session)


def test_each_analysis_that_the_model_offers_takes_at_most_three_keys(user):
    user.begin("They book a room .")
    shown = user.state.sentence
    offered = [WordAnalysis(*a[:4]) for a in user.state.model.tagger.analyses(shown, 2, 4)]
    wrong = [each for each in offered if each != WordAnalysis.of(shown.words[1])]
    assert wrong
    for wanted in wrong:
        user.select(2)
        user.press(",")
        rows = [choice.value for choice in user.panel.picker.shown]
        user.press(str(rows.index(describe_analysis(wanted)) + 1))
        assert user.keys <= 3
        assert WordAnalysis.of(user.word(2)) == wanted
        assert {user.word(2).authors[cell] for cell in TAGS} == {Author.PERSON}
        user.session.undo_or_redo(back=True)
        user.rest()


@pytest.mark.parametrize("who", ["user", "beginner"])
@pytest.mark.parametrize(("first", "second"), [("😂", "🌧"), ("#Rain", "#Cricket")])
def test_an_emoji_or_hashtag_takes_no_key_once_one_was_corrected(request, who, first, second):
    user = request.getfixturevalue(who)
    user.begin(f"We love this phone {first}", f"She reads a book {second}")
    model = user.state.model
    user.select(5)
    root = user.state.sentence.heads.index(0) + 1
    assert (user.state.row.upos, user.state.row.deprel) != ("INTJ", "list")
    user.press("T")
    user.type("INTJ")
    user.canvas.head_chosen.emit(root)
    user.type("list")
    user.press("Return")
    user.rest()
    user.select(5)
    row, heads = user.state.row, user.state.sentence.heads
    assert (row.form, row.upos, row.deprel, heads[row.head - 1]) == (second, "INTJ", "list", 0)
    assert (user.keys, user.state.model) == (0, model)
    assert Author.PERSON not in row.authors
    user.select(1)
    user.press("Space")
    assert (user.word(5, 1).upos, user.word(5, 1).deprel) == ("INTJ", "list")


def test_an_analysis_is_taken_from_the_examples_even_before_they_are_listed(user):
    user.begin("the end")
    user.press("T")
    user.type("X")
    user.select(1)
    user.press("D", "1")
    user.rest()
    assert (user.word(1).lemma, user.word(1).upos, user.keys) == ("the", "DET", 2)
    assert user.canvas.hasFocus()


def test_an_analysis_keeps_an_accepted_tree_accepted(user):
    id = user.project.ids(Filter(Split.TRAIN))[0]
    user.open([id], word=2)
    before = WordAnalysis.of(user.state.row)
    user.panel.menu.analyses.take(before._replace(upos="PUNCT"))
    after = user.project.entry(id)
    assert WordAnalysis.of(after.sentence.words[1]) == before._replace(upos="PUNCT")
    assert after.status == Status.ACCEPTED


def test_commands_act_on_the_selection_and_the_full_stop_repeats_them(user):
    user.press("Shift+Right", "T")
    user.type("INTJ")
    assert [user.word(n).upos for n in (1, 2)] == ["INTJ", "INTJ"]
    user.press("PgDown")
    user.rest()
    user.press("Right", "Shift+Right", ".")
    assert [user.word(n, 1).upos == "INTJ" for n in (1, 2, 3, 4)] == [False, True, True, False]
    user.state.set_going_on(on=False)
    user.press("F", "+")
    user.type("Foreign=Yes")
    user.press("+")
    user.type("Abbr=Yes")
    user.press("Esc", "Home", ".")
    for word in (1, 2, 3):
        assert {"Foreign", "Abbr"} <= user.word(word, 1).features.keys()
    user.press("0", "Right", "Shift+Right")
    user.canvas.head_chosen.emit(1)
    user.type("flat")
    user.press("End", ".")
    assert {(user.word(n, 1).head, user.word(n, 1).deprel) for n in (2, 3, 5)} == {(1, "flat")}


def test_a_correction_is_offered_elsewhere_with_a_preview(user, qtbot, settle):
    said = []
    user.session.status_posted.connect(said.append)
    user.begin("zorp is here", "I like Zorp", "no zorp today")
    user.press("L")
    user.type("zorpa")
    user.rest()
    assert "2 other places" in said[-1]
    user.press("Shift+A")
    dialog = user.panel.findChild(ChangeWordsDialog)
    qtbot.waitUntil(lambda: dialog.go.isEnabled() and QApplication.focusWidget() is dialog.table)
    assert user.word(3, 1).lemma == "_"
    user.press("Space", "Return")
    settle(user.session)
    assert (user.word(3, 1).lemma, user.word(2, 2).lemma) == ("_", "zorpa")
    assert user.stored(2).status == Status.RAW
    user.session.undo_or_redo(back=True)
    assert (user.word(1).lemma, user.word(2, 2).lemma) == ("zorpa", "_")


def test_the_table_never_takes_the_keys_while_hidden(user):
    halves = user.panel.tabs.parentWidget().parentWidget()
    user.press("Ctrl+T")
    halves.moveSplitter(halves.height(), 1)
    assert (halves.sizes()[1], user.canvas.hasFocus()) == (0, True)
    user.press("Ctrl+T")
    assert halves.sizes()[1] > 100
    assert user.panel.table.isAncestorOf(QApplication.focusWidget()) or user.panel.table.hasFocus()


def test_the_lexicon_finds_and_repairs_an_inconsistent_lemma(qtbot, session, settle):
    project = session.project
    entry = next(e for e in project.entries(Filter(Split.TRAIN)) if "the" in e.sentence.forms)
    right, word = entry.sentence, entry.sentence.forms.index("the") + 1
    entry.sentence = edits.set_field(right, word, "LEMMA", "teh")
    project.commit("Slip", [entry])
    view = LexiconView(session)
    qtbot.addWidget(view)
    view.show()
    view.inconsistent.setChecked(True)
    view.text.setText("the")
    qtbot.waitUntil(lambda: bool(view.listed))
    assert "lemmas differ" in view.listed[0].inconsistency
    view.analyses.select([row[1] for row in view.analyses.table.rows].index("teh"))
    view.change_button.click()
    dialog = view.findChild(ChangeWordsDialog)
    qtbot.waitUntil(dialog.go.isEnabled)
    assert dialog.go.text() == "Change 1 word"
    dialog.go.click()
    settle(session)
    after = project.entry(entry.id)
    assert (after.sentence.words[word - 1].lemma, after.status) == ("the", Status.ACCEPTED)
    qtbot.waitUntil(lambda: all(each.form.lower() != "the" for each in view.listed))
