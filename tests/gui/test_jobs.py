import gc
import threading
import weakref
from dataclasses import dataclass
from functools import partial

import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, Qt

from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.gui import theme
from workbench.gui.widgets import ChartView, ResultTable, SettingsForm, pick_output
from workbench.settings import make, setting


def test_a_job_works_in_a_thread_and_answers_in_the_windows(session, settle):
    seen = []
    session.jobs.start(
        "Job",
        lambda _: threading.current_thread(),
        lambda worker: seen.extend([worker, threading.current_thread()]),
    )
    settle(session)
    assert [thread is threading.main_thread() for thread in seen] == [False, True]


def test_a_failed_job_is_reported_and_a_cancelled_one_is_not(session, settle, errors):
    def endless(progress):
        while True:
            progress.step(0.5)

    done = []
    session.jobs.start("Endless", endless, done.append).cancel()
    session.jobs.start("Failing", lambda _: 1 / 0, done.append)
    settle(session)
    assert isinstance(errors.pop(), ZeroDivisionError)
    assert not done


def test_nothing_is_delivered_once_the_jobs_are_stopped(session, qtbot):
    done = []
    session.jobs.start("Job", lambda _: 1, done.append)
    session.jobs.stop()
    session.jobs.wait()
    qtbot.wait(5)
    assert not done


def test_the_form_gives_back_settings_that_pass_their_own_check():
    @dataclass(frozen=True)
    class Settings:
        epochs: int = setting(3, "Epochs", "", low=1, high=9)
        rate: float = setting(0.00025, "Rate", "", low=0, high=1)
        order: str = setting("left", "Order", "", choices=("left", "right"))
        shuffle: bool = setting(True, "Shuffle", "")

    form = SettingsForm(Settings, {"order": "right"})
    form.fields["epochs"].set(99)
    assert make(Settings, form.values()) == Settings(epochs=9, order="right")
    assert form.changed_values() == {"epochs": 9, "order": "right"}


def test_a_sorted_table_names_rows_as_they_were_given(pick, tmp_path):
    table = ResultTable()
    table.show_table(Table(["Name", "Count"], [["a", 10], ["=b", None], ["c", 9]]))
    table.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    table.selectRow(1)
    assert table.selected_row == 2
    pick(tmp_path / "table.csv")
    table.save_as()
    lines = (tmp_path / "table.csv").read_text(encoding="utf-8-sig").splitlines()
    assert lines == ["Name,Count", "'=b,", "c,9", "a,10"]


def test_a_click_on_a_chart_gives_its_data(session, qtbot):
    def draw(dark):
        figure = Figure()
        figure.add_axes((0, 0, 1, 1), xlim=(0, 10), ylim=(0, 100))
        return figure

    chart = ChartView(session)
    qtbot.addWidget(chart)
    chart.resize(400, 200)
    chart.show_chart(draw)
    chart.show()
    qtbot.waitUntil(lambda: chart.figure is not None, timeout=60_000)
    with qtbot.waitSignal(chart.clicked) as click:
        qtbot.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.rect().center() / 2)
    assert click.args == pytest.approx([2.5, 75], abs=0.5)


def test_output_never_replaces_a_project(project, pick):
    pick(project.path)
    with pytest.raises(WorkbenchError, match="overwrite a project"):
        pick_output(None, "Save", "out.conllu", "*")


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK])
def test_text_has_the_contrast_that_wcag_asks_for(colors):
    def luminance(color):
        parts = [int(color[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    inks = ("text", "muted", "accent", "good", "warning", "danger")
    pairs = [(ink, paper) for ink in inks for paper in ("window", "surface")]
    for pair in [*pairs, ("on_accent", "accent"), ("text", "selection")]:
        low, high = sorted(luminance(getattr(colors, name)) for name in pair)
        assert high / low >= 4.5, pair


def test_a_chart_that_was_replaced_while_being_drawn_is_never_shown(session, qtbot, settle):
    replaced = threading.Event()
    chart = ChartView(session)
    qtbot.addWidget(chart)
    chart.show_chart(lambda dark: replaced.wait() and Figure())
    chart.show()
    qtbot.waitUntil(lambda: bool(session.jobs.running))
    chart.hide()
    chart.show_chart(lambda dark: Figure())
    replaced.set()
    settle(session)
    assert chart.figure is None


def test_a_finished_job_lets_go_of_what_its_callbacks_held(session, settle, qapp):
    job = session.jobs.start("Job", lambda _: None)
    held = Figure()
    job.finished.connect(partial(lambda *_: None, job, held))
    watched = weakref.ref(held)
    del job, held
    settle(session)
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    assert watched() is None
