"""The workbench's main job, from the start page to the exported treebank, through the widgets."""

import shutil

import pytest
from PySide6.QtCore import Qt

from workbench.assets import asset
from workbench.gui.dialogs.base import Notice
from workbench.gui.dialogs.exporting import ExportDialog
from workbench.gui.dialogs.importing import ImportDialog
from workbench.gui.panel import PANELS
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank import gold
from workbench.treebank.io import conllu

SAMPLE = asset("sample_data/english")
BATCH = 3


class Linguist:
    def __init__(self, qtbot, pick, settle, window):
        self.qtbot, self.pick, self.settle, self.window = qtbot, pick, settle, window

    def wait(self, until=None):
        """Until something is so, or else until the window has no more work."""
        if until:
            self.qtbot.waitUntil(lambda: bool(until()), timeout=180_000)
        else:
            self.settle(self.window)
            self.settle(self.window.session)

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.qtbot.keyClick(self.window.focusWidget() or self.window, key, modifier)

    def go_to(self, name):
        self.press(str(list(PANELS).index(name) + 1), Qt.KeyboardModifier.ControlModifier)
        assert self.window.workspace.current == name
        return self.window.workspace.panel(name)

    def dialog(self, kind):
        (shown,) = [each for each in self.window.findChildren(kind) if each.isVisible()]
        return shown

    def import_file(self, path):
        self.pick(path)
        self.click(self.window.workspace.corpus.import_button)
        self.wait()
        self.click(self.dialog(ImportDialog).go)
        self.wait()
        for notice in self.window.findChildren(Notice):
            notice.close()

    def start_run(self, strategy, **settings):
        runs = self.go_to("iterations").runs
        choose(runs.setup.strategy, strategy)
        for name, value in settings.items():
            runs.setup.form.fields[name].set(value)
        self.click(runs.setup.start)
        return runs

    def accept_tree(self):
        desk = self.window.workspace.panel("editor").desk
        self.wait(lambda: desk.sentence.is_tree)
        self.press(Qt.Key.Key_Return)


def choose(combo, key):
    assert combo.findData(key) >= 0
    combo.setCurrentIndex(combo.findData(key))


@pytest.fixture
def she(qtbot, pick, settle, new_window):
    return Linguist(qtbot, pick, settle, new_window())


def test_from_a_few_trees_to_an_exported_treebank(she, new_window, tmp_path):
    # A new project, with her trees and her raw posts.
    she.pick(tmp_path / "my posts.treebank")
    she.click(she.window.start_page.tiles[2])
    she.wait()
    for name in ("train.conllu", "dev.conllu", "test.conllu", "raw.txt"):
        she.import_file(SAMPLE / name)
    seed = conllu.read(SAMPLE / "train.conllu")
    project = she.window.session.project
    assert project.counts()[Split.TRAIN, Status.ACCEPTED] == len(seed)
    assert {split for split, _ in project.counts()} == set(Split)

    # She picks a parser and trains it.
    training = she.go_to("parsers").training
    choose(training.form.parser, "arc-eager")
    she.click(training.train_button)
    she.wait(lambda: she.window.session.model)
    assert training.shelf.chosen.trees == len(seed)
    assert training.shelf.chosen.scores["LAS"] > 30

    # A run goes on in the background while she opens a tree of the pool and fixes it.
    runs = she.start_run("self", iterations=2, batch=10)
    she.wait(lambda: runs.runner.runs)
    browser = she.go_to("corpus").browser
    she.click(browser.filters.sets.button(4))
    she.wait(lambda: browser.ids == project.ids(Filter(Split.POOL)))
    browser.table.setFocus()
    fixed = browser.table.current_id
    she.press(Qt.Key.Key_Return)
    desk = she.window.workspace.panel("editor").desk
    she.wait(lambda: desk.sentence.is_tree)
    if desk.row.head == 0:
        she.press(Qt.Key.Key_End)
    word = desk.word
    she.press("0")
    she.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    entry = project.entry(fixed)
    assert (entry.split, entry.status) == (Split.TRAIN, Status.ACCEPTED)
    assert entry.sentence.is_tree and entry.sentence.heads[word - 1] == 0
    she.go_to("iterations")
    she.wait(lambda: runs.run.outcome and runs.results.chart.figure)
    table = runs.results.iterations.table
    assert len(table.rows) == 3 and {"LAS", "UAS", "LA"} <= set(table.headers)

    # A supervised run hands her a batch. She corrects one tree and goes home.
    runs = she.start_run("supervised", iterations=1, batch=10, correct=BATCH)
    she.wait(runs.correct_button.isVisible)
    batch = list(runs.run.batch)
    she.click(runs.correct_button)
    she.accept_tree()
    she.wait()
    assert she.window.close()

    # Another day, the run is still waiting, and goes on when she has done the rest.
    she.window = new_window()
    recent = she.window.start_page.recent
    spot = recent.visualItemRect(recent.topLevelItem(0)).center()
    she.qtbot.mouseClick(recent.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    she.wait()
    assert f"{BATCH - 1} sentences" in she.window.status.waiting.text()
    she.click(she.window.status.waiting)
    runs = she.window.workspace.panel("iterations").runs
    she.click(runs.correct_button)
    for _ in range(BATCH - 1):
        she.accept_tree()
    she.wait(lambda: runs.run.outcome)
    assert len(runs.run.iterations) == 2
    assert not she.window.status.waiting.isVisible()

    # She looks at which relations go wrong.
    errors = she.go_to("analysis").errors
    she.wait(lambda: errors.sheet.sheet)
    assert "nsubj" in [line[0] for line in errors.sheet.table.table.rows]

    # The export holds her trees, as they came, then the accepted ones, and no automatic one.
    she.click(she.go_to("corpus").export_button)
    she.pick(tmp_path / "treebank.conllu")
    she.click(she.dialog(ExportDialog).go)
    she.wait()
    assert (tmp_path / "treebank.conllu").read_bytes().startswith(conllu.dumps(seed).encode())
    added = conllu.read(tmp_path / "treebank.conllu")[len(seed) :]
    accepted = she.window.session.project.entries(Filter(ids=[fixed, *batch]))
    assert [tree.forms for tree in added] == [entry.sentence.forms for entry in accepted]
    assert all(tree.is_tree and not gold.is_marked(tree) for tree in added)


def test_accepted_trees_are_in_a_copy_and_in_the_renamed_project(she, project, model, tmp_path):
    project.models.adopt(project.models.add(model, "Small", {}))
    three = project.ids(Filter(Split.POOL))[:3]
    project.close()
    she.window.files.open(project.path)
    she.wait()
    she.window.session.edit(three)
    for _ in three:
        she.accept_tree()
    copy = shutil.copy(project.path, tmp_path / "copy.treebank")
    renamed = project.path.rename(tmp_path / "نیا.treebank")
    for path in (copy, renamed):
        with Project.open(path, read_only=True) as found:
            assert found.ids(Filter(Split.TRAIN, Status.ACCEPTED, ids=three)) == three
