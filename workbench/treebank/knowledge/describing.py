"""These functions put a fact into one line, for a list that holds facts of several kinds."""

from workbench.treebank.knowledge.facts import (
    DictionaryEntry,
    Fact,
    Misspelling,
    SavedRule,
    kind_of,
)
from workbench.treebank.text.direction import is_rtl, isolate

_NOUNS = {
    "writing": "a choice about writing",
    "spellings": "a spelling",
    "dictionary": "a dictionary entry",
    "rules": "a rule",
}


def noun_for(fact: Fact) -> str:
    return _NOUNS[kind_of(fact)]


def fact_in_words(fact: Fact) -> str:
    if isinstance(fact, Misspelling):
        return f"{_word(fact.form)} is {_word(fact.correct)}"
    if isinstance(fact, DictionaryEntry):
        lemma = f"lemma {_word(fact.lemma)}" if fact.lemma else ""
        return ", ".join(filter(None, (_word(fact.form), lemma, fact.upos, fact.feats)))
    if isinstance(fact, SavedRule):
        parts = [f"{_word(fact.name)} ({fact.use}):", fact.pattern, fact.changes, fact.note]
        return " ".join(" ".join(parts).split())
    return f"{fact.setting}: {fact.value}"


def _word(text: str) -> str:
    """Keep a right-to-left word from drawing its neighbours into its own order."""
    return isolate(text) if is_rtl(text) else text
