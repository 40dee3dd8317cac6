"""This module says where the user's rules bear on a tree: as problems, and as guidelines."""

from typing import NamedTuple

from workbench.treebank.knowledge.facts import Knowledge, SavedRule
from workbench.treebank.knowledge.rules.book import (
    AVOID,
    CHECK,
    REWRITE,
    SEARCH,
    TooCostly,
    basic_tree,
    matches_of,
    rules_for,
)
from workbench.treebank.knowledge.rules.rewriting import TOO_COSTLY, rewriting
from workbench.treebank.search.sieve import SentenceIndex
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.direction import is_rtl, isolate
from workbench.treebank.validation import Problem

#: The code of a rule's problems is this, followed by the rule's name.
CODE = "rule: "


def rule_problems(knowledge: Knowledge, sentence: Sentence) -> list[Problem]:
    """Return an error for each match of a check, and a warning for each of a rule to avoid."""
    problems = []
    for use, tree in ((CHECK, sentence), (AVOID, basic_tree(sentence))):
        if not (rules := rules_for(knowledge, use)):
            continue
        index = SentenceIndex(tree)
        for rule in rules:
            name = rule.saved.name
            try:
                matches = rule.matches(index)
            except TooCostly:
                message = f"Your rule “{name}” was not tried, since {TOO_COSTLY}."
                problems.append(Problem(None, message, CODE + name, is_error=False))
                continue
            for match in matches:
                subject = quoted_words(sentence, match.words)
                message = f"Your rule “{name}” is broken by {subject}."
                first_line = rule.saved.note.partition("\n")[0]
                problems.append(
                    Problem(
                        min(match.words, default=None),
                        f"{message} {first_line}".strip(),
                        CODE + name,
                        is_error=use == CHECK,
                    )
                )
    return problems


def quoted_words(sentence: Sentence, words: tuple[int, ...]) -> str:
    text = ""
    for id in sorted(words):
        gap = " " if id - 1 in words else " … "
        text += (gap if text else "") + sentence.words[id - 1].form
    if not text:
        return "this sentence"
    return f"“{isolate(text) if is_rtl(text) else text}”"


class Guideline(NamedTuple):
    """A rule that applies to a tree, with the words of each place at which it does."""

    rule: SavedRule
    places: list[tuple[int, ...]]


def is_guideline(rule: SavedRule) -> bool:
    """Say whether a rule has something to tell an annotator. A mere saved search has not."""
    return bool(rule.note or (rule.examples and rule.use != SEARCH))


def guidelines_for(knowledge: Knowledge, sentence: Sentence) -> list[Guideline]:
    """Return the rewrites that would change the tree, and the other guidelines that match it."""
    found: dict[SavedRule, list[tuple[int, ...]]] = {}
    basic = basic_tree(sentence)
    index = SentenceIndex(basic)
    for rule in rules_for(knowledge, REWRITE):
        if (result := rewriting(rule, index)) and result.groups:
            found[rule.saved] = [tuple(sorted(group)) for group in result.groups]
    for use, tree in ((CHECK, sentence), (AVOID, basic), (SEARCH, sentence)):
        rules = [each for each in rules_for(knowledge, use) if is_guideline(each.saved)]
        for match in matches_of(rules, tree):
            found.setdefault(match.rule, []).append(match.words)
    return [Guideline(rule, places) for rule, places in found.items()]
