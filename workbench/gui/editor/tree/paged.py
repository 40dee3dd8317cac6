"""This view sets the open tree on a page that holds still, and knows what of it has been seen."""

from collections.abc import Collection

from PySide6.QtCore import QRectF
from PySide6.QtGui import QResizeEvent

from workbench.annotation.sight import Sight
from workbench.figures.trees.annotated import NARROW, WIDE, annotated
from workbench.figures.trees.content import Content
from workbench.figures.trees.drawing import Box, Drawing
from workbench.figures.trees.layout import hierarchy_layout
from workbench.figures.trees.page import LEGIBLE, Page, Room, plan_page
from workbench.gui.editor.state import EditorState
from workbench.gui.widgets.tree.viewport import SMALLEST, TreeViewport
from workbench.treebank.layers import layer_alone
from workbench.treebank.provenance import copy_cells, origins
from workbench.treebank.sentence import ARC, EMPTY, TAGS, Author, Cell, Sentence, Word

#: The user can hide these columns, and each has a preference of this name.
OPTIONAL = {Cell.LEMMA: "lemmas", Cell.XPOS: "xpos", Cell.FEATS: "features"}
_FEATURE_LETTERS = (NARROW, WIDE)
#: What is drawn smaller than this cannot be read, so it does not count as seen.
_TINY = 0.55
#: So many words can come or go in one edit while the others keep their places.
_MOST_FITTED_IN = 3
_HIDDEN = "These columns were hidden. Look them over, then press Enter again."
_OUT_OF_SIGHT = "These words were not on the screen yet. Look them over, then press Enter again."
_TOO_SMALL = "The tree was too small to read. Look it over, then press Enter again."


class PagedView(TreeViewport):
    def __init__(self, state: EditorState) -> None:
        super().__init__(state.session)
        self.state = state
        self.hierarchy = False
        self._page: Page | None = None
        #: The hierarchical view has no page, but it too keeps its zoom while the tree is edited.
        self._hierarchy_scale: float | None = None
        self._laid_out_for = self.size()
        #: This is the sentence on show, and its words as they were before the last step.
        self._sentence = Sentence([])
        self._earlier: dict[int, Word] = {}
        self._sight = Sight(self._sentence)
        #: This is true while hidden columns are shown for one tree, so that it can be accepted.
        self._shows_all = False
        self._cells = self._shown_cells()
        self._layer = state.layer
        state.opened.connect(self._open)
        state.changed.connect(self._change)
        self.session.knowledge_changed.connect(self._follow_columns)

    def shows(self, option: str) -> bool:
        return bool(self.session.preferences.get(f"editor/show-{option}", default=True))

    def toggle(self, option: str) -> None:
        self.session.preferences.put(f"editor/show-{option}", not self.shows(option))
        self._shows_all = False
        self.redraw()

    def show_hierarchy(self, on: bool) -> None:
        self.hierarchy = on
        self.redraw()

    def _shown_cells(self) -> list[Cell]:
        hidden = [cell for cell, option in OPTIONAL.items() if not self.shows(option)]
        return [cell for cell in self.state.cells_to_show if self._shows_all or cell not in hidden]

    def _follow_columns(self) -> None:
        if self._cells != self._shown_cells():
            self.redraw()

    def _open(self) -> None:
        self._sentence = self.state.sentence if self.state.is_open else Sentence([])
        self._sight, self._earlier, self._shows_all = Sight(self._sentence), {}, False
        # The running text may have changed its height. If so, the resize sets the page.
        self._page = None
        if (parent := self.parentWidget()) and (layout := parent.layout()):
            layout.activate()
        if self._page is None:
            self.redraw()
        self.scroll_to_start()

    def _change(self) -> None:
        before, sentence = self._sentence, self.state.sentence
        # A raw sentence has nothing to hold still when its proposal comes.
        is_first_tree = all(head is None for head in before.heads) and sentence.is_complete
        if sentence is not before:
            self._sentence = sentence
            self._earlier = {} if is_first_tree else _before_the_model(before, sentence)
            self._sight.follow(sentence)
        # Another sentence was joined to it or split from it, so its words need other places.
        is_resized = abs(len(sentence.words) - len(before.words)) > _MOST_FITTED_IN
        if is_first_tree or is_resized or self._layer != self.state.layer:
            self._page = self._hierarchy_scale = None
        super().redraw()

    def redraw(self) -> None:
        """Set the page anew, as for another tree, zoom, font or size of the window."""
        self._page = self._hierarchy_scale = None
        super().redraw()
        self.reveal(str(self.state.word))

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A scroll bar that comes or goes resizes the viewport, and changes no layout.
        if self.size() == self._laid_out_for:
            super().resizeEvent(event)
        else:
            self._laid_out_for = self.size()
            self.redraw()

    def lay_out(self) -> Drawing:
        if not self.state.is_open:
            return Drawing()
        self._cells, self._layer = self._shown_cells(), self.state.layer
        measure, page = self.typesetter.measure, self._page
        letters = _FEATURE_LETTERS[page.version if page else 0]
        content = self._content(letters)
        self.rtl, self.reads_downwards = content.rtl, not self.hierarchy
        if self.hierarchy:
            return hierarchy_layout(content, measure)
        if page and (drawing := page.draw(content, measure)):
            return drawing
        versions = (content if n == letters else self._content(n) for n in _FEATURE_LETTERS)
        self._page, drawing = plan_page(versions, measure, self._room())
        return drawing

    def _content(self, feature_letters: int) -> Content:
        earlier = self._earlier
        if layer := self.state.layer:
            # A cell that the pass hides must not look as if it had just been emptied.
            alone = layer_alone(Sentence(list(earlier.values())), layer)
            earlier = dict(zip(earlier, alone.words, strict=True))
        return annotated(
            self.state.shown,
            direction=self.session.direction,
            cells=self._cells,
            marks=not self.state.correction.is_gold,
            earlier=earlier,
            feature_letters=feature_letters,
        )

    def _room(self) -> Room:
        width, height = self.room()
        room = Room(width, height, SMALLEST if self.whole else LEGIBLE, wraps=self.shows("lines"))
        if not room.wraps:
            room = room._replace(height=height - self.horizontalScrollBar().sizeHint().height())
        if self.zoom:
            room = room._replace(smallest=self.zoom, largest=self.zoom)
        elif self._page:
            # A line has overflowed. The zoom stays if the tree can be set again at that size.
            room = room._replace(largest=self._page.scale)
        return room

    def automatic_scale(self) -> float:
        if self._page:
            return self._page.scale
        self._hierarchy_scale = self._hierarchy_scale or super().automatic_scale()
        return self._hierarchy_scale

    def note_what_is_seen(self) -> None:
        """Record the words and the labels that lie wholly in the view, and can be read."""
        if (
            self.scale < _TINY
            or not self.isVisible()
            or not self.state.is_open
            or self.state.sentence is not self._sentence
        ):
            return
        view = self.to_screen().inverted()[0].mapRect(QRectF(self.viewport().rect()))

        def in_view(box: Box) -> bool:
            # A box that is larger than the view is seen as well as it can be.
            common = view.intersected(QRectF(*box))
            width, height = min(box.width, view.width()), min(box.height, view.height())
            return common.width() > width - 2 and common.height() > height - 2

        words = {int(n) for n, box in self.drawing.words.items() if n.isdecimal() and in_view(box)}
        self._sight.see(words, [cell for cell in self._cells if cell not in ARC])
        labels = self._labels()
        if Cell.HEAD in self._cells:
            self._sight.see(words - labels.keys(), ARC)
        self._sight.see([word for word, box in labels.items() if in_view(box)], ARC)

    def _labels(self) -> dict[int, Box]:
        """Return where the relation of each word stands, if it has one."""
        # Enhanced dependencies come after the basic ones, which therefore replace them here.
        arcs = [arc for arc in reversed(self.drawing.arcs) if arc.link.dependent.isdecimal()]
        return {int(arc.link.dependent): arc.box for arc in arcs}

    def bring_unseen(self, cells: Collection[Cell] = tuple(Cell)) -> bool:
        """Show some of these cells that have never been on the screen; return whether any were.

        Whatever vouches for a whole sentence calls this first, and goes on only if there were none.
        """
        self.note_what_is_seen()
        wanted = [cell for cell in self.state.annotated_cells if cell in cells]
        if not any(word.xpos != EMPTY for word in self._sentence.words):
            wanted = [cell for cell in wanted if cell is not Cell.XPOS]
        unseen = self._sight.unseen(wanted)
        if not unseen:
            return False
        said = _OUT_OF_SIGHT
        if self.scale < _TINY:
            said, self.whole = _TOO_SMALL, False
            self.set_zoom(None)
        if any(cell not in self._cells for left in unseen.values() for cell in left):
            said, self._shows_all = _HIDDEN, True
            self.redraw()
        word, left = next(iter(unseen.items()))
        box, label = self.drawing.words[str(word)], self._labels().get(word)
        # The label comes too. If the two cannot be seen together, the word's own cells come first.
        self.turn_to(box if label is None else label)
        if not left <= set(ARC):
            self.scroll_into_view(box)
        self.state.await_glance()
        self.session.status(said)
        self.viewport().update()
        return True


def _before_the_model(before: Sentence, after: Sentence) -> dict[int, Word]:
    """Return each word of `after` as it was before, but with the cells that a person has given."""
    earlier = {}
    for number, (word, old) in enumerate(zip(after.words, origins(before, after), strict=True), 1):
        if old is not None:
            was = earlier[number] = before.words[old].copy()
            copy_cells(word, was, [cell for cell in TAGS if word.authors[cell] == Author.PERSON])
            if word.marked_by == Author.PERSON:
                was.misc = word.misc
    return earlier
