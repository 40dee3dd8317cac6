"""The workbench's main job, from the start page to the exported treebank, through the widgets."""

import shutil

import pytest
from PySide6.QtCore import Qt

from workbench.assets import asset
from workbench.gui.corpus.exporting import ExportDialog
from workbench.gui.corpus.importing import ImportDialog
from workbench.gui.dialogs.base import Notice
from workbench.gui.panel import PANELS
from workbench.gui.shell.new_project import NewProjectDialog
from workbench.project.entry import OWN_SETS, Filter, Split, Status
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
        state = self.window.workspace.panel("editor").state
        self.wait(lambda: state.sentence.is_tree)
        self.press(Qt.Key.Key_Return)


def choose(combo, key):
    assert combo.findData(key) >= 0
    combo.setCurrentIndex(combo.findData(key))


@pytest.fixture
def user(qtbot, pick, settle, new_window):
    return Linguist(qtbot, pick, settle, new_window())


def test_from_a_few_trees_to_an_exported_treebank(user, new_window, tmp_path):
    # A new project, with trees and raw posts.
    user.pick(tmp_path / "my posts.treebank")
    user.click(user.window.start_page.tiles[2])
    user.click(user.dialog(NewProjectDialog).go)
    user.qtbot.waitUntil(lambda: user.window.files.session is not None, timeout=60_000)
    user.wait()
    user.go_to("corpus")
    for name in ("train.conllu", "dev.conllu", "test.conllu", "raw.txt"):
        user.import_file(SAMPLE / name)
    seed = conllu.read(SAMPLE / "train.conllu")
    project = user.window.session.project
    assert project.counts()[Split.TRAIN, Status.ACCEPTED] == len(seed)
    assert {split for split, _ in project.counts()} == set(OWN_SETS)

    # The user picks a parser and trains it.
    training = user.go_to("parsers").training
    user.click(training.form.choices.tiles["quick"])
    user.click(training.train_button)
    user.wait(lambda: user.window.session.model)
    assert training.models.chosen.trees == len(seed)
    assert training.models.chosen.scores["LAS"] > 30

    # A run goes on in the background while the user opens a tree of the pool and fixes it.
    runs = user.start_run("self", iterations=2, batch=10)
    user.wait(lambda: runs.runner.runs)
    browser = user.go_to("corpus").browser
    user.click(browser.filters.sets.button(4))
    user.wait(lambda: browser.ids == project.ids(Filter(Split.POOL)))
    browser.table.setFocus()
    fixed = browser.table.current_id
    user.press(Qt.Key.Key_Return)
    state = user.window.workspace.panel("editor").state
    user.wait(lambda: state.sentence.is_tree)
    if state.row.head == 0:
        user.press(Qt.Key.Key_End)
    word = state.word
    user.press("0")
    user.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier)
    entry = project.entry(fixed)
    assert (entry.split, entry.status) == (Split.TRAIN, Status.ACCEPTED)
    assert entry.sentence.is_tree and entry.sentence.heads[word - 1] == 0
    user.go_to("iterations")
    user.wait(lambda: runs.run.outcome and runs.results.chart.figure)
    table = runs.results.iterations.table
    assert len(table.rows) == 3 and {"LAS", "UAS", "LA"} <= set(table.headers)

    # A supervised run hands a batch to the user, who corrects one tree and goes home.
    runs = user.start_run("supervised", iterations=1, batch=10, correct=BATCH)
    user.wait(runs.correct_button.isVisible)
    batch = list(runs.run.batch)
    user.click(runs.correct_button)
    user.accept_tree()
    user.wait()
    assert user.window.close()

    # Another day, the run is still waiting, and goes on when the user has done the rest.
    user.window = new_window()
    recent = user.window.start_page.recent
    spot = recent.visualItemRect(recent.topLevelItem(0)).center()
    user.qtbot.mouseClick(recent.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    user.wait()
    assert f"{BATCH - 1} sentences" in user.window.status.waiting.text()
    user.click(user.window.status.waiting)
    runs = user.window.workspace.panel("iterations").runs
    user.click(runs.correct_button)
    for _ in range(BATCH - 1):
        user.accept_tree()
    user.wait(lambda: runs.run.outcome)
    assert len(runs.run.iterations) == 2
    assert not user.window.status.waiting.isVisible()

    # The user looks at which relations go wrong.
    errors = user.go_to("analysis").tabs.currentWidget()
    user.wait(lambda: errors.sheet.sheet)
    assert "nsubj" in [line[0] for line in errors.sheet.table.table.rows]

    # The export holds the imported trees as they came, the accepted ones, and no automatic one.
    user.click(user.go_to("corpus").export_button)
    user.pick(tmp_path / "treebank.conllu")
    export = user.dialog(ExportDialog)
    export.what.setCurrentIndex(export.what.findData("train"))
    user.click(export.go)
    user.wait()
    assert (tmp_path / "treebank.conllu").read_bytes().startswith(conllu.dumps(seed).encode())
    added = conllu.read(tmp_path / "treebank.conllu")[len(seed) :]
    accepted = user.window.session.project.entries(Filter(ids=[fixed, *batch]))
    assert [tree.forms for tree in added] == [entry.sentence.forms for entry in accepted]
    assert all(tree.is_tree and not gold.is_marked(tree) for tree in added)


def test_accepted_trees_are_in_a_copy_and_in_the_renamed_project(user, project, model, tmp_path):
    project.models.adopt(project.models.add(model, "Small", {}))
    three = project.ids(Filter(Split.POOL))[:3]
    project.close()
    user.window.files.open(project.path)
    user.wait()
    user.window.session.edit(three)
    for _ in three:
        user.accept_tree()
    copy = shutil.copy(project.path, tmp_path / "copy.treebank")
    renamed = project.path.rename(tmp_path / "نیا.treebank")
    for path in (copy, renamed):
        with Project.open(path, read_only=True) as found:
            assert found.ids(Filter(Split.TRAIN, Status.ACCEPTED, ids=three)) == three
