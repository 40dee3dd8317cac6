"""One change made at every match in a sentence."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.treebank import edits
from workbench.treebank.search.query import Query, node_place
from workbench.treebank.search.table import PLAIN_FIELDS, field_named
from workbench.treebank.sentence import EMPTY, ROOT, Author, Cell, Sentence, Word
from workbench.treebank.tree import tree_fault

HEAD = "head"


class WordChange(NamedTuple):
    word: int
    before: str
    after: str
    #: Why the change is not made, if it is not.
    obstacle: str = ""


@dataclass(frozen=True)
class Replacement:
    """Set `field` of the node at place `node`. An empty value removes a feature."""

    node: int
    field: str
    value: str
    #: For the field `head`: the place of the node that becomes the head.
    head: int = 0

    @classmethod
    def of(cls, query: Query, node: str, field: str, value: str) -> "Replacement":
        """`field` is a column, `head` (with a node's name as value) or a feature's name."""
        place, field, value = node_place(query, node), field_named(field.strip()), value.strip()
        if field.lower() == HEAD:
            if value == node:
                raise WorkbenchError("A word cannot be its own head.")
            return cls(place, HEAD, value, node_place(query, value))
        if field in PLAIN_FIELDS and not value:
            raise WorkbenchError(f"Type the new {field}, or _ for none.")
        if field not in PLAIN_FIELDS and (not field[:1].isupper() or set(field + value) & {*"|="}):
            raise WorkbenchError("Give one feature, such as Case, and one value, such as Nom.")
        return cls(place, field, "" if field not in PLAIN_FIELDS and value == EMPTY else value)

    def apply(
        self, sentence: Sentence, matches: Iterable[tuple[int, ...]]
    ) -> tuple[Sentence, list[WordChange]]:
        """The edited copy, and each word that differs or was left alone for a reason."""
        heads: dict[int, set[int]] = {}
        for words in matches:
            if words[self.node] != ROOT:
                heads.setdefault(words[self.node], set()).add(words[self.head])
        changes = []
        for word in sorted(heads):
            if self.field == HEAD and (obstacle := _obstacle(sentence, word, heads[word])):
                now = self._shown(sentence, word)
                changes.append(WordChange(word, now, now, obstacle))
                continue
            edited = self._edit(sentence, word, min(heads[word]))
            before, after = self._shown(sentence, word), self._shown(edited, word)
            if before != after:
                self._credit_one_cell(sentence.words[word - 1], edited.words[word - 1])
                changes.append(WordChange(word, before, after))
                sentence = edited
        return sentence, changes

    def _credit_one_cell(self, old: Word, new: Word) -> None:
        """Nobody looked at the arc as a whole, so its other half stays whose it was."""
        if self.field == HEAD and new.deprel == old.deprel:
            new.credit([Cell.DEPREL], Author(old.authors[Cell.DEPREL]))
        elif self.field == "deprel":
            new.credit([Cell.HEAD], Author(old.authors[Cell.HEAD]))

    def _edit(self, sentence: Sentence, word: int, head: int) -> Sentence:
        if self.field == HEAD:
            return edits.attach(sentence, word, head)
        if self.field in PLAIN_FIELDS:
            return edits.set_field(sentence, word, self.field.upper(), self.value)
        return edits.set_feature(sentence, word, self.field, self.value or None)

    def _shown(self, sentence: Sentence, id: int) -> str:
        word: Word = sentence.words[id - 1]
        if self.field == HEAD:
            if not word.head:
                return EMPTY if word.head is None else "0"
            return f"{word.head} {sentence.words[word.head - 1].form}"
        if self.field in PLAIN_FIELDS:
            return str(getattr(word, self.field))
        return word.features.get(self.field, EMPTY)


def _obstacle(sentence: Sentence, word: int, wanted: set[int]) -> str:
    if len(wanted) > 1:
        return "the matches offer it several heads"
    heads = sentence.heads
    if heads[word - 1] in wanted:
        return ""
    heads[word - 1] = min(wanted)
    return "the result would not be a tree" if tree_fault(heads) else ""
