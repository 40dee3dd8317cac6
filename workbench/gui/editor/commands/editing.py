"""What each of the editor's commands does: ask for what is missing, then make the edit."""

from collections.abc import Callable, Sequence

from workbench.annotation.correcting import why_unfinished
from workbench.errors import WorkbenchError
from workbench.gui.editor.commands.picker import Choice, Picker
from workbench.gui.editor.state import Desk
from workbench.gui.editor.tree.canvas import TreeCanvas
from workbench.gui.editor.wording import percent, quoted
from workbench.project.entry import Change
from workbench.treebank import edits
from workbench.treebank.descriptions import RELATIONS
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.values import items
from workbench.treebank.sentence import EMPTY, OPEN, ROOT, Cell

_TITLES = {"FORM": "Spelling", "UPOS": "Tag", "LEMMA": "Lemma"}


class Steps:
    def __init__(self, desk: Desk, canvas: TreeCanvas, picker: Picker) -> None:
        self.desk, self.canvas, self.picker = desk, canvas, picker
        self.say = desk.session.status

    def ask(
        self,
        title: str,
        then: Callable[[str], object],
        choices: Sequence[Choice] = (),
        text: str = "",
    ) -> None:
        """Open the picker under the selected word."""
        self.picker.cancel()
        self.canvas.reveal(str(self.desk.word))
        near, parent = self.canvas.word_rect(), self.picker.parentWidget()
        assert parent
        near.moveTopLeft(self.canvas.mapTo(parent, near.topLeft()))
        font = None if choices else self.desk.session.preferences.text_font()
        self.picker.ask(title, near, then, choices, text, font)

    @property
    def name(self) -> str:
        return quoted(self.desk.sentence, self.desk.word)


class Moves(Steps):
    """Among the words of a sentence and the sentences of the queue."""

    def sideways(self, right: bool, extend: bool = False) -> None:
        self.desk.select(self.desk.word + (1 if right != self.canvas.rtl else -1), extend)

    def to_head(self) -> None:
        self.desk.select(self.desk.row.head or self.desk.word)

    def to_dependent(self) -> None:
        desk = self.desk
        below = [n for n, head in enumerate(desk.sentence.heads, 1) if head == desk.word]
        desk.select(min(below, key=lambda word: abs(word - desk.word), default=desk.word))

    def to_least_sure(self) -> None:
        if not self.desk.select_least_sure():
            self.say("Every arc of this tree is locked.")

    def to_problem(self) -> None:
        desk = self.desk
        problems = sorted(desk.problems, key=lambda problem: (problem.word_id or 0) <= desk.word)
        if problems:
            desk.select(problems[0].word_id or desk.word)
        self.say(problems[0].message if problems else "This tree has no problems.")

    def to_sentence(self, step: int) -> None:
        if (place := self.desk.queue.neighbour(step)) is None:
            self.say(f"This is the {'last' if step > 0 else 'first'} sentence of the queue.")
        else:
            self.desk.open(place)


class Corrections(Steps):
    """Heads, relations and tags, and finishing a sentence."""

    def attach(self, head: int) -> None:
        """Ask for the relation, then store head and relation as one step."""
        desk = self.desk
        if head == ROOT:
            self._set_arc(ROOT, root_relation(desk.sentence))
            return
        title = f"{self.name} depends on {quoted(desk.sentence, head)} as"
        self.ask(title, lambda relation: self._set_arc(head, relation), self._relations(head))
        self.canvas.show_pending(head if head != desk.row.head else None)

    def attach_to_alternative(self, rank: int) -> None:
        alternatives = self.desk.advice().alternatives()
        if rank < len(alternatives):
            self.attach(alternatives[rank])
        elif not self.desk.model:
            self.say("There is no model to suggest heads. Press H to choose one, or drag the word.")

    def relabel(self) -> None:
        desk, head = self.desk, self.desk.row.head
        if head is None:
            self.canvas.offer_heads()
            return
        # She is changing it, so the relation that it has now is the last that she wants.
        choices = sorted(self._relations(head), key=lambda choice: choice.value == desk.row.deprel)
        title = f"{self.name} is now {desk.row.deprel} of {quoted(desk.sentence, head)}. Change to"
        self.ask(title, lambda relation: self._set_arc(head, relation), choices)

    def _relations(self, head: int) -> list[Choice]:
        desk = self.desk
        known, chances = desk.known_values("DEPREL", desk.row), desk.advice().relations(head)
        ranked = [name for name in chances if name in known or not desk.rules.relations]
        barred = root_relation(desk.sentence) if head else ""
        if barred in RELATIONS:  # The root may be mislabelled with a relation that others need.
            barred = "root"
        return [
            Choice(name, percent(chances.get(name)), known.get(name, ""))
            for name in dict.fromkeys([*ranked, *known])
            if name != barred
        ]

    def _set_arc(self, head: int, relation: str) -> None:
        desk = self.desk
        label = "Relabel" if head == desk.row.head else "Attach"
        was_asked = desk.word in desk.asked
        desk.apply(label, edits.attach(desk.sentence, desk.word, head, relation))
        if was_asked and desk.asked:
            desk.select(desk.asked[0])

    def change(self, column: str) -> None:
        """Pick a tag or a relation, or type into another column."""
        desk = self.desk
        if column == "DEPREL":
            self.relabel()
            return
        now = getattr(desk.row, column.lower())
        known = desk.known_values(column, desk.row) if column in ("UPOS", "XPOS") else {}
        choices = [Choice(value, "", help) for value, help in known.items() if value != now]
        choices += [Choice(now, "✓", known[now])] if now in known else []

        def store(value: str) -> None:
            # Choosing a guess again makes it the user's own.
            if value != now or (
                column in Cell.__members__ and desk.row.authors[Cell[column]] in OPEN
            ):
                edited = edits.set_field(desk.sentence, desk.word, column, value)
                desk.apply(f"Change {column}", edited)

        title = f"{_TITLES.get(column, column)} of {self.name}" + f" (now {now})" * bool(choices)
        self.ask(
            title, store, choices, "" if choices or (now == EMPTY and column != "FORM") else now
        )
        self.picker.line.selectAll()

    def change_feature(self) -> None:
        desk = self.desk
        now, known = items(desk.row.feats), desk.known_values("FEATS", desk.row)
        choices = [
            Choice(feature, "✓" * (feature in now), known.get(feature, ""))
            for feature in dict.fromkeys([*now, *known])
        ]

        def store(feature: str) -> None:
            name, _, value = feature.partition("=")
            if not value:
                raise WorkbenchError("Write a feature as Name=Value.")
            edited = edits.set_feature(
                desk.sentence, desk.word, name, None if feature in now else value
            )
            desk.apply("Change FEATS", edited)
            self.change_feature()

        self.ask(
            f"Features of {self.name}. Picking one sets or clears it; Esc ends", store, choices
        )

    def confirm(self, from_start: bool = False) -> None:
        """Lock the selected arcs as they are, and move on."""
        desk = self.desk
        words = range(1, desk.word + 1) if from_start else desk.span
        desk.apply("Confirm", edits.confirm(desk.sentence, words))
        desk.select(next(iter(desk.asked), words[-1] + 1))

    def unlock(self) -> None:
        if self.desk.correction.is_gold:
            self.say("An accepted tree is not re-parsed. “Re-parse now” reopens it.")
        else:
            self.desk.apply("Unlock", edits.unlock(self.desk.sentence, self.desk.span))

    def go_on(self) -> None:
        """Accept the tree; or, where a run asks about single words, answer for this one."""
        desk = self.desk
        if not desk.is_asking:
            self.accept()
            return
        if desk.word in desk.asked:
            desk.apply("Confirm", edits.confirm(desk.sentence, [desk.word]))
        if desk.asked:
            desk.select(desk.asked[0])
        else:
            self._leave(None)

    def accept(self) -> None:
        desk = self.desk
        if not desk.correction.is_gold and (unfinished := why_unfinished(desk.sentence)):
            desk.select(unfinished[0] or desk.word)
            self.say(f"This tree cannot be accepted yet: {unfinished[1]}.")
            return
        if change := desk.correction.accept():
            desk.habits.learn(desk.sentence)
            desk.retrainer.consider()
        self._leave(change)

    def skip(self) -> None:
        self._leave(self.desk.correction.skip())

    def _leave(self, change: Change | None) -> None:
        self.desk.turn(change, self.desk.queue.neighbour(1))

    def flag(self) -> None:
        correction = self.desk.correction
        entry = correction.entry

        def store(note: str) -> None:
            self.desk.record(correction.flag(None if entry.flagged and not note.strip() else note))

        title = "The flag's note. Leave it empty to remove the flag"
        self.ask(
            title if entry.flagged else "Flag this sentence, with a note", store, text=entry.note
        )
        self.picker.line.selectAll()

    def parse_again(self) -> None:
        desk = self.desk
        if not desk.model:
            self.say("There is no model yet. Train one in the Parsers panel.")
            return
        was_gold = desk.correction.is_gold
        desk.record(desk.correction.parse_again(desk.model))
        warning = " The tree is not gold until you accept it again, or undo." * was_gold
        self.say(f"Re-parsed. Arcs that moved: {len(desk.correction.moved)}.{warning}")
