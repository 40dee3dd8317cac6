"""When no sentence is open, the Editor says why, and where the user can go on."""

from functools import partial

from workbench.annotation.queue import Queue
from workbench.annotation.resuming import last_place
from workbench.gui.editor.state import EditorState
from workbench.gui.runner import Runner
from workbench.gui.widgets import EmptyState
from workbench.project.entry import UNFINISHED, Filter
from workbench.project.stored.batches import as_dealt
from workbench.project.stored.runs import Run
from workbench.treebank.layers import Layer


class QueueEnd(EmptyState):
    """After a run's batch it follows that run, and offers the next batch when there is one."""

    def __init__(self, state: EditorState) -> None:
        super().__init__("", icon="edit")
        self._state, self._runner = state, Runner.of(state.session)
        self._queue = state.queue
        #: This is the run whose batch the queue is, as it stood when the queue was opened.
        self._asker: Run | None = None
        self.setFocusProxy(self.button)
        state.opened.connect(self._explain)
        self._runner.changed.connect(self._explain)
        self._explain()

    def resume(self) -> None:
        """Open the word where the user stopped, unless a run waits for other sentences."""
        place, waiting = last_place(self._state.project), self._runner.waiting
        if place:
            queue, word = place
            if not waiting or any(queue.ids[queue.place] in run.batch for run in waiting):
                self._state.start(queue, word)
                return
        self.open_work()

    def open_work(self) -> None:
        """Open the batch that a run waits for, or else whatever is unfinished."""
        if waiting := self._runner.waiting:
            self._runner.open_batch(waiting[-1])
        else:
            self._state.start(Queue.of_project(self._state.project))

    def _explain(self) -> None:
        state, queue = self._state, self._state.queue
        if queue is not self._queue:
            ids, self._queue = set(queue.ids), queue
            self._asker = next((r for r in self._runner.waiting if ids <= r.batch.keys()), None)
        if state.is_open:
            return
        if not queue.ids:
            text = "Import trees or raw text, and correct them here."
            self.say("No sentences yet", text, "Import…", state.session.import_requested.emit)
        elif self._follow_run():
            return
        elif queue.layer:
            self._after_pass(queue.layer)
        elif (left := queue.first_unfinished()) is not None:
            text = "Some of its sentences are neither accepted nor skipped yet."
            back = partial(state.open, left)
            self.say("That was the last sentence", text, "Go to the first of them", back)
        elif as_dealt(state.project) and not state.project.ids(Filter(status=UNFINISHED)):
            text = "Your trees and notes go back to whoever dealt it, as one file."
            send = state.session.send_back_requested.emit
            self.say("The batch is done", text, "Send the batch back…", send)
        else:
            self.say(
                "All done",
                "Every sentence of this list is finished.",
                "Open other sentences",
                self.open_work,
            )

    def _after_pass(self, layer: Layer) -> None:
        state, queue = self._state, self._state.queue
        if (left := queue.first_unfinished()) is not None:
            text = f"The {layer} of some earlier sentences are not checked yet."
            back = partial(state.open, left)
            self.say("That was the last sentence", text, "Go to the first of them", back)
        elif following := queue.layer_left():
            self.say(
                f"The {layer} are checked",
                "A sentence becomes gold once its words, tags and arcs are all checked.",
                f"Go on to the {following}",
                lambda: state.open(queue.begin_pass(following)),
            )
        else:
            text = "Every sentence of this list is finished."
            self.say("All done", text, "Open other sentences", self.open_work)

    def _follow_run(self) -> bool:
        """If the run has taken the batch back, say what has become of it, and return True."""
        runner, asker = self._runner, self._asker
        if not (asker and (run := runner.find(asker.id))):
            return False
        see = "See the run", partial(self._state.session.show_panel, "iterations")
        if run.outcome:
            self.say(f"Run {run.id} has finished", run.outcome.verdict, *see)
        elif run.id in runner.jobs or runner.remaining.get(run.id) == []:
            self.say("The batch is done", "The run is learning from your corrections…", *see)
        elif run in runner.waiting and len(run.iterations) > len(asker.iterations):
            before, after = (each.dev["LAS"] for each in run.iterations[-2:])
            self.say(
                f"Batch {len(run.iterations)} is ready",
                f"With your corrections, LAS on dev went from {before:.2f} to {after:.2f}.",
                "Correct the next batch",
                partial(runner.open_batch, run),
            )
        else:
            return False
        return True
