"""The lines above the tree say how far the user is through the queue, and what she can do."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QProgressBar, QWidget

from workbench.gui.editor.commands.registry import Commands
from workbench.gui.editor.hint import HintLine
from workbench.gui.editor.passes.wording import go_on_text, layers_done
from workbench.gui.editor.state import EditorState
from workbench.gui.jobs import Latest
from workbench.gui.widgets import button, label, named, row, tool_button
from workbench.gui.widgets.basics import tooltip
from workbench.project.entry import Change, Split, Status
from workbench.treebank.provenance import is_tools_arc
from workbench.treebank.sentence import Cell
from workbench.treebank.text.direction import isolate

_STATUSES = {
    Status.RAW: ("Not parsed", "muted"),
    Status.AUTOMATIC: ("Automatic, not checked", "warning"),
    Status.IN_PROGRESS: ("In progress", "warning"),
    Status.ACCEPTED: ("Accepted", "good"),
    Status.SKIPPED: ("Skipped", "muted"),
}


class QueueBar(QWidget):
    def __init__(self, state: EditorState, commands: Commands, sentence: "SentenceBar") -> None:
        super().__init__()
        self._state, self._commands = state, commands
        self._counted: object = None
        self._counting = Latest(self, state.session.jobs, "Counting sentences", delay=150)
        self.place, self.done = label(role="muted"), label(role="muted")
        self.place.setMaximumWidth(240)
        self.bar = named(QProgressBar(), "Finished sentences")
        self.bar.setFixedWidth(60)
        self.go_on = button("", commands.go_on.trigger, primary=True, icon="accept")
        self.go_on.setToolTip("Enter")
        self.go_on.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        turning = [tool_button(command) for command in (commands.previous, commands.next)]
        leaving = [tool_button(command, text=True) for command in (commands.flag, commands.skip)]
        title = label("Editor", "title")
        layout = row(title, self.place, sentence, self.done, self.bar, grow=sentence)
        for widget in (*turning, *leaving, self.go_on):
            layout.addWidget(widget)
        layout.insertSpacing(1, 6)
        self.setLayout(layout)
        state.opened.connect(self._show)
        state.requeued.connect(self._show)
        state.changed.connect(self._name_enter)
        state.session.changed.connect(self._recount)
        self._show()

    def _show_place(self) -> None:
        state, queue = self._state, self._state.queue
        place = "{:,} of {:,}".format(*queue.position())
        title = f"{queue.layer.title()} pass" if queue.layer else queue.title
        self.place.setText("  ·  ".join(filter(None, [place, title])) if state.is_open else "")
        self.place.setToolTip(tooltip(queue.title))

    def _show(self) -> None:
        state = self._state
        self._show_place()
        self._name_enter()
        self.go_on.setEnabled(state.is_open)
        for widget in (self.done, self.bar):
            widget.setVisible(state.is_open)
        self._count()

    def _name_enter(self) -> None:
        for each in (self._commands.go_on, self.go_on):
            each.setText(go_on_text(self._state))

    def _standing(self) -> tuple[list[int], Status, bool] | None:
        state = self._state
        entry = state.correction.entry if state.is_open else None
        return ([entry.id], entry.status, bool(state.asked)) if entry else None

    def _recount(self, change: Change) -> None:
        """A long queue is not counted again for every arc of one sentence."""
        standing = self._standing()
        if not standing or standing != self._counted or list(change.ids[:2]) != standing[0]:
            self._count()

    def _count(self) -> None:
        queue, self._counted = self._state.queue, self._standing()

        def show(counts: tuple[int, int]) -> None:
            done, total = counts
            self.done.setText(f"{done:,} done")
            self.bar.setRange(0, max(total, 1))
            self.bar.setValue(done)
            self._show_place()

        self._counting.request(lambda _: queue.progress(), show)


class SentenceBar(QWidget):
    """This says how the open sentence stands. It is empty while none is open."""

    def __init__(self, state: EditorState, commands: Commands) -> None:
        super().__init__()
        self._state = state
        self.status, self.facts = label(), HintLine(role="muted")
        self.reparse = QCheckBox("Re-parse as I correct")
        self.reparse.setChecked(state.reparsing)
        self.reparse.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.reparse.clicked.connect(commands.reparse.trigger)
        commands.reparse.toggled.connect(self.reparse.setChecked)
        self.setLayout(row(self.status, self.facts, self.reparse, grow=self.facts, spacing=6))
        state.selected.connect(self._show)
        self._show()

    def _show(self) -> None:
        for widget in (self.status, self.facts, self.reparse):
            widget.setVisible(self._state.is_open)
        if not self._state.is_open:
            return
        correction, sentence = self._state.correction, self._state.sentence
        entry = correction.entry
        status, role = _STATUSES[entry.status]
        if correction.is_unaided:
            held_for = Split.DEV if entry.split == Split.POOL else entry.split
            status, role = f"For {held_for}: no proposal", "warning"
        elif entry.status == Status.RAW and any(head is not None for head in sentence.heads):
            status, role = self._proposal_title(), "warning"
        elif entry.status == Status.AUTOMATIC and any(map(is_tools_arc, sentence.words)):
            status = "Imported, not checked"
        self.status.setText(f"● {status}")
        if self.status.property("role") != role:
            self.status.setProperty("role", role)
            self.status.style().polish(self.status)
        locked = sum(word.checked for word in sentence.words)
        facts = [
            f"⚑ {isolate(entry.note or 'Flagged')}" if entry.flagged else "",
            layers_done(self._state),
            entry.split.title(),
            isolate(sentence.comment("sent_id") or f"#{entry.id}"),
            ""
            if correction.is_gold or self._state.layer
            else f"{locked} of {len(sentence.words)} arcs locked",
            f"{len(correction.moved)} moved"
            if correction.moved and Cell.HEAD in self._state.cells
            else "",
        ]
        self.facts.setText("·  " + "  ·  ".join(filter(None, facts)))
        self.facts.setToolTip(tooltip("\n".join(filter(None, facts))))
        self.reparse.setEnabled(bool(self._state.model) and not correction.is_gold)

    def _proposal_title(self) -> str:
        model = self._state.model
        if model is None:
            return "The model's proposal"
        if not (model.vocabulary or model.borrowed):
            return "A guess from general rules"
        return f"{model.recipe.title}'s proposal"


def tree_tools(commands: Commands) -> QHBoxLayout:
    tools = map(tool_button, (commands.hierarchy, *commands.zooms, commands.picture))
    return row(*tools, spacing=0)
