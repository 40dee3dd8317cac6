"""The Iterations panel, through its widgets."""

from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from workbench.experiments.bootstrap import advice
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.bootstrap.driving.starting import start_run
from workbench.experiments.bootstrap.plan import make_plan
from workbench.gui.dialogs.encoding import EncodingDialog
from workbench.gui.iterations.added import AddedDialog
from workbench.gui.iterations.panel import IterationsPanel
from workbench.gui.iterations.parsers import ParserSettingsDialog
from workbench.gui.preferences import Preferences
from workbench.gui.runner import Runner
from workbench.gui.session import Session
from workbench.learning.training import choose_recipe
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.entry import Filter, Split, Status
from workbench.project.stored import runs
from workbench.project.stored.runs import State
from workbench.project.stored.silver import silver_trees
from workbench.treebank.io import conllu


@pytest.fixture
def panel(qtbot, session):
    choose_recipe(session.project, Recipe("arc-eager", {"epochs": 3}))
    made = IterationsPanel(session)
    qtbot.addWidget(made)
    made.show()
    return made


def start(panel, strategy, **values):
    setup = panel.runs.setup
    setup.strategy.setCurrentIndex(setup.strategy.findData(strategy))
    for name, value in ({"iterations": 2, "batch": 10} | values).items():
        setup.form.fields[name].set(value)
    setup.start.click()


def test_a_run_fills_the_table_and_ends_in_a_sentence(panel, session, settle, pick, tmp_path):
    view = panel.runs
    start(panel, "self")
    settle(session)
    assert [row[0] for row in view.results.iterations.table.rows] == [0, 1, 2]
    assert view.state.text().startswith("Test LAS of arc-eager went from")
    assert session.model is not None

    view.show_added.trigger()
    dialog = view.findChild(AddedDialog)
    assert [row[0] for row in dialog.table.table.rows] == ["automatic"] * 10
    dialog.close()

    view.results.iterations.select(1)
    view.go_back.trigger()
    settle(session)
    assert session.model.trained_on == view.run.iterations[1].sentences

    pick(tmp_path / "run.html")
    view.report.trigger()
    settle(session)
    assert view.run.outcome.verdict[:20] in (tmp_path / "run.html").read_text(encoding="utf-8")


def test_a_partner_is_given_its_own_settings_and_is_tested(panel, session, settle):
    setup = panel.runs.setup
    setup.strategy.setCurrentIndex(setup.strategy.findData("co"))
    setup.form.fields["partner"].set("arc-standard")
    setup.more.click()
    setup.parser_settings.click()
    dialog = setup.findChild(ParserSettingsDialog)
    dialog.forms["partner"].fields["features"].set("basic")
    dialog.go.click()
    start(panel, "co", iterations=1)
    settle(session)
    results = panel.runs.results
    assert ["Second parser", "arc-standard, features=basic"] in results.settings.table.rows
    assert [row[0] for row in results.test.table.rows] == ["arc-eager", "arc-standard"]


def test_the_recommended_strategy_is_chosen_until_the_user_chooses(
    panel, session, settle, monkeypatch
):
    setup = panel.runs.setup

    def advised():
        panel.activated()
        settle(session)
        return setup.strategy.currentData()

    assert advised() == "supervised" and "so few trees" in setup.advice.text()
    monkeypatch.setattr(advice, "FEW_TREES", 1)
    monkeypatch.setattr(advice, "POOL_PER_TREE", 0)
    assert advised() == "teacher" and setup.plan().learners[0].parser == "arc-eager"
    setup.strategy.setCurrentIndex(setup.strategy.findData("co"))
    assert advised() == "co" and setup.advice.text().startswith("Recommended: Teacher.")


def test_a_repeat_is_laid_over_its_run_and_can_be_deleted(qtbot, panel, session, settle, answer):
    view = panel.runs
    start(panel, "self", iterations=1)
    settle(session)
    view.repeat.trigger()
    settle(session)
    view.results.compare.menu().actions()[0].trigger()
    chart = view.results.chart

    def lines():
        return chart.figure.axes[0].lines if chart.figure else []

    qtbot.waitUntil(lambda: len(lines()) == 2, timeout=60_000)
    assert list(lines()[0].get_ydata()) == list(lines()[1].get_ydata())
    answer("Delete")
    view.delete.trigger()
    assert [run.id for run in runs.list_runs(session.project)] == [view.run.id] == [1]


def test_pause_cancel_and_resume(qtbot, panel, session, settle):
    view = panel.runs
    start(panel, "self", iterations=4, batch=5)
    with qtbot.waitSignal(view.runner.changed, timeout=60_000):
        pass
    view.pause.trigger()
    settle(session)
    assert view.state.text().startswith("Paused")
    view.cancel.trigger()
    assert view.run.state == State.CANCELLED
    view.resume.trigger()
    settle(session)
    assert (view.run.state, len(view.run.iterations)) == (State.FINISHED, 5)


def test_a_corrected_batch_goes_on_by_itself_after_a_restart(qtbot, panel, session, settle):
    start(panel, "supervised", iterations=1, correct=2)
    settle(session)
    assert "2 of 2 sentences" in panel.runs.state.text()
    with qtbot.waitSignal(session.edit_requested) as request:
        panel.runs.correct_button.click()
    session.jobs.stop()
    session.jobs.wait()

    project = session.project
    later = Session(project, Preferences())
    runner = Runner.of(later)
    for entry in project.entries(Filter(ids=request.args[0])):
        settle(later)
        assert runner.runs[0].state == State.WAITING
        project.commit("Accept", [replace(entry, status=Status.ACCEPTED)])
    qtbot.waitUntil(lambda: runner.runs[0].state == State.FINISHED, timeout=120_000)
    settle(later)
    first, second = runner.runs[0].iterations
    assert second.sentences == first.sentences + 2


def test_a_run_that_cannot_start_says_why(panel, session, settle, errors):
    panel.runs.setup.experiment.fields["answers"].set("missing.conllu")
    start(panel, "supervised")
    settle(session)
    assert "missing.conllu" in str(errors.pop())
    assert not runs.list_runs(session.project)


def test_silver_is_made_filtered_and_exported(panel, trained_session, settle, pick, tmp_path):
    view = panel.silver
    panel.tabs.setCurrentWidget(view)
    view.from_pool.click()
    settle(trained_session)
    sure = sorted(float(t.comment("confidence")) for t in silver_trees(trained_session.project))
    view.slider.setValue(round(100 * sure[len(sure) // 2]))
    pick(tmp_path / "silver.conllu")
    view.export.click()
    settle(trained_session)
    kept = len(conllu.read(tmp_path / "silver.conllu"))
    assert 0 < kept < len(sure)
    assert view.estimate.text().startswith(f"{kept} of {len(sure)} trees")


def test_the_learning_curve_answers_in_a_sentence(panel, session, settle):
    panel.forecast.empty.button.click()
    settle(session)
    assert panel.forecast.answer.text().startswith("100 more corrected trees would add")


def test_several_parsers_are_charted_by_las_until_more_is_asked_for(qtbot, panel, session, settle):
    start(panel, "co", iterations=1)
    settle(session)
    measure = panel.runs.results.measure
    assert measure.currentText() == "LAS"
    qtbot.keyClick(measure, Qt.Key.Key_Up)
    panel.runs.results.overlay(set())
    assert measure.currentText() == "LAS, UAS and LA"


def test_the_editor_leads_from_one_batch_to_the_next(qtbot, window, settle):
    session = window.session
    choose_recipe(session.project, Recipe("arc-eager", {"epochs": 3}))
    start(window.workspace.panel("iterations"), "supervised", correct=1)
    settle(session)
    window.show_panel("editor")
    editor = window.workspace.panel("editor")
    for batch, title in ((1, "Batch 2 is ready"), (2, "Run 1 has finished")):
        qtbot.waitUntil(lambda: editor.state.is_open)
        assert editor.state.queue.title == f"Run 1, batch {batch}"
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Return)
        qtbot.waitUntil(lambda t=title: editor.empty.title.text() == t, timeout=20_000)
        qtbot.keyClick(window.focusWidget(), Qt.Key.Key_Space)
    assert window.workspace.current == "iterations"


def test_posts_in_another_encoding_can_be_made_silver(
    panel, trained_session, settle, pick, tmp_path
):
    (posts := tmp_path / "posts.txt").write_text("The café is shut", encoding="cp1252")
    pick(posts)
    panel.silver.from_file.click()
    assert not panel.silver.from_pool.isEnabled()
    settle(trained_session)
    dialog = panel.findChild(EncodingDialog)
    dialog.encoding.setCurrentIndex(dialog.encoding.findData("cp1252"))
    dialog.go.click()
    settle(trained_session)
    assert panel.silver.estimate.text().startswith("1 of 1")


def test_the_editor_reparses_a_batch_with_the_model_that_proposed_it(qtbot, window, settle, model):
    session, project = window.session, window.session.project
    session.adopt_model(project.models.add(model, "Mine", {}))
    plan = make_plan("supervised", Recipe("arc-eager", {"epochs": 1}), {"correct": 2})
    run = carry_on(project, start_run(project, plan), Progress())
    session.adopt_model(project.models.list()[0].id)
    outside = next(id for id in project.ids(Filter(Split.POOL)) if id not in run.batch)
    session.edit([*run.batch, outside])
    settle(session)
    state = window.workspace.panel("editor").state
    qtbot.waitUntil(lambda: state.model is not None)
    assert state.model.recipe == plan.learners[0] != model.recipe
    state.open(2)
    qtbot.waitUntil(lambda: state.model is session.model)


def test_a_run_with_no_dev_set_offers_to_keep_trees_aside(panel, session, settle, answer):
    project = session.project
    held = project.entries(Filter((Split.DEV, Split.TEST)))
    project.commit("Move", [replace(entry, split=Split.TRAIN) for entry in held])
    trees = len(project.ids(Filter(Split.TRAIN)))
    answer("Keep aside and start")
    start(panel, "self", iterations=0)
    settle(session)
    assert panel.runs.run.iterations[0].sentences == trees - trees // 5
