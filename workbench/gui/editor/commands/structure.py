"""These commands change words, tokens, sentences and the enhanced graph."""

from collections.abc import Callable
from functools import partial

from workbench.annotation.dividing import Divisions, moved
from workbench.annotation.ends.doubts import end_doubts
from workbench.gui.editor.commands.editing import CommandGroup
from workbench.gui.editor.commands.picker import PickerRow
from workbench.treebank import edits
from workbench.treebank.edits import selected
from workbench.treebank.edits.comments import undivided
from workbench.treebank.edits.dividing import Division, divide
from workbench.treebank.edits.values import edges
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

_OTHER_WORD = "That split was of another word."


def _row_of(division: Division) -> PickerRow:
    """Show a division in its text's direction, with a plus inside a multiword token."""
    text = isolate("  |  ".join(" + ".join(token.words) for token in division.new))
    words = sum(len(token.words) for token in division.new)
    said = counted(words, "word")
    if words > len(division.new):
        said += " in one token" if len(division.new) == 1 else f" in {len(division.new)} tokens"
    return PickerRow(f"\u200e{text}", "", said)


class Structure(CommandGroup):
    def _apply(self, label: str, edit: Callable[..., Sentence], *more: object) -> None:
        self.state.apply(label, edit(self.state.sentence, self.state.word, *more), self.state.word)

    def split_word(self) -> None:
        sentence, form, word = self.state.sentence, self.state.row.form, self.state.word
        divisions = self.state.at_once(lambda model: Divisions(model, sentence, word))
        listed: dict[str, Division] = {}

        def split(parts: list[str]) -> None:
            if self.state.row.form == form:
                self._apply("Split word", edits.split_word, parts)
            else:
                self.say(_OTHER_WORD)

        def suggestions(typed: str) -> list[PickerRow]:
            rows = {_row_of(each): each for each in divisions.given(typed)}
            listed.update({row.value: each for row, each in rows.items()})
            return list(rows)

        def store(text: str) -> None:
            if text in listed:
                self.repeatable(partial(self._divide, listed[text], word))
            else:
                self.repeatable(lambda: split(text.split()))

        self.ask("Pick a split by its digit, or type spaces into the word", store, text=form)
        self.picker.suggest(suggestions)

    def _divide(self, division: Division, chosen_at: int) -> None:
        state = self.state
        if here := moved(division, state.sentence, division.first_word + state.word - chosen_at):
            state.apply("Split word", divide(state.sentence, here), here.first_word)
        else:
            self.say(_OTHER_WORD)

    def insert_word(self, before: bool) -> None:
        state = self.state
        after = state.word - 1 if before else state.word

        def store(form: str) -> None:
            state.apply("Insert word", edits.insert_word(state.sentence, after, form), after + 1)

        self.ask(f"A new word {'before' if before else 'after'} {self.name}", store)

    def delete_words(self) -> None:
        edited = self.state.sentence
        for word in reversed(self.state.span):
            edited = edits.delete_word(edited, word)
        self.state.apply("Delete word", edited, self.state.span[0])
        self.state.last_edit = self.delete_words

    def toggle_space(self) -> None:
        def toggle(sentence: Sentence, word: int) -> Sentence:
            return selected.toggle_space(sentence, word, self.state.span)

        self.edit_each("Change the space after a word", toggle, passes=False)

    def group(self) -> None:
        """Make the selected words a multiword token, or undo the one that the word is in."""
        state, span = self.state, self.state.span
        tokens = state.sentence.multiword_tokens
        if len(span) == 1 and any(token.first <= state.word <= token.last for token in tokens):
            self._apply("Remove multiword token", edits.ungroup_words)
            return
        first, last = span[0], max(span[-1], span[0] + 1)
        spelled = "".join(state.sentence.forms[first - 1 : last])

        def store(form: str) -> None:
            state.apply(
                "Make multiword token", edits.group_words(state.sentence, first, last, form)
            )

        self.ask(f"How words {first} to {last} are written as one token", store, text=spelled)

    def split_sentence(self) -> None:
        self._split([self.state.word])

    def split_post(self) -> None:
        state, entry, sentence = self.state, self.state.correction.entry, self.state.sentence
        doubts = state.at_once(lambda model: end_doubts(state.project, model, entry, sentence))
        if starts := doubts.starts:
            self._split(starts)
        else:
            self.say("This looks like one sentence. Ctrl+B splits it before the selected word.")

    def _split(self, starts: list[int]) -> None:
        state, before = self.state, self.state.sentence
        state.record(state.correction.split(starts, state.reparser))
        left = ", ".join(undivided(before, state.sentence))
        todo = f" Left for you to divide in Comments (C): {left}." if left else ""
        self.say(f"Split into {len(starts) + 1} sentences. This is the first.{todo}")

    def merge_sentences(self) -> None:
        self.state.record(self.state.correction.merge_with_next(self.state.reparser))
        self.say("Joined the next sentence to this one.")

    def add_empty_node(self) -> None:
        def store(form: str) -> None:
            self._apply("Add empty node", edits.add_empty_node, form)

        self.ask(f"An empty node after {self.name}: the elided word, or nothing", store)

    def delete_empty_node(self) -> None:
        def store(name: str) -> None:
            self.state.apply(
                "Delete empty node", edits.delete_empty_node(self.state.sentence, name)
            )

        if nodes := self._empty_nodes():
            self.ask("Delete which empty node?", store, nodes)
        else:
            self.say("This sentence has no empty nodes.")

    def _empty_nodes(self) -> list[PickerRow]:
        return [
            PickerRow(f"{n.after}.{n.number}", "", n.row.form)
            for n in self.state.sentence.empty_nodes
        ]

    def add_edge(self) -> None:
        """Ask for the head, by its number or its spelling, and then for the relation."""
        state = self.state
        heads = [PickerRow(f"{node.help}  ({node.value})") for node in self._empty_nodes()]
        forms = ("root", *state.sentence.forms)
        heads += [PickerRow(f"{forms[head]}  ({head})") for head in state.advice().heads()]
        relations = [
            PickerRow(v, "", help) for v, help in state.known_values("DEPREL", state.row).items()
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

        if found := [PickerRow(":".join(edge)) for edge in edges(self.state.row.deps)]:
            self.ask("Remove which enhanced dependency?", store, found)
        else:
            self.say("This word has no enhanced dependencies.")
