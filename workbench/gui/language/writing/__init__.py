"""The Language panel's tab for how the language is written."""

from workbench.gui.language.writing.tab import WritingTab

__all__ = ["WritingTab"]
