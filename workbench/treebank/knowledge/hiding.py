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
from workbench.treebank.people import NAME_HINT
from workbench.treebank.sentence import Sentence, Word

#: These are the parts of a pattern or of its changes that may spell a word.
_SPELLING = re.compile(
    r"""(?P<expression> re"(?:[^"\\\n]|\\.)*" | /(?:[^/\\\n]|\\.)+/i? )
      | "(?P<quoted> (?:[^"\\\n]|\\.)* )"
      | %(?P<comment> .* )
      | (?P<bare> (?<=[=|>]) \ * \w+ (?![\w.:]) )""",
    re.VERBOSE,
)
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
        """Return the fact with stand-ins, or None if it says nothing without its private words."""
        if isinstance(fact, DictionaryEntry):
            form, lemma = self._hide_pair(fact.form, fact.lemma)
            return fact._replace(form=form, lemma=lemma)
        if isinstance(fact, Misspelling):
            form, correct = self._hide_pair(fact.form, fact.correct)
            return Misspelling(form, correct) if form != correct else None
        if isinstance(fact, SavedRule):
            return fact._replace(
                name=self.text(fact.name),
                pattern=_SPELLING.sub(self._hide_spelling, fact.pattern),
                changes=_SPELLING.sub(self._hide_spelling, fact.changes),
                note=self.text(fact.note),
                examples=self._hide_examples(fact.examples),
            )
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
        if " " not in words:
            return words and self.word(words)
        return " ".join(word and self.word(word) for word in self.text(words).split(" "))

    def _hide_spelling(self, found: re.Match[str]) -> str:
        if found["comment"] is not None:
            return f"%{self.text(found['comment'])}"
        if found["expression"]:
            body = found[0].removeprefix("re").removesuffix("i")[1:-1]
            spelt = _ANY_LINK.sub("", _ESCAPED_SIGN.sub(r"\1", body))
            hidden = "|".join(map(self._hide_words, self.text(spelt).split("|")))
        else:
            spelt = _ESCAPED_SIGN.sub(r"\1", found["quoted"] or found["bare"] or "").strip()
            hidden = self._hide_words(spelt)
        if hidden == spelt:
            return found[0]
        return '"' + re.sub(r'(["\\])', r"\\\1", hidden) + '"'

    def _hide_examples(self, examples: str) -> str:
        sentences = examples_in(examples)
        hidden = [self.sentence(sentence) for sentence in sentences]
        return examples if sentences and hidden == sentences else conllu.dumps(hidden)


def examples_in(examples: str) -> list[Sentence]:
    """Read a rule's examples. What cannot be read cannot be hidden either, so it is left out."""
    try:
        return conllu.loads(examples)
    except WorkbenchError:
        return []


def sentences_naming_people(facts: Iterable[Fact]) -> Iterator[Sentence]:
    """Give sentences from which an anonymiser can learn the people whom these facts name."""
    for fact in facts:
        texts = list(fact)
        if isinstance(fact, SavedRule):
            yield from examples_in(fact.examples)
            texts.remove(fact.examples)
        for text in filter(NAME_HINT.search, texts):
            yield Sentence([Word(word) for word in text.replace('"', " ").split()])
