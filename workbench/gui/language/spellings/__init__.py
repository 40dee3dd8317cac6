"""The Language panel's tab for spellings."""

from workbench.gui.language.spellings.tab import SpellingsTab

__all__ = ["SpellingsTab"]
