"""In this tab the user starts, follows and steers runs."""

from PySide6.QtWidgets import QComboBox, QMenu, QToolButton, QWidget

from workbench.experiments.bootstrap import views
from workbench.gui.iterations.added import AddedDialog
from workbench.gui.iterations.results import RunResults
from workbench.gui.iterations.setup import RunSetup
from workbench.gui.jobs import Job
from workbench.gui.panel import SPACING, Panel
from workbench.gui.runner import Runner
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    EmptyState,
    ProgressBar,
    action,
    button,
    column_in,
    combo,
    confirm,
    label,
    pick_output,
    row,
    stacked,
    tool_button,
)
from workbench.progress import Progress
from workbench.project.stored.runs import Run, State


class RunsView(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.runner = Runner.of(session)
        self._watched: Job | None = None
        self._starting: Job | None = None
        self.setup = RunSetup(session)
        self.setup.start_requested.connect(self.start)
        self.setFocusProxy(self.setup.strategy)
        self.results = RunResults(session)
        self._add_commands()
        shown = QWidget()
        column_in(shown, self._state_card(), self.results, grow=self.results, spacing=SPACING)
        advice = (
            "A run adds sentences from the pool to the training trees, a batch at a time, and "
            "shows what each batch brings. Choose a strategy on the left, and start."
        )
        self._pages = stacked(EmptyState("No runs yet", advice, icon="iterations"), shown)
        self.setLayout(row(self.setup, self._pages, grow=self._pages, spacing=SPACING))
        corner = QWidget()
        corner.setLayout(row(*(tool_button(a, text=True) for a in (self.show_added, self.go_back))))
        self.results.tables.setCornerWidget(corner)
        self.results.iterations.row_activated.connect(self.show_added.trigger)
        self.results.iterations.row_selected.connect(self._enable_commands)
        self.results.all_runs.row_activated.connect(self.choice.setCurrentIndex)
        self.runner.changed.connect(self._list_runs)
        self.runner.changed.connect(self.setup.advise)
        self._list_runs()
        if self.runner.runs:
            strategy = self.setup.strategy
            strategy.setCurrentIndex(strategy.findData(self.run.plan["strategy"]))
        self.setup.restore()

    def _add_commands(self) -> None:
        add, runner = self.add_command, self.runner
        add("Start a run", self.start, "Ctrl+R", "play")
        self.correct = add("Correct the batch", self._correct, "Ctrl+B", "edit")
        self.pause = add("Pause", lambda: runner.pause(self.run.id), icon="pause")
        self.resume = add("Resume", lambda: runner.resume(self.run.id), icon="play")
        self.cancel = add("Cancel", lambda: runner.cancel(self.run.id), icon="stop")
        self.go_on = add(
            "Go on with what is corrected", lambda: runner.resume(self.run.id, impatient=True)
        )
        self.show_added = add("Added sentences…", self._show_added, icon="table")
        self.go_back = add("Go back to this model", self._go_back, icon="history")
        self.repeat = add("Repeat exactly", self._repeat)
        self.report = add("Save report…", self._save_report, icon="export")
        self.delete = add("Delete run…", self._delete, icon="delete")

    def _state_card(self) -> Card:
        self.choice = combo("Run", {})
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.currentIndexChanged.connect(self._show_run)
        self.correct_button = button("Correct the batch", self._correct, primary=True, icon="edit")
        self._steering = [tool_button(a, text=True) for a in (self.pause, self.resume, self.cancel)]
        self._steering.append(tool_button(self.report, text=True))
        more = tool_button(action(self, "More", lambda: None, icon="more"))
        more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        more.setMenu(QMenu(more))
        more.menu().addActions([self.go_on, self.repeat, self.delete])
        self.state = label(wrap=True)
        self._bar = ProgressBar()
        card = Card()
        card.body.addLayout(row(self.choice, None, *self._steering, more))
        line = row(self.state, self.correct_button, grow=self.state)
        card.body.add(line, self._bar)
        return card

    @property
    def run(self) -> Run:
        return self.runner.runs[self.choice.currentIndex()]

    def start(self) -> None:
        from workbench.experiments.bootstrap.driving.starting import can_keep_aside, start_run
        from workbench.learning import keeping_aside

        plan, seeds, project = self.setup.plan(), self.setup.seeds, self.session.project
        needs_dev = can_keep_aside(project)

        def make_dev() -> None:
            if needs_dev:
                self.session.status(keeping_aside.start(project))

        def create() -> int:
            make_dev()
            return start_run(project, plan)

        def try_seeds(progress: Progress) -> list[Run]:
            from workbench.experiments.bootstrap.driving.seeds import repeat_over_seeds

            make_dev()
            return repeat_over_seeds(project, plan, seeds, None, progress)

        def show_seeds(done: list[Run]) -> None:
            self.runner.refresh()
            self._choose(done[0].id)
            self.results.overlay({run.id for run in done})

        if self._starting and self._starting.running:
            return
        offer = (
            f"A run is scored on dev trees, and there are none. One in {keeping_aside.EVERY} of "
            "your accepted trees can be kept aside as dev, now and as you work. They stay in your "
            "treebank, but are not learnt."
        )
        if needs_dev and not confirm(self, "Keep some trees aside?", offer, "Keep aside and start"):
            return
        if seeds > 1:
            job = self.session.jobs.start(f"Trying {seeds} seeds", try_seeds, show_seeds)
            job.finished.connect(self.runner.refresh)
        else:
            job = self.runner.begin(create, self._choose)
        self._starting = job

    def _choose(self, run: int) -> None:
        self.choice.setCurrentIndex(self.choice.findData(run))

    def _list_runs(self) -> None:
        every = self.runner.runs
        if [run.id for run in every] != list(map(self.choice.itemData, range(self.choice.count()))):
            self.choice.blockSignals(True)
            self.choice.clear()
            for run in every:
                self.choice.addItem(f"Run {run.id}: {run.name}", run.id)
            self._choose(max(self.runner.remaining or [run.id for run in every], default=0))
            self.choice.blockSignals(False)
        self._pages.setCurrentIndex(1 if every else 0)
        self._show_run()

    def _show_run(self) -> None:
        if self.runner.runs:
            run = self.run
            job = self.runner.jobs.get(run.id)
            if job and job is not self._watched:
                job.progressed.connect(self._show_state)
            self._watched = job
            self.results.show_run(run, self.runner.runs)
            self._show_state()
        self._enable_commands()

    def _show_state(self) -> None:
        if not self.runner.runs:
            return
        run, job = self.run, self._watched
        left = self.runner.remaining.get(run.id, [])
        self._bar.setVisible(bool(job or left))
        if job:
            self.state.setText("Stopping…" if job.cancelled else f"{job.message or 'Starting'}…")
            self._bar.show_fraction(job.done)
        else:
            self.state.setText(views.ending(run) or views.standing(run, left))
            self._bar.show_fraction(1 - len(left) / max(len(run.batch), 1))

    def _enable_commands(self) -> None:
        run = self.run if self.runner.runs else None
        job = self.runner.jobs.get(run.id) if run else None
        idle = bool(run and not job)
        unfinished = bool(run and not run.outcome)
        waits = run in self.runner.waiting
        iteration = self.results.iterations.selected_row if run else None
        for command, enabled in (
            (self.correct, waits),
            (self.go_on, waits),
            (self.pause, job and not job.cancelled),
            (self.resume, idle and unfinished and not waits),
            (self.cancel, run and unfinished and (job or run.state != State.CANCELLED)),
            (self.show_added, iteration),
            (self.go_back, iteration is not None),
            (self.repeat, idle),
            (self.report, run and run.outcome),
            (self.delete, idle),
        ):
            command.setEnabled(bool(enabled))
        self.correct_button.setVisible(waits)
        self.setup.stand_back(waits)
        for each in self._steering:
            each.setVisible(each.defaultAction().isEnabled())

    def _correct(self) -> None:
        self.runner.open_batch(self.run)

    def _show_added(self) -> None:
        number = self.results.iterations.selected_row or 0
        added = views.added_trees(self.session.project, self.run, number)
        title = f"Added in iteration {number} of run {self.run.id}"
        AddedDialog(self, self.session, title, added).open()

    def _go_back(self) -> None:
        run, number = self.run.id, self.results.iterations.selected_row or 0

        def retrain(progress: Progress) -> int:
            from workbench.experiments.bootstrap.driving.running import go_back

            return go_back(self.session.project, run, number, progress)

        def adopt(model: int) -> None:
            self.session.adopt_model(model)
            self.session.status(views.adopted_note(number))

        self.session.jobs.start(f"Going back to iteration {number}", retrain, adopt)

    def _repeat(self) -> None:
        run = self.run.id

        def create() -> int:
            from workbench.experiments.bootstrap.driving.starting import repeat_run

            return repeat_run(self.session.project, run)

        self.runner.begin(create, self._choose)

    def _save_report(self) -> None:
        run = self.run.id
        if not (path := pick_output(self, "Save report", f"Run {run}.html", "HTML (*.html)")):
            return

        def write(progress: Progress) -> None:
            from workbench.experiments.bootstrap.report import write_run_report

            write_run_report(self.session.project, run, path, progress)

        self.session.write_file("Writing the report", path, write)

    def _delete(self) -> None:
        run = self.run.id
        kept = "Its scores and automatic trees are lost. Your corrections and its models stay."
        if confirm(self, f"Delete run {run}?", kept, "Delete"):
            self.runner.remove(run)
