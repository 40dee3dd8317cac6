"""In this field the user types a language by its name."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit
from shiboken6 import isValid

from workbench.gui.jobs import Jobs, Latest
from workbench.treebank.languages import language_code, languages, titles_by_any_name

#: The dialog gets this long to show itself before other work competes with it.
_PAINTING_MS = 100


class LanguageField(QLineEdit):
    def __init__(self, code: str = "", jobs: Jobs | None = None) -> None:
        """With `jobs`, the thousands of names that it completes are read in the background."""
        title = code and languages().get(code, code)
        super().__init__(title, placeholderText="A name, such as Urdu or Irish")
        self.setAccessibleName("Language")
        if jobs:
            listing = Latest(self, jobs, "Listing languages", delay=_PAINTING_MS)
            listing.request(lambda _: titles_by_any_name(), self._offer)
        else:
            self._offer(titles_by_any_name())

    def _offer(self, titles: Iterable[str]) -> None:
        # The dialog may have been closed meanwhile.
        if isValid(self):
            completer = QCompleter(list(titles), self)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            self.setCompleter(completer)

    def code(self) -> str:
        """Return the language's code. Raise WorkbenchError if the text names no one language."""
        return language_code(self.text())
