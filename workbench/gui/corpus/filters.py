"""The filters choose the table's sentences by set, status, text and metadata."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QLineEdit, QPushButton, QWidget

from workbench.gui import theme
from workbench.gui.corpus.table import title_of
from workbench.gui.jobs import timer
from workbench.gui.widgets import column_in, combo, row
from workbench.project.entry import Counts, Filter, Split, Status, total_of

SET_HELP = {
    Split.TRAIN: "Corrected trees that the parser learns from.",
    Split.DEV: "Corrected trees that measure progress. The parser never learns from them.",
    Split.TEST: "Corrected trees for the final score. The parser never learns from them.",
    Split.POOL: "Sentences that are still to be annotated.",
    Split.BORROWED: "Another treebank, to learn from and consult. It is never scored or exported.",
}

_TYPING_MS = 150
_SETS = (None, *Split)
_STATUSES = (None, *Status)


def _field(name: str) -> QLineEdit:
    field = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    field.setAccessibleName(name)
    return field


class FilterBar(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.sets = QButtonGroup(self)
        for place, split in enumerate(_SETS):
            chip = QPushButton()
            chip.setCheckable(True)
            chip.setChecked(split is None)
            chip.setProperty("role", "chip")
            chip.setToolTip(SET_HELP[split] if split else "")
            self.sets.addButton(chip, place)
        self.text = QLineEdit(placeholderText="Filter by text, ID or note", clearButtonEnabled=True)
        self.text.setAccessibleName("Filter by text")
        self.text.addAction(theme.icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.status = combo("Status", dict.fromkeys(_STATUSES, ""))
        self.status.setMinimumWidth(150)
        self.flagged = QCheckBox("Flagged")
        self.more = QPushButton("More filters")
        self.more.setCheckable(True)
        self.more.setProperty("role", "chip")
        layout = row(*self.sets.buttons(), self.text, self.status, self.flagged, self.more)
        layout.insertSpacing(len(_SETS), 10)
        self.sent_id, self.document = _field("ID (sent_id)"), _field("Document")
        self.comment = _field("Any comment, such as speaker = A")
        self.annotator = combo("Annotator", {"": "Any annotator"})
        self.annotator.setMinimumWidth(150)
        self._details = QWidget()
        self._details.setLayout(row(self.sent_id, self.document, self.comment, self.annotator))
        column_in(self, layout, self._details, spacing=8)
        self._details.hide()
        self.more.toggled.connect(self._show_details)
        typing = timer(self, self.changed.emit, ms=_TYPING_MS)
        for field in (self.text, self.sent_id, self.document, self.comment):
            field.textChanged.connect(lambda: typing.start())
        self.annotator.currentIndexChanged.connect(self.changed)
        self.sets.idClicked.connect(self.changed)
        self.status.currentIndexChanged.connect(self.changed)
        self.flagged.toggled.connect(self.changed)
        self.show_counts(Counter())

    @property
    def filter(self) -> Filter:
        split, status = _SETS[self.sets.checkedId()], _STATUSES[self.status.currentIndex()]
        return Filter(
            split,
            status,
            text=self.text.text(),
            flagged=self.flagged.isChecked() or None,
            sent_id=self.sent_id.text(),
            document=self.document.text(),
            annotator=self.annotator.currentData(),
            comment=self.comment.text(),
        )

    def _show_details(self, shown: bool) -> None:
        """Show or hide the further filters. Hidden ones are cleared, so none applies unseen."""
        self._details.setVisible(shown)
        if not shown:
            for field in (self.sent_id, self.document, self.comment):
                field.clear()
            self.annotator.setCurrentIndex(0)

    def show_document(self, name: str) -> None:
        self.clear()
        self.more.setChecked(True)
        self.document.setText(name)

    def offer_annotators(self, names: Sequence[str]) -> None:
        for name in names:
            if self.annotator.findData(name) < 0:
                self.annotator.addItem(name, name)
        self.annotator.setEnabled(self.annotator.count() > 1)

    def clear(self) -> None:
        self.text.clear()
        self.status.setCurrentIndex(0)
        self.flagged.setChecked(False)
        self.more.setChecked(False)
        self.sets.button(0).click()

    def show_counts(self, counts: Counts) -> None:
        for split, chip in zip(_SETS, self.sets.buttons(), strict=True):
            chip.setText(f"{title_of(split) if split else 'All'}  {total_of(counts, split):,}")
        chosen = _SETS[self.sets.checkedId()]
        borrows = chosen == Split.BORROWED or total_of(counts, Split.BORROWED) > 0
        self.sets.button(_SETS.index(Split.BORROWED)).setVisible(borrows)
        for place, status in enumerate(_STATUSES):
            text = f"{title_of(status)}  {total_of(counts, chosen, status):,}" if status else ""
            self.status.setItemText(place, text or "Any status")
