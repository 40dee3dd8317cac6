"""The Language panel's tab for writing."""

from workbench.gui.panel import Panel


class WritingTab(Panel):
    pass
