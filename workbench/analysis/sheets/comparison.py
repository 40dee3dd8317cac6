"""What one system fixed and broke against another, by group of words."""

from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.sheet import Bars, Sheet, bar_label
from workbench.figures.tables import Cell, Table
from workbench.scoring.attachment import Evaluation
from workbench.scoring.breakdown import Breakdown
from workbench.scoring.groupings import Grouping
from workbench.scoring.significance import only_right

#: These are the numbers of the table's columns for fixed and for broken words.
_FIXED, _BROKEN = 2, 3


def comparison_sheet(
    system: Evaluation, other: Evaluation, grouping: Grouping
) -> Sheet[ChosenWords]:
    """Count the fixed and broken words in each group of the gold trees.

    Unless the groups have an order of their own, those that changed most come first.
    """
    after, before = Breakdown(system, grouping), Breakdown(other, grouping)
    fixed = after.by_group(only_right(system, other))
    broken = after.by_group(only_right(other, system))
    names = [name for name, group in after.groups.items() if group.gold]
    if not grouping.order:
        names.sort(key=lambda name: -len(fixed[name]) - len(broken[name]))
    rows: list[list[Cell]] = [
        [
            name,
            after.groups[name].gold,
            len(fixed[name]),
            len(broken[name]),
            len(fixed[name]) - len(broken[name]),
            before.groups[name].recall,
            after.groups[name].recall,
        ]
        for name in names
    ]
    headers = [grouping.title, "Words", "Fixed", "Broken", "Net", "LAS before", "LAS after"]
    table = Table(headers, rows)

    def select(row: int, column: int) -> ChosenWords:
        name = names[row]
        if column == _FIXED:
            return ChosenWords(f"Fixed: {name}", other, fixed[name])
        if column == _BROKEN:
            return ChosenWords(f"Broken: {name}", system, broken[name])
        return ChosenWords(f"Fixed or broken: {name}", system, fixed[name] + broken[name])

    labels = [bar_label(name, after.groups[name].gold) for name in names]
    note = "A word is fixed if it was wrong before and is right after, and broken if the reverse."
    chart = Bars(table, labels, (_FIXED, _BROKEN), "Words", rates=False)
    return Sheet("Fixed and broken", note, table, chart, select)
