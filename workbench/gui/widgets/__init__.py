"""Several panels use these widgets."""

from workbench.gui.widgets.basics import (
    Card,
    ProgressBar,
    action,
    button,
    combo,
    confirm,
    label,
    named,
    plain_list,
    tool_button,
)
from workbench.gui.widgets.chart import ChartView
from workbench.gui.widgets.empty import EmptyState
from workbench.gui.widgets.form import SettingsForm
from workbench.gui.widgets.layout import (
    ColumnLayout,
    column_in,
    lines,
    row,
    split_vertically,
    stacked,
)
from workbench.gui.widgets.pickers import pick_file, pick_folder, pick_output
from workbench.gui.widgets.table import ResultTable
from workbench.gui.widgets.tabs import TitledTabs
