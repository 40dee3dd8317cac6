"""What each of the editor's commands does: ask for what is missing, then make the edit."""

from collections.abc import Callable, Sequence

from workbench.errors import WorkbenchError
from workbench.experiments.correction import why_unfinished
from workbench.gui.editor.canvas import TreeCanvas
from workbench.gui.editor.desk import Desk
from workbench.gui.editor.picker import Choice, Picker
from workbench.gui.editor.wording import name_of, percent
from workbench.project.entry import Change
from workbench.treebank import edits
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.cells import edges, items
from workbench.treebank.sentence import EMPTY, ROOT, Sentence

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
        return name_of(self.desk.sentence, self.desk.word)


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
        title = f"{self.name} depends on {name_of(desk.sentence, head)} as"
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
        title = f"{self.name} is now {desk.row.deprel} of {name_of(desk.sentence, head)}. Change to"
        self.ask(title, lambda relation: self._set_arc(head, relation), choices)

    def _relations(self, head: int) -> list[Choice]:
        desk = self.desk
        known, chances = desk.known_values("DEPREL", desk.row), desk.advice().relations(head)
        ranked = [name for name in chances if name in known or not desk.rules.relations]
        barred = root_relation(desk.sentence) if head else ""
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
            if value != now:
                edited = edits.set_field(desk.sentence, desk.word, column, value)
                desk.apply(f"Change {column}", edited)

        title = f"{_TITLES.get(column, column)} of {self.name}" + f" (now {now})" * bool(choices)
        self.ask(title, store, choices, "" if choices or (now == EMPTY != column) else now)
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


class Structure(Steps):
    """Words, tokens, sentences and the enhanced graph."""

    def _apply(self, label: str, edit: Callable[..., Sentence], *more: object) -> None:
        self.desk.apply(label, edit(self.desk.sentence, self.desk.word, *more), self.desk.word)

    def split_word(self) -> None:
        def store(text: str) -> None:
            self._apply("Split word", edits.split_word, text.split())

        self.ask("Put a space where the word should be split", store, text=self.desk.row.form)

    def merge_words(self) -> None:
        desk = self.desk
        edited, first = desk.sentence, desk.span[0]
        for _ in range(max(len(desk.span) - 1, 1)):
            edited = edits.merge_words(edited, first)
        desk.apply("Merge words", edited, first)

    def insert_word(self, before: bool) -> None:
        desk = self.desk
        after = desk.word - before

        def store(form: str) -> None:
            desk.apply("Insert word", edits.insert_word(desk.sentence, after, form), after + 1)

        self.ask(f"A new word {'before' if before else 'after'} {self.name}", store)

    def delete_words(self) -> None:
        edited = self.desk.sentence
        for word in reversed(self.desk.span):
            edited = edits.delete_word(edited, word)
        self.desk.apply("Delete word", edited, self.desk.span[0])

    def toggle_space(self) -> None:
        self._apply("Change the space after a word", edits.toggle_space)

    def group(self) -> None:
        """Make the selected words a multiword token, or undo the one that the word is in."""
        desk, span = self.desk, self.desk.span
        tokens = desk.sentence.multiword_tokens
        if len(span) == 1 and any(token.first <= desk.word <= token.last for token in tokens):
            self._apply("Remove multiword token", edits.ungroup_words)
            return
        first, last = span[0], max(span[-1], span[0] + 1)
        spelled = "".join(desk.sentence.forms[first - 1 : last])

        def store(form: str) -> None:
            desk.apply("Make multiword token", edits.group_words(desk.sentence, first, last, form))

        self.ask(f"How words {first} to {last} are written as one token", store, text=spelled)

    def split_sentence(self) -> None:
        desk = self.desk
        desk.record(desk.correction.split(desk.word, desk.reparser))
        self.say("Split. The second half is the next sentence.")

    def merge_sentences(self) -> None:
        self.desk.record(self.desk.correction.merge_with_next(self.desk.reparser))

    def add_empty_node(self) -> None:
        def store(form: str) -> None:
            self._apply("Add empty node", edits.add_empty_node, form)

        self.ask(f"An empty node after {self.name}: the elided word, or nothing", store)

    def delete_empty_node(self) -> None:
        def store(name: str) -> None:
            self.desk.apply("Delete empty node", edits.delete_empty_node(self.desk.sentence, name))

        if nodes := self._empty_nodes():
            self.ask("Delete which empty node?", store, nodes)
        else:
            self.say("This sentence has no empty nodes.")

    def _empty_nodes(self) -> list[Choice]:
        return [
            Choice(f"{n.after}.{n.number}", "", n.row.form) for n in self.desk.sentence.empty_nodes
        ]

    def add_edge(self) -> None:
        """Ask for the head, by its number or its spelling, and then for the relation."""
        desk = self.desk
        heads = [Choice(f"{node.help}  ({node.value})") for node in self._empty_nodes()]
        forms = ("root", *desk.sentence.forms)
        heads += [Choice(f"{forms[head]}  ({head})") for head in desk.advice().heads()]
        relations = [
            Choice(v, "", help) for v, help in desk.known_values("DEPREL", desk.row).items()
        ]

        def ask_relation(choice: str) -> None:
            head = choice.rpartition("(")[2].rstrip(")")
            self.ask(
                f"The enhanced relation of {self.name} to {head}",
                lambda name: self._apply("Add enhanced dependency", edits.add_edge, head, name),
                relations,
            )

        self.ask(f"An enhanced head for {self.name}", ask_relation, heads)

    def remove_edge(self) -> None:
        def store(edge: str) -> None:
            self._apply("Remove enhanced dependency", edits.remove_edge, edge.partition(":")[0])

        if found := [Choice(":".join(edge)) for edge in edges(self.desk.row.deps)]:
            self.ask("Remove which enhanced dependency?", store, found)
        else:
            self.say("This word has no enhanced dependencies.")
