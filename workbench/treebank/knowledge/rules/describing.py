"""This module describes some words by traits, from which the user picks those that matter.

The traits that she ticks make a pattern, which she never has to type.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise
from string import ascii_uppercase

from workbench.errors import WorkbenchError
from workbench.treebank.edits.enhanced import is_enhanced
from workbench.treebank.search.names import searchable_field
from workbench.treebank.sentence import EMPTY, Sentence

MAX_SELECTED = 6
_BARE_VALUE = re.compile(r"[A-Za-z0-9]+(:[A-Za-z0-9]+)*")


class Aspect(Enum):
    """An aspect is a kind of trait. Its value is the title that the user sees."""

    FORM = "Form"
    LEMMA = "Lemma"
    TAG = "Tag"
    FEATURE = "Features"
    RELATION = "Relation"
    HEAD = "Head"
    ORDER = "Order"


@dataclass(frozen=True)
class Trait:
    """A trait is one thing that is true of the example, and that matches may have to share."""

    aspect: Aspect
    #: This is the ID of the word that has it, or 0 for the order of all the words.
    word: int
    title: str
    #: This is what the pattern says of it. A head and an order are written by `pattern` itself.
    test: str = ""
    #: A tag or a relation may be any of these.
    values: tuple[str, ...] = ()


IN_ORDER = Trait(Aspect.ORDER, 0, "In this order")
SIDE_BY_SIDE = Trait(Aspect.ORDER, 0, "Side by side")


@dataclass(frozen=True)
class RewritePart:
    """A part is one change of a rewrite, in plain words and as commands."""

    title: str
    commands: str


@dataclass
class Description:
    sentence: Sentence
    #: These words, in their order, may be nodes of the pattern.
    words: list[int]
    #: These always are. Any other is a node only while a ticked trait involves it.
    required: set[int]
    traits: list[Trait]
    #: These traits are ticked at first.
    suggested: set[Trait]
    #: These are the changes, if it describes a correction.
    parts: list[RewritePart] = field(default_factory=list)
    #: These words make the example that is kept with the rule.
    shown: set[int] = field(default_factory=set)
    #: If the suggested pattern also finds words that are right, this describes only the mistake.
    mistake: "Description | None" = None

    def name(self, word: int) -> str:
        return ascii_uppercase[self.words.index(word)]

    def nodes(self, ticked: Collection[Trait]) -> list[int]:
        involved = {trait.word for trait in ticked} | self.required
        heads = self.sentence.heads
        involved |= {heads[t.word - 1] or 0 for t in ticked if t.aspect is Aspect.HEAD}
        return [word for word in self.words if word in involved]

    def pattern(self, ticked: Collection[Trait]) -> str:
        nodes = self.nodes(ticked)
        chosen = [trait for trait in self.traits if trait in ticked]
        described = [self._clauses(word, [t for t in chosen if t.word == word]) for word in nodes]
        clauses = [node for node, _ in described] + [edge for _, edge in described if edge]
        for first, second in pairwise(nodes):
            if SIDE_BY_SIDE in ticked and second == first + 1:
                clauses.append(f"{self.name(first)} < {self.name(second)}")
            elif IN_ORDER in ticked:
                clauses.append(f"{self.name(first)} << {self.name(second)}")
        return f"pattern {{ {'; '.join(clauses)} }}"

    def _clauses(self, word: int, traits: Sequence[Trait]) -> tuple[str, str]:
        """Return the clause for a word's own fields, and that for its arc if it has one."""
        tests = [t.test for t in traits if t.aspect not in (Aspect.RELATION, Aspect.HEAD)]
        relation = next((t.test for t in traits if t.aspect is Aspect.RELATION), "")
        edge = ""
        if any(trait.aspect is Aspect.HEAD for trait in traits):
            # Where DEPS is filled, a bare arrow would find the enhanced edges too.
            label = relation or ("!enhanced" if is_enhanced(self.sentence) else "")
            head = self.name(self.sentence.words[word - 1].head or 0)
            edge = f"{head} {f'-[{label}]->' if label else '->'} {self.name(word)}"
        elif relation:
            tests.append(f"deprel={relation}")
        # Every word has a `textform`, and the node above the root has none.
        anything = "upos" if self.sentence.words[word - 1].upos != EMPTY else "textform"
        return f"{self.name(word)} [{', '.join(tests) or anything}]", edge

    def title(self, ticked: Collection[Trait]) -> str:
        """Return a name for the rule, for a user who does not care to think of one."""
        parts = []
        for word in self.nodes(ticked):
            titles = [t.title for t in self.traits if t in ticked and t.word == word]
            parts.append(titles[0] if titles else "any word")
        arcs = [t.title for t in self.traits if t in ticked and t.aspect is Aspect.RELATION]
        arcs = [arc for arc in dict.fromkeys(arcs) if arc not in parts]
        return " + ".join(parts) + (f" ({', '.join(arcs)})" if arcs else "")

    def suggest(self, word: int, *aspects: Aspect) -> None:
        self.suggested |= {t for t in self.traits if t.word == word and t.aspect in aspects}


def quoted(value: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", value) + '"'


def written(value: str) -> str:
    """Return a tag, a relation or a feature's value as a pattern spells it."""
    return value if _BARE_VALUE.fullmatch(value) and not value[0].isdigit() else quoted(value)


def feature_field(name: str) -> str | None:
    """Return Grew's name for a feature, or None if a pattern cannot name it."""
    spelt = name.replace("[", "__").removesuffix("]")
    try:
        is_sound = re.fullmatch(r"[A-Z]\w*", spelt) and searchable_field(spelt) == name
    except ValueError:
        return None
    return spelt if is_sound else None


def either(aspect: Aspect, word: int, values: Iterable[str]) -> Trait:
    """Return the trait of having one of these tags or relations."""
    listed = sorted(set(values))
    test = "|".join(map(written, listed))
    if aspect is Aspect.TAG:
        test = f"upos={test}"
    return Trait(aspect, word, " or ".join(listed), test, tuple(listed))


def described(
    sentence: Sentence, required: Collection[int], optional: Iterable[int]
) -> Description:
    """Return all the traits of these words, with none ticked."""
    words = sorted({*required, *optional})
    description = Description(sentence, words, set(required), [], set(), shown=set(required))
    description.traits = [trait for word in words for trait in _traits(description, word)]
    if len(words) > 1:
        description.traits.append(IN_ORDER)
    if any(second == first + 1 for first, second in pairwise(words)):
        description.traits.append(SIDE_BY_SIDE)
    return description


def _traits(description: Description, id: int) -> Iterator[Trait]:
    word = description.sentence.words[id - 1]
    yield Trait(Aspect.FORM, id, word.form, f"form={quoted(word.form)}")
    if word.lemma != EMPTY:
        yield Trait(Aspect.LEMMA, id, word.lemma, f"lemma={quoted(word.lemma)}")
    if word.upos != EMPTY:
        yield either(Aspect.TAG, id, [word.upos])
    for name, value in word.features.items():
        if spelt := feature_field(name):
            yield Trait(Aspect.FEATURE, id, f"{name}={value}", f"{spelt}={written(value)}")
    if word.deprel != EMPTY:
        yield either(Aspect.RELATION, id, [word.deprel])
    if word.head and word.head != id and word.head in description.words:
        yield Trait(Aspect.HEAD, id, f"depends on {description.name(word.head)}")


def heads_of(sentence: Sentence, words: Iterable[int]) -> set[int]:
    return {head for word in words if (head := sentence.words[word - 1].head)}


def describe(sentence: Sentence, selected: Collection[int]) -> Description:
    """Describe the selected words as they stand. Their heads are offered too."""
    if len(selected) > MAX_SELECTED:
        raise WorkbenchError(f"Select at most {MAX_SELECTED} words to find others like them.")
    description = described(sentence, selected, heads_of(sentence, selected))
    linked = [id for id in selected if sentence.words[id - 1].head in selected]
    for id in selected:
        word = sentence.words[id - 1]
        description.suggest(id, Aspect.FORM if word.upos == EMPTY else Aspect.TAG)
        if len(selected) == 1:
            description.suggest(id, Aspect.FORM if word.lemma == EMPTY else Aspect.LEMMA)
        if id in linked:
            description.suggest(id, Aspect.RELATION, Aspect.HEAD)
    if len(selected) > 1:
        description.suggested.add(IN_ORDER)
    if len(linked) < len(selected) - 1 and SIDE_BY_SIDE in description.traits:
        description.suggested.add(SIDE_BY_SIDE)
    return description
