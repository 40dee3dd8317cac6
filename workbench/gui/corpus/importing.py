"""This dialog imports one file. It asks where it goes and how it is read, and shows its faults."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QSpinBox, QTextEdit, QWidget

from workbench.errors import FileFaults, WorkbenchError, WrongEncoding
from workbench.gui.corpus.filters import SET_HELP
from workbench.gui.dialogs.base import JobDialog, Notice, form
from workbench.gui.dialogs.encoding import ENCODINGS
from workbench.gui.jobs import Job
from workbench.gui.session import Session
from workbench.gui.widgets import ProgressBar, button, combo, label, named, row
from workbench.progress import Progress
from workbench.project.entry import Split
from workbench.project.exchange.importing import Imported, Shares, import_file
from workbench.project.exchange.preview import FilePreview, likely_set, preview_file
from workbench.project.exchange.source import InputFile
from workbench.treebank.io.posts.layouts import Layout
from workbench.wording import counted

T = TypeVar("T")

FILTERS = (
    "Trees or text (*.conllu *.conllup *.conll *.conllx *.txt *.csv *.tsv *.tab *.xlsx *.xlsm "
    "*.docx *.jsonl *.ndjson *.json *.js);;All files (*)"
)

_SPLIT = "split"
_TARGETS = {
    "train": "The training set",
    "dev": "The dev set",
    "test": "The test set",
    "pool": "The pool",
    _SPLIT: "Split among train, dev and test",
    "borrowed": "The borrowed treebanks",
}
_HELP: dict[str, str] = {
    **{str(split): text for split, text in SET_HELP.items()},
    _SPLIT: "Corrected trees, dealt out at random. Unfinished ones go to the pool.",
}
_LAYOUTS = {
    Layout.LINES.value: "One post or sentence on each line",
    Layout.PARAGRAPHS.value: "Running text, to be divided into sentences",
    Layout.CSV.value: "A column of a CSV table",
    Layout.TSV.value: "A column of a TSV table",
    Layout.JSONL.value: "A field of JSON",
    Layout.TABLE.value: "A column of a table",
}


class ImportDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session, path: Path, borrow: bool = False) -> None:
        """With `borrow`, and for a folder, the trees can only be borrowed."""
        super().__init__(parent, f"Import {path.name}", "Import", width=620)
        self._session = session
        self._source = InputFile(path)
        self._borrows = borrow or path.is_dir()
        self._focused: QWidget | None = None
        self.into = combo("Into", _TARGETS)
        self._help = label(role="hint", wrap=True)
        self.dev_share = QSpinBox(maximum=49, value=Shares.dev, suffix=" % dev")
        self.dev_share.setAccessibleName("Share of dev")
        self.test_share = QSpinBox(maximum=49, value=Shares.test, suffix=" % test")
        self.test_share.setAccessibleName("Share of test")
        self._shares = row(self.dev_share, self.test_share, None)
        self.text_layout = combo("Text is", _LAYOUTS)
        self.column = combo("Column", {})
        self.comments = named(QListWidget(), "Keep as comments")
        self.comments.setFlow(QListWidget.Flow.LeftToRight)
        self.comments.setWrapping(True)
        self.comments.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.comments.setFixedHeight(4 * self.fontMetrics().height())
        self.encoding = combo("Encoding", ENCODINGS)
        self.form = form()
        self.form.addRow("Into", self.into)
        self.form.addRow("", self._help)
        self.form.addRow("Shares", self._shares)
        self.form.addRow("Text is", self.text_layout)
        self.form.addRow("Column", self.column)
        self.form.addRow("Keep as comments", self.comments)
        self.form.addRow("Encoding", self.encoding)
        self.caption = label(role="muted", wrap=True)
        self.contents = named(QTextEdit(readOnly=True), "Contents")
        self.contents.setMinimumHeight(150)
        self.bar = ProgressBar()
        self.bar.hide()
        self.import_sound = button(
            "Import the sound sentences", lambda: self._import(skip_faults=True)
        )
        self.buttons.addButton(self.import_sound, self.buttons.ButtonRole.ActionRole)
        self.body.add(self.form, self.caption, self.contents, self.bar, grow=self.contents)

        self.into.currentIndexChanged.connect(self._explain)
        likely = Split.BORROWED if self._borrows else likely_set(session.project, path)
        self.into.setCurrentIndex(self.into.findData(str(likely or _SPLIT)))
        self._explain()
        for field in (self.text_layout, self.column, self.comments):
            self.form.setRowVisible(field, False)
        self.encoding.currentIndexChanged.connect(
            lambda: self._look(InputFile(path, self.encoding.currentData()))
        )
        self.text_layout.activated.connect(
            lambda: self._look(replace(self._source, layout=Layout(self.text_layout.currentData())))
        )
        self.column.activated.connect(
            lambda: self._look(replace(self._source, column=self.column.currentText()))
        )
        self.comments.itemChanged.connect(self._choose_comments)
        self._look(self._source)

    def perform(self) -> None:
        self._import(skip_faults=False)

    def _explain(self) -> None:
        self._help.setText(_HELP[self.into.currentData()])
        self.form.setRowVisible(self._shares, self.into.currentData() == _SPLIT)

    def _run(
        self, work: Callable[[Progress], T], done: Callable[[T], None], quiet: bool = False
    ) -> Job:
        self._focused = self.focusWidget()
        self._enable(enabled=False)
        self.import_sound.hide()
        self._job = self._session.jobs.start("Importing", work, done, self._failed, quiet=quiet)
        self._job.finished.connect(self._enable)
        return self._job

    def _enable(self, enabled: bool = True) -> None:
        for widget in (self.go, self.text_layout, self.column, self.comments, self.encoding):
            widget.setEnabled(enabled)
        self.bar.hide()
        if enabled:
            (self._focused or (self.into if self.into.isEnabled() else self.go)).setFocus()

    def _look(self, source: InputFile) -> None:
        self._source = source
        self._run(lambda _: preview_file(source), self._show, quiet=True)

    def _choose_comments(self) -> None:
        items = map(self.comments.item, range(self.comments.count()))
        chosen = (item.text() for item in items if item.checkState() == Qt.CheckState.Checked)
        self._look(replace(self._source, comments=tuple(chosen)))

    def _offer_comments(self, seen: FilePreview) -> None:
        current = self.comments.currentRow()
        self.comments.clear()
        for name in seen.others:
            item, kept = QListWidgetItem(name), name in (seen.source.comments or ())
            item.setCheckState(Qt.CheckState.Checked if kept else Qt.CheckState.Unchecked)
            self.comments.addItem(item)
            # Qt leaves out the style's padding, and would cut the name short.
            item.setSizeHint(
                self.comments.sizeHintForIndex(self.comments.indexFromItem(item)) + QSize(16, 0)
            )
        self.comments.setCurrentRow(current)
        self.form.setRowVisible(self.comments, bool(seen.others))

    def _show(self, seen: FilePreview) -> None:
        self._source = seen.source
        raw = seen.source.layout is not None
        if raw:
            self.into.setCurrentIndex(self.into.findData("pool"))
            self.text_layout.clear()
            for layout in map(str, seen.layouts):
                self.text_layout.addItem(_LAYOUTS[layout], layout)
            self.text_layout.setCurrentIndex(self.text_layout.findData(str(seen.source.layout)))
        self.into.setEnabled(not (raw or self._borrows))
        self.column.clear()
        self.column.addItems(seen.columns)
        self.column.setCurrentText(seen.source.column or "")
        with QSignalBlocker(self.comments):
            self._offer_comments(seen)
        self.form.setRowVisible(self.text_layout, len(seen.layouts) > 1)
        self.form.setRowVisible(self.encoding, Layout.TABLE not in seen.layouts)
        self.form.setRowVisible(self.column, bool(seen.columns))
        self.contents.setFont(self._session.preferences.text_font(0.85))
        holds = f"This file holds {'raw text' if raw else 'trees'}."
        caption = " ".join([holds, *seen.notes, "It begins:"])
        self._say("This folder holds:" if seen.source.path.is_dir() else caption, seen.texts)
        self._show_comments(seen)
        if seen.faults and not seen.texts:
            self.contents.setFont(self.font())
            self._say("Nothing can be read this way.", [str(seen.faults[0])])

    def _show_comments(self, seen: FilePreview) -> None:
        style = QTextCharFormat()
        style.setFont(self.font())
        style.setForeground(self.palette().placeholderText())
        for number, comments in reversed(list(enumerate(seen.comments))):
            if comments:
                cursor = QTextCursor(self.contents.document().findBlockByNumber(number))
                cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock)
                cursor.insertText("\n" + "   ".join(comments)[:400], style)

    def _say(self, caption: str, lines: list[str]) -> None:
        self.caption.setText(caption)
        shown = (" ".join(line[:400].split()) + "…" * (len(line) > 400) for line in lines)
        self.contents.setPlainText("\n".join(shown))

    def _import(self, skip_faults: bool) -> None:
        project, source, target = self._session.project, self._source, self.into.currentData()
        shares = Shares(dev=self.dev_share.value(), test=self.test_share.value())
        into = shares if target == _SPLIT else Split(target)
        job = self._run(partial(import_file, project, source, into, skip_faults), self._imported)
        job.progressed.connect(self.bar.show_fraction)
        self.bar.show()

    def _imported(self, report: Imported) -> None:
        self._session.status(report.summary)
        self.accept()
        if report.notes and (parent := self.parentWidget()):
            Notice(parent, report.summary.rstrip("."), report.notes).open()

    def _failed(self, error: Exception) -> None:
        self.contents.setFont(self.font())
        if isinstance(error, WrongEncoding):
            self._say("Choose the encoding in which this file was saved.", [str(error)])
        elif isinstance(error, FileFaults):
            in_folder = self._source.path.is_dir()
            self._say(
                f"Nothing was imported: the {'folder' if in_folder else 'file'} has "
                f"{counted(len(error.faults), 'fault')}. Put it right and import again, or import "
                "only the sound sentences.",
                [str(f) if in_folder else f"Line {f.line}: {f.cause}" for f in error.faults],
            )
            self.import_sound.show()
        elif isinstance(error, WorkbenchError):
            self._say("Nothing was imported.", [str(error)])
        else:
            self._session.show_error(error)
