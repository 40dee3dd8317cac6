import csv

import pytest

from workbench.errors import WorkbenchError
from workbench.figures.charts.bars import bar_at, bar_chart
from workbench.figures.charts.matrix import matrix_chart
from workbench.figures.save import figure_bytes, save_figure
from workbench.figures.tables import Table

TABLE = Table(["Form", "LAS %"], [["=1+1", -1.5], ["<b>a_b</b>", None], ['[ہے], "x"', 2]])


def test_csv_runs_no_formula_and_keeps_numbers(tmp_path):
    TABLE.save(tmp_path / "t.CSV")
    with (tmp_path / "t.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    assert rows[1:] == [["'=1+1", "-1.50"], ["<b>a_b</b>", ""], ['[ہے], "x"', "2"]]


def test_latex_and_html_keep_text_as_text():
    assert r"Form & LAS \% \\" in TABLE.to_latex()
    assert r"\textless{}b\textgreater{}a\_b" in TABLE.to_latex()
    assert r"{[}\rtlword{ہے}{]}" in TABLE.to_latex() and r"\providecommand" in TABLE.to_latex()
    assert "\n[" not in TABLE.to_latex()
    assert "&lt;b&gt;a_b" in TABLE.to_html() and "<b>" not in TABLE.to_html()


@pytest.mark.parametrize("dark", [False, True])
def test_dollars_in_a_chart_are_no_formula(dark):
    names = [r"$\nonsense{$", "$x^$"]
    bars = bar_chart(names, {names[0]: [1, 2], names[1]: [2, 3]}, names[0], dark)
    for figure in (bars, matrix_chart(names, [[1, 2], [0, 1]], dark)):
        assert figure_bytes(figure, "png").startswith(b"\x89PNG")
        assert (sum(figure.get_facecolor()[:3]) < 1.5) == dark


def test_each_bar_is_found_where_it_is_drawn():
    figure = bar_chart(["a", "b", "c"], {"P": [1, 2, 3], "R": [4, 5, 6]}, "")
    for series, bars in enumerate(figure.axes[0].containers):
        assert [bar_at(bar.get_center()[1], 3, 2) for bar in bars] == [
            (n, series) for n in range(3)
        ]
    assert bar_at(3.2, 3, 2) is None


def test_an_unknown_ending_writes_nothing(tmp_path):
    with pytest.raises(WorkbenchError, match=r"\.svg"):
        save_figure(bar_chart([], {}, ""), tmp_path / "chart.docx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("counts", [[0, 0], [1, 2]])
def test_words_are_counted_in_whole_numbers_from_zero(counts):
    (axes,) = bar_chart(["a", "b"], {"Fixed": counts}, "Words", rates=False).axes
    assert axes.get_xlim()[0] == 0 and not any(axes.get_xticks() % 1)
