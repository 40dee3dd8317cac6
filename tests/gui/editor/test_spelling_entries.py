"""A corrected spelling is said once, through the real widgets."""

import pytest

from tests.gui.editor.test_noisy_text import open_post
from tests.gui.editor.test_panel import Linguist
from workbench.annotation.spellings.entries import state_spelling
from workbench.annotation.words.bulk import apply_preview
from workbench.annotation.words.occurrences import differing, preview_tags
from workbench.progress import SILENT
from workbench.project.entry import Status
from workbench.treebank.edits.typos import correct_form, has_typo
from workbench.treebank.sentence import Cell


@pytest.fixture
def user(qtbot, trained_session):
    return Linguist(qtbot, trained_session)


def marks(user):
    user.rest()
    return [(row.form, correct_form(row)) for row in user.state.sentence.words if has_typo(row)]


def entries(user):
    return list(user.project.knowledge.current().spellings)


@pytest.mark.parametrize("key", ["Shift+Y", "Shift+A"])
def test_one_key_makes_a_typo_an_entry_and_undo_takes_its_marks_back(user, key):
    open_post(user, "She reads boks and boks", word=3)
    assert not user.panel.offers.spelling.isVisible()
    user.press("Y")
    assert user.panel.picker.line.selectedText() == "boks"
    user.type("books")
    assert user.panel.offers.spelling.isVisible()
    user.press(key)
    assert (marks(user), entries(user)) == ([("boks", "books")] * 2, [("boks", "books")])
    assert not user.panel.offers.spelling.isVisible()
    user.project.undo()
    assert (marks(user), entries(user)) == ([("boks", "books")], [])


@pytest.mark.parametrize(
    ("text", "key", "typed", "entry"),
    [
        ("I read alot", "S", "a lot", ("alot", "a lot")),
        ("I read allot", "Y", "a lot", ("allot", "a lot")),
        ("I read bo oks", "G", None, ("bo oks", "books")),
    ],
)
def test_a_split_or_a_join_becomes_an_entry_for_later_posts(user, text, key, typed, entry):
    open_post(user, text, word=3)
    user.press(key)
    if typed:
        user.type(typed)
    user.press("Shift+Y")
    assert entries(user) == [entry]
    hers = [(row.form, row.misc, has_typo(row)) for row in user.stored().sentence.words[2:]]
    open_post(user, text.replace("I read", "We like"))
    proposed = [(row.form, row.misc, has_typo(row)) for row in user.state.sentence.words[2:]]
    assert [(form, set(misc.split("|")), typo) for form, misc, typo in proposed] == [
        (form, set(misc.split("|")), typo) for form, misc, typo in hers
    ]
    assert (user.stored().status, user.state.correction.has_open_split) == (Status.RAW, True)


def test_an_entry_reaches_a_tree_that_was_begun(user):
    open_post(user, "I read boks alot")
    user.press("Space")
    state_spelling(user.project, "boks", "books")
    state_spelling(user.project, "alot", "a lot")
    assert marks(user) == [("boks", "books")]
    assert user.state.sentence.forms[3:] == ("a", "lot") and user.state.sentence.is_tree
    assert user.state.sentence.words[0].checked


@pytest.mark.parametrize("entry", [("boks", "books"), ("bo oks", "books")])
def test_not_a_typo_here_stands(user, entry):
    state_spelling(user.project, *entry)
    open_post(user, f"She reads {entry[0]}", word=3)
    assert len(marks(user)) == 1
    user.press("Y", "Backspace", "Return")
    for key in ("Home", "Ctrl+R"):
        user.press(key)
        assert marks(user) == []
        assert "goeswith" not in [row.deprel for row in user.state.sentence.words]


def test_words_that_an_entry_split_can_be_merged_again(user):
    state_spelling(user.project, "allot", "a lot")
    open_post(user, "They allot books", word=2)
    user.press("M", "Ctrl+R")
    assert (marks(user), user.state.row.form, user.state.row.misc) == ([], "allot", "_")


@pytest.mark.parametrize("by_entry", [True, False])
def test_marks_and_lemma_survive_the_quick_keys(user, by_entry):
    if by_entry:
        state_spelling(user.project, "boks", "books")
    open_post(user, "She reads the boks", word=4)
    if not by_entry:
        user.press("Y")
        user.type("books")
    for keys in ((",", "1"), ("Space",), ("Ctrl+R",)):
        user.press(*keys)
        assert (marks(user), user.state.row.lemma) == ([("boks", "books")], "book")
    values = {Cell.FEATS: "Number=Sing"}
    places = differing(user.project, "boks", values, SILENT)
    apply_preview(
        user.project, preview_tags(user.project, places, values, None, SILENT), (), SILENT
    )
    assert user.stored().sentence.words[3].feats == "Number=Sing|Typo=Yes"


def test_the_full_stop_repeats_a_typo(user):
    open_post(user, "boks and boks")
    user.press("Y")
    user.type("books")
    user.press("End", ".")
    assert marks(user) == [("boks", "books")] * 2


def test_accepted_marks_outlast_their_entry(user):
    state_spelling(user.project, "boks", "books")
    open_post(user, "She reads boks")
    user.state.record(user.state.correction.accept())
    user.project.commit("Remove", withdrawn=entries(user))
    user.rest()
    user.press("Ctrl+R")
    assert marks(user) == [("boks", "books")]
