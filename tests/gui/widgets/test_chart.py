import threading

import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import Qt

from workbench.gui.widgets import ChartView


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
