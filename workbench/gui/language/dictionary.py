"""The Language panel's tab for dictionary."""

from workbench.gui.panel import Panel


class DictionaryTab(Panel):
    pass
