"""Which sentences the table shows: a set with its counts, a status, some text."""

from collections import Counter

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QLineEdit, QPushButton, QWidget

from workbench.gui import theme
from workbench.gui.corpus.table import title_of
from workbench.gui.jobs import timer
from workbench.gui.widgets import combo, row
from workbench.project.entry import OWN_SETS, Filter, Split, Status

Counts = Counter[tuple[Split, Status]]

SET_HELP = {
    Split.TRAIN: "Corrected trees that the parser learns from.",
    Split.DEV: "Corrected trees that measure progress. The parser never learns from them.",
    Split.TEST: "Corrected trees for the final score. The parser never learns from them.",
    Split.POOL: "Sentences that are still to be annotated.",
    Split.BORROWED: "Another treebank. It teaches the model, and is never scored or exported.",
}

_TYPING_MS = 150
_SETS = (None, *Split)
_STATUSES = (None, *Status)


def total(counts: Counts, split: Split | None = None, status: Status | None = None) -> int:
    """Without a `split`, of the user's own sentences."""
    sets = [split] if split else OWN_SETS
    return sum(n for key, n in counts.items() if key[0] in sets and status in (None, key[1]))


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
        self.setLayout(layout := row(*self.sets.buttons(), self.text, self.status, self.flagged))
        layout.insertSpacing(len(_SETS), 10)
        typing = timer(self, self.changed.emit, _TYPING_MS)
        self.text.textChanged.connect(lambda: typing.start())
        self.sets.idClicked.connect(self.changed)
        self.status.currentIndexChanged.connect(self.changed)
        self.flagged.toggled.connect(self.changed)
        self.show_counts(Counter())

    @property
    def filter(self) -> Filter:
        split, status = _SETS[self.sets.checkedId()], _STATUSES[self.status.currentIndex()]
        return Filter(split, status, self.text.text(), self.flagged.isChecked() or None)

    def clear(self) -> None:
        self.text.clear()
        self.status.setCurrentIndex(0)
        self.flagged.setChecked(False)
        self.sets.button(0).click()

    def show_counts(self, counts: Counts) -> None:
        for split, chip in zip(_SETS, self.sets.buttons(), strict=True):
            chip.setText(f"{title_of(split) if split else 'All'}  {total(counts, split):,}")
        chosen = _SETS[self.sets.checkedId()]
        borrows = chosen == Split.BORROWED or total(counts, Split.BORROWED) > 0
        self.sets.button(_SETS.index(Split.BORROWED)).setVisible(borrows)
        for place, status in enumerate(_STATUSES):
            text = f"{title_of(status)}  {total(counts, chosen, status):,}" if status else ""
            self.status.setItemText(place, text or "Any status")
