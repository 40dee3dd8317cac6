"""Here the user ticks the classifiers, feature sets and windows that a study covers."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from workbench.experiments.classifier_study import grid
from workbench.models.classifiers import CLASSIFIERS

_NAME = Qt.ItemDataRole.UserRole
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
WHOLE_GRID = (grid.PAPER_CLASSIFIERS, grid.FEATURE_SETS, grid.WINDOWS)


class GridPicker(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setHeaderHidden(True)
        self.setAccessibleName("Cells of the study")
        self._groups = [
            self._group("Classifiers", {name: each.title for name, each in CLASSIFIERS.items()}),
            self._group("Feature sets", {name: name for name in grid.FEATURE_SETS}),
            self._group("Windows", {w: f"Queue {w[0]}, stack {w[-1]}" for w in grid.WINDOWS}),
        ]
        self._groups[0].setExpanded(True)

    @property
    def ticked(self) -> list[list[str]]:
        """These are the ticked classifiers, feature sets and windows, as three lists."""
        return [
            [item.data(0, _NAME) for item in _children(group) if item.checkState(0) == _TICKED]
            for group in self._groups
        ]

    def tick(self, chosen: Sequence[Sequence[str]]) -> None:
        for group, names in zip(self._groups, chosen, strict=True):
            for item in _children(group):
                item.setCheckState(0, _TICKED if item.data(0, _NAME) in names else _UNTICKED)

    def _group(self, title: str, titles: Mapping[str, str]) -> QTreeWidgetItem:
        group = QTreeWidgetItem(self, [title])
        group.setFlags(group.flags() | Qt.ItemFlag.ItemIsAutoTristate)
        size = QSize(0, self.fontMetrics().height() + 8)
        group.setSizeHint(0, size)
        for name, text in titles.items():
            item = QTreeWidgetItem(group, [text])
            item.setData(0, _NAME, name)
            item.setSizeHint(0, size)
            if name in CLASSIFIERS:
                item.setToolTip(0, CLASSIFIERS[name].help)
        return group


def _children(group: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [child for place in range(group.childCount()) if (child := group.child(place))]
