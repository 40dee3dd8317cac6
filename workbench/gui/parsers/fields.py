"""The Train and Five steps tabs share this field, in which a classifier is chosen."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.gui.widgets import column_in, combo, label, row
from workbench.models.classifiers import CLASSIFIERS, AboutClassifier

_BUILT_IN = AboutClassifier("Built-in linear", "The quickest, and usually the most accurate.")


class ClassifierField(QWidget):
    """This lists classifiers by their titles, and explains the chosen one."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.box = combo("Classifier", {})
        self._help = label(role="hint", wrap=True)
        column_in(self, row(label("Classifier"), None, self.box), self._help, spacing=2)
        self.box.currentIndexChanged.connect(self._explain)

    @property
    def name(self) -> str:
        return str(self.box.currentData() or "")

    def offer(self, names: Sequence[str], chosen: str) -> None:
        """Show these choices without emitting `changed`."""
        self.blockSignals(True)
        self.box.clear()
        for name in names:
            self.box.addItem(CLASSIFIERS.get(name, _BUILT_IN).title, name)
        self.box.setCurrentIndex(self.box.findData(chosen))
        self.blockSignals(False)

    def _explain(self) -> None:
        self._help.setText(CLASSIFIERS.get(self.name, _BUILT_IN).help)
        self.changed.emit()
