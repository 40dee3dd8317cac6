"""This grid has a column for each word, and a tick box for each of its traits."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QWidget

from workbench.gui.session import Session
from workbench.gui.widgets import label, lines, named, row
from workbench.gui.widgets.basics import tooltip
from workbench.treebank.knowledge.rules.describing import Aspect, Description, Trait
from workbench.treebank.text.direction import isolate

_TOP = Qt.AlignmentFlag.AlignTop
_LONGEST = 24


def tick_box(text: str) -> QCheckBox:
    """Make a tick box whose text is shown as it is, though it may be long or hold an &."""
    shown = text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…"
    box = QCheckBox(isolate(shown.replace("&", "&&")))
    if shown != text:
        box.setToolTip(tooltip(text))
    return box


class TraitGrid(QWidget):
    changed = Signal()

    def __init__(self, session: Session, description: Description) -> None:
        super().__init__()
        self.boxes = {trait: self._box(session, description, trait) for trait in description.traits}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(18)
        grid.setVerticalSpacing(6)
        # The words stand in the same order as in the tree.
        is_rtl = session.direction.is_rtl(description.sentence)
        words = description.words[::-1] if is_rtl else description.words
        for column, word in enumerate(words, 1):
            name = description.name(word)
            is_required = word in description.required
            title = label(name, "heading") if is_required else label(f"{name}, if ticked", "muted")
            grid.addWidget(title, 0, column)
        aspects = [each for each in Aspect if any(t.aspect is each for t in description.traits)]
        for line, aspect in enumerate(aspects, 1):
            side = _TOP if aspect is Aspect.FEATURE else Qt.AlignmentFlag.AlignVCenter
            grid.addWidget(label(aspect.value, "muted"), line, 0, side)
            if aspect is Aspect.ORDER:
                boxes = row(*self._boxes_of(aspect, 0), None, spacing=18)
                grid.addLayout(boxes, line, 1, 1, len(words) + 1)
                continue
            for column, word in enumerate(words, 1):
                grid.addLayout(lines(*self._boxes_of(aspect, word), spacing=2), line, column, side)
        grid.setRowStretch(len(aspects) + 1, 1)
        grid.setColumnStretch(len(words) + 1, 1)

    def _box(self, session: Session, description: Description, trait: Trait) -> QCheckBox:
        owner = f" of {description.name(trait.word)}" if trait.word else ""
        box = named(tick_box(trait.title), f"{trait.aspect.value}{owner}: {trait.title}")
        if trait.aspect in (Aspect.FORM, Aspect.LEMMA):
            box.setFont(session.preferences.text_font(0.8))
        box.setChecked(trait in description.suggested)
        box.toggled.connect(self.changed)
        return box

    def _boxes_of(self, aspect: Aspect, word: int) -> list[QCheckBox]:
        return [box for t, box in self.boxes.items() if (t.aspect, t.word) == (aspect, word)]

    @property
    def ticked(self) -> set[Trait]:
        return {trait for trait, box in self.boxes.items() if box.isChecked()}
