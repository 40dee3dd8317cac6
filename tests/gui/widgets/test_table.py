"""How tables of results use their room and show sentences."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QTextLayout

from workbench.figures.tables import Table
from workbench.gui.widgets import ResultTable
from workbench.gui.widgets.table import RIGHT, sentence_cell

POST = "@ali آج بارش ہوئی 😂"


@pytest.mark.parametrize("stretch", [0, 2])
def test_no_column_is_pushed_out_of_sight_at_any_width(qtbot, stretch):
    table = ResultTable(stretch=stretch)
    qtbot.addWidget(table)
    table.show()
    table.show_table(Table(["N", "LAS", "Sentence"], [[1, 80.5, "word " * 80]] * 60))
    for width in (1200, 420, 800):
        table.resize(width, 300)
        qtbot.waitUntil(lambda: table.horizontalHeader().length() == table.viewport().width())


def test_an_urdu_post_starts_at_the_right_and_is_copied_as_written(qtbot):
    table = ResultTable()
    qtbot.addWidget(table)
    table.show_table(Table(["Sentence"], [[sentence_cell(POST)], [sentence_cell("It rained")]]))
    sides = [table.model().index(n, 0).data(Qt.ItemDataRole.TextAlignmentRole) for n in (0, 1)]
    assert [side == RIGHT for side in sides] == [True, False]
    assert table.table.to_csv().splitlines()[1] == "'" + POST


def test_an_urdu_word_in_a_table_is_drawn_in_one_font(qtbot):
    if not QFontDatabase.hasFamily("Noto Naskh Arabic"):
        pytest.skip("needs Noto Naskh Arabic")
    layout = QTextLayout("کہتے", ResultTable().font())
    layout.beginLayout()
    layout.createLine()
    layout.endLayout()
    assert len({run.rawFont().familyName() for run in layout.glyphRuns()}) == 1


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
