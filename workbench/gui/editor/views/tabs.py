"""The tabs under the tree show problems, comments and history."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QPlainTextEdit, QWidget

from workbench.annotation.correcting import Correction, moved_words
from workbench.errors import WorkbenchError
from workbench.figures.tables import Table
from workbench.gui import theme
from workbench.gui.editor.state import EditorState
from workbench.gui.widgets import ResultTable, button, column_in, label, named, row
from workbench.gui.widgets.basics import tooltip
from workbench.gui.widgets.tree.preview import TreePreview
from workbench.gui.widgets.wrapped import wrap_items
from workbench.project.entry import Version
from workbench.project.reviews import reviews
from workbench.treebank import edits
from workbench.treebank.repairs import repair_of
from workbench.treebank.validation import Problem
from workbench.wording import counted


class EditorTab(QWidget):
    """A tab of the Editor does its work only while it is on show."""

    def __init__(self, state: EditorState) -> None:
        super().__init__()
        self.state = state

    def fill(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible() and self.state.is_open:
            self.fill()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()


def column(*parts: QWidget) -> QWidget:
    widget = QWidget(minimumWidth=300, maximumWidth=360)
    column_in(widget, *parts, spacing=4)
    return widget


class ProblemsTab(EditorTab):
    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        self.list = named(QListWidget(), "Problems of this tree")
        wrap_items(self.list)
        self.setLayout(row(self.list))
        self.setFocusProxy(self.list)
        self.list.currentRowChanged.connect(self._point)
        self.list.clicked.connect(lambda index: self._point(index.row()))
        state.validated.connect(self.refresh)
        state.opened.connect(self.list.clear)

    @property
    def title(self) -> str:
        errors = sum(problem.is_error for problem in self.state.problems)
        count = counted(errors, "error") if errors else len(self.state.problems)
        return f"Problems ({count})" if count else "Problems"

    @property
    def _problems(self) -> list[Problem]:
        return sorted(self.state.problems, key=lambda problem: not problem.is_error)

    def fill(self) -> None:
        self.list.clear()
        for problem in self._problems:
            place = f"Word {problem.word_id}" if problem.word_id else "The sentence"
            icon = theme.icon("warning", "danger" if problem.is_error else "warning")
            text = f"{place}{'' if problem.is_error else ' (a warning)'}: {problem.message}"
            if repair := repair_of(self.state.sentence, problem):
                text += f"\nShift+P: {repair.title}"
            item = QListWidgetItem(icon, text, self.list)
            item.setToolTip(tooltip(problem.detail) if problem.detail else "")
        if not self.state.problems:
            QListWidgetItem(theme.icon("accept", "good"), "This tree has no problems.", self.list)

    def _point(self, place: int) -> None:
        problems = self._problems
        if 0 <= place < len(problems) and (word := problems[place].word_id):
            self.state.select(word)


class CommentsTab(EditorTab):
    """What the user types is stored on leaving the box, or the sentence."""

    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        self._of: Correction | None = None
        self.text = named(QPlainTextEdit(tabChangesFocus=True), "Comments")
        self.text.setPlaceholderText("One comment a line, such as: text_en = It rained.")
        self.text.installEventFilter(self)
        self.setLayout(row(self.text))
        self.setFocusProxy(self.text)
        for signal in (state.opened, state.changed, state.session.appearance_changed):
            signal.connect(self.refresh)

    def fill(self) -> None:
        if self._of is self.state.correction and self.text.document().isModified():
            return
        self.store()
        self._of = self.state.correction
        self.text.setFont(self.state.session.preferences.text_font(0.85))
        self.text.setPlainText("\n".join(self.state.sentence.comments))

    def store(self) -> None:
        correction, document = self._of, self.text.document()
        if not (correction and document.isModified()):
            return
        document.setModified(False)
        # Unlike toPlainText, this keeps no-break spaces and line separators as they were read.
        typed = document.toRawText().replace("\u2029", "\n")
        try:
            change = correction.edit(
                "Change comments", edits.set_comments(correction.sentence, typed)
            )
        except WorkbenchError as error:
            self.state.session.show_error(error)
        else:
            self.state.record(change)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusOut:
            self.store()
        return False


class HistoryTab(EditorTab):
    def __init__(self, state: EditorState) -> None:
        super().__init__(state)
        self._versions: list[Version] = []
        self.table = ResultTable("Versions of this sentence", stretch=1)
        self.preview = TreePreview(state.session)
        self.preview.setMinimumHeight(60)
        self.restore = button("Restore this version", self._restore)
        self.review = label(role="muted")
        self.setLayout(row(column(self.table, self.review, self.restore), self.preview))
        self.setFocusProxy(self.table)
        self.table.row_selected.connect(self._show)
        state.opened.connect(self.refresh)
        state.changed.connect(self.refresh)

    def fill(self) -> None:
        id = self.state.correction.entry.id
        self._versions = self.state.project.history(id)[::-1]
        rows = [[f"{v.time:%Y-%m-%d %H:%M}", v.label] for v in self._versions]
        self.table.show_table(Table(["When", "After"], rows))
        review = reviews(self.state.project, [id]).get(id)
        self.review.setText(f"Words changed: {review}")
        self.review.setVisible(review is not None)
        self.table.select(0)

    def _show(self, place: int) -> None:
        sentence = self._versions[place].entry.sentence
        differing = moved_words(sentence, self.state.sentence) if place else ()
        self.preview.show_tree(sentence, words=differing)
        self.restore.setEnabled(place > 0)

    def _restore(self) -> None:
        if (place := self.table.selected_row) is not None:
            self.state.record(self.state.correction.restore(self._versions[place].entry))
