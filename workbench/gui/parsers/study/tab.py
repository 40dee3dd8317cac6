"""In the Classifier study tab the user chooses cells, runs them, and resumes them."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSpinBox, QWidget

from workbench.experiments.classifier_study import grid, running
from workbench.experiments.classifier_study.results import CellResults
from workbench.gui.jobs import timer
from workbench.gui.panel import SPACING
from workbench.gui.parsers.study.grid_picker import WHOLE_GRID, GridPicker
from workbench.gui.parsers.study.results import StudyResults
from workbench.gui.parsers.task import TaskBar
from workbench.gui.session import Session
from workbench.gui.widgets import Card, button, confirm, label, row
from workbench.learning.training import project_recipe
from workbench.learning.unchecked import checked_entries
from workbench.progress import Progress
from workbench.project.datasets import gold_entries
from workbench.project.entry import Split
from workbench.project.stored import study as stored
from workbench.project.stored.study import CellScores, GridCell

_CHOICE = "study choice"
_OUTDATED = "The trees have changed since this study began. It keeps the old ones until cleared."


class StudyView(QWidget):
    #: The user wants this `Recipe` as the project's parser.
    adopted = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, project = session, session.project
        self._outcomes = stored.stored_cells(project)
        self._redraw = timer(self, self._show_results, ms=2000)
        ticked, budget = project.get(_CHOICE, (WHOLE_GRID, grid.BUDGET))
        self.picker = GridPicker()
        self.picker.tick(ticked)
        self.budget = QSpinBox(minimum=1, maximum=10**6, value=int(budget), suffix=" s")
        self.budget.setAccessibleName("Time for each cell")
        self.budget.setToolTip("A cell that takes longer is stopped, and marked so")
        self.count = label(role="muted")
        self.outdated = label(_OUTDATED, "warning", wrap=True)
        self.checking = label(role="muted", wrap=True)
        self.task = TaskBar(session)
        self.task.cancel_button.setText("Pause")
        self.run_button = button("Run", self.run, primary=True, icon="play")
        self.clear_button = button("Clear…", self._clear)
        side = Card("Cells")
        side.setFixedWidth(260)
        side.body.addWidget(self.picker, 1)
        side.body.addLayout(row(label("Time for each cell"), None, self.budget))
        side.body.add(self.count, self.outdated, self.checking, self.task)
        side.body.addLayout(row(self.run_button, self.clear_button))
        self.results = StudyResults(session)
        self.setLayout(row(side, self.results, spacing=SPACING))
        self.outdated.hide()
        self.checking.hide()
        self.results.adopted.connect(self._adopt)
        for signal in (self.picker.itemChanged, self.budget.valueChanged):
            signal.connect(self._count)
        self.task.changed.connect(self._show_results)
        self.setFocusProxy(self.picker)
        self._show_results()

    def run(self) -> None:
        project, jobs = self._session.project, self._session.jobs
        ticked, budget = self.picker.ticked, self.budget.value()

        def finished(cell: GridCell, outcome: CellScores) -> None:
            jobs.post(lambda: self._add(cell, outcome))

        def work(progress: Progress) -> None:
            project.put(_CHOICE, (ticked, budget))
            material = running.study_material(project, project_recipe(project).seed)
            running.resume_study(
                project, material, grid.grid(*ticked), budget, finished, None, progress
            )

        self.task.start(
            "Classifier study", work, lambda _: self._session.status("The study is finished.")
        )

    def showEvent(self, event: QShowEvent) -> None:
        project, has_begun = self._session.project, bool(self._outcomes)

        def check(_: Progress) -> tuple[bool, str]:
            _kept, checking = checked_entries(project, gold_entries(project, Split.DEV))
            return has_begun and running.is_outdated(project), str(checking)

        def show(found: tuple[bool, str]) -> None:
            is_outdated, note = found
            self.outdated.setVisible(is_outdated)
            self.checking.setText(f"Dev: {note}")
            self.checking.setVisible(bool(note))

        self._session.jobs.start("Checking the study's trees", check, show, quiet=True)

    def _add(self, cell: GridCell, outcome: CellScores) -> None:
        self._outcomes[cell] = outcome
        if not self._redraw.isActive():
            self._redraw.start()

    def _show_results(self) -> None:
        self._redraw.stop()
        self.results.show_results(CellResults(self._outcomes))
        self._count()

    def _count(self) -> None:
        cells, idle = grid.grid(*self.picker.ticked), not self.task.job
        left = len(running.still_to_do(cells, self._outcomes, self.budget.value()))
        self.count.setText(f"{len(cells) - left} of {len(cells)} chosen cells are done.")
        self.count.setVisible(idle)  # The task bar counts while the study runs.
        self.run_button.setText("Resume" if 0 < left < len(cells) else "Run")
        self.run_button.setEnabled(idle and left > 0)
        self.clear_button.setEnabled(idle and bool(self._outcomes))
        for control in (self.picker, self.budget):
            control.setEnabled(idle)

    def _clear(self) -> None:
        question = f"Clear the study's {len(self._outcomes)} cells?"
        if confirm(self, question, "The next run uses the trees as they are then.", "Clear"):
            stored.clear_study(self._session.project)
            self._outcomes = {}
            self.outdated.hide()
            self._show_results()

    def _adopt(self, cell: GridCell) -> None:
        self.adopted.emit(grid.cell_recipe(cell, stored.stored_seed(self._session.project)))
