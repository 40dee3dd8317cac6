"""In this dialog the user chooses the font in which the treebank's words are shown."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QLineEdit, QListWidget, QSpinBox, QWidget

from workbench.gui.dialogs.base import Dialog
from workbench.gui.font_files import add_font
from workbench.gui.preferences import TEXT_SIZE, Preferences, text_font
from workbench.gui.widgets import Card, button, label, named, pick_file, row

_AUTOMATIC = "Automatic"


class FontDialog(Dialog):
    def __init__(self, parent: QWidget, preferences: Preferences, sample: str) -> None:
        super().__init__(parent, "Font of the sentences", "Use this font")
        self._preferences = preferences
        self.filter = named(QLineEdit(placeholderText="Find a font"), "Find a font")
        self.points = named(QSpinBox(minimum=8, maximum=48, suffix=" pt"), "Size")
        self.points.setValue(preferences.get("text/size", TEXT_SIZE))
        self.families = named(QListWidget(), "Fonts")
        self.add = button("Add a font file…", self._add)
        self.sample = label(sample[:90], wrap=True)
        self.sample.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.sample.setFixedHeight(110)
        card = Card()
        card.body.addWidget(self.sample)
        top = row(self.filter, self.points, self.add)
        self.body.add(top, self.families, card, grow=self.families)
        self.filter.textChanged.connect(self._narrow)
        self.points.valueChanged.connect(self._preview)
        self.families.currentRowChanged.connect(self._preview)
        self._list(preferences.get("text/family", ""))

    def _list(self, family: str) -> None:
        """List every font, and select this one."""
        self.filter.clear()
        self.families.clear()
        self.families.addItems([_AUTOMATIC, *QFontDatabase.families()])
        chosen = self.families.findItems(family, Qt.MatchFlag.MatchExactly)
        self.families.setCurrentItem(chosen[0] if chosen else self.families.item(0))

    @property
    def family(self) -> str:
        return self.families.currentItem().text() if self.families.currentRow() > 0 else ""

    def perform(self) -> None:
        self._preferences.set_text_font(self.family, self.points.value())
        self.accept()

    def _add(self) -> None:
        if path := pick_file(self, "Add a font file", "Fonts (*.ttf *.otf *.ttc)"):
            self._list(add_font(path))

    def _narrow(self, text: str) -> None:
        for item in map(self.families.item, range(self.families.count())):
            item.setHidden(text.casefold() not in item.text().casefold())

    def _preview(self) -> None:
        self.sample.setFont(text_font(self.family, self.points.value()))
