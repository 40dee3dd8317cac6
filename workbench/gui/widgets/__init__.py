"""Widgets that several panels use."""

from workbench.gui.widgets.basics import (
    Card,
    ProgressBar,
    action,
    button,
    combo,
    confirm,
    label,
    plain_list,
    tool_button,
)
from workbench.gui.widgets.chart import ChartView
from workbench.gui.widgets.empty import EmptyState
from workbench.gui.widgets.form import SettingsForm
from workbench.gui.widgets.layout import Column, column_in, row, split_vertically, stacked
from workbench.gui.widgets.pickers import pick_file, pick_folder, pick_output
from workbench.gui.widgets.table import ResultTable
from workbench.gui.widgets.tabs import TitledTabs

__all__ = [
    "Card",
    "ChartView",
    "Column",
    "EmptyState",
    "ProgressBar",
    "ResultTable",
    "SettingsForm",
    "TitledTabs",
    "action",
    "button",
    "column_in",
    "combo",
    "confirm",
    "label",
    "pick_file",
    "pick_folder",
    "pick_output",
    "plain_list",
    "row",
    "split_vertically",
    "stacked",
    "tool_button",
]
