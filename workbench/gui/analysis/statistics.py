"""This tab shows what the corpus is made of."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.analysis.sheets import corpus
from workbench.analysis.sheets.sheet import Sheet
from workbench.gui.analysis.sheet import SheetView, ViewList
from workbench.gui.analysis.tab import AnalysisTab
from workbench.gui.session import Session
from workbench.gui.widgets import row


class StatisticsTab(AnalysisTab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sheets = corpus.corpus_sheets({})
        self.views = ViewList({"Count": {name: s.title for name, s in self._sheets.items()}})
        self.views.currentRowChanged.connect(lambda: self._show(self._sheets))
        self.sheet = SheetView(session)
        self.sheet.chosen.connect(self._open)
        self.results = QWidget()
        self.results.setLayout(row(self.views, self.sheet))
        self.results.setFocusProxy(self.views)
        self.pages.addWidget(self.results)
        self.say("Counting…")
        session.changed.connect(self.invalidate)

    def refresh(self) -> None:
        project = self.session.project
        if not project.counts():
            self.work.cancel()
            text = "Import trees or raw text, and they are counted here."
            self.say("No sentences yet", text, "Import…", self.session.import_requested.emit)
            return
        self.compute(
            "Counting",
            lambda progress: corpus.corpus_sheets(corpus.count_sets(project, progress)),
            self._show,
        )

    def _show(self, sheets: dict[str, Sheet[corpus.Query]]) -> None:
        self._sheets = sheets
        self.pages.setCurrentWidget(self.results)
        self.sheet.show_sheet(sheets[self.views.view])

    def _open(self, query: corpus.Query) -> None:
        def found(ids: list[int]) -> None:
            if ids:
                self.session.edit(ids, title=query.title)
            else:
                self.session.status("No sentence is counted there.")

        work = partial(corpus.matching_ids, self.session.project, query)
        self.session.jobs.start("Finding the sentences", work, found)
