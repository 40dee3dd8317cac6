"""The words of accepted trees that go against the dictionary."""

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.annotation.dictionary.entries import quoted
from workbench.progress import Progress
from workbench.project.db.rows import Stored
from workbench.project.entry import Filter, Status
from workbench.project.project import Project
from workbench.treebank.edits.noisy import intended
from workbench.treebank.edits.typos import GOES_WITH
from workbench.treebank.knowledge.dictionary import (
    Alternatives,
    DictionaryIndex,
    agrees,
    features_of,
)
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.sentence import Word

ACCEPTED = Filter(status=Status.ACCEPTED)
_ROW = re.compile(r"^([0-9]+)\t([^\t]*)\t([^\t]*)\t([^\t]*)\t[^\t]*\t([^\t]*)\t", re.M)


class Disagreement(NamedTuple):
    sentence_id: int
    word_id: int
    #: This is the word as the tree has it, in its right spelling.
    found: DictionaryEntry
    allowed: Alternatives
    #: This says what the tree has and what the dictionary allows, as far as they differ.
    difference: tuple[str, str]


def disagreements(
    project: Project, dictionary: DictionaryIndex, progress: Progress, trees: Filter = ACCEPTED
) -> Iterator[Disagreement]:
    """Yield the words of these trees that the dictionary does not allow, in corpus order."""

    @functools.cache
    def fault(*cells: str) -> tuple[DictionaryEntry, Alternatives, tuple[str, str]] | None:
        found = DictionaryEntry(*cells)
        allowed = dictionary.broken_by(as_word(found))
        return (found, allowed, _difference(found, allowed)) if allowed else None

    if not dictionary:
        return
    for stored in project.scan(trees):
        progress.check()
        for word_id, *cells in _words(stored):
            if found := fault(*cells):
                yield Disagreement(stored.id, int(word_id), *found)


def analyses_in(project: Project, trees: Filter, progress: Progress) -> Counter[DictionaryEntry]:
    """Count the words of these trees by their right spelling, lemma, tag and features."""
    counts: Counter[tuple[str, ...]] = Counter()
    for stored in project.scan(trees):
        progress.check()
        counts.update(row[1:] for row in _words(stored))
    return Counter({DictionaryEntry(*cells): times for cells, times in counts.items()})


def as_word(found: DictionaryEntry) -> Word:
    return Word(found.form, lemma=found.lemma, upos=found.upos, feats=found.feats)


def _difference(found: DictionaryEntry, allowed: Alternatives) -> tuple[str, str]:
    """Name the tag if that is at fault, or else the lemma, or else the features."""

    def either(values: Iterable[str]) -> str:
        return " or ".join(dict.fromkeys(values))

    with_tag = [entry for entry in allowed if entry.upos in ("", found.upos)]
    if not with_tag:
        return found.upos, either(entry.upos for entry in allowed)
    with_lemma = [entry for entry in with_tag if agrees(as_word(found), entry._replace(feats=""))]
    if not with_lemma:
        lemmas = either(quoted(entry.lemma) for entry in with_tag)
        return f"lemma {quoted(found.lemma)}", f"lemma {lemmas}"
    own = features_of(found.feats)
    lacking = [
        {name: value for name, value in features_of(entry.feats).items() if own.get(name) != value}
        for entry in with_lemma
    ]
    nearest = min(lacking, key=len)
    if not nearest:
        return found.feats, "no features"
    has = ", ".join(f"{name}={own[name]}" if name in own else f"no {name}" for name in nearest)
    return has, either(
        ", ".join(f"{name}={value}" for name, value in each.items())
        for each in lacking
        if each.keys() == nearest.keys()
    )


def _words(stored: Stored) -> list[tuple[str, ...]]:
    """Return each word's ID, right spelling, lemma, UPOS and FEATS. Most trees need no parsing."""
    if not (stored.layout or "CorrectForm=" in stored.text or GOES_WITH in stored.text):
        return _ROW.findall(stored.text)
    sentence = stored.entry().sentence
    return [
        (str(word_id), intended(sentence, word_id), word.lemma, word.upos, word.feats)
        for word_id, word in enumerate(sentence.words, 1)
        if word.deprel != GOES_WITH
    ]
