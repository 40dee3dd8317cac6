"""This module puts stand-ins in the place of the private words in facts."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import (
    DictionaryEntry,
    Fact,
    Misspelling,
    SavedRule,
    kind_of,
)
from workbench.treebank.knowledge.rules.book import compile_rule
from workbench.treebank.knowledge.rules.text import with_stand_ins
from workbench.treebank.people import NAME_HINT
from workbench.treebank.sentence import Sentence, Word

_WORD = re.compile(r"[^\s|]+")
_ESCAPED_SIGN = re.compile(r"\\(\W)")
#: An expression that has only this much of a link matches anybody's.
_ANY_LINK = re.compile(r"(?:https?\??://|www\.)(?!\w)")


@dataclass(frozen=True, kw_only=True)
class FactHider:
    """It applies to each part of a fact whichever of these three ways of hiding suits it."""

    word: Callable[[str], str]
    text: Callable[[str], str]
    sentence: Callable[[Sentence], Sentence]

    def hide_all(self, facts: Iterable[Fact]) -> list[Fact]:
        """Hide the facts, leaving out those that then repeat another or say nothing."""
        hidden = {(kind_of(each), each): None for each in map(self.hide, facts) if each}
        return [fact for _, fact in hidden]

    def hide(self, fact: Fact) -> Fact | None:
        """Return the fact with stand-ins, or None if it is of no use without its private words."""
        if isinstance(fact, DictionaryEntry):
            form, lemma = self._hide_pair(fact.form, fact.lemma)
            return fact._replace(form=form, lemma=lemma)
        if isinstance(fact, Misspelling):
            hidden = Misspelling(*self._hide_pair(fact.form, fact.correct))
            return hidden if hidden == fact or hidden.form != hidden.correct else None
        if isinstance(fact, SavedRule):
            return self._hide_rule(fact)
        return fact

    def _hide_pair(self, first: str, second: str) -> tuple[str, str]:
        """Hide two spellings of one word. If either is private, the other would give it away."""
        hidden_first, hidden_second = self._hide_words(first), self._hide_words(second)
        if first and second:
            if hidden_first != first and hidden_second == second:
                return hidden_first, hidden_first
            if hidden_second != second and hidden_first == first:
                return hidden_second, hidden_second
        return hidden_first, hidden_second

    def _hide_words(self, words: str) -> str:
        if _WORD.fullmatch(words):
            return self.word(words)
        return _WORD.sub(lambda found: self.word(found[0]), self.text(words))

    def _hide_rule(self, rule: SavedRule) -> SavedRule | None:
        try:
            hidden = with_stand_ins(rule, self._hide_escaped, self.sentence)
            if (hidden.pattern, hidden.changes) != (rule.pattern, rule.changes):
                compile_rule(hidden)
        except WorkbenchError:
            return None
        return hidden

    def _hide_escaped(self, text: str) -> str:
        """Hide a piece of a rule, in which a backslash may stand before a link's full stops."""
        spelt = _ANY_LINK.sub("", _ESCAPED_SIGN.sub(r"\1", text))
        hidden = self._hide_words(spelt)
        return text if hidden == spelt else hidden


def sentences_naming_people(facts: Iterable[Fact]) -> Iterator[Sentence]:
    """Give sentences from which an anonymiser can learn the people whom these facts name."""
    for fact in facts:
        texts = list(fact)
        if isinstance(fact, SavedRule):
            yield from conllu.loads(fact.examples)
            texts.remove(fact.examples)
        for text in filter(NAME_HINT.search, texts):
            yield Sentence([Word(word) for word in text.replace('"', " ").split()])
