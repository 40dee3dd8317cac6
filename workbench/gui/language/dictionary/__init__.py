"""The Language panel's tab for the dictionary."""

from workbench.gui.language.dictionary.tab import DictionaryTab

__all__ = ["DictionaryTab"]
