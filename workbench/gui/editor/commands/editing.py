"""Each of the Editor's commands asks for what is missing, and then makes its edit."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import TYPE_CHECKING

from workbench.annotation.advice import ranked_relations
from workbench.annotation.fixes import with_likeliest_relation
from workbench.annotation.morphology.lemmas import LemmaChoices
from workbench.annotation.words.offers import ranked_tags, tag_probabilities
from workbench.gui.editor.commands.picker import Picker, PickerRow
from workbench.gui.editor.state import EditorState
from workbench.gui.editor.tree.canvas import TreeCanvas
from workbench.gui.editor.wording import percent, quoted
from workbench.project.checking import tree_problems
from workbench.project.entry import Change
from workbench.project.reviews import CONFIRM
from workbench.treebank import edits
from workbench.treebank.edits import selected
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.passing import NOTHING_PASSED, released
from workbench.treebank.sentence import EMPTY, ROOT, Cell, Sentence
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model

_TITLES = {"FORM": "Spelling", "UPOS": "Tag", "LEMMA": "Lemma"}
_UNREAD = "This tree has only just appeared or changed. Look it over, then accept it."


class CommandGroup:
    def __init__(self, state: EditorState, canvas: TreeCanvas, picker: Picker) -> None:
        self.state, self.canvas, self.picker = state, canvas, picker
        self.say = state.session.status

    def ask(
        self,
        title: str,
        then: Callable[[str], object],
        choices: Sequence[PickerRow] = (),
        text: str = "",
        listed_only: bool = False,
    ) -> None:
        """Open the picker under the selected word."""
        self.picker.cancel()
        self.canvas.reveal(str(self.state.word))
        near, parent = self.canvas.word_rect(), self.picker.parentWidget()
        assert parent
        near.moveTopLeft(self.canvas.mapTo(parent, near.topLeft()))
        font = None if choices else self.state.session.preferences.text_font()
        self.picker.ask(title, near, then, choices, text=text, font=font, listed_only=listed_only)

    @property
    def name(self) -> str:
        return quoted(self.state.sentence, self.state.word)

    @property
    def names(self) -> str:
        """This names the selected words, for a command that acts on all of them."""
        count = len(self.state.span)
        return f"the {count} selected words" if count > 1 else self.name

    def refuses(self, column: str) -> bool:
        """Say so if the project does not annotate this column, since a value would not be seen."""
        is_off = column in (cell.name for cell in self.state.session.knowledge.unannotated)
        if is_off:
            self.say(f"{column} is not annotated here. See Edit ▸ Language, tags and relations.")
        return is_off

    def repeatable(self, run: Callable[[], object]) -> None:
        """Make an edit of the selected words, which `repeat` can make again."""
        run()
        self.state.last_edit = run

    def edit_each(
        self,
        label: str,
        edit: Callable[[Sentence, int], Sentence],
        chosen: Callable[[int], Collection[Cell]] = lambda word: (),
        *,
        passes: bool = True,
        goes_on: bool = False,
    ) -> None:
        """Edit all the selected words as one repeatable step. `chosen` names the cells given.

        After a whole fix the selection `goes_on` to the next word to check. An edit of the words
        themselves `passes` nothing, since she may not yet have read any tag or arc.
        """
        state = self.state

        def run() -> None:
            edited = state.sentence
            for word in state.span:
                edited = edit(edited, word)
            places = {(word - 1, cell) for word in state.span for cell in chosen(word)}
            passed = state.passed_by_fixing if passes else NOTHING_PASSED
            state.apply(label, edited, chosen=places, passed=passed)
            if goes_on:
                state.go_on_from_fix()

        self.repeatable(run)

    def repeat(self) -> None:
        if self.state.last_edit:
            self.repeatable(self.state.last_edit)
        else:
            self.say("There is no edit to repeat.")


class Moves(CommandGroup):
    """These commands move among the words of a sentence and the sentences of the queue."""

    def sideways(self, right: bool, extend: bool = False) -> None:
        is_forwards = right != self.canvas.rtl
        if is_forwards and not extend:
            self.state.pass_word()
        self.state.select(self.state.word + (1 if is_forwards else -1), extend=extend)

    def to_last_fixed(self) -> None:
        self.state.select(self.state.last_corrected)

    def to_head(self) -> None:
        self.state.select(self.state.row.head or self.state.word)

    def to_dependent(self) -> None:
        state = self.state
        below = [n for n, head in enumerate(state.sentence.heads, 1) if head == state.word]
        state.select(min(below, key=lambda word: abs(word - state.word), default=state.word))

    def to_least_sure(self) -> None:
        if not self.state.select_least_sure():
            self.say("Every arc of this tree is locked, and no tag is in doubt.")

    def to_problem(self) -> None:
        state = self.state
        # Warnings wait until no error is left.
        problems = [problem for problem in state.problems if problem.is_error] or state.problems
        problems = sorted(problems, key=lambda problem: (problem.word_id or 0) <= state.word)
        if problems:
            state.select(problems[0].word_id or state.word)
        self.say(problems[0].message if problems else "This tree has no problems.")

    def to_sentence(self, step: int) -> None:
        if (place := self.state.queue.neighbour(step)) is None:
            self.say(f"This is the {'last' if step > 0 else 'first'} sentence of the queue.")
        else:
            self.state.open(place)


class Corrections(CommandGroup):
    """These commands correct heads, relations and tags, and finish a sentence."""

    def attach(self, head: int, goes_on: bool = False) -> None:
        """Ask for the relation, then store head and relation as one step."""
        state = self.state
        if head == ROOT:
            self.set_arc(ROOT, root_relation(state.sentence), goes_on=goes_on)
            return
        title = f"Attach {self.names} to {quoted(state.sentence, head)} as"
        self.ask(title, partial(self.set_arc, head, goes_on=goes_on), self._relations(head))
        self.canvas.show_pending(head if head != state.row.head else None)

    def attach_at_once(self, head: int) -> None:
        """Attach one word with the likeliest relation. A gold tree takes no guess, so it asks."""
        state = self.state
        may_guess = len(state.span) == 1 and not state.correction.is_gold
        if not (may_guess and (edited := with_likeliest_relation(state.advice(), head))):
            self.attach(head, goes_on=True)
            return
        state.apply("Attach", edited, passed=state.passed_by_fixing)
        state.last_edit = partial(
            self.set_arc, head, state.row.deprel, goes_on=True, forms=edited.forms
        )
        state.go_on_from_fix()
        state.await_reading_of_fix()

    def relabel(self) -> None:
        state, head = self.state, self.state.row.head
        if head is None:
            self.canvas.offer_heads()
            return
        # The user is changing the relation, so the present one goes last.
        choices = sorted(self._relations(head), key=lambda choice: choice.value == state.row.deprel)
        title = (
            f"{self.name} is now {state.row.deprel} of {quoted(state.sentence, head)}. Change to"
        )
        if len(state.span) > 1:
            title = f"Relation of {self.names}"
        self.ask(title, partial(self.set_arc, None, goes_on=True), choices)

    def _relations(self, head: int) -> list[PickerRow]:
        ranked = ranked_relations(self.state.advice(), head, self.state.habits, self.state.rules)
        return [PickerRow(name, percent(probability), help) for name, probability, help in ranked]

    def set_arc(
        self, head: int | None, relation: str, goes_on: bool = False, forms: tuple[str, ...] = ()
    ) -> None:
        """Attach the selected words.

        With no `head`, or when the edit is repeated in another sentence, each word keeps its own
        head and takes only the relation. `forms` are those of the sentence that `head` is from.
        """
        state = self.state
        forms, was_asked = forms or state.sentence.forms, state.word in state.asked
        is_root = state.row.head == ROOT and len(state.span) == 1

        def set_arc(sentence: Sentence, word: int) -> Sentence:
            if head == ROOT:
                # Of several selected words, only the current one can become the root.
                if word != state.word:
                    return sentence
                return edits.attach(sentence, word, ROOT, relation)
            if head and sentence.forms == forms:
                if word == head:
                    return sentence
                return edits.attach(sentence, word, head, relation)
            return selected.relabel(sentence, word, relation, is_for_root=is_root and head is None)

        label = "Relabel" if head in (None, state.row.head) else "Attach"
        self.edit_each(label, set_arc, goes_on=goes_on)
        if was_asked and state.asked:
            state.select(state.asked[0])

    def change(self, column: str) -> None:
        """Pick a tag or a relation, or type into another column."""
        state = self.state
        if column == "DEPREL":
            self.relabel()
            return
        if self.refuses(column):
            return
        now = getattr(state.row, column.lower())
        known = state.known_values(column, state.row) if column in ("UPOS", "XPOS") else {}
        subject = state.project, state.correction.entry.id
        place, likely = (state.sentence, state.word), {}
        if column == "UPOS":
            likely = state.at_once(lambda model: tag_probabilities(*subject, model, *place))
        choices = [
            PickerRow(value, "✓" if value == now else percent(likely.get(value)), known[value])
            for value in ranked_tags(known, likely, now)
        ]

        def store(value: str) -> None:
            if column == "FORM":
                state.select(state.word)
            choose = partial(selected.choose_value, column=column, value=value)
            passes = column not in ("FORM", "MISC")
            goes_on = column in ("UPOS", "LEMMA")
            self.edit_each(f"Change {column}", choose, passes=passes, goes_on=goes_on)

        name = self.name if column == "FORM" else self.names
        title = f"{_TITLES.get(column, column)} of {name}"
        if choices and name == self.name:
            title += f" (now {now})"
        starts_empty = choices or (now == EMPTY and column != "FORM")
        self.ask(title, store, choices, text="" if starts_empty else now)
        self.picker.line.selectAll()
        if column == "LEMMA":
            lemmas = state.at_once(lambda model: LemmaChoices(*subject, model, *place))
            self.picker.complete(lemmas.beginning)

    def question(self, column: str, value: str, store: Callable[[str], object]) -> None:
        """Ask about an unknown label that was typed into the table."""
        known = self.state.known_values(column, self.state.row)
        self.ask(column, store, [PickerRow(name, "", help) for name, help in known.items()])
        self.picker.question(value)

    def confirm(self, from_start: bool = False) -> None:
        """Lock the selected arcs as they are, and go on to the next word to check."""
        state = self.state
        words = range(1, state.word + 1) if from_start else state.span
        self._confirm(words)
        state.select(next(iter(state.asked), state.walk.onwards(state.sentence, words[-1])))

    def _confirm(self, words: Sequence[int]) -> None:
        """Lock these arcs. That changes no value, so the edit before stays the one to repeat."""
        state, last = self.state, self.state.last_edit
        passed = state.passed_by_fixing
        if Cell.HEAD in state.cells:
            state.apply(CONFIRM, edits.confirm(state.sentence, words), passed=passed)
        # The words are passed even where there was nothing to lock, and so no step.
        state.correction.pass_words(passed)
        state.last_edit = last

    def unlock(self) -> None:
        if self.state.correction.is_gold:
            self.say("An accepted tree is not re-parsed. “Re-parse now” reopens it.")
        else:
            self.state.apply("Unlock", edits.unlock(self.state.sentence, self.state.span))

    def release_passed(self) -> None:
        self.state.apply("Free the passed words", released(self.state.sentence))

    def go_on(self) -> None:
        """Accept the tree; or, where a run asks about single words, answer for this one."""
        state = self.state
        if not state.is_asking:
            self.accept()
            return
        if state.is_unread:
            self.say(_UNREAD)
            return
        if state.word in state.asked:
            self._confirm([state.word])
        if state.asked:
            state.select(state.asked[0])
        else:
            self._leave(None)

    def accept(self) -> None:
        state = self.state
        if not state.correction.is_gold and (unfinished := state.correction.unfinished):
            word, cause = unfinished
            state.select(word or state.word)
            self.say(f"This tree cannot be accepted yet: {cause}.")
            return
        if state.is_unread:
            self.say(_UNREAD)
            return
        if not state.correction.is_gold and self.canvas.bring_unseen():
            return
        errors = []
        if change := state.correction.accept():
            state.habits.learn(state.sentence)
            problems = tree_problems(state.sentence, state.rules, state.session.knowledge)
            errors = [each for each in problems if each.is_error]
        self._leave(change)
        if errors:
            count = counted(len(errors), "error")
            self.say(f"Accepted with {count}; Page Up goes back. {errors[0].message}")

    def skip(self) -> None:
        self._leave(self.state.correction.skip())

    def _leave(self, change: Change | None) -> None:
        self.state.turn(change, self.state.queue.neighbour(1))

    def flag(self) -> None:
        correction = self.state.correction
        entry = correction.entry

        def store(note: str) -> None:
            self.state.record(correction.flag(None if entry.flagged and not note.strip() else note))

        title = "The flag's note. Leave it empty to remove the flag"
        self.ask(
            title if entry.flagged else "Flag this sentence, with a note", store, text=entry.note
        )
        self.picker.line.selectAll()

    def parse_again(self) -> None:
        state = self.state
        if state.correction.is_unaided:
            self.say("This sentence is annotated without a proposal, so that it can score models.")
            return
        if not state.model:
            self.say("The model is not ready. See the Parsers panel.")
            return
        state.once_read(partial(self._parse_again, state.model))

    def _parse_again(self, model: "Model") -> None:
        state, was_gold = self.state, self.state.correction.is_gold
        state.record(state.correction.parse_again(model))
        said = f"Re-parsed. Arcs that moved: {len(state.correction.moved)}."
        if was_gold:
            said += " The tree is not gold until you accept it again, or undo."
        self.say(said)
