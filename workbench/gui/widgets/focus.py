"""Tab and Shift+Tab move the focus in the order in which a window is laid out.

Qt goes by the order in which widgets were made, and jumps over whatever lies between a panel and
its focus proxy.
"""

from collections.abc import Iterator
from itertools import accumulate

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget


def tab_stops(window: QWidget) -> list[QWidget]:
    return list(filter(_is_stop, _shown(window)))


def move_focus(window: QWidget, forward: bool) -> bool:
    """Move the focus for a window's `focusNextPrevChild`, and say whether it found a place."""
    order = list(_shown(window))
    if not forward:
        order.reverse()
    present = window.focusWidget()
    after = order.index(present) + 1 if present in order else 0
    if following := next(filter(_is_stop, order[after:] + order[:after]), None):
        reasons = Qt.FocusReason
        following.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
    return following is not None


def focus_on_page(owner: QWidget, pages: QStackedWidget) -> None:
    """Let `owner` hand its focus to whichever page is on show, never to a hidden one."""

    def follow() -> None:
        if page := pages.currentWidget():
            owner.setFocusProxy(page)

    pages.currentChanged.connect(follow)
    follow()


def _is_stop(widget: QWidget) -> bool:
    takes_tab = bool(widget.focusPolicy() & Qt.FocusPolicy.TabFocus)
    return takes_tab and widget.isEnabled() and not widget.focusProxy()


def _shown(parent: QWidget) -> Iterator[QWidget]:
    children = [child for child in parent.children() if isinstance(child, QWidget)]
    for child in _as_read([each for each in children if not (each.isHidden() or each.isWindow())]):
        yield child
        yield from _shown(child)


def _as_read(widgets: list[QWidget]) -> list[QWidget]:
    """Put widgets in reading order.

    They are cut into rows wherever a line can pass between them, or else into columns.
    """
    for start, size in ((QWidget.y, QWidget.height), (QWidget.x, QWidget.width)):
        widgets = sorted(widgets, key=start)
        ends = accumulate((start(each) + size(each) for each in widgets), max)
        for cut, (end, following) in enumerate(zip(ends, widgets[1:], strict=False), 1):
            if end <= start(following):
                return _as_read(widgets[:cut]) + _as_read(widgets[cut:])
    return widgets
