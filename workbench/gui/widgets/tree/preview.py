"""A preview is a tree to look at, for the panels that do not edit."""

from collections.abc import Collection

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QWidget

from workbench.figures.trees.content import compared
from workbench.figures.trees.drawing import Drawing
from workbench.figures.trees.layout import arc_layout
from workbench.gui import theme
from workbench.gui.session import Session
from workbench.gui.widgets import Card, action, pick_output
from workbench.gui.widgets.tree.viewport import ZOOM_STEP, TreeViewport
from workbench.project import privacy
from workbench.treebank.sentence import Sentence

#: This caption says what the colours and lines of a comparison mean.
LEGEND = "Above the words: the gold tree. Below, dashed: where the system differs."

_FORMATS = "SVG (*.svg);;PNG (*.png);;PDF (*.pdf);;LaTeX with tikz-dependency (*.tex)"


def save_picture(
    parent: QWidget, session: Session, sentence: Sentence, system: Sentence | None = None
) -> None:
    """Ask for a file, and write the tree to it in the background."""
    if path := pick_output(parent, "Save the tree as a picture", "tree.svg", _FORMATS):

        def save(_: object) -> None:
            from workbench.figures.trees.export import save_tree

            trees = [sentence, system] if system else [sentence]
            if session.uses_stand_ins:
                trees = list(map(privacy.hider(session.project), trees))
            save_tree(trees[0], path, trees[1] if system else None, session.direction)

        session.write_file("Saving the tree", path, save)


class TreePreview(TreeViewport):
    """The preview's context menu zooms, and saves the tree as a picture."""

    #: The user double-clicked. This carries the ID of the word under the pointer, or None.
    activated = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sentence: Sentence | None = None
        self.system: Sentence | None = None
        self._marked: list[str] = []
        self.setAccessibleName("Tree")
        self.setMinimumHeight(120)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addAction(action(self, "Zoom in", lambda: self.set_zoom(self.scale * ZOOM_STEP)))
        self.addAction(action(self, "Zoom out", lambda: self.set_zoom(self.scale / ZOOM_STEP)))
        self.addAction(action(self, "Fit the whole tree", self.toggle_fit))
        self.addAction(action(self, "Save as a picture…", self.save))

    def show_tree(
        self, sentence: Sentence | None, system: Sentence | None = None, words: Collection[int] = ()
    ) -> None:
        """Show a tree or nothing; with `system`, how that differs. `words` are highlighted."""
        self.sentence, self.system = sentence, system
        self._marked = [str(word) for word in sorted(words)]
        self.setAccessibleDescription(sentence.text if sentence else "")
        self.redraw()
        self.scroll_to_start()
        if system and self.drawing.words:
            # With arcs on both sides, the words belong in the middle.
            level = next(iter(self.drawing.words.values())).centre[1] * self.scale
            self.verticalScrollBar().setValue(round(level - self.viewport().height() / 2))
        if self._marked:
            self.reveal(self._marked[0])

    def in_card(self) -> Card:
        card = Card()
        card.body.setContentsMargins(3, 3, 3, 3)
        card.body.addWidget(self, 1)
        return card

    def save(self) -> None:
        if self.sentence:
            save_picture(self, self.session, self.sentence, self.system)

    def lay_out(self) -> Drawing:
        direction = self.session.direction
        contents = compared(self.sentence, self.system, direction) if self.sentence else []
        self.rtl = any(content.rtl for content in contents)
        return arc_layout(contents, self.typesetter.measure)

    def paint(self, painter: QPainter, visible: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colors().selection))
        for name in self.drawing.words.keys() & self._marked:
            painter.drawRoundedRect(QRectF(*self.drawing.words[name]), 6, 6)
        super().paint(painter, visible)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        name = self.row_at(event.position())
        self.activated.emit(int(name) if name.isdecimal() else None)
