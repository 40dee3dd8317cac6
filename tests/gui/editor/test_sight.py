"""Nothing becomes gold that was never on the screen, and the screen holds still."""

import pytest
from PySide6.QtCore import QRectF, Qt

from workbench.annotation.sight import Sight
from workbench.gui.editor.panel import EditorPanel
from workbench.project.entry import Entry, Split, Status
from workbench.treebank import edits
from workbench.treebank.sentence import Cell, Sentence, Word


def tree(size):
    feats = "Case=Acc|Gender=Masc|Number=Sing|Person=3"
    words = [Word(f"ب{n}", f"ل{n}", "NOUN", "NN", feats, n, "nmod") for n in range(size)]
    words[0].deprel = "root"
    return Sentence(words)


@pytest.fixture
def show(session, qtbot, settle, monkeypatch):
    """`show(size)` opens a tree of so many words in an Editor of a laptop's size."""
    monkeypatch.setattr("workbench.gui.editor.state.starter", lambda: None)

    def opened(size):
        entry = Entry(0, tree(size), Split.POOL, Status.IN_PROGRESS)
        (id,) = session.project.commit("Import", added=[(None, entry)]).added
        qtbot.addWidget(panel := EditorPanel(session))
        panel.resize(1288, 680)
        panel.show()
        panel.open_queue([id], 0, None, "Some")
        settle(session)
        return panel

    return opened


def in_view(canvas):
    view, placed = QRectF(canvas.viewport().rect()).adjusted(-4, -4, 4, 4), canvas.to_screen()
    boxes = canvas.drawing.words.items()
    return {int(name) for name, box in boxes if view.contains(placed.mapRect(QRectF(*box)))}


def test_a_post_of_thirty_words_is_accepted_with_one_key(show):
    panel = show(30)
    assert len(in_view(panel.canvas)) == 30 and panel.text.isVisible()
    panel.menu.go_on.trigger()
    assert not panel.state.is_open


@pytest.mark.parametrize("view", ["lines", "one line", "hierarchy", "large", "tiny"])
def test_enter_goes_through_a_long_tree_before_it_accepts(show, view):
    panel = show(90)
    canvas, seen, presses = panel.canvas, set(), 0
    if view == "one line":
        canvas.toggle("lines")
    canvas.show_hierarchy(view == "hierarchy")
    canvas.set_zoom({"large": 2, "tiny": 0.2}.get(view))
    panel.state.open(0)
    while panel.state.is_open:
        seen |= in_view(canvas) if canvas.scale > 0.6 else set()
        panel.menu.go_on.trigger()
        assert (presses := presses + 1) < (12 if view in ("lines", "one line") else 100)
    assert presses > 1 and len(seen) == 90


def test_a_hidden_column_is_shown_before_it_becomes_gold(show):
    panel = show(4)
    panel.canvas.toggle("features")
    panel.state.open(0)
    assert "Acc" not in [text.text for text in panel.canvas.drawing.texts]
    panel.menu.go_on.trigger()
    assert "Acc" in [text.text for text in panel.canvas.drawing.texts]
    assert not panel.state.correction.is_gold
    panel.menu.go_on.trigger()
    assert not panel.state.is_open


def test_a_changed_cell_must_be_seen_again_but_a_renumbered_one_need_not():
    sight = Sight(sentence := tree(4))
    sight.see(range(1, 5), list(Cell))
    edited = edits.insert_word(sentence, 1, "new")
    edited.words[4].feats = "_"
    sight.follow(edited)
    assert sight.unseen(list(Cell)) == {2: set(Cell), 5: {Cell.FEATS}}


def test_an_edit_moves_no_word_and_keeps_the_zoom(show, settle):
    panel = show(26)
    canvas, state = panel.canvas, panel.state

    def places():
        corners = [(box.centre[0], box.y) for box in canvas.drawing.words.values()]
        return [canvas.to_screen().map(*corner) for corner in corners], canvas.geometry()

    before = places()
    state.apply("Attach", edits.attach(state.sentence, 20, 2, "compound"))
    state.apply("Typo", edits.mark_typo(state.sentence, 5, "بب"))
    settle(panel.session)
    assert places() == before
    assert "بب" in [text.text for text in canvas.drawing.texts]


def test_a_word_has_the_same_letters_for_a_jump_and_as_a_head(show, qtbot):
    canvas = show(30).canvas
    canvas.offer_words()
    letters = canvas.hints
    qtbot.keyClick(canvas, Qt.Key.Key_Escape)
    canvas.offer_heads()
    assert all(canvas.hints[word] == letters[word] for word in range(2, 31))
