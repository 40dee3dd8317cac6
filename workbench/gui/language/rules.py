"""The Language panel's tab for rules."""

from workbench.gui.panel import Panel


class RulesTab(Panel):
    pass
