"""The Five steps tab shows how the best-first parser is made from trees."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QFontDatabase, QShowEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from workbench.gui.jobs import Latest
from workbench.gui.panel import SPACING
from workbench.gui.parsers.fields import ClassifierField
from workbench.gui.parsers.study.stepper import Stepper
from workbench.gui.parsers.task import TaskBar
from workbench.gui.session import Session
from workbench.gui.widgets import (
    Card,
    EmptyState,
    ResultTable,
    SettingsForm,
    button,
    column_in,
    label,
    named,
    pick_output,
    row,
)
from workbench.gui.widgets.form import FormScroll
from workbench.models.classifiers import CLASSIFIERS
from workbench.models.parsers.best_first.settings import PAPER_SETTINGS, BestFirstSettings
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.project.entry import Filter, Status

if TYPE_CHECKING:
    from workbench.experiments.classifier_study.five_steps import Derivation, FiveSteps


class _Page(QStackedWidget):
    """A page explains a step over its result, or shows a hint until the steps have been run."""

    def __init__(self, explanation: str, result: QWidget, *controls: QWidget) -> None:
        super().__init__()
        self.explanation = label(explanation, "muted", wrap=True)
        filled = QWidget()
        top = row(self.explanation, *controls, grow=self.explanation)
        column_in(filled, top, result, grow=result)
        self.addWidget(EmptyState("Press “Run the steps” to see this", explanation, icon="parsers"))
        self.addWidget(filled)


class StepsView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.made: FiveSteps | None = None
        self._deriving = Latest(self, session.jobs, "Forced parsing")
        self.classifier = ClassifierField()
        self.classifier.offer(list(CLASSIFIERS), str(PAPER_SETTINGS["classifier"]))
        skipped = "classifier", "jackknife", "vectors"
        self.settings = SettingsForm(BestFirstSettings, PAPER_SETTINGS, skipped)
        scroll = FormScroll()
        scroll.show_form(self.settings)
        self.task = TaskBar(session)
        self.run_button = button("Run the steps", self.run, primary=True, icon="play")
        self.task.changed.connect(lambda: self.run_button.setEnabled(not self.task.job))
        side = Card("Best-first parser")
        side.setFixedWidth(310)
        side.body.add(self.classifier, scroll, self.task, self.run_button, grow=scroll)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._forced_parsing(), "1  Forced parsing")
        self._pages = self._later_steps()
        for title, page in self._pages.items():
            self.tabs.addTab(page, title)
        main = Card()
        main.body.addWidget(self.tabs)
        self.setLayout(row(side, main, spacing=SPACING))

    def _forced_parsing(self) -> QWidget:
        self.number = QSpinBox(prefix="Accepted tree ")
        self.number.setSpecialValueText("The paper's example")
        self.number.setAccessibleName("Sentence to step through")
        self.number.setKeyboardTracking(False)
        self.number.valueChanged.connect(self._step_tree)
        self.typed = QLineEdit(placeholderText="or type any sentence and press Enter")
        self.typed.setAccessibleName("A sentence to parse and step through")
        self.typed.returnPressed.connect(self._step_text)
        self.stepper = Stepper(self._session)
        page = QWidget()
        column_in(page, row(self.number, self.typed), self.stepper, grow=self.stepper)
        return page

    def _later_steps(self) -> dict[str, _Page]:
        self.pairs, self.confusion, self.patterns = (
            ResultTable(name) for name in ("State-action pairs", "Recommendations", "Patterns")
        )
        self.arff, self.rules = _listing("ARFF file"), _listing("Rules")
        self.arff_button = button("Export ARFF…", self._save_arff, icon="export")
        self.rules_button = button("Save rules…", self._save_rules, icon="export")
        self._verdict = label(wrap=True)
        judged = QWidget()
        column_in(judged, self._verdict, self.confusion, grow=self.confusion)
        return {
            "2  Pairs": _Page(
                "Each state of forced parsing, with the action taken; the first thousand are "
                "shown. A dash is an item that the queue or stack does not have.",
                self.pairs,
            ),
            "3  ARFF": _Page(
                "The pairs as a file that Weka opens; its start is shown.",
                self.arff,
                self.arff_button,
            ),
            "4  Classifier": _Page("The classifier learns an action for any state.", judged),
            "5  Rules": _Page(
                "What the classifier learnt, as rules from states to actions.",
                self.rules,
                self.rules_button,
            ),
            "Patterns": _Page(
                "Actions carry no relation. Each arc gets the one seen most often with the tags "
                "of its two words and of those between them, counted from the daughter.",
                self.patterns,
            ),
        }

    def run(self) -> None:
        recipe = Recipe("best-first", self.settings.values() | {"classifier": self.classifier.name})
        project = self._session.project

        def work(progress: Progress) -> "FiveSteps":
            from workbench.experiments.classifier_study.five_steps import five_steps_of

            return five_steps_of(project, recipe, progress, anonymise=self._session.uses_stand_ins)

        self.task.start("Running the five steps", work, self._show)

    def showEvent(self, event: QShowEvent) -> None:
        counts = self._session.project.counts()
        self.number.setMaximum(sum(n for (_, s), n in counts.items() if s == Status.ACCEPTED))
        if not self.stepper.derivation:
            self._step_tree()

    def _show(self, made: "FiveSteps") -> None:
        self.made = made
        self.pairs.show_table(made.first_pairs)
        self.confusion.show_table(made.confusion)
        self.patterns.show_table(made.patterns)
        self._verdict.setText(made.verdict)
        self.arff.setPlainText("\n".join(made.arff_preview))
        self.rules.setPlainText("\n".join(made.rules_preview))
        for page in self._pages.values():
            page.setCurrentIndex(1)
        if self.typed.text().strip():
            self._step_text()
        else:
            self._step_tree()

    def _step_tree(self) -> None:
        number, project, made = self.number.value(), self._session.project, self.made
        self.typed.clear()

        def work(_: Progress) -> "Derivation":
            from workbench.experiments.classifier_study.five_steps import derive, paper_example

            ids = project.ids(Filter(status=Status.ACCEPTED))[number - 1 : number] if number else []
            tree = project.entry(ids[0]).sentence if ids else paper_example()
            return derive(tree, made.model if made else None)

        self._deriving.request(work, self.stepper.show_derivation)

    def _step_text(self) -> None:
        text, made = self.typed.text().strip(), self.made
        if text and made:
            self._deriving.request(lambda _: made.derive_text(text), self.stepper.show_derivation)
        elif text:
            self.run()

    def _save_arff(self) -> None:
        if self.made:
            self._save("Export ARFF", "states.arff", "ARFF (*.arff)", self.made.save_arff)

    def _save_rules(self) -> None:
        if self.made:
            self._save("Save rules", "rules.txt", "Text (*.txt)", self.made.save_rules)

    def _save(self, title: str, name: str, kind: str, save: Callable[[Path], None]) -> None:
        if path := pick_output(self, title, name, kind):
            self._session.write_file(title, path, lambda _: save(path))


def _listing(name: str) -> QPlainTextEdit:
    text = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), name)
    text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
    text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    return text
