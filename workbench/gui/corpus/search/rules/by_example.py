"""This dialog finds words like the selected ones, and saves what they share as a rule."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QScrollArea, QWidget

from workbench.annotation.rules import unused_name
from workbench.errors import WorkbenchError
from workbench.gui.corpus.hits import HitBrowser
from workbench.gui.corpus.search.rules.dialog import RuleDialog
from workbench.gui.corpus.search.rules.traits import TraitGrid
from workbench.gui.session import Session
from workbench.gui.widgets import button, column_in, label, named, row, stacked
from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import REWRITE, SEARCH
from workbench.treebank.knowledge.rules.describing import Description, RewritePart
from workbench.treebank.knowledge.rules.examples import example_for
from workbench.treebank.knowledge.rules.text import examples_text

_NO_CORRECTION = "For a rewrite, first correct these words in the tree."


class ByExampleDialog(RuleDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        id: int,
        present: Description,
        correction: Description | None,
    ) -> None:
        """`id` is the sentence's. A `correction` describes the words as they were before it."""
        super().__init__(parent, session, "Others like this")
        self.prompted_by, self._sentence = id, present.sentence
        #: These describe the words as they are, as they were, and as a rewrite is to find them.
        self._descriptions = [present]
        if correction:
            self._descriptions += (
                [correction.mistake, correction] if correction.mistake else [correction]
            )
        self._grids = [TraitGrid(session, each) for each in self._descriptions]
        self._pages = stacked(*map(_scrolling, self._grids))
        self.as_before = QCheckBox("As they were before your correction")
        self.written = label(role="hint", wrap=True)
        self.written.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        advice = label("Tick what the others must share with these words.", "muted")
        self.top.add(row(advice, None, self.as_before), self._pages, grow=self._pages)
        self.beside.addWidget(self.written)
        self.as_before.setVisible(bool(correction))
        self.parts = self._offer_parts(correction.parts if correction else [])
        self.keep = QCheckBox("Keep this sentence as an example")
        self.keep.setChecked(True)
        self.fields.addRow("", self.keep)
        self.visit = button("Open in the Editor", self._visit)
        self.visit.setAutoDefault(False)
        self.visit.setEnabled(False)
        self.above_matches.addWidget(self.visit)
        self.matches.shown.connect(lambda place: self.visit.setEnabled(place >= 0))
        self.as_before.toggled.connect(self._pattern_changed)
        for grid in self._grids:
            grid.changed.connect(self._pattern_changed)
        self.uses[REWRITE].setEnabled(bool(correction))
        self.uses[REWRITE if correction else SEARCH].setChecked(True)
        self.use_chosen()
        self.name.setFocus()
        self.resize(self.minimumWidth(), 660)

    def _offer_parts(self, parts: list[RewritePart]) -> dict[RewritePart, QCheckBox]:
        boxes = {part: named(QCheckBox(), part.title) for part in parts}
        column = column_in(self.changes, spacing=4)
        for part, box in boxes.items():
            box.setChecked(True)
            # A tick box's own text cannot wrap.
            text = label(part.title, wrap=True)
            line = row(box, text, grow=text, spacing=0)
            line.setAlignment(box, Qt.AlignmentFlag.AlignTop)
            column.addLayout(line)
            box.setVisible(len(parts) > 1)
        return boxes

    @property
    def _page(self) -> int:
        return len(self._grids) - 1 if self.use == REWRITE else int(self.as_before.isChecked())

    @property
    def description(self) -> Description:
        return self._descriptions[self._page]

    @property
    def grid(self) -> TraitGrid:
        return self._grids[self._page]

    def use_chosen(self) -> None:
        super().use_chosen()
        has_correction = len(self._descriptions) > 1
        if not has_correction:
            self.effect.setText(f"{self.effect.text()} {_NO_CORRECTION}")
        # Every use but a search is about what is wrong, which is what she has corrected.
        self.as_before.setChecked(has_correction and self.use != SEARCH)
        self.as_before.setEnabled(self.use != REWRITE)
        self._pattern_changed()

    def pattern(self) -> str:
        return self.description.pattern(self.grid.ticked)

    def rule(self) -> SavedRule:
        commands = [part.commands for part, box in self.parts.items() if box.isChecked()]
        if self.use == REWRITE and not commands:
            raise WorkbenchError("Tick at least one of the changes.")
        rule = SavedRule(
            name=self.name.text().strip() or self.name.placeholderText(),
            use=self.use,
            pattern=self.pattern(),
            changes="\n".join(commands) if self.use == REWRITE else "",
            note=self.note.toPlainText(),
        )
        if not self.keep.isChecked():
            return rule
        words = {*self.description.shown, *self.description.nodes(self.grid.ticked)}
        # A rewrite is made from a correction, so the sentence shows what it is to bring about.
        example = example_for(rule, self._sentence, words, is_right=self.use == REWRITE)
        return rule._replace(examples=examples_text([example]))

    def _pattern_changed(self) -> None:
        self._pages.setCurrentIndex(self._page)
        self.written.setText(self.pattern())
        title = self.description.title(self.grid.ticked)
        self.name.setPlaceholderText(unused_name(self.session.project, title))
        self.count_matches()

    def _visit(self) -> None:
        HitBrowser.edit(self.matches)
        self.reject()


def _scrolling(grid: TraitGrid) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(grid)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setMinimumHeight(160)
    return area
