"""This module applies rewrites because the user asks, to cells that are anyone's."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from workbench.treebank.knowledge.facts import SavedRule
from workbench.treebank.knowledge.rules.book import CompiledRule, basic_tree, compile_rule
from workbench.treebank.knowledge.rules.rewriting import (
    Rewriting,
    changed_cells,
    rewriting,
    with_changes,
)
from workbench.treebank.search.replace import SEPARATOR, WordChange, side_effects
from workbench.treebank.search.sieve import SentenceIndex
from workbench.treebank.sentence import ARC, EMPTY, FIELDS, Author, Cell, Sentence, pairs
from workbench.treebank.tree import tree_fault
from workbench.wording import counted


def rewriting_of(rule: CompiledRule, sentence: Sentence) -> Rewriting | None:
    return rewriting(rule, SentenceIndex(basic_tree(sentence)))


def rewritten_by_hand(rule: SavedRule, sentence: Sentence) -> Sentence:
    """Return the sentence as if the user had made the rule's changes herself."""
    return RuleChange(compile_rule(rule)).apply(sentence, ())[0]


@dataclass(frozen=True)
class RuleChange:
    """This puts a rewrite through the preview of a bulk change.

    The words whose changes belong together make one row, which goes by the first of them.
    """

    rule: CompiledRule
    unit = "place"
    columns: frozenset[str] = frozenset(FIELDS)

    @property
    def title(self) -> str:
        return f"Apply “{self.rule.saved.name}” in"

    def apply(
        self, sentence: Sentence, matches: Iterable[tuple[int, ...]], spared: Collection[int] = ()
    ) -> tuple[Sentence, list[WordChange]]:
        """Do as `Replacement.apply` does. The rule finds its own matches, as they come and go."""
        result = rewriting_of(self.rule, sentence)
        if result is None:
            return sentence, []
        groups = [group for group in result.groups if min(group) not in spared]
        edited = with_changes(sentence, result, set().union(*groups), Author.PERSON)
        is_broken = edited.heads != sentence.heads and tree_fault(edited.heads)
        obstacle = "the result would not be a tree" if is_broken else ""
        changes = []
        for group in groups:
            alone = with_changes(sentence, result, group, author=None)
            before, after = differences(sentence, alone, group)
            effects = side_effects(sentence, alone, min(group))
            others = tuple(sorted(group)[1:])
            changes.append(WordChange(min(group), before, after, obstacle, effects, others=others))
        for words, reason in result.refusals:
            first, *rest = sorted(words) or [1]
            if first not in spared and first not in map(min, groups):
                changes.append(WordChange(first, "", "", reason, others=tuple(rest)))
        return edited, changes


def differences(old: Sentence, new: Sentence, ids: Collection[int]) -> tuple[str, str]:
    """Return the values in which these words differ, as they were and as they become."""
    # With several words, the numbers of their heads would crowd out the rest.
    before = [_differing(old, new, id, with_head=len(ids) == 1) for id in sorted(ids)]
    after = [_differing(new, old, id, with_head=len(ids) == 1) for id in sorted(ids)]
    return SEPARATOR.join(before), SEPARATOR.join(after)


def _differing(sentence: Sentence, other: Sentence, id: int, *, with_head: bool) -> str:
    """Return those of a word's values that it does not have in the other sentence."""
    word, twin = sentence.words[id - 1], other.words[id - 1]
    cells = changed_cells(word, twin)
    shown = [getattr(word, FIELDS[each]) for each in cells if each not in (Cell.FEATS, *ARC)]
    for own, theirs in ((word.feats, twin.feats), (word.misc, twin.misc)):
        known = pairs(theirs)
        shown += [
            f"{name}={value}" for name, value in pairs(own).items() if known.get(name) != value
        ]
    if with_head and Cell.HEAD in cells and word.head:
        shown.append(f"{word.deprel} of {word.head}")
    elif not set(ARC).isdisjoint(cells):
        shown.append(word.deprel)
    return " ".join(shown) or EMPTY


@dataclass
class RewriteRun:
    """It applies rules, in their order, to one sentence after another, and keeps the count."""

    rules: Sequence[CompiledRule]
    #: The changed cells are credited to this author, or with None stay whose they were.
    author: Author | None = None
    trees_changed: int = 0
    #: These map the place of a rule to the number of places that it changed, and to the sentences
    #: in which it left a match alone, each with the reason.
    _places: dict[int, int] = field(default_factory=dict)
    _refused: dict[int, list[str]] = field(default_factory=dict)

    def rewritten(self, sentence: Sentence, where: str) -> Sentence:
        """Return a changed copy, or else the sentence itself. `where` names it in the report."""
        original, index = sentence, SentenceIndex(basic_tree(sentence))
        for number, rule in enumerate(self.rules):
            if not (result := rewriting(rule, index)):
                continue
            for refusal in result.refusals:
                self._refused.setdefault(number, []).append(f"{where}: {refusal.reason}")
            if result.groups:
                self._places[number] = self._places.get(number, 0) + len(result.groups)
                sentence = with_changes(sentence, result, result.changed, self.author)
                index = SentenceIndex(basic_tree(sentence))
        self.trees_changed += sentence is not original
        return sentence

    def report(self) -> Iterator[str]:
        for number, rule in enumerate(self.rules):
            line = f"{rule.saved.name}: {counted(self._places.get(number, 0), 'place')}."
            if refused := self._refused.get(number):
                line += f" Left alone: {len(refused):,} (the first at {refused[0]})."
            yield line
