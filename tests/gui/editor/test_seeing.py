"""What the whole window shows of a sentence, and where it reopens."""

import re

import pytest
from PySide6.QtCore import QRectF, Qt

from workbench.project.checking import set_project_rules
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.importing import InputFile, import_file
from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.validation import Rules


@pytest.fixture(autouse=True)
def no_model(monkeypatch):
    monkeypatch.setattr("workbench.gui.editor.state.starter", lambda: None)


def edit(window, ids, start=0, word=None):
    window.session.edit(ids, start, word, "Some")
    return window.workspace.panel("editor")


def reopen(window, settle, path=None):
    old = window.files.path
    settle(window.session)
    assert window.files.close()
    window.files.open(old.rename(path) if path else old)
    settle(window)
    settle(window.session)


def test_seventy_words_are_seen_whole_and_edited_on_a_small_screen(window, qtbot, settle):
    phrase = [
        ("پاکستان", "nmod"),
        ("کے", "case"),
        ("بارے", "obl"),
        ("میں", "case"),
        ("کہا", "compound"),
    ]
    words = [
        Word(form, upos="NOUN", head=n - n % 7 or min(n, 1), deprel=relation)
        for n, (form, relation) in enumerate(phrase * 14)
    ]
    entry = Entry(0, Sentence(words), Split.POOL, Status.IN_PROGRESS)
    ids = window.session.project.commit("Import", added=[(None, entry)]).added
    window.resize(1366, 700)
    panel = edit(window, ids)
    settle(window.session)
    canvas = panel.canvas
    places = [canvas.to_screen().mapRect(QRectF(*box)) for box in canvas.drawing.words.values()]
    assert window.height() == 700 and len(places) == 70 and canvas.scale >= 0.65
    assert all(map(QRectF(canvas.viewport().rect()).contains, places))
    for place in (places[69], places[1]):
        qtbot.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton, pos=place.center().toPoint())
    qtbot.keyClicks(panel.picker.line, "obl\r")
    assert window.session.project.entry(ids[0]).sentence.heads[69] == 2
    assert "2:obl" in [arc.label.text for arc in canvas.drawing.arcs]
    qtbot.keySequence(canvas, "Shift+W")
    assert len({box.y for box in canvas.drawing.words.values()}) == 1


def test_mixed_urdu_runs_from_the_right_until_the_user_overrides_it(
    window, qtbot, settle, shared, pick, tmp_path
):
    def runs_from_the_right():
        pick(path := tmp_path / "tree.svg")
        panel.menu.picture.trigger()
        settle(window.session)
        xs = re.findall(r'<text x="([\d.]+)"[^>]*"18"', path.read_text(encoding="utf-8"))
        words = panel.canvas.drawing.words
        assert (float(xs[0]) > float(xs[1])) == (words["1"].x > words["2"].x) == panel.canvas.rtl
        return panel.canvas.rtl

    project = window.session.project
    set_project_rules(project, Rules("ur"))
    window.session.rules_changed.emit()
    source = InputFile(shared / "cases/failing/direction_mixed.conllu")
    ids = import_file(project, source, Split.TRAIN).change.ids
    for start in (0, 1):
        panel = edit(window, ids, start)
        assert runs_from_the_right()
    qtbot.keySequence(panel.canvas, "Ctrl+Alt+D")
    reopen(window, settle)
    panel = edit(window, ids)
    assert not runs_from_the_right()
    qtbot.keySequence(panel.canvas, "Ctrl+Alt+D")
    assert runs_from_the_right()


def test_a_renamed_project_reopens_where_the_user_stopped(window, qtbot, settle, tmp_path):
    ids = window.session.project.ids(Filter(Split.DEV))[:5]
    window.workspace.corpus.browser.table.selectRow(7)
    window.show_panel("iterations")
    setup = window.workspace.panel("iterations").runs.setup
    settle(window.session)
    setup.strategy.setCurrentIndex(setup.strategy.findData("active"))
    setup.form.fields["batch"].set(17)
    plan = setup.plan()
    edit(window, ids, 3, 2)
    reopen(window, settle, tmp_path / "renamed.treebank")
    assert window.workspace.current == "editor"
    state = window.workspace.panel("editor").state
    qtbot.waitUntil(lambda: state.is_open)
    assert (state.queue.ids, state.correction.entry.id, state.word) == (ids, ids[3], 2)
    for name in ("iterations", "corpus"):
        window.show_panel(name)
        settle(window.session)
    assert window.workspace.panel("iterations").runs.setup.plan() == plan
    assert window.workspace.corpus.browser.table.currentIndex().row() == 7


def test_an_import_names_its_repeats_once(project, tmp_path):
    held = next(project.entries(Filter(Split.DEV))).sentence.text
    notes = []
    for text in (held, "Nothing like it was ever said"):
        (path := tmp_path / "posts.txt").write_text(text, encoding="utf-8")
        notes.append(" ".join(import_file(project, InputFile(path), Split.POOL).notes))
    assert f"dev or test (No. {project.ids()[-2]})" in notes[0]
    assert "dev or test" not in notes[1]
