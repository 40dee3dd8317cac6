"""This window shows the manual, from the pages that ship with the workbench."""

import itertools
import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget

from workbench.assets import asset
from workbench.gui import theme
from workbench.gui.widgets import ColumnLayout, action, named, row, tool_button

_PICTURE_WIDTH = 800
_STYLE = """
p, li {{ line-height: 125%; }}
h2 {{ margin-top: 22px; }}
table {{ border-collapse: collapse; }}
td, th {{ border-bottom: 1px solid {0.border}; padding: 5px 12px 5px 4px; }}
th {{ color: {0.muted}; text-align: left; }}
pre {{ background-color: {0.window}; white-space: pre-wrap; }}
"""


class _Pages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        url = self.source().resolved(QUrl(name))
        path = Path(url.toLocalFile())
        if not path.is_file():
            return None
        if kind == QTextDocument.ResourceType.ImageResource.value:
            # The picture is scaled here, because the browser's own scaling makes small print
            # unreadable.
            image, scale = QImage(str(path)), self.devicePixelRatioF()
            width = round(min(image.width(), _PICTURE_WIDTH) * scale)
            image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(scale)
            return image
        markdown = MarkdownIt().enable("table")
        markdown.core.ruler.push("anchors", _add_anchors)
        return markdown.render(path.read_text(encoding="utf-8"))


def _add_anchors(state: StateCore) -> None:
    for opening, text in itertools.pairwise(state.tokens):
        if opening.type == "heading_open":
            opening.attrSet("id", re.sub(r"[^\w\- ]", "", text.content.lower()).replace(" ", "-"))


class Manual(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window, windowTitle="Manual")
        self.pages = named(_Pages(openLinks=False), "Manual")
        self.pages.document().setDocumentMargin(24)
        self.pages.anchorClicked.connect(self._follow)
        keys = QKeySequence.StandardKey
        back = action(self, "Back", self.pages.backward, keys.Back, "previous")
        forward = action(self, "Forward", self.pages.forward, keys.Forward, "next")
        contents = action(self, "Contents", lambda: self.open_page("index"), icon="corpus")
        self.pages.backwardAvailable.connect(back.setEnabled)
        self.pages.forwardAvailable.connect(forward.setEnabled)
        self.sought = named(QLineEdit(placeholderText="Find on this page"), "Find")
        self.sought.returnPressed.connect(self._find)
        self.addAction(action(self, "Find", self.sought.setFocus, keys.Find))
        self.addAction(action(self, "Close", self.close, ["Esc", "Ctrl+W"]))
        buttons = tool_button(back), tool_button(forward), tool_button(contents, text=True)
        ColumnLayout(self).add(row(*buttons, None, self.sought), self.pages)
        self.resize(900, 680)

    def open_page(self, name: str) -> None:
        self.pages.document().setDefaultStyleSheet(_STYLE.format(theme.colors()))
        self._follow(QUrl.fromLocalFile(asset(f"docs/{name}.md")))
        self.show()
        self.activateWindow()
        self.pages.setFocus()

    def _follow(self, link: QUrl) -> None:
        url = self.pages.source().resolved(link)
        if not url.isLocalFile():
            QDesktopServices.openUrl(url)
        elif url.path().endswith(".md") and Path(url.toLocalFile()).is_file():
            self.pages.setSource(url, QTextDocument.ResourceType.HtmlResource)

    def _find(self) -> None:
        if not self.pages.find(self.sought.text()):
            self.pages.moveCursor(QTextCursor.MoveOperation.Start)
            self.pages.find(self.sought.text())
