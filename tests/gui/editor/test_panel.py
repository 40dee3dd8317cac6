import sys

import pytest
from PySide6.QtCore import QEvent, QPoint, QRectF, Qt, QUrl
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from workbench.errors import WorkbenchError
from workbench.gui.editor.background import Latest
from workbench.gui.editor.commands import keys
from workbench.gui.editor.panel import EditorPanel
from workbench.gui.editor.tree.preview import TreePreview
from workbench.models.tokenizer.rules import tokenize
from workbench.project.checking import set_project_rules
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.importing import Source, import_file
from workbench.project.stored import runs
from workbench.treebank import edits
from workbench.treebank.validation import Rules

LEFT = Qt.MouseButton.LeftButton
POSTS = ["I really love this new phone .", "She reads a book .", "@ali آج بارش ہوئی 😂"]


class Linguist:
    """Works the panel with keys and the mouse."""

    def __init__(self, qtbot, session):
        self.qtbot, self.session, self.project = qtbot, session, session.project
        entries = [(None, Entry(0, tokenize(post), Split.POOL, Status.RAW)) for post in POSTS]
        self.ids = self.project.commit("Import", added=entries).added
        self.panel = EditorPanel(session)
        self.desk, self.canvas = self.panel.desk, self.panel.canvas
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

    def type(self, text):
        QApplication.focusWidget().selectAll()
        self.qtbot.keyClicks(QApplication.focusWidget(), text)
        self.press("Return")

    def press_urdu(self, letter, scan_code):
        kind, plain = QEvent.Type.KeyPress, Qt.KeyboardModifier.NoModifier
        event = QKeyEvent(kind, ord(letter), plain, scan_code, 0, 0, letter)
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
def her(qtbot, trained_session):
    return Linguist(qtbot, trained_session)


@pytest.fixture
def by_hand(qtbot, session):
    return Linguist(qtbot, session)


def test_looking_at_proposals_writes_nothing(her):
    revision = her.project.revision
    for key in ("N", "PgDown", "PgDown", "V", "PgUp"):
        her.press(key)
        her.rest()
        assert her.desk.sentence.is_tree
        her.panel.grab()
    assert (her.project.revision, her.stored(1).status) == (revision, Status.RAW)


def test_two_keys_attach_and_relabel_and_one_undo_takes_it_back(her):
    head = her.desk.advice().alternatives()[0] or her.desk.advice().alternatives()[1]
    her.press(str(her.desk.advice().alternatives().index(head) + 1))
    relation = her.panel.picker.shown[1].value
    her.press("2")
    assert her.arc(1) == (head, relation, True)
    assert her.stored().sentence.is_tree
    her.session.travel(back=True)
    her.rest()
    assert her.stored().status == Status.RAW
    assert not her.desk.row.checked


def test_hints_reach_any_head_and_escape_changes_nothing(her):
    her.press("H", "Escape", "H")
    her.press(her.canvas.hints[6].upper(), "Escape")
    assert her.stored().status == Status.RAW
    her.press("H")
    her.press(her.canvas.hints[6].upper())
    her.type("aclr")
    assert her.arc(1) == (6, "acl:relcl", True)


def test_two_keys_select_any_word(by_hand):
    by_hand.press("J")
    by_hand.press(by_hand.canvas.hints[6].upper())
    assert (by_hand.desk.word, by_hand.stored().status) == (6, Status.RAW)


def test_no_hint_starts_another():
    for size in (1, 26, 27, 101, 676):
        codes = list(keys.hints(range(size)).values())
        assert len(set(codes)) == size
        assert not {code[0] for code in codes if len(code) > 1} & set(codes)


def test_dragging_attaches_and_makes_a_root_without_a_model(by_hand):
    by_hand.drag(by_hand.at(1), by_hand.at(3))
    by_hand.type("nsubj")
    by_hand.drag(by_hand.at(3), QPoint(30, 12))
    assert [by_hand.arc(1), by_hand.arc(3)] == [(3, "nsubj", True), (0, "root", True)]
    by_hand.press("Return")
    assert (by_hand.stored().status, by_hand.desk.word) == (Status.IN_PROGRESS, 2)


def test_arrows_follow_the_screen(by_hand):
    by_hand.press("Right")
    assert by_hand.desk.word == 2
    by_hand.open(by_hand.ids, 2)
    by_hand.press("Left")
    assert by_hand.desk.word == 2
    assert by_hand.at(2).x() < by_hand.at(1).x()


@pytest.mark.skipif(sys.platform != "linux", reason="these are X11's key codes")
def test_keys_work_under_an_urdu_layout(her):
    her.press_urdu("ر", 27)
    for letter, scan_code in (("ط", 55), ("ہ", 32), ("چ", 54)):
        her.press_urdu(letter, scan_code)
    her.press("Return")
    assert her.arc(1)[1] == "vocative"


def test_accepting_goes_on_and_undo_comes_back(her):
    her.press("Return")
    assert (her.stored().status, her.desk.correction.entry.id) == (Status.ACCEPTED, her.ids[1])
    her.rest()
    assert her.panel.queue_bar.done.text() == "1 done"
    her.session.travel(back=True)
    her.rest()
    assert (her.desk.correction.entry.id, her.panel.queue_bar.done.text()) == (her.ids[0], "0 done")
    her.press("Q")
    her.type("ask Sara")
    her.press("K", "K", "K")
    assert (her.stored().note, her.stored(2).status) == ("ask Sara", Status.SKIPPED)
    assert her.panel.empty.title.text() == "All done"


def test_the_least_sure_word_comes_first_and_hovering_gives_alternatives(her):
    her.press("N")
    assert her.desk.row.confidence == min(word.confidence for word in her.desk.sentence.words)
    assert her.panel.card.tags.text().startswith(her.desk.row.upos)
    assert her.canvas.explain(2).count("\nor ") == 3


def test_reparsing_can_be_turned_off(her):
    shown = her.desk.sentence
    her.panel.sentence_bar.reparse.click()
    her.press("0")
    assert her.stored().sentence == edits.attach(shown, 1, 0)


def test_tags_features_and_words_are_edited_by_keys(her):
    her.press("T")
    her.type("propn")
    her.press("F")
    her.type("Foreign=Yes")
    her.press("Escape", "Right", "S")
    her.type("real ly")
    her.press("Shift+Right", "G", "Return", "End", "Delete", "I")
    her.type("!")
    her.press("O")
    her.type("is")
    her.press("A", "1")
    her.type("punct")
    sentence = her.stored().sentence
    assert (sentence.words[0].upos, sentence.words[0].features["Foreign"]) == ("PROPN", "Yes")
    assert sentence.text == "I really love this new phone !"
    assert (sentence.forms[1:3], sentence.tokens[1].form) == (("real", "ly"), "really")
    assert "8.1:punct" in sentence.words[-1].deps
    assert sentence.is_tree


def test_a_split_sentence_joins_the_queue_and_merges_back(her):
    her.press("Right", "Right", "Right", "Ctrl+B", "PgDown")
    assert her.desk.sentence.text == "this new phone ."
    her.press("PgUp", "Ctrl+J", "PgDown")
    assert (her.stored().sentence.text, her.desk.sentence.text) == tuple(POSTS[:2])


def test_the_table_is_in_step_and_what_was_typed_survives_accepting(her, errors):
    table, rows = her.panel.table, her.panel.table.model()
    her.press("Right", "Ctrl+T")
    assert table.currentIndex().row() == 1
    her.press("Down")
    assert her.desk.word == 3
    assert not rows.setData(rows.index(0, 6), "99")
    assert "no word 99" in str(errors.pop())
    her.press("Return")
    her.qtbot.keyClicks(QApplication.focusWidget(), "adore")
    her.panel.queue_bar.go_on.click()
    assert (her.stored().status, her.stored().sentence.forms[2]) == (Status.ACCEPTED, "adore")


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
    by_hand.rest()
    by_hand.press("Home", "P")
    assert by_hand.desk.word == 2
    assert "ISM" in by_hand.desk.problems[0].message
    tags = tuple({word.upos for word in by_hand.desk.sentence.words})
    set_project_rules(by_hand.project, Rules(tags=tags))
    by_hand.session.rules_changed.emit()
    by_hand.rest()
    by_hand.press("T")
    assert not by_hand.desk.problems
    assert {choice.value for choice in by_hand.panel.picker.shown} == set(tags)


def test_an_earlier_version_is_restored(her):
    her.press("0", "Right", "0", "Ctrl+H")
    her.panel.history.table.select(1)
    her.panel.history.restore.click()
    assert her.arc(1) == (0, "root", True)


def test_an_example_opens_and_the_next_sentence_leads_back(her):
    her.press("End", "D")
    her.rest()
    her.panel.examples.lines.anchorClicked.emit(QUrl("0"))
    assert (her.desk.correction.is_gold, her.desk.row.form) == (True, ".")
    her.press("PgDown")
    assert her.desk.correction.entry.id == her.ids[0]


def test_an_active_run_leads_her_through_its_words_only(her):
    run = runs.add_run(her.project, "Active", {}, {})
    runs.open_batch(
        her.project, run, {her.ids[0]: [2, 5], her.ids[1]: [3]}, her.project.models.current_id
    )
    her.open(her.ids[:2])
    assert her.desk.word == 2
    her.press("R", "1")
    assert her.desk.word == 5
    her.press("Return")
    her.rest()
    her.press("Return")
    for place, asked in enumerate(([2, 5], [3])):
        entry = her.stored(place)
        assert entry.status == Status.IN_PROGRESS
        assert [n for n, word in enumerate(entry.sentence.words, 1) if word.checked] == asked
    assert her.panel.empty.title.text() == "All done"


def test_enter_does_not_become_accept_when_the_run_stops_waiting(her):
    run = runs.add_run(her.project, "Active", {}, {})
    runs.open_batch(her.project, run, {her.ids[0]: [2]}, her.project.models.current_id)
    her.open(her.ids)
    her.press("Return")
    with her.project.transaction() as db:
        db.execute("DELETE FROM runs")
    her.press("PgUp", "Return")
    assert her.stored().status == Status.IN_PROGRESS


def test_every_awkward_sentence_opens_and_takes_a_new_root(her, shared):
    for path in sorted((shared / "cases").glob("keep_*.conllu")):
        ids = import_file(her.project, Source(path), Split.TRAIN).change.ids
        her.open(ids)
        for key in ("V", "V", "End", "0"):
            her.press(key)
            her.panel.grab()
        heads = her.project.entry(ids[0]).sentence.heads
        assert (heads[-1], heads.count(0)) == (0, 1), path.name


def test_removing_the_open_sentence_turns_to_the_next(by_hand):
    by_hand.project.commit("Remove", removed=by_hand.ids[:1])
    by_hand.rest()
    assert by_hand.desk.sentence.text == POSTS[1]


def test_accepted_trees_retrain_the_model_and_chart_her_corrections(her, settle):
    said = []
    her.session.status_posted.connect(said.append)
    her.open(her.project.ids(Filter(Split.POOL))[:11])
    for _ in range(10):
        her.qtbot.waitUntil(lambda: her.desk.sentence.is_tree, timeout=60_000)
        her.press("Return")
    her.panel.tabs.setCurrentWidget(her.panel.pace)
    her.rest()
    settle(her.session)
    assert [text for text in said if text.startswith("Retrained on")]
    assert her.panel.pace.figure.text() == "0.0"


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


def test_a_change_by_a_job_does_not_take_her_sentence_away(by_hand):
    other = by_hand.stored(2)
    other.status = Status.SKIPPED
    by_hand.project.commit("A job's change", [other])
    by_hand.rest()
    assert by_hand.desk.correction.entry.id == by_hand.ids[0]


def test_a_mislabelled_root_bars_no_relation_from_the_other_words(by_hand):
    by_hand.open(by_hand.project.ids(Filter(Split.TRAIN)))
    desk = by_hand.desk
    root = desk.sentence.heads.index(0) + 1
    for word in (root, 1 + (root == 1)):
        desk.select(word)
        by_hand.press("R")
        by_hand.type("dep")
        assert desk.row.deprel == "dep"


def test_a_model_that_cannot_be_read_is_not_waited_for(her, model, errors, monkeypatch, settle):
    def refuse(*_):
        raise WorkbenchError("The model is damaged.")

    monkeypatch.setattr(type(her.project.models), "load", refuse)
    her.session.adopt_model(her.project.models.add(model, "Damaged", {}))
    settle(her.session)
    her.rest()
    assert "damaged" in str(errors.pop())
    assert her.panel.card.note.isVisible() and her.panel.card.note.text().startswith("Train a")
