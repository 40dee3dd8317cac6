import sys

import pytest
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QUrl
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from workbench.annotation.moving import move_sentences
from workbench.annotation.picking import hints
from workbench.errors import WorkbenchError
from workbench.gui.editor.panel import EditorPanel
from workbench.gui.jobs import Latest
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.learning import keeping_aside
from workbench.models.tokenizer.rules import tokenize
from workbench.progress import SILENT
from workbench.project.checking import set_project_rules
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.stored import runs
from workbench.treebank import edits
from workbench.treebank.doubt import least_sure
from workbench.treebank.validation import Rules

LEFT = Qt.MouseButton.LeftButton
PLAIN, SHIFT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ShiftModifier
#: The codes of some keys on X11 and on macOS. On Windows, a key's code is its capital letter.
KEY_CODES = {
    "C": (54, 8),
    "L": (46, 37),
    "O": (32, 31),
    "P": (33, 35),
    "Q": (24, 12),
    "R": (27, 15),
    "V": (55, 9),
    "W": (25, 13),
}
POSTS = ["I really love this new phone .", "She reads a book .", "@ali آج بارش ہوئی 😂"]


class Linguist:
    """Works the panel with keys and the mouse."""

    def __init__(self, qtbot, session):
        self.qtbot, self.session, self.project = qtbot, session, session.project
        entries = [(None, Entry(0, tokenize(post), Split.POOL, Status.RAW)) for post in POSTS]
        self.ids = self.project.commit("Import", added=entries).added
        self.panel = EditorPanel(session)
        self.state, self.canvas = self.panel.state, self.panel.canvas
        self.panel.resize(1200, 660)
        self.panel.show()
        qtbot.addWidget(self.panel)
        qtbot.waitUntil(self.panel.isActiveWindow)
        self.open(self.ids)

    def open(self, ids, start=0, word=None):
        self.session.edit(ids, start, word)
        self.rest()

    def rest(self):
        self.qtbot.wait(1)
        work = self.panel.findChildren(Latest)
        self.qtbot.waitUntil(lambda: not any(each.busy for each in work), timeout=120_000)

    def press(self, *sequences):
        for sequence in sequences:
            self.qtbot.keySequence(QApplication.focusWidget(), sequence)

    def pass_doubtful_tags(self):
        """Confirm what a run asks before it comes to the arcs."""
        self.rest()
        while self.state.layer:
            self.press("Return")
            self.rest()

    def type(self, text):
        QApplication.focusWidget().selectAll()
        self.qtbot.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def press_in_layout(self, key, gives, modifiers=PLAIN, native_modifiers=0):
        """Press the key that a US keyboard calls `key`, under a layout where it `gives` this."""
        x11, mac = KEY_CODES[key]
        virtual = mac if sys.platform == "darwin" else ord(key)
        codes = x11, virtual, native_modifiers
        event = QKeyEvent(QEvent.Type.KeyPress, ord(gives), modifiers, *codes, gives)
        QApplication.sendEvent(QApplication.focusWidget(), event)

    def at(self, word):
        box = QRectF(*self.canvas.drawing.words[str(word)])
        return self.canvas.to_screen().map(box.center()).toPoint()

    def drag(self, start, end):
        view = self.canvas.viewport()
        self.qtbot.mousePress(view, LEFT, pos=start)
        self.qtbot.mouseMove(view, end)
        self.qtbot.mouseRelease(view, LEFT, pos=end)

    def stored(self, place=0):
        return self.project.entry(self.ids[place])

    def arc(self, word):
        row = self.stored().sentence.words[word - 1]
        return row.head, row.deprel, row.checked


@pytest.fixture
def user(qtbot, trained_session):
    return Linguist(qtbot, trained_session)


@pytest.fixture
def by_hand(qtbot, session, monkeypatch):
    """With no model at all, as when the project's cannot be read."""
    monkeypatch.setattr("workbench.gui.editor.state.starter", lambda: None)
    return Linguist(qtbot, session)


def test_looking_at_proposals_writes_nothing(user):
    revision = user.project.revision
    for key in ("N", "PgDown", "PgDown", "V", "PgUp"):
        user.press(key)
        user.rest()
        assert user.state.sentence.is_tree
        user.panel.grab()
    assert (user.project.revision, user.stored(1).status) == (revision, Status.RAW)


def test_one_key_attaches_and_relabels_and_one_undo_takes_it_back(user):
    head, relation = user.state.adviser.fixes[2].value
    user.press("2")
    assert user.arc(1) == (head, relation, True)
    assert user.stored().sentence.is_tree
    user.session.undo_or_redo(back=True)
    user.rest()
    assert user.stored().status == Status.RAW
    assert not user.state.row.checked


def test_hints_reach_any_head_and_escape_changes_nothing(user):
    user.press("H", "Escape")
    assert user.stored().status == Status.RAW
    user.press("H", "6")
    assert user.arc(1)[0] == 6
    user.press("Backspace", "R")
    user.type("aclr")
    assert user.arc(1) == (6, "acl:relcl", True)


def test_two_keys_select_any_word(by_hand):
    by_hand.press("J")
    by_hand.press(by_hand.canvas.hints[6].upper())
    assert (by_hand.state.word, by_hand.stored().status) == (6, Status.RAW)


def test_no_hint_starts_another():
    for size in (1, 26, 27, 101, 676):
        codes = list(hints(range(size)).values())
        assert len(set(codes)) == size
        assert not {code[0] for code in codes if len(code) > 1} & set(codes)


def test_dragging_attaches_and_makes_a_root_without_a_model(by_hand):
    by_hand.drag(by_hand.at(1), by_hand.at(3))
    by_hand.type("nsubj")
    by_hand.drag(by_hand.at(3), QPoint(30, 12))
    assert [by_hand.arc(1), by_hand.arc(3)] == [(3, "nsubj", True), (0, "root", True)]
    by_hand.press("Return")
    assert (by_hand.stored().status, by_hand.state.word) == (Status.IN_PROGRESS, 2)


def test_arrows_follow_the_screen(by_hand):
    by_hand.press("Right")
    assert by_hand.state.word == 2
    by_hand.open(by_hand.ids, 2)
    by_hand.press("Left")
    assert by_hand.state.word == 2
    assert by_hand.at(2).x() < by_hand.at(1).x()


def test_keys_work_under_an_urdu_layout(user):
    for key, gives in zip("RVOC", "رطہچ", strict=True):
        user.press_in_layout(key, gives)
    user.press("Return")
    assert user.arc(1)[1] == "vocative"


def test_a_letters_key_that_gives_punctuation_goes_by_its_place(by_hand):
    by_hand.press_in_layout("W", "'")  # Hebrew
    assert by_hand.stored().sentence.text.startswith("Ireally")
    by_hand.press_in_layout("L", "/", SHIFT)  # Arabic
    assert "language" in by_hand.panel.picker.title.text().lower()


def test_shift_and_a_letter_is_kept_from_qts_shortcuts_and_runs_its_own_command(by_hand):
    """Under a Hebrew layout, Qt would run the command of the plain letter."""
    offer = QKeyEvent(QEvent.Type.ShortcutOverride, Qt.Key.Key_W, SHIFT, "W")
    QApplication.sendEvent(by_hand.canvas, offer)
    assert offer.isAccepted()
    before = by_hand.canvas.shows("lines")
    by_hand.press("Shift+W")
    assert (by_hand.canvas.shows("lines"), by_hand.stored().status) == (not before, Status.RAW)


def test_a_key_that_gives_punctuation_types_its_letter_in_a_relation_but_not_in_a_note(user):
    picker = user.panel.picker
    user.press("R")
    user.press_in_layout("W", "'")
    assert picker.line.text() == "w"
    user.press("Escape")
    user.press_in_layout("Q", "/")
    user.press_in_layout("Q", "/")
    user.press("Return")
    assert user.stored().note == "/"


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 hides AltGr from Qt")
def test_a_mark_typed_with_alt_gr_is_that_mark(user):
    user.press("R")
    user.press_in_layout("Q", "@", native_modifiers=0x80)  # German
    assert user.panel.picker.line.text() == "@"


def test_a_word_is_deleted_without_a_delete_key(by_hand):
    by_hand.press("Ctrl+Backspace")
    assert by_hand.stored().sentence.text == "really love this new phone ."


def test_accepting_goes_on_and_undo_comes_back(user):
    user.press("Return")
    assert (user.stored().status, user.state.correction.entry.id) == (Status.ACCEPTED, user.ids[1])
    user.rest()
    assert user.panel.queue_bar.done.text() == "1 done"
    user.session.undo_or_redo(back=True)
    user.rest()
    assert (user.state.correction.entry.id, user.panel.queue_bar.done.text()) == (
        user.ids[0],
        "0 done",
    )
    user.press("Q")
    user.type("ask Sara")
    user.press("K", "K", "K")
    assert (user.stored().note, user.stored(2).status) == ("ask Sara", Status.SKIPPED)
    assert user.panel.empty.title.text() == "All done"


def test_the_least_sure_word_comes_first_and_hovering_gives_alternatives(user):
    user.press("N")
    assert user.state.word == least_sure(user.state.sentence)[0]
    assert user.panel.card.tags.text().startswith(user.state.row.upos)
    assert user.canvas.explain(2).count("\nor ") == 3


def test_reparsing_can_be_turned_off(user):
    shown = user.state.sentence
    user.panel.sentence_bar.reparse.click()
    user.press("0")
    assert user.stored().sentence == edits.attach(shown, 1, 0)


def test_tags_features_and_words_are_edited_by_keys(user):
    user.press("T")
    user.type("propn")
    user.press("Backspace", "F", "+")
    user.type("Foreign=Yes")
    user.press("Escape", "Backspace", "Right", "S")
    user.type("real ly")
    user.press("Shift+Right", "Shift+G", "Return", "End", "Delete", "I")
    user.type("!")
    user.press("O")
    user.type("is")
    user.press("A", "1")
    user.type("punct")
    sentence = user.stored().sentence
    assert (sentence.words[0].upos, sentence.words[0].features["Foreign"]) == ("PROPN", "Yes")
    assert sentence.text == "I really love this new phone !"
    assert (sentence.forms[1:3], sentence.tokens[1].form) == (("real", "ly"), "really")
    assert "8.1:punct" in sentence.words[-1].deps
    assert sentence.is_tree


def test_a_split_sentence_joins_the_queue_and_merges_back(user):
    user.press("Right", "Right", "Right", "Ctrl+B", "PgDown")
    assert user.state.sentence.text == "this new phone ."
    user.press("PgUp", "Ctrl+J", "PgDown")
    assert (user.stored().sentence.text, user.state.sentence.text) == tuple(POSTS[:2])


def test_the_table_is_in_step_and_what_was_typed_survives_accepting(user, errors):
    table, rows = user.panel.table, user.panel.table.model()
    user.press("Right", "Ctrl+T")
    assert table.currentIndex().row() == 1
    user.press("Down")
    assert user.state.word == 3
    assert not rows.setData(rows.index(0, 6), "99")
    assert "no word 99" in str(errors.pop())
    user.press("Return")
    user.qtbot.keyClicks(QApplication.focusWidget(), "adore")
    user.panel.queue_bar.go_on.click()
    assert (user.stored().status, user.stored().sentence.forms[2]) == (Status.ACCEPTED, "adore")


def test_comments_are_stored_on_their_own_sentence(by_hand):
    by_hand.press("C", "Ctrl+End", "Return")
    by_hand.qtbot.keyClicks(QApplication.focusWidget(), "genre = post")
    by_hand.panel.menu.next.trigger()
    assert by_hand.stored().sentence.comment("genre") == "post"
    assert by_hand.stored(1).sentence.comment("genre") is None


def test_problems_point_at_their_word_and_follow_the_projects_sets(by_hand):
    by_hand.open(by_hand.project.ids(Filter(Split.TRAIN)), word=2)
    by_hand.press("T")
    by_hand.type("ISM")
    by_hand.press(str(len(by_hand.panel.picker.shown)))
    by_hand.rest()
    by_hand.press("Home", "P")
    assert by_hand.state.word == 2
    assert "ISM" in by_hand.state.problems[0].message
    tags = tuple({word.upos for word in by_hand.state.sentence.words})
    set_project_rules(by_hand.project, Rules(tags=tags))
    by_hand.session.rules_changed.emit()
    by_hand.rest()
    by_hand.press("T")
    assert not by_hand.state.problems
    assert {choice.value for choice in by_hand.panel.picker.shown} == set(tags)


def test_an_earlier_version_is_restored(user):
    user.press("0", "Right", "0", "Ctrl+H")
    user.panel.history.table.select(1)
    user.panel.history.restore.click()
    assert user.arc(1) == (0, "root", True)


def test_an_example_opens_and_the_next_sentence_leads_back(user):
    user.press("End", "D")
    user.rest()
    user.panel.examples.lines.anchorClicked.emit(QUrl("0"))
    assert (user.state.correction.is_gold, user.state.row.form) == (True, ".")
    user.press("PgDown")
    assert user.state.correction.entry.id == user.ids[0]


def test_an_active_run_leads_the_user_through_its_words_only(user):
    run = runs.add_run(user.project, "Active", {}, {})
    runs.open_batch(
        user.project, run, {user.ids[0]: [2, 5], user.ids[1]: [3]}, user.project.models.current_id
    )
    user.open(user.ids[:2])
    user.pass_doubtful_tags()
    assert user.state.word == 2
    user.press("R", "1")
    user.pass_doubtful_tags()
    assert user.state.word == 5
    user.press("Return")
    user.pass_doubtful_tags()
    user.press("Return")
    for place, asked in enumerate(([2, 5], [3])):
        entry = user.stored(place)
        assert entry.status == Status.IN_PROGRESS
        assert [n for n, word in enumerate(entry.sentence.words, 1) if word.checked] == asked
    assert user.panel.empty.title.text() == "All done"


def test_enter_does_not_become_accept_when_the_run_stops_waiting(user):
    run = runs.add_run(user.project, "Active", {}, {})
    runs.open_batch(user.project, run, {user.ids[0]: [2]}, user.project.models.current_id)
    user.open(user.ids)
    user.pass_doubtful_tags()
    user.press("Return")
    with user.project.transaction() as db:
        db.execute("DELETE FROM runs")
    user.press("PgUp", "Return")
    assert user.stored().status == Status.IN_PROGRESS


def test_every_awkward_sentence_opens_and_takes_a_new_root(user, shared):
    for path in sorted((shared / "cases").glob("keep_*.conllu")):
        ids = import_file(user.project, InputFile(path), Split.TRAIN).change.ids
        user.open(ids)
        for key in ("V", "V", "End", "0"):
            user.press(key)
            user.panel.grab()
        heads = user.project.entry(ids[0]).sentence.heads
        assert (heads[-1], heads.count(0)) == (0, 1), path.name


def test_removing_the_open_sentence_turns_to_the_next(by_hand):
    by_hand.project.commit("Remove", removed=by_hand.ids[:1])
    by_hand.rest()
    assert by_hand.state.sentence.text == POSTS[1]


def test_accepted_trees_retrain_the_model_and_chart_the_corrections(user):
    said = []
    user.session.status_posted.connect(said.append)
    user.open(user.project.ids(Filter(Split.POOL))[:11])
    for _ in range(10):
        user.qtbot.waitUntil(lambda: user.state.sentence.is_tree, timeout=60_000)
        user.press("Return")
    user.panel.tabs.setCurrentWidget(user.panel.progress)
    user.state.retrainer.toggle()
    user.qtbot.waitUntil(
        lambda: any(text.startswith("Trained on") for text in said), timeout=60_000
    )
    user.rest()
    assert (
        "accepted unchanged with no sign of a check: 10 trees"
        in user.panel.progress.left_out.text()
    )


def test_the_preview_reports_a_double_click_and_saves_a_picture(
    qtbot, session, trees, pick, settle, tmp_path
):
    preview = TreePreview(session)
    qtbot.addWidget(preview)
    preview.show()
    preview.show_tree(trees[0], edits.relabel(trees[0], 1, "wrong"), words=[2])
    point = preview.to_screen().map(QRectF(*preview.drawing.words["2"]).center()).toPoint()
    with qtbot.waitSignal(preview.activated) as clicked:
        qtbot.mouseDClick(preview.viewport(), LEFT, pos=point)
    assert clicked.args == [2]
    pick(tmp_path / "tree.svg")
    preview.save()
    settle(session)
    assert ">wrong<" in (tmp_path / "tree.svg").read_text(encoding="utf-8")


def test_a_change_by_a_job_does_not_take_the_open_sentence_away(by_hand):
    other = by_hand.stored(2)
    other.status = Status.SKIPPED
    by_hand.project.commit("A job's change", [other])
    by_hand.rest()
    assert by_hand.state.correction.entry.id == by_hand.ids[0]


def test_a_mislabelled_root_bars_no_relation_from_the_other_words(by_hand):
    by_hand.open(by_hand.project.ids(Filter(Split.TRAIN)))
    state = by_hand.state
    root = state.sentence.heads.index(0) + 1
    for word in (root, 1 + (root == 1)):
        state.select(word)
        by_hand.press("R")
        by_hand.type("dep")
        assert state.row.deprel == "dep"


def test_a_model_that_cannot_be_read_is_not_waited_for(user, model, errors, monkeypatch, settle):
    def refuse(*_):
        raise WorkbenchError("The model is damaged.")

    monkeypatch.setattr(type(user.project.models), "load", refuse)
    user.session.adopt_model(user.project.models.add(model, "Damaged", {}))
    settle(user.session)
    user.rest()
    assert "damaged" in str(errors.pop())
    assert user.panel.card.note.isVisible() and user.panel.card.note.text().startswith("Train a")


def test_the_next_post_is_split_as_the_last_was_corrected(user):
    posts = ["we are gonna win", "it is gonna rain"]
    entries = [(None, Entry(0, tokenize(post), Split.POOL, Status.RAW)) for post in posts]
    user.open(user.project.commit("Import", added=entries).added, word=3)
    user.press("S")
    user.type("gon na")
    user.rest()
    user.press("PgDown")
    user.rest()
    user.rest()
    assert user.state.sentence.forms == ("it", "is", "gon", "na", "rain")
    assert user.state.sentence.is_tree


def test_a_click_on_a_word_and_one_on_its_head_attach_it(by_hand):
    def click(*words):
        for word in words:
            by_hand.qtbot.mouseClick(by_hand.canvas.viewport(), LEFT, pos=by_hand.at(word))

    click(2, 2, 4)
    by_hand.press("Escape")
    click(5)
    by_hand.press("Right")
    click(1)
    assert (by_hand.state.word, by_hand.panel.picker.isVisible()) == (1, False)
    click(3)
    by_hand.type("nsubj")
    click(4)
    by_hand.drag(by_hand.at(5), by_hand.at(6))
    by_hand.type("amod")
    assert [by_hand.arc(1), by_hand.arc(5)] == [(3, "nsubj", True), (6, "amod", True)]
    assert by_hand.arc(4)[0] is None


def test_the_context_is_the_corpus_around_the_sentence_within_its_document(by_hand):
    first = by_hand.stored()
    first.sentence = edits.set_comments(first.sentence, "newdoc id = posts")
    by_hand.project.commit("Comment", [first])
    by_hand.open(by_hand.ids[1:2])
    by_hand.press("Shift+C")
    by_hand.rest()
    shown = by_hand.panel.context.lines.toPlainText().splitlines()
    assert [line.split()[1] for line in shown] == ["really", "reads", "آج"]


def test_a_batch_that_is_finished_out_of_order_leads_to_its_end(user):
    run = runs.add_run(user.project, "Plain", {}, {})
    batch = {id: [] for id in user.ids}
    runs.open_batch(user.project, run, batch, user.project.models.current_id)
    user.open(user.ids, 1)
    user.press("K", "K")
    user.open(user.ids, 0)
    user.press("K")
    assert not user.state.is_open


def test_a_tree_is_accepted_only_once_it_has_been_on_the_screen(user, monkeypatch):
    monkeypatch.setattr("workbench.gui.editor.state._GLANCE_SECONDS", 0.05)
    user.press("Return")
    user.qtbot.waitUntil(lambda: user.state.sentence.is_tree)
    user.panel.hide()
    user.open(user.ids, 1)
    user.qtbot.wait(100)
    user.panel.menu.corrections.accept()
    assert user.state.sentence.is_tree and user.stored(1).status == Status.RAW
    user.panel.show()
    user.qtbot.waitUntil(lambda: not user.state.is_unread)
    user.panel.menu.corrections.accept()
    assert user.stored(1).status == Status.ACCEPTED


def test_a_dev_sentence_can_be_annotated_with_nothing_proposed(user):
    move_sentences(user.project, user.ids[1:2], Split.DEV, SILENT)
    keeping_aside.set_unaided(user.project, True)
    user.press("PgDown")
    user.rest()
    user.press("0", "Ctrl+R")
    user.rest()
    assert user.state.sentence.heads == [0, None, None, None, None]
    assert {word.upos for word in user.state.sentence.words} == {"_"}
    assert "no proposal" in user.panel.sentence_bar.status.text()
    user.press("PgDown")
    user.rest()
    assert user.state.sentence.is_tree
