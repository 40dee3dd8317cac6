"""In this field the user types a language by its name."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QLineEdit

from workbench.treebank.languages import language_code, languages, titles_by_any_name


class LanguageField(QLineEdit):
    def __init__(self, code: str = "") -> None:
        super().__init__(
            languages().get(code, code), placeholderText="A name, such as Urdu or Irish"
        )
        self.setAccessibleName("Language")
        completer = QCompleter(list(titles_by_any_name()), self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setCompleter(completer)

    def code(self) -> str:
        """Return the language's code. Raise WorkbenchError if the text names no one language."""
        return language_code(self.text())
