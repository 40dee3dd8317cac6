"""This module makes a rewrite's changes in a sentence, and never breaks its tree.

A rule is applied at its first match, and the sentence is then searched again, until no match is
left at which it changes anything. It always ends, since it changes each set of words only once.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.treebank.edits.arcs import root_relation
from workbench.treebank.edits.enhanced import follow_markers, is_enhanced, keep_connected, move_arc
from workbench.treebank.edits.values import cell, items, joined, set_misc, sorted_features
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.rules.book import (
    REWRITE,
    Budget,
    CompiledRule,
    TooCostly,
    avoided,
    basic_tree,
    rules_for,
)
from workbench.treebank.knowledge.rules.commands import (
    AddEdge,
    Command,
    DeleteEdge,
    FieldOf,
    Regroup,
    SetField,
    Shift,
)
from workbench.treebank.provenance import open_tags
from workbench.treebank.search.names import IN_MISC, PLAIN_FIELDS, is_feature
from workbench.treebank.search.pattern import Rows
from workbench.treebank.search.sieve import SentenceIndex
from workbench.treebank.sentence import (
    ARC,
    EMPTY,
    FIELDS,
    OPEN,
    ROOT,
    Author,
    Cell,
    Sentence,
    Word,
    pairs,
)
from workbench.treebank.tree import depths, tree_fault
from workbench.treebank.unannotated import without_guesses

TOO_COSTLY = "the pattern is too loose, or cannot be tested here"
#: Searching a sentence again counts as this many of a `Budget`'s steps for each word.
_STEPS_TO_SEARCH_AGAIN = 3


class Refusal(NamedTuple):
    """A match that was left alone, with the reason."""

    words: tuple[int, ...]
    reason: str


@dataclass
class Rewriting:
    """This is what one rule does to one sentence, which is itself left as it was."""

    #: These are all the words afterwards. Their authors and DEPS are not to be relied on.
    words: list[Word]
    #: Each group holds the IDs of words whose changes belong together.
    groups: list[set[int]] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)

    @property
    def changed(self) -> set[int]:
        return set().union(*self.groups)


class _CannotApply(Exception):
    """This is raised with the reason why one match must be left alone."""


def changed_cells(old: Word, new: Word) -> list[Cell]:
    return [each for each in Cell if getattr(old, FIELDS[each]) != getattr(new, FIELDS[each])]


def rewriting(
    rule: CompiledRule, index: SentenceIndex, *, is_proposal: bool = False
) -> Rewriting | None:
    """Work out a rule's changes, or return None if it has no match.

    The index is of a `basic_tree`. In a proposal, only the model's cells may change.
    """
    original = index.sentence
    result, budget = Rewriting(original.words), Budget(len(original.words))
    tried: set[Rows] = set()
    done: set[frozenset[int]] = set()
    try:
        if not (matches := rule.rows(index, budget)):
            return None
        while match := next((rows for rows in matches if rows not in tried), None):
            together = _matches_of_group(rule, match, matches, index.sentence)
            tried.update(together)
            nodes = [frozenset(rule.words_of(rows)) for rows in together]
            if done.issuperset(nodes):
                continue
            try:
                changed = _applied(rule, together, index.sentence, is_proposal=is_proposal)
            except _CannotApply as error:
                words = tuple(word for word in rule.words_of(match) if word > ROOT)
                result.refusals.append(Refusal(words, str(error)))
                continue
            if changed:
                budget.spend(_STEPS_TO_SEARCH_AGAIN * len(original.words))
                done.update(nodes)
                _record(result, changed)
                index = SentenceIndex(replace(original, words=result.words))
                matches, tried, result.refusals = rule.rows(index, budget), set(), []
    except TooCostly:
        return Rewriting(original.words, refusals=[Refusal((), TOO_COSTLY)])
    # A later change may have taken an earlier one back.
    differing = {id for id in result.changed if result.words[id - 1] != original.words[id - 1]}
    result.groups = sorted(filter(None, (group & differing for group in result.groups)), key=min)
    return result


def _record(result: Rewriting, changed: dict[int, Word]) -> None:
    result.words = [changed.get(id, word) for id, word in enumerate(result.words, 1)]
    apart = [group for group in result.groups if group.isdisjoint(changed)]
    joined_up = set(changed).union(*(group for group in result.groups if group not in apart))
    result.groups = [*apart, joined_up]


def _matches_of_group(
    rule: CompiledRule, first: Rows, matches: Sequence[Rows], sentence: Sentence
) -> list[Rows]:
    """Return the matches that are changed as one: only the first, unless the rule regroups."""
    regroup = next((each for each in rule.commands if isinstance(each, Regroup)), None)
    if regroup is None:
        return [first]
    members = _members(regroup, first, matches, sentence)
    return [rows for rows in matches if rows[regroup.nodes[0]] in members]


def _members(
    command: Regroup, first: Rows, matches: Sequence[Rows], sentence: Sentence
) -> set[int]:
    """Return the words of one match's group, with any that have the group's relation already."""
    one, *others = command.nodes
    links = [(rows[one], rows[other]) for rows in matches for other in others]
    for id, word in enumerate(sentence.words, 1):
        if word.head and word.deprel == command.relation:
            links.append((word.head, id))
    return _joined_to(first[one], links)


def _joined_to(start: int, links: Iterable[tuple[int, int]]) -> set[int]:
    """Return the words that these links join to one word, directly or through others."""
    neighbours: dict[int, list[int]] = {}
    for one, other in links:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    found, waiting = {start}, [start]
    while waiting:
        new = set(neighbours.pop(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def _applied(
    rule: CompiledRule, matches: Sequence[Rows], sentence: Sentence, *, is_proposal: bool
) -> dict[int, Word]:
    """Return the words that the commands change at these matches, by their IDs."""
    draft = _RewriteDraft(sentence, keeps_misc=is_proposal)
    for command in rule.commands:
        if isinstance(command, Regroup):
            draft.regroup(command, matches)
        else:
            for rows in matches:
                draft.run(command, rows, rule.words_of(rows))
    changed = draft.changed_words()
    if is_proposal:
        for id, new in changed.items():
            old = sentence.words[id - 1]
            allowed = [*open_tags(old), *(each for each in ARC if old.authors[each] in OPEN)]
            if not set(changed_cells(old, new)) <= set(allowed):
                raise _CannotApply(f"word {id} has a cell that is not the model's")
    return changed


class _Arc(NamedTuple):
    head: int
    relation: str


class _RewriteDraft:
    """While the commands run, a word may have no head or several, of which it keeps the newest."""

    def __init__(self, sentence: Sentence, *, keeps_misc: bool) -> None:
        self._sentence, self._keeps_misc = sentence, keeps_misc
        self._words: dict[int, Word] = {}
        self._arcs: dict[int, list[_Arc]] = {}

    def run(self, command: Command, rows: Rows, nodes: Collection[int]) -> None:
        if isinstance(command, SetField):
            target = command.target
            self._set(rows[target.place], target.field, self._value(command.value, rows))
        elif isinstance(command, AddEdge):
            arc = _Arc(rows[command.head], self._value(command.relation, rows))
            self._arcs_of(rows[command.dependent]).append(arc)
        elif isinstance(command, DeleteEdge):
            self._delete(command, rows)
        elif isinstance(command, Shift):
            self._shift(command, rows[command.source], rows[command.target], nodes)

    def regroup(self, command: Regroup, matches: Sequence[Rows]) -> None:
        members = _members(command, matches[0], matches, self._sentence)
        if ROOT in members:
            raise _CannotApply("the node above the root is no word")
        head = min(members) if command.head_is_first else max(members)
        depth = depths(self._sentence.heads)
        top = min(members, key=lambda id: (depth[id - 1] or 0, id != head, id))
        arcs_of_top = list(self._arcs_of(top))
        for id, word in enumerate(self._sentence.words, 1):
            if id == head:
                self._arcs[id] = arcs_of_top
            elif id in members:
                self._arcs[id] = [_Arc(head, command.relation)]
            elif word.head in members and not _is_part_of_its_head(word):
                self._arcs[id] = [_Arc(head, arc.relation) for arc in self._arcs_of(id)]

    def changed_words(self) -> dict[int, Word]:
        """Return the words that differ, or raise _CannotApply if they would not make a tree."""
        words, heads = self._sentence.words, self._sentence.heads
        root = root_relation(self._sentence)
        for id, arcs in self._arcs.items():
            old = words[id - 1]
            if not arcs and old.head is not None:
                raise _CannotApply(f"word {id} would have no head")
            if arcs and arcs[-1] != (old.head, old.deprel):
                word = self._word(id)
                word.head, word.deprel = arcs[-1]
                heads[id - 1] = word.head
                if (word.head == ROOT) != (word.deprel == root):
                    raise _CannotApply(f"only the root, and always the root, has “{root}”")
        if heads != self._sentence.heads and tree_fault(heads):
            raise _CannotApply("the result would not be a tree")
        return {id: word for id, word in self._words.items() if word != words[id - 1]}

    def _word(self, id: int) -> Word:
        if id == ROOT:
            raise _CannotApply("the node above the root is no word")
        if id not in self._words:
            self._words[id] = self._sentence.words[id - 1].copy()
        return self._words[id]

    def _arcs_of(self, id: int) -> list[_Arc]:
        if id not in self._arcs:
            word = self._word(id)
            self._arcs[id] = [] if word.head is None else [_Arc(word.head, word.deprel)]
        return self._arcs[id]

    def _value(self, value: str | FieldOf, rows: Rows) -> str:
        if isinstance(value, str):
            return value
        id, name = rows[value.place], value.field
        word = self._word(id)
        if name in ("label", *PLAIN_FIELDS):
            found = getattr(word, "deprel" if name == "label" else name)
        else:
            column = word.misc if _is_in_misc(word, name) else word.feats
            found = pairs(column).get(name.removeprefix(IN_MISC), EMPTY)
        if found == EMPTY:
            raise _CannotApply(f"word {id} has no {name.removeprefix(IN_MISC)}")
        return str(found)

    def _set(self, id: int, name: str, value: str) -> None:
        word = self._word(id)
        if name in ("label", "deprel"):
            if value == EMPTY or not (arcs := self._arcs_of(id)):
                raise _CannotApply(f"word {id} would have no arc")
            arcs[-1] = _Arc(arcs[-1].head, _checked("DEPREL", value))
        elif name in PLAIN_FIELDS:
            if name == "upos" and value == EMPTY:
                raise _CannotApply(f"word {id} would have no tag")
            setattr(word, name, _checked(name.upper(), value))
        elif "|" in value or "=" in value:
            raise _CannotApply(f"{name} cannot hold a | or a =")
        elif not _is_in_misc(word, name):
            kept = [item for item in items(word.feats) if item.partition("=")[0] != name]
            new = kept if value == EMPTY else [*kept, _checked("FEATS", f"{name}={value}")]
            if set(new) != set(items(word.feats)):
                word.feats = sorted_features(joined(new))
        elif not self._keeps_misc:
            set_misc(word, name.removeprefix(IN_MISC), None if value == EMPTY else value)

    def _delete(self, command: DeleteEdge, rows: Rows) -> None:
        id = rows[command.dependent]
        arcs, old = self._arcs_of(id), self._sentence.words[id - 1]
        if command.head is None:
            unwanted = _Arc(old.head or ROOT, old.deprel)
        else:
            unwanted = _Arc(rows[command.head], command.relation)
        if unwanted not in arcs:
            raise _CannotApply(f"word {id} has no such arc to delete")
        arcs.remove(unwanted)

    def _shift(self, command: Shift, source: int, target: int, nodes: Collection[int]) -> None:
        """As in Grew, an arc between two nodes of the match stays where it is."""
        if command.incoming:
            for arc in list(self._arcs_of(source)):
                if arc.head not in nodes and command.relations(arc.relation):
                    self._arcs_of(source).remove(arc)
                    self._arcs_of(target).append(arc)
        if command.outgoing:
            for id, word in enumerate(self._sentence.words, 1):
                if id not in nodes and (word.head == source or id in self._arcs):
                    self._arcs[id] = [
                        _Arc(target, arc.relation)
                        if arc.head == source and command.relations(arc.relation)
                        else arc
                        for arc in self._arcs_of(id)
                    ]


def _is_part_of_its_head(word: Word) -> bool:
    """Say whether it is a piece of a word that was typed with a stray space."""
    return word.deprel == "goeswith"


def _is_in_misc(word: Word, name: str) -> bool:
    """Say whether an item is in MISC: where a search finds it, or else where Grew would put it."""
    return name.startswith(IN_MISC) or not (is_feature(name) or name in word.features)


def _checked(column: str, value: str) -> str:
    try:
        return cell(column, value)
    except WorkbenchError as error:
        raise _CannotApply(str(error).removesuffix(".")) from None


def with_changes(
    sentence: Sentence, result: Rewriting, ids: Iterable[int], author: Author | None
) -> Sentence:
    """Return a copy with these words' changes, which DEPS follows.

    The changed cells are credited to `author`, or with None stay whose they were.
    """
    edited, enhanced = sentence.copy(), is_enhanced(sentence)
    for id in ids:
        word, new = edited.words[id - 1], result.words[id - 1]
        cells = changed_cells(word, new)
        move_arc(word, new.head, new.deprel, enhanced=enhanced)
        word.lemma, word.upos, word.xpos = new.lemma, new.upos, new.xpos
        word.feats, word.misc = new.feats, new.misc
        if author:
            # A word that is given a head keeps the relation that goes with it.
            word.credit([*cells, *ARC] if Cell.HEAD in cells else cells, author)
    follow_markers(sentence, edited, zip(sentence.words, edited.words, strict=True))
    keep_connected(sentence, edited)
    return edited


def rewrite_proposal(rules: Sequence[CompiledRule], sentence: Sentence) -> bool:
    """Apply rules, in place, to the model's cells, and say whether any changed.

    The cells stay the model's, and it is no surer of them than of those that they replace.
    """
    index, has_changed = SentenceIndex(basic_tree(sentence)), False
    for rule in rules:
        result = rewriting(rule, index, is_proposal=True)
        if result and result.groups:
            for group in result.groups:
                _take_proposed(sentence, {id: result.words[id - 1] for id in group})
            index, has_changed = SentenceIndex(basic_tree(sentence)), True
    return has_changed


def _take_proposed(sentence: Sentence, changed: dict[int, Word]) -> None:
    rated = [sentence.words[id - 1].confidence for id in changed]
    least_sure = min((each for each in rated if each is not None), default=None)
    for id, new in changed.items():
        word = sentence.words[id - 1]
        cells, confidences = changed_cells(word, new), word.confidences
        for each in cells:
            setattr(word, FIELDS[each], getattr(new, FIELDS[each]))
        word.credit(cells, Author.MODEL)
        word.confidences = confidences
        if Cell.HEAD in cells:
            word.confidence = least_sure


def goes_against_rules(knowledge: Knowledge, sentence: Sentence) -> bool:
    """Say whether the model's cells break a rule, as those of a proposal made before it may."""
    for match in avoided(knowledge, sentence):
        if any(Author.MODEL in sentence.words[id - 1].authors for id in match.words):
            return True
    rules = rules_for(knowledge, REWRITE)
    if not (rules and rewrite_proposal(rules, rewritten := sentence.copy())):
        return False
    return without_guesses(rewritten, knowledge.unannotated) != sentence
