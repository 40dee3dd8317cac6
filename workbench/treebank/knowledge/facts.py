"""The kinds of fact that a user can state about her language, and `Knowledge`, which holds them.

Facts are plain values. Two that have the same fields are the same fact.
"""

import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, NamedTuple, TypeVar

from workbench.treebank.sentence import Cell
from workbench.treebank.unannotated import column_names


class WritingChoice(NamedTuple):
    """One thing about how the language is written, such as that a mark is a letter."""

    setting: str
    value: str


class Misspelling(NamedTuple):
    """`form` is written for `correct`. Either of them may hold spaces."""

    form: str
    correct: str


class DictionaryEntry(NamedTuple):
    """One analysis that a form, or any form of a lemma, may have. An empty field says nothing."""

    form: str = ""
    lemma: str = ""
    upos: str = ""
    feats: str = ""


class SavedRule(NamedTuple):
    """A named pattern, with what is to happen where it matches."""

    name: str
    #: This is "search", "check", "avoid" or "rewrite".
    use: str
    pattern: str
    #: A rewrite's changes, one on each line.
    changes: str = ""
    note: str = ""
    #: Example sentences, as CoNLL-U.
    examples: str = ""


Fact = WritingChoice | Misspelling | DictionaryEntry | SavedRule
#: Projects and models store facts under these names, which are also the fields of `Knowledge`.
KINDS: dict[str, type[Fact]] = {
    "writing": WritingChoice,
    "spellings": Misspelling,
    "dictionary": DictionaryEntry,
    "rules": SavedRule,
}
_KIND_NAMES = {fact_class: kind for kind, fact_class in KINDS.items()}

SomeFact = TypeVar("SomeFact", bound=Fact)
Derived = TypeVar("Derived")


class Facts(Generic[SomeFact]):
    """Facts of one kind, oldest first and each once. They never change."""

    def __init__(
        self, facts: Iterable[SomeFact] = (), prompted_by: Mapping[SomeFact, int] | None = None
    ) -> None:
        self._facts = dict.fromkeys(facts)
        #: In a project, a fact that was stated from a sentence has that sentence's id here.
        self.prompted_by: Mapping[SomeFact, int] = prompted_by or {}
        self._derived: dict[Hashable, Any] = {}

    def __iter__(self) -> Iterator[SomeFact]:
        return iter(self._facts)

    def __len__(self) -> int:
        return len(self._facts)

    def __contains__(self, fact: object) -> bool:
        return fact in self._facts

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy for another process works out its own indexes.
        return type(self), (list(self._facts), self.prompted_by)

    def without_those_from(self, sentences: Collection[int]) -> "Facts[SomeFact]":
        left_out = frozenset(id for id in self.prompted_by.values() if id in sentences)
        return self.derived(_without_those_from, left_out) if left_out else self

    def derived(self, build: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """Return `build(self, *arguments)`, such as an index, which is worked out only once."""
        key = (build, arguments)
        if key not in self._derived:
            self._derived[key] = build(self, *arguments)
        result: Derived = self._derived[key]
        return result


def _without_those_from(facts: Facts[SomeFact], sentences: frozenset[int]) -> Facts[SomeFact]:
    prompted_by = {fact: id for fact, id in facts.prompted_by.items() if id not in sentences}
    kept = (fact for fact in facts if facts.prompted_by.get(fact) not in sentences)
    return Facts(kept, prompted_by)


@dataclass(frozen=True, kw_only=True)
class Knowledge:
    """All that the user has said about a language. It binds every proposal, with no training."""

    #: The language's code, which is empty if it is not known.
    language: str = ""
    #: This is a key of `validation.SCHEMES`.
    scheme: str = "ud"
    #: The project does not annotate these columns, which are among LEMMA, XPOS and FEATS.
    unannotated: frozenset[Cell] = frozenset()
    writing: Facts[WritingChoice] = field(default_factory=Facts)
    spellings: Facts[Misspelling] = field(default_factory=Facts)
    dictionary: Facts[DictionaryEntry] = field(default_factory=Facts)
    rules: Facts[SavedRule] = field(default_factory=Facts)

    def __iter__(self) -> Iterator[Fact]:
        for kind in KINDS:
            yield from self.of_kind(kind)

    def __contains__(self, fact: Fact) -> bool:
        return fact in self.of_kind(kind_of(fact))

    def of_kind(self, kind: str) -> Facts[Any]:
        facts: Facts[Any] = getattr(self, kind)
        return facts

    def with_facts(self, added: Iterable[Fact]) -> "Knowledge":
        changed: dict[str, Any] = {
            kind: Facts([*self.of_kind(kind), *facts], self.of_kind(kind).prompted_by)
            for kind, facts in by_kind(added).items()
        }
        return replace(self, **changed)

    def with_only(self, facts: Iterable[Fact]) -> "Knowledge":
        """Return knowledge of the same language, scheme and columns, with only these facts."""
        bare = Knowledge(language=self.language, scheme=self.scheme, unannotated=self.unannotated)
        return bare.with_facts(facts)

    @property
    def digest(self) -> str:
        """Return a text that is the same whenever the language, scheme, columns and facts are."""
        digests = (self.of_kind(kind).derived(_digest) for kind in KINDS)
        return " ".join([self.language, self.scheme, *column_names(self.unannotated), *digests])

    @property
    def prompting_sentences(self) -> set[int]:
        """Return the ids of the sentences from which facts were stated."""
        return {id for kind in KINDS for id in self.of_kind(kind).prompted_by.values()}

    def without_those_from(self, sentences: Collection[int]) -> "Knowledge":
        """Leave out what was stated from these sentences, which would give their answers away."""
        left: dict[str, Any] = {
            kind: self.of_kind(kind).without_those_from(sentences) for kind in KINDS
        }
        return replace(self, **left)

    def rivals_of(self, fact: Fact) -> list[Fact]:
        """Return the facts that this one would replace, such as another rule of the same name.

        An entry of the dictionary has none, since a word may have several analyses.
        """
        if isinstance(fact, DictionaryEntry):
            return []
        alike = self.of_kind(kind_of(fact)).derived(_by_subject).get(subject_of(fact), ())
        return [other for other in alike if other != fact]


def subject_of(fact: Fact) -> str:
    """Return what a fact is about: its setting, its form or else its lemma, or its name."""
    return fact[0] or fact[1]


def _digest(facts: Facts[Any]) -> str:
    text = "\n".join(map("\0".join, facts))
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


def _by_subject(facts: Facts[Any]) -> dict[str, list[Fact]]:
    found: dict[str, list[Fact]] = {}
    for fact in facts:
        found.setdefault(subject_of(fact), []).append(fact)
    return found


NO_KNOWLEDGE = Knowledge()


def kind_of(fact: Fact) -> str:
    return _KIND_NAMES[type(fact)]


def by_kind(facts: Iterable[Fact]) -> dict[str, list[Fact]]:
    """Sort facts under the names of their kinds. A kind that has none is left out."""
    found: dict[str, list[Fact]] = {}
    for fact in facts:
        found.setdefault(kind_of(fact), []).append(fact)
    return found


_NOUNS = {
    "writing": ("choice about writing", "choices about writing"),
    "spellings": ("spelling", "spellings"),
    "dictionary": ("dictionary entry", "dictionary entries"),
    "rules": ("rule", "rules"),
}


def counted_facts(kind: str, number: int) -> str:
    one, several = _NOUNS[kind]
    return f"{number:,} {one if number == 1 else several}"


def describe_facts(facts: Iterable[Fact]) -> str:
    """Count facts in words, such as "2 spellings and 1 rule"."""
    found = by_kind(facts)
    counts = [counted_facts(kind, len(found[kind])) for kind in KINDS if kind in found]
    if len(counts) < 2:
        return counts[0] if counts else "nothing"
    return f"{', '.join(counts[:-1])} and {counts[-1]}"
