"""This list wraps its items, and leaves room for lines in a tall script."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize
from PySide6.QtWidgets import QListWidget, QStyledItemDelegate, QStyleOptionViewItem


class _RoomyItems(QStyledItemDelegate):
    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        """Add to Qt's own height, at which it elides the line that follows one in Urdu."""
        spare = option.fontMetrics.lineSpacing() // 2
        return super().sizeHint(option, index) + QSize(0, spare)


def wrap_items(widget: QListWidget) -> None:
    widget.setWordWrap(True)
    widget.setItemDelegate(_RoomyItems(widget))
