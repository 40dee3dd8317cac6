"""These commands begin and end a pass, check its layer, and begin queues of questions."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from workbench.annotation.passes.checking import check_layer, what_is_missing
from workbench.annotation.passes.questions.errors import error_questions
from workbench.annotation.passes.questions.splits import split_questions
from workbench.gui.editor.commands.editing import CommandGroup, Corrections
from workbench.gui.editor.commands.picker import PickerRow
from workbench.gui.editor.passes.questions import Questioner
from workbench.project.entry import Split
from workbench.treebank.layers import Layer

_HELP = {
    Layer.WORDS: "a pass over splits, merges and spellings",
    Layer.TAGS: "a pass over lemmas, tags and features",
    Layer.ARCS: "a pass over heads and relations",
}


class PassChoice(NamedTuple):
    #: The list of Ctrl+P shows the name and the help, and the menu shows the title.
    name: str
    help: str
    title: str
    run: Callable[[], object]


class Passes(CommandGroup):
    """Outside a pass, Enter and Ctrl+Enter are handed on to `corrections`."""

    def __init__(self, corrections: Corrections) -> None:
        super().__init__(corrections.state, corrections.canvas, corrections.picker)
        self._corrections = corrections
        self.choices = [
            PassChoice(layer, help, f"Check the {layer} only", partial(self.begin, layer))
            for layer, help in _HELP.items()
        ]
        self.choices += [
            PassChoice("whole trees", "no pass", "Check whole trees", partial(self.begin, None)),
            PassChoice(
                "splits",
                "yes or no to each proposed split",
                "Ask about each proposed split…",
                self._ask_about_splits,
            ),
            PassChoice(
                "errors",
                "yes or no to each likely error in train",
                "Ask about each likely error…",
                self._ask_about_errors,
            ),
            PassChoice("back", "to the last questions", "Back to the questions…", self._resume),
        ]

    def choose(self) -> None:
        present = self.state.queue.layer or "whole trees"
        runs = {choice.name: choice.run for choice in self.choices}
        rows = [
            PickerRow(choice.name, "✓" if choice.name == present else "", choice.help)
            for choice in self.choices
        ]
        # The way back comes first while there is one, so that Enter takes it.
        back, last = rows.pop(), Questioner.of(self.state.session).last
        if last and last.question:
            rows.insert(0, back)
        self.ask(
            "Go through these sentences for", lambda name: runs[name](), rows, listed_only=True
        )

    def _ask_about_splits(self) -> None:
        state = self.state
        if model := state.model:
            state.session.questions_requested.emit(partial(split_questions, state.project, model))
        else:
            self.say("No model proposes anything here. Open a sentence of the pool first.")

    def _ask_about_errors(self) -> None:
        gather = partial(error_questions, self.state.project, Split.TRAIN)
        self.state.session.questions_requested.emit(gather)

    def _resume(self) -> None:
        Questioner.of(self.state.session).resume(self.canvas)

    def begin(self, layer: Layer | None) -> None:
        state = self.state
        if layer is None:
            state.queue.layer = None
            state.open(state.queue.place, state.word)
        else:
            state.open(state.queue.begin_pass(layer))

    def go_on(self) -> None:
        state = self.state
        if not (layer := state.layer):
            self._corrections.go_on()
            return
        # A run asks about the tags of its marked words only. Words are read as a whole line.
        words = state.asked if state.is_asking and layer is Layer.TAGS else None
        correction = state.correction
        if not correction.is_gold and (missing := what_is_missing(state.sentence, layer, words)):
            state.select(missing[0] or state.word)
            self.say(f"The {layer} cannot be checked yet: {missing[1]}.")
            return
        if state.is_unread:
            self.say(f"These {layer} have only just appeared. Look them over, then press Enter.")
            return
        if not correction.is_gold and self.canvas.bring_unseen(layer.cells):
            return
        change = check_layer(correction, layer, words)
        if state.is_asking and not correction.is_gold:
            state.record(change)
            state.select(next(iter(state.asked), state.word))
            return
        state.turn(change, state.queue.next_unfinished())
        if change and correction.is_gold:
            state.habits.learn(correction.sentence)
            self.say("Its words, tags and arcs are all checked, so that tree is now accepted.")

    def accept_whole(self) -> None:
        """Accept the tree, but show all of it first if only one layer is on show."""
        if self.state.layer:
            self.state.show_whole()
            self.say("This is the whole tree. Enter accepts it.")
        else:
            self._corrections.accept()
