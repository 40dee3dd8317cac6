"""This module makes the same changes at every match in a sentence."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from workbench.errors import WorkbenchError
from workbench.treebank import edits
from workbench.treebank.edits.analyses import set_tags
from workbench.treebank.edits.misc.glosses import KEYS as GLOSS_KEYS
from workbench.treebank.edits.values import items, joined, one_line
from workbench.treebank.io import conllu
from workbench.treebank.search.names import (
    IN_MISC,
    PLAIN_FIELDS,
    column_named,
    is_feature,
    item_named,
)
from workbench.treebank.search.query import Query, node_place
from workbench.treebank.sentence import EMPTY, ROOT, Author, Cell, Sentence, Word, pairs
from workbench.treebank.tree import tree_fault

HEAD = "head"
SPLIT = "split"
#: This stands between the values of a `WordChange`.
SEPARATOR = ", "
_COLUMNS = (*PLAIN_FIELDS, "feats", "misc")
_WHOLE = (*_COLUMNS, HEAD, SPLIT)
_ITEM = re.compile(rf"(?:(feats|misc)\.|({IN_MISC}))?(\w[\w\[\]-]*)", re.IGNORECASE)
#: In a split, this stands for the rest of the word.
_REST = "*"


class WordChange(NamedTuple):
    word: int
    #: These show the values that differ, as they were and as they become.
    before: str
    after: str
    #: This says why the change is not made, and is empty if it is made.
    obstacle: str = ""
    #: These say what else changes with it: enhanced edges, and the sentence's text.
    effects: tuple[str, ...] = ()
    #: This is true if it leaves a cell made up or an arc incomplete, so that the tree cannot stay
    #: gold.
    unsettles: bool = False
    #: These words change together with `word`, or not at all.
    others: tuple[int, ...] = ()


class BulkChange(Protocol):
    """A bulk change is made at many matches as one step, after a preview."""

    @property
    def title(self) -> str:
        """Return the start of the step's label, which goes before a count such as "3 words"."""

    @property
    def unit(self) -> str:
        """Return what one row of the preview is called."""

    @property
    def columns(self) -> Collection[str | None]:
        """Return the columns that it sets as a whole."""

    def apply(
        self, sentence: Sentence, matches: Iterable[tuple[int, ...]], spared: Collection[int] = ()
    ) -> tuple[Sentence, list[WordChange]]:
        """Return the edited copy, and each word that changed or was left alone for a reason."""


class _Obstacle(Exception):
    """This is raised with the reason why one word must be left alone."""


@dataclass(frozen=True)
class Assignment:
    """Set `field` of the node at place `node`. An empty value removes an item of FEATS or MISC."""

    node: int
    field: str
    value: str
    #: For the field `head`, this is the place of the node that becomes the head.
    head: int = 0
    #: For an item, this is "feats" or "misc" if the user said which.
    column: str = ""

    @property
    def whole(self) -> str | None:
        """Return the column that is set, or `split`, or None if only an item is set."""
        return self.field if self.field in _WHOLE and not self.column else None

    @classmethod
    def of(cls, query: Query, node: str, field: str, value: str) -> "Assignment":
        """`field` is a column, an item, `head` (to a node's name) or `split` (to the parts)."""
        place, field, value = node_place(query, node), field.strip(), one_line(value)
        whole = column_named(field, _WHOLE)
        if whole == HEAD:
            if value == node:
                raise WorkbenchError("A word cannot be its own head.")
            return cls(place, HEAD, value, head=node_place(query, value))
        if whole == SPLIT:
            if len(value.split()) < 2 or value.split().count(_REST) > 1:
                raise WorkbenchError(
                    "Type the parts with spaces between them. One may be *, for the rest."
                )
            return cls(place, SPLIT, value)
        if whole:
            if not value:
                raise WorkbenchError(f"Type the new {whole}, or _ for none.")
            return cls(place, whole, value)
        found = _ITEM.fullmatch(field)
        column = ""
        if found and (found[1] or found[2]):
            column = (found[1] or "misc").lower()
        is_named = column or field[:1].isupper() or field == "wordform"
        if not (found and is_named) or field in ("ID", "DEPS") or "|" in value:
            raise WorkbenchError("Give one item, such as Case or Gloss, and one value for it.")
        return cls(place, item_named(found[3]), "" if value == EMPTY else value, column=column)

    def made(self, sentence: Sentence, id: int, heads: Collection[int]) -> Sentence:
        """Return the sentence with this change to a word. The matches offer it these `heads`."""
        old = sentence.words[id - 1]
        if self.whole == SPLIT:
            return edits.split_word(sentence, id, _parts(old.form, self.value.split()))
        if self.whole == HEAD:
            edited = edits.attach(sentence, id, _only_head(sentence, id, heads))
        elif self.whole == "feats":
            edited = set_tags(sentence, id, {Cell.FEATS: self.value})
        elif self.whole in _COLUMNS:
            edited = edits.set_field(sentence, id, self.field.upper(), self.value)
        elif self._column(old) == "misc":
            edited = self._in_misc(sentence, id)
        elif "=" in self.value:
            raise WorkbenchError("A feature's value cannot hold a =.")
        else:
            edited = edits.set_feature(sentence, id, self.field, self.value or None)
        # Nobody looked at the arc as a whole, so its other half stays whose it was.
        new = edited.words[id - 1]
        if self.whole == HEAD and new.deprel == old.deprel:
            new.credit([Cell.DEPREL], Author(old.authors[Cell.DEPREL]))
        elif self.whole == "deprel":
            new.credit([Cell.HEAD], Author(old.authors[Cell.HEAD]))
        return edited

    def _column(self, word: Word) -> str:
        """Return an item's column: where a search finds it, or else where Grew would write it."""
        in_feats = is_feature(self.field) or self.field in word.features
        return self.column or ("feats" if in_feats else "misc")

    def _in_misc(self, sentence: Sentence, id: int) -> Sentence:
        written = (token.first <= id <= token.last for token in sentence.multiword_tokens)
        if self.field == "SpaceAfter" and self.value and any(written):
            raise _Obstacle("it is part of a multiword token")
        old = items(sentence.words[id - 1].misc)
        names = [item.partition("=")[0] for item in old]
        new = [item for item, name in zip(old, names, strict=True) if name != self.field]
        if self.value:
            new.insert([*names, self.field].index(self.field), f"{self.field}={self.value}")
        return edits.set_field(sentence, id, "MISC", joined(new))

    def shown(self, sentence: Sentence, id: int) -> str:
        word = sentence.words[id - 1]
        if self.whole == HEAD:
            if not word.head:
                return EMPTY if word.head is None else "0"
            return f"{word.head} {sentence.words[word.head - 1].form}"
        if self.whole:
            return str(getattr(word, "form" if self.whole == SPLIT else self.field))
        column = self._column(word)
        value = pairs(getattr(word, column)).get(self.field)
        if not value:
            return EMPTY
        return f"{self.field}={value} (MISC)" if column == "misc" else f"{self.field}={value}"


@dataclass(frozen=True)
class Replacement:
    """These assignments are made together, so that a word gets all of its own or none."""

    assignments: tuple[Assignment, ...]
    unit = "word"

    @classmethod
    def of(cls, query: Query, node: str, field: str, value: str) -> "Replacement":
        return cls((Assignment.of(query, node, field, value),))

    @property
    def columns(self) -> Collection[str | None]:
        return {each.whole for each in self.assignments}

    @property
    def title(self) -> str:
        fields = dict.fromkeys(each.field for each in self.assignments)
        if all(each.whole == SPLIT for each in self.assignments):
            return "Split"
        return f"Change {', '.join(fields)} of"

    def apply(
        self, sentence: Sentence, matches: Iterable[tuple[int, ...]], spared: Collection[int] = ()
    ) -> tuple[Sentence, list[WordChange]]:
        due: dict[int, dict[Assignment, set[int]]] = {}
        for words in matches:
            for each in self.assignments:
                if (word := words[each.node]) > ROOT and word not in spared:
                    due.setdefault(word, {}).setdefault(each, set()).add(words[each.head])
        changes, splits = [], []
        for word, assignments in sorted(due.items()):
            old = [each.shown(sentence, word) for each in assignments]
            try:
                edited, new = _changed(sentence, word, assignments)
            except _Obstacle as obstacle:
                before = SEPARATOR.join(old)
                changes.append(WordChange(word, before, after=before, obstacle=str(obstacle)))
                continue
            if differing := [pair for pair in zip(old, new, strict=True) if pair[0] != pair[1]]:
                before, after = map(SEPARATOR.join, zip(*differing, strict=True))
                own_splits = [(word, each) for each in assignments if each.whole == SPLIT]
                unsettles = bool(own_splits) or _is_unsettled(edited.words[word - 1])
                effects = side_effects(sentence, edited, word)
                changes.append(
                    WordChange(word, before, after, effects=effects, unsettles=unsettles)
                )
                # A split would divide a new gloss, which is meant for the first part alone.
                late = [each for each in assignments if own_splits and each.field in GLOSS_KEYS]
                splits += [(word, each) for each in late] + own_splits
                early = {each: heads for each, heads in assignments.items() if each not in late}
                sentence = _changed(sentence, word, early)[0] if late else edited
        # Splits are made last and from the end, since a split renumbers the words after it.
        for word, each in reversed(splits):
            sentence = each.made(sentence, word, ())
        return sentence, changes


def _changed(
    sentence: Sentence, word: int, assignments: dict[Assignment, set[int]]
) -> tuple[Sentence, list[str]]:
    """Return the sentence with every change but a split made, and the word's new values."""
    values: dict[tuple[str, str], str] = {}
    for each, heads in assignments.items():
        if values.setdefault((each.column, each.field), each.value) != each.value:
            raise _Obstacle(f"it is given two values for {each.field}")
        if each.whole != SPLIT:
            sentence = each.made(sentence, word, heads)
    shown = [
        " + ".join(_parts(sentence.words[word - 1].form, each.value.split()))
        if each.whole == SPLIT
        else each.shown(sentence, word)
        for each in assignments
    ]
    return sentence, shown


def _is_unsettled(word: Word) -> bool:
    return word.deprel == EMPTY or Author.EDIT in word.authors


def side_effects(before: Sentence, after: Sentence, changed: int) -> tuple[str, ...]:
    effects = []
    for (name, old), (_, new) in zip(conllu.rows_of(before), conllu.rows_of(after), strict=True):
        if old.deps != new.deps:
            owner = "DEPS" if name == str(changed) else f"DEPS of word {name}"
            effects.append(f"{owner}: {old.deps} → {new.deps}")
    if before.comment("text") != after.comment("text"):
        effects.append("The sentence's text follows")
    return tuple(effects)


def _parts(form: str, typed: Sequence[str]) -> Sequence[str]:
    """Return a word's parts: its own letters if the typed parts spell it, and otherwise those."""
    spelling = " ?".join("(.+?)" if part == _REST else f"({re.escape(part)})" for part in typed)
    if found := re.fullmatch(spelling, form, re.IGNORECASE):
        return found.groups()
    if _REST in typed:
        raise _Obstacle("it is not spelt with these parts")
    return typed


def _only_head(sentence: Sentence, word: int, wanted: Collection[int]) -> int:
    if len(wanted) > 1:
        raise _Obstacle("the matches offer it several heads")
    (head,), heads = wanted, sentence.heads
    if head < ROOT:
        raise _Obstacle("an empty node cannot be its head")
    if heads[word - 1] != head:
        heads[word - 1] = head
        if head == word or tree_fault(heads):
            raise _Obstacle("the result would not be a tree")
    return head
