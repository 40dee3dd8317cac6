"""The Errors and Compare tabs share this frame, in which the user chooses what is scored."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QComboBox, QMenu, QPushButton, QWidget

from workbench.analysis.sheets.cases import ChosenWords
from workbench.analysis.sheets.sheet import Sheet
from workbench.analysis.sources import JudgedSystem, Judgement, SystemSource, judge, stored_sources
from workbench.gui.analysis.scores.cases import CasesView
from workbench.gui.analysis.sheet import SheetView, ViewList
from workbench.gui.analysis.tab import AnalysisTab, choice, fill
from workbench.gui.panel import SPACING
from workbench.gui.session import Session
from workbench.gui.widgets import column_in, label, pick_file, row
from workbench.learning.evaluation import Start, describe_basis
from workbench.progress import Progress
from workbench.project.entry import Change, Filter, Split, Status
from workbench.scoring.attachment import Conventions

TREE_FILES = "Trees (*.conllu *.conll *.conllx);;All files (*)"

_OTHER_FILE = "other"
_SETS = {"dev": "the dev set", "test": "the test set"}
_STARTS = {
    None: "Parse as the pool is parsed",
    Start.RUNNING: "Parse from running text, finding the sentences too",
    Start.TEXT: "Parse from raw text",
    Start.WORDS: "Parse from words, with the model's own tags",
    Start.TAGS: "Parse from the gold tags",
}


class SystemsTab(AnalysisTab):
    """A subclass says how to make its sheet and its summary."""

    def __init__(
        self, session: Session, roles: Sequence[str], views: Mapping[str, Mapping[str, str]]
    ) -> None:
        """`roles` names the systems to choose."""
        super().__init__(session)
        self.systems: list[JudgedSystem] = []
        self._ids: Sequence[int] | None = None
        self._offered: dict[str, SystemSource] = {}
        self._files: dict[QComboBox, list[Path]] = {}
        self._chosen_by_hand = False
        self.boxes = [choice(role, letters=30) for role in roles]
        self.gold = choice("Gold trees", letters=12)
        for box in (*self.boxes, self.gold):
            box.setMinimumWidth(120)
            self._files[box] = []
            box.activated.connect(lambda _, box=box: self._choose(box))
        menu = QMenu(self)
        self.punctuation = self._option(menu, "Score punctuation", on=True)
        self.subtypes = self._option(menu, "Tell subtypes apart (nmod:poss from nmod)", on=True)
        menu.addSeparator()
        group = QActionGroup(self)
        self.starts = {
            start: group.addAction(self._option(menu, text, on=start is None))
            for start, text in _STARTS.items()
        }
        options = QPushButton("Options  ")
        options.setMenu(menu)
        pairs = zip([*roles, "scored on"], [*self.boxes, self.gold], strict=True)
        self.controls = row(*(w for text, box in pairs for w in (label(text), box)), options, None)
        self.column.insertLayout(0, self.controls)
        self.views = ViewList(views)
        self.views.currentRowChanged.connect(self._make_sheet)
        self.sheet = SheetView(session)
        self.sheet.chosen.connect(self._open)
        self.results = QWidget()
        self.results.setFocusProxy(self.sheet.table)
        self.results_column = column_in(self.results, spacing=SPACING)
        self.basis = label(role="muted", wrap=True)
        self.warning = label(role="warning", wrap=True)
        body = row(self.views, self.sheet)
        self.results_column.add(self.basis, self.warning, body, grow=body)
        self.cases = CasesView(session)
        self.cases.left.connect(lambda: self._turn_to(self.results))
        self.pages.addWidget(self.results)
        self.pages.addWidget(self.cases)
        session.changed.connect(self._changed)
        session.model_changed.connect(self.activated)

    def make_sheet(
        self, systems: list[JudgedSystem], view: str, progress: Progress
    ) -> Sheet[ChosenWords]:
        """Make the sheet of one view. This runs in a thread."""
        raise NotImplementedError

    def summarise(self, systems: list[JudgedSystem]) -> list[str]:
        """Make the texts for `show_summary`. This runs in a thread."""
        raise NotImplementedError

    def show_summary(self, texts: list[str]) -> None:
        raise NotImplementedError

    def _option(self, menu: QMenu, text: str, on: bool) -> QAction:
        option = QAction(text, self, checkable=True, checked=on)
        option.toggled.connect(self._start_again)
        menu.addAction(option)
        return option

    def activated(self) -> None:
        """Offer the systems again, since models and runs may have come or gone."""
        chosen = [box.currentData() for box in self.boxes]
        self._offer()
        if chosen != [box.currentData() for box in self.boxes]:
            self._start_again()

    def _offer(self) -> None:
        other = ("A file…", _OTHER_FILE)
        golds = [(path.name, str(path)) for path in self._files[self.gold]]
        fill(self.gold, [*((text, name) for name, text in _SETS.items()), *golds, other])
        gold = self._gold_source()
        stored = stored_sources(self.session.project, gold if isinstance(gold, Split) else None)
        self._offered = {source.key: source for source in stored}
        # The defaults are the project's own model and the newest other one. "Before" gets the older
        # of the two.
        defaults = sorted(stored[: len(self.boxes)], key=lambda source: -(source.model or 0))
        for age, box in enumerate(reversed(self.boxes)):
            files = {str(path): path for path in self._files[box]}
            self._offered |= files
            items = [(s.name, s.key) for s in stored] + [(p.name, key) for key, p in files.items()]
            keep = self._chosen_by_hand and box.currentData() in self._offered
            default = defaults[age].key if age < len(defaults) else ""
            blank = [] if keep or default else [("Choose…", "")]
            fill(box, [*blank, *items, other], None if keep else default)

    def _gold_source(self) -> Split | Path:
        name = self.gold.currentData()
        return Split(name) if name in _SETS else Path(name)

    def _choose(self, box: QComboBox) -> None:
        self._chosen_by_hand |= box is not self.gold
        if box.currentData() == _OTHER_FILE:
            box.setCurrentIndex(0)
            if path := pick_file(self, box.accessibleName(), TREE_FILES):
                self._files[box] = [*(p for p in self._files[box] if p != path), path]
                self._offered[str(path)] = path
                fill(box, [(path.name, str(path))])
        self._start_again()

    def _changed(self, change: Change) -> None:
        wanted = self._gold_source() if self.gold.count() else None
        if isinstance(wanted, Split) and (
            change.structural
            or not set(self._ids or ()).isdisjoint(change.ids)
            or self.session.project.ids(Filter(wanted, ids=change.ids[:1000]))
        ):
            self.invalidate()

    def _start_again(self) -> None:
        self.work.cancel()
        self.say("Scoring…")
        self.invalidate()

    def refresh(self) -> None:
        self._offer()
        self.work.cancel()
        self.systems = []
        project, gold = self.session.project, self._gold_source()
        sources = [self._offered[key] for box in self.boxes if (key := box.currentData())]
        if isinstance(gold, Split) and not project.ids(Filter(gold, Status.ACCEPTED)):
            text = f"Scores need corrected trees that no parser learns from. Import some as {gold}"
            text += ", or let Parsers keep some of yours aside." if gold == Split.DEV else "."
            self.say(
                f"The {gold} set is empty", text, "Import…", self.session.import_requested.emit
            )
        elif len(sources) < len(self.boxes):
            text = "Train a parser, or choose a file of another parser's trees in the list above."
            title = "Nothing to compare yet" if len(self.boxes) > 1 else "No parser to analyse yet"
            self.say(title, text, "Go to Parsers", lambda: self.session.show_panel("parsers"))
        else:
            self._score(gold, sources)

    def _score(self, gold: Split | Path, sources: list[SystemSource]) -> None:
        project = self.session.project
        start = next(start for start, option in self.starts.items() if option.isChecked())
        options = Conventions(
            punctuation=self.punctuation.isChecked(), subtypes=self.subtypes.isChecked()
        )

        def work(progress: Progress) -> tuple[Judgement, list[str]]:
            judged = judge(project, gold, sources, start, options, progress)
            return judged, self.summarise(judged.systems)

        def scored(result: tuple[Judgement, list[str]]) -> None:
            judged, summary = result
            self.systems, self._ids = judged.systems, judged.gold.ids
            self.basis.setText(describe_basis(judged.basis))
            self.warning.setText(judged.gold.unlike)
            self.warning.setVisible(bool(judged.gold.unlike))
            self.show_summary(summary)
            self._make_sheet()

        if self.pages.currentWidget() is self.empty:
            self.say("Scoring…")
        self.compute("Scoring", work, scored, quiet=False)

    def _make_sheet(self) -> None:
        systems, view = self.systems, self.views.view
        if systems:
            self.compute("Analysing", partial(self.make_sheet, systems, view), self._show_sheet)

    def _show_sheet(self, sheet: Sheet[ChosenWords]) -> None:
        if self.pages.currentWidget() is self.empty:
            self.pages.setCurrentWidget(self.results)
        self.sheet.show_sheet(sheet)

    def _open(self, selection: ChosenWords) -> None:
        if not self.systems:
            self.session.status("The trees have changed, and are being scored again.")
            return
        if not selection.words:
            self.session.status("No word is counted there.")
            return
        owners = [system.evaluation for system in self.systems]
        place = owners.index(selection.evaluation) if selection.evaluation in owners else 0
        self.cases.show_selection(selection, self._ids, self.boxes[place].currentText())
        self._turn_to(self.cases)

    def _turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        page.setFocus()
