import pytest
from PySide6.QtCore import Qt

from workbench.annotation.moving import move_sentences
from workbench.experiments import best_parser
from workbench.gui.parsers.panel import ParsersPanel
from workbench.learning.evaluation import GoldSet, score_model
from workbench.learning.training import project_recipe, store_model
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.training import train
from workbench.progress import SILENT, Progress
from workbench.project.datasets import training_trees
from workbench.project.entry import Filter, Split
from workbench.project.stored.study import stored_cells


@pytest.fixture
def open_panel(qtbot, session):
    def show():
        panel = ParsersPanel(session)
        qtbot.addWidget(panel)
        panel.resize(1280, 660)
        panel.show()
        panel.activated()
        return panel

    return show


def choose(box, name):
    box.setCurrentIndex(box.findData(name))


def test_the_form_is_the_projects_recipe(open_panel, session):
    view = open_panel().training
    for name in PARSERS:
        choose(view.form.parser, name)
        assert view.form.recipe == Recipe(name)
    choose(view.form.parser, "neural")
    view.form.settings.fields["system"].set("swap")
    view.form.settings.fields["oracle"].set("dynamic")
    assert "no dynamic oracle" in view.form.fault.text() and not view.train_button.isEnabled()
    choose(view.form.parser, "stack")
    choose(view.form.classifier.box, "id3")
    view.window().hide()
    wanted = Recipe("stack", {"classifier": "id3"})
    assert project_recipe(session.project) == open_panel().training.form.recipe == wanted


def test_train_export_delete_import(open_panel, session, settle, pick, answer, tmp_path, errors):
    view = open_panel().training
    choose(view.form.parser, "arc-eager")
    view.train_button.click()
    settle(session)
    (trained,) = view.models.table.table.rows
    assert trained[:2] == ("Arc-eager", "✓") and trained[4] > 40 and session.model
    pick(tmp_path / "mine.model")
    view.models.export_action.trigger()
    settle(session)
    answer("Delete")
    view.models.delete_action.trigger()
    settle(session)
    assert not view.models.table.table.rows and session.model is None
    view.models.import_action.trigger()
    settle(session)
    assert view.models.table.table.rows[0][:6] == ("mine", *trained[1:6]) and session.model
    (tmp_path / "mine.model").write_bytes(b"not a model")
    view.models.import_action.trigger()
    settle(session)
    assert "damaged" in str(errors.pop()) and len(session.project.models.list()) == 1


def test_trees_are_kept_aside_on_request_and_never_flatter_the_model(
    open_panel, trained_session, qtbot
):
    project = trained_session.project
    project.commit("Delete", removed=project.ids(Filter(Split.DEV)))
    view = open_panel().training
    qtbot.waitUntil(view.aside.isVisible)
    view.aside.agree.click()
    qtbot.waitUntil(lambda: "already learnt: 8 trees" in view.models.basis.text())
    assert view.models.table.table.rows[0][3:8] == (None, None, None, None, 8)
    assert view.aside.isHidden() and view.aside.switch.isChecked()


def test_models_that_learnt_different_dev_trees_are_listed_on_the_same_ones(
    open_panel, session, qtbot
):
    project = session.project
    dev, trees = GoldSet.of(project, Split.DEV), training_trees(project)
    learnt = [dev.trees[:0], dev.trees[:3], dev.trees[3:6], dev.trees]
    models = [train(Recipe("arc-eager"), [*trees, *more]) for more in learnt]
    for model in models:
        store_model(project, model, "Model", Progress())
    shared = dev.unlearnt(*models[:3])
    wanted = [score_model(model, shared).as_json()["LAS"] for model in models[:3]] + [None]
    assert wanted != [stored.scores.get("LAS") for stored in project.models.list()]
    view = open_panel().training.models

    def listed(column):
        return [row[column] for row in reversed(view.table.table.rows)]

    assert listed(4) == [None] * 4
    qtbot.waitUntil(lambda: any(listed(4)), timeout=60_000)
    assert (listed(4), listed(7)) == (wanted, list(map(len, learnt)))
    assert f"on {len(dev.trees) - 6} trees" in view.basis.text()
    view.refresh()
    assert listed(4) == wanted


def test_cancelled_or_empty_training_stores_nothing(open_panel, session, settle, errors):
    panel = open_panel()
    panel.training.train_button.click()
    panel.training.task.cancel_button.click()
    settle(session)
    session.project.commit("Remove", removed=session.project.ids(Filter((Split.TRAIN, Split.TEST))))
    panel.training.train_button.click()
    settle(session)
    assert "no trees to learn from" in str(errors.pop()) and not session.project.models.list()
    assert panel.import_button.isVisible()


def test_cross_validate_and_find_the_best(open_panel, session, settle, monkeypatch):
    monkeypatch.setattr(best_parser, "CANDIDATES", ["arc-eager"])
    view = open_panel().training
    view.form.choose(Recipe("best-first", {"classifier": "naive-bayes"}))
    view.crossval.folds.setValue(2)
    view.crossval.validate_button.click()
    settle(session)
    assert [row[0] for row in view.crossval.table.table.rows][:3] == ["1", "2", "Mean"]
    view.crossval.find_best_button.click()
    settle(session)
    reopened = open_panel().training.crossval
    assert reopened.verdict.text().startswith("Arc-eager leads Best-first")
    reopened.adopt_button.click()
    settle(session)
    assert session.model.recipe == project_recipe(session.project) == Recipe("arc-eager")


def test_a_study_resumes_and_its_cell_becomes_the_parser(
    open_panel, session, settle, qtbot, answer
):
    study = open_panel().study
    study.picker.tick([["decision-tree"], ["pos"], ["3x2"]])
    study.run_button.click()
    settle(session)
    panel = open_panel()
    study = panel.study
    panel.tabs.setCurrentWidget(study)
    (outcome,) = stored_cells(session.project).values()
    assert study.count.text().startswith("1 of 1") and not study.run_button.isEnabled()
    study.picker.tick([["decision-tree", "id3"], ["pos"], ["3x2"]])
    assert study.run_button.text() == "Resume"
    for chart in (study.results.heat_map, study.results.scatter):
        study.results.views.setCurrentWidget(chart)
        qtbot.waitUntil(lambda chart=chart: chart.figure is not None, timeout=120_000)
    study.results.heat_map.clicked.emit(0.2, -0.1)
    assert study.results.table.selected_row == 0
    study.results.adopt_button.click()
    settle(session)
    assert session.project.models.list()[0].scores["LAS"] == outcome.las
    assert not study.outdated.isVisibleTo(study)
    session.project.commit("Remove", removed=session.project.ids(Filter(Split.TRAIN))[:1])
    panel.tabs.setCurrentWidget(study)
    settle(session)
    assert study.outdated.isVisible()
    answer("Clear")
    study.clear_button.click()
    assert not stored_cells(session.project) and study.count.text().startswith("0 of 2")


def test_the_five_steps(open_panel, session, settle, qtbot, pick, tmp_path):
    panel = open_panel()
    steps = panel.steps
    panel.tabs.setCurrentWidget(steps)
    settle(session)
    steps.stepper.forward.trigger()
    assert "LEFT-ARC" in steps.stepper.caption.text() and "cat" in steps.stepper.caption.text()
    qtbot.keyClicks(steps.typed, "we love rain")
    qtbot.keyClick(steps.typed, Qt.Key.Key_Return)
    settle(session)
    assert steps.stepper.derivation.tree.forms == ("we", "love", "rain")
    assert steps.pairs.table.rows and "otherwise" in steps.rules.toPlainText()
    pick(tmp_path / "states.arff")
    steps.arff_button.click()
    steps.number.setValue(1)
    settle(session)
    assert (tmp_path / "states.arff").read_text().startswith("@relation states")
    assert steps.stepper.derivation.tree.comment("sent_id")


def test_the_focus_comes_back_to_the_button_that_began_a_job(qtbot, open_panel, session, settle):
    view = open_panel().training
    qtbot.waitUntil(view.isActiveWindow)
    choose(view.form.parser, "arc-eager")
    view.train_button.setFocus()
    qtbot.keyClick(view.train_button, Qt.Key.Key_Space)
    assert view.task.cancel_button.hasFocus()
    settle(session)
    assert view.train_button.hasFocus()


def test_trees_that_are_all_in_test_are_learnt_after_one_question(
    open_panel, session, qtbot, answer, settle
):
    project = session.project
    move_sentences(project, project.ids(Filter(Split.TRAIN)), Split.TEST, SILENT)
    trees = len(project.ids(Filter(Split.TEST)))
    panel = open_panel()
    choose(panel.training.form.parser, "arc-eager")
    qtbot.waitUntil(panel.from_test_button.isVisible)
    answer("Move and train")
    panel.from_test_button.click()
    qtbot.waitUntil(lambda: bool(project.models.list()), timeout=180_000)
    settle(session)
    assert project.models.current.trees == trees
