"""This module compiles saved rules, and finds their matches in one sentence."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.treebank.edits.enhanced import is_enhanced
from workbench.treebank.knowledge.facts import Facts, Knowledge, SavedRule
from workbench.treebank.knowledge.rules.commands import Command, parse_commands
from workbench.treebank.knowledge.writing import Writing, writing_of
from workbench.treebank.search.pattern import Pattern, Rows
from workbench.treebank.search.query import MAX_LENGTH, Query, compile_query
from workbench.treebank.search.sieve import SentenceIndex, Sieve
from workbench.treebank.sentence import EMPTY, ROOT, Sentence
from workbench.treebank.text import folding
from workbench.treebank.text.folding import Readings

SEARCH, CHECK, AVOID, REWRITE = "search", "check", "avoid", "rewrite"
#: This gives each use of a rule the name that the user sees.
USES = {SEARCH: "Search", CHECK: "Check", AVOID: "Avoid", REWRITE: "Rewrite"}
#: A rule is given up on a sentence after this many steps for each pair of its words, so that one
#: loose pattern cannot hold up every proposal. The total stays between the other two numbers.
_STEPS_PER_PAIR, _FEWEST_STEPS, _MOST_STEPS = 10, 10_000, 1_000_000


class TooCostly(Exception):
    """A rule has more ways to match a sentence than there is time to try."""


class Budget(Progress):
    """It counts the steps that one rule takes on one sentence."""

    def __init__(self, words: int) -> None:
        self._left = min(max(_STEPS_PER_PAIR * words**2, _FEWEST_STEPS), _MOST_STEPS)

    def check(self) -> None:
        self.spend(1)

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise TooCostly


class RuleMatch(NamedTuple):
    rule: SavedRule
    #: These are the IDs of the matched words, in the order in which the pattern names them.
    words: tuple[int, ...]


@dataclass(frozen=True)
class CompiledRule:
    saved: SavedRule
    query: Query
    commands: list[Command]
    #: Plain words have no sieve.
    sieve: Sieve | None

    def rows(self, index: SentenceIndex, budget: Budget) -> list[Rows]:
        """Return each match as `Pattern.find` does. This may raise TooCostly."""
        try:
            if self.sieve:
                return sorted(self.sieve.find(index, budget))
            return list(self.query.find(index.table, budget))
        except WorkbenchError:
            # A regular expression took too long, or a value that was compared is no number.
            raise TooCostly from None

    def words_of(self, rows: Rows) -> Rows:
        """Return the rows of a match's nodes, without its anchor and its edges."""
        return rows[1 : self._end_of_words]

    @functools.cached_property
    def _end_of_words(self) -> int | None:
        return len(self.query.names) + 1 if isinstance(self.query, Pattern) else None

    def matches(self, index: SentenceIndex) -> list[RuleMatch]:
        """Return one match for each set of words. This may raise TooCostly."""
        shifted = index.table.shifted_ids if index.sentence.empty_nodes else {}
        found: dict[frozenset[int], RuleMatch] = {}
        for rows in self.rows(index, Budget(index.size)):
            ids = [shifted.get(row, row) for row in self.words_of(rows)]
            words = tuple(id for id in ids if id > ROOT)
            found.setdefault(frozenset(words), RuleMatch(self.saved, words))
        return list(found.values())


@functools.lru_cache(2000)
def compile_rule(rule: SavedRule, readings: Readings = folding.readings) -> CompiledRule:
    """Return the rule ready to run, or raise WorkbenchError, which says what is wrong with it."""
    if rule.use not in USES:
        raise WorkbenchError(f"A rule's use is one of {', '.join(USES)}, not “{rule.use[:30]}”.")
    if len(rule.changes) > MAX_LENGTH:
        raise WorkbenchError(f"The changes are longer than the limit of {MAX_LENGTH:,} characters.")
    query = compile_query(rule.pattern, readings)
    commands = parse_commands(rule.changes, query)
    if rule.use == REWRITE and not isinstance(query, Pattern):
        raise WorkbenchError("A rewrite needs a pattern, not plain words.")
    if rule.use == REWRITE and not commands:
        raise WorkbenchError("A rewrite needs at least one change.")
    sieve = Sieve(query) if isinstance(query, Pattern) else None
    return CompiledRule(rule, query, commands, sieve)


def in_order(rules: Iterable[SavedRule]) -> list[SavedRule]:
    """Sort a project's rules by name, which is the order in which they are listed and applied."""
    return sorted(rules, key=lambda rule: (rule.name.casefold(), rule))


def rules_for(knowledge: Knowledge, use: str) -> list[CompiledRule]:
    """Return the rules that have this use, in order. One that cannot be compiled is left out."""
    if not knowledge.rules:
        return []
    return knowledge.rules.derived(_compiled, use, writing_of(knowledge))


def _compiled(rules: Facts[SavedRule], use: str, writing: Writing) -> list[CompiledRule]:
    compiled = []
    for rule in in_order(rules):
        if rule.use == use:
            try:
                compiled.append(compile_rule(rule, writing.readings))
            except WorkbenchError:
                # The Rules tab says what is wrong with it.
                continue
    return compiled


def basic_tree(sentence: Sentence) -> Sentence:
    """Return the sentence without DEPS and empty nodes. It is a copy only if it had any."""
    if not (sentence.empty_nodes or is_enhanced(sentence)):
        return sentence
    words = [replace(word, deps=EMPTY) for word in sentence.words]
    return replace(sentence, words=words, empty_nodes=[])


def matches_of(rules: Iterable[CompiledRule], sentence: Sentence) -> Iterator[RuleMatch]:
    """Give the matches of each rule in turn. A rule that is too costly here has none."""
    index = SentenceIndex(sentence)
    for rule in rules:
        try:
            yield from rule.matches(index)
        except TooCostly:
            continue


def avoided(knowledge: Knowledge, sentence: Sentence) -> list[RuleMatch]:
    """Return the matches, in the basic tree, of the rules that proposals must avoid."""
    rules = rules_for(knowledge, AVOID)
    return list(matches_of(rules, basic_tree(sentence))) if rules else []
