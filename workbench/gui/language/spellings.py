"""The Language panel's tab for spellings."""

from workbench.gui.panel import Panel


class SpellingsTab(Panel):
    pass
