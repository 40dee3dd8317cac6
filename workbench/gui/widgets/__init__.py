"""Widgets that several panels use."""

from workbench.gui.widgets.basics import Card, action, button, confirm, label, row, tool_button
from workbench.gui.widgets.chart import ChartView
from workbench.gui.widgets.empty import EmptyState
from workbench.gui.widgets.form import SettingsForm
from workbench.gui.widgets.pickers import pick_file, pick_folder, pick_output
from workbench.gui.widgets.table import ResultTable
from workbench.gui.widgets.tabs import TitledTabs

__all__ = [
    "Card",
    "ChartView",
    "EmptyState",
    "ResultTable",
    "SettingsForm",
    "TitledTabs",
    "action",
    "button",
    "confirm",
    "label",
    "pick_file",
    "pick_folder",
    "pick_output",
    "row",
    "tool_button",
]
