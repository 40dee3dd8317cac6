"""Examples that show how a word, or its construction, was annotated before.

Those in the user's accepted trees come first, and those in borrowed trees are counted apart.
"""

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from workbench.annotation.words.occurrences import stored_forms
from workbench.models.spelling import SPELLING
from workbench.progress import Progress
from workbench.project.db.rows import Stored
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.noisy import intended
from workbench.treebank.knowledge.writing import writing_of
from workbench.treebank.sentence import EMPTY, Sentence

#: Examples come from at most this many of the user's sentences, and as many borrowed ones: enough
#: to show a treebank's habits, and few enough to be found without a wait.
_SENTENCES = 300
_MARKER_TAGS = ("ADP", "SCONJ")
_SOURCES = (Filter(status=Status.ACCEPTED), Filter(Split.BORROWED))


@dataclass(frozen=True)
class PrecedentWord:
    """A word of an accepted sentence, by its ID."""

    entry: Entry
    word: int

    @property
    def is_borrowed(self) -> bool:
        return self.entry.split == Split.BORROWED

    @property
    def analysis(self) -> WordAnalysis:
        return WordAnalysis.of(self.entry.sentence.words[self.word - 1])

    @property
    def attachment(self) -> tuple[str, str, str]:
        """Return the word's tag, its relation and its head's tag."""
        sentence = self.entry.sentence
        construction = Construction.of(sentence, self.word)
        return construction.upos, sentence.words[self.word - 1].deprel, construction.head_upos


@dataclass(frozen=True)
class Precedent:
    """One way in which a word or construction was annotated, and the words annotated so."""

    #: The examples have these cells in common: either an analysis or an attachment.
    cells: tuple[str, ...]
    examples: list[PrecedentWord]
    #: The examples are either all borrowed or all the user's own.
    is_borrowed: bool


@dataclass(frozen=True)
class Construction:
    """A word's tag, its head's tag, and the adpositions or subordinators that mark it."""

    upos: str
    head_upos: str
    markers: tuple[str, ...]

    @classmethod
    def of(cls, sentence: Sentence, word: int) -> "Construction":
        head = sentence.words[word - 1].head
        markers = [w.form for w in sentence.words if w.head == word and w.upos in _MARKER_TAGS]
        if head is None:
            head_upos = EMPTY
        elif head == 0:
            head_upos = "ROOT"
        else:
            head_upos = sentence.words[head - 1].upos
        return cls(
            upos=sentence.words[word - 1].upos,
            head_upos=head_upos,
            markers=tuple(form.casefold() for form in markers),
        )


def analyses_of_word(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> list[Precedent]:
    """Group the words with this form, in any letter case, by analysis, commonest first."""
    form, writing = sentence.words[word - 1].form, writing_of(project.knowledge.current())

    def analysis_of(example: PrecedentWord) -> WordAnalysis:
        analysis = example.analysis
        if not example.is_borrowed:
            return analysis
        # The other treebank's habits of spelling are not to enter the user's lemmas.
        return analysis._replace(lemma=writing.plain(SPELLING.plainer(analysis.lemma, form)))

    return _grouped(_same_form(project, own_id, sentence, word, progress), analysis_of)


def of_word(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> list[Precedent]:
    """Group the words with this form, in any letter case, by attachment, commonest first."""
    return _grouped(_same_form(project, own_id, sentence, word, progress))


def _same_form(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> Iterator[PrecedentWord]:
    writing = writing_of(project.knowledge.current())

    @functools.cache
    def key(form: str) -> str:
        """Some treebanks write a final letter inside a word, as in مےں, which is the same word."""
        return SPELLING.plainer(writing.key(form), form="")

    # A misspelt word was annotated before wherever its right spelling was, too.
    wanted = {key(sentence.words[word - 1].form), key(intended(sentence, word))}
    entries = _others(
        project,
        own_id,
        lambda stored: not wanted.isdisjoint(map(key, stored_forms(stored))),
        progress,
    )
    return (
        PrecedentWord(entry, number)
        for entry in entries
        for number, form in enumerate(entry.sentence.forms, 1)
        if key(form) in wanted
    )


def of_construction(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> list[Precedent]:
    wanted = Construction.of(sentence, word)

    def has_cells(stored: Stored) -> bool:
        if f"\t{wanted.upos}\t" not in stored.text:
            return False
        return set(wanted.markers) <= {form.casefold() for form in stored_forms(stored)}

    return _grouped(
        PrecedentWord(entry, number)
        for entry in _others(project, own_id, has_cells, progress)
        for number, other in enumerate(entry.sentence.words, 1)
        if other.upos == wanted.upos and Construction.of(entry.sentence, number) == wanted
    )


def _others(
    project: Project, own_id: int, is_wanted: Callable[[Stored], bool], progress: Progress
) -> Iterator[Entry]:
    """Yield the other accepted sentences that are wanted, and then the borrowed ones."""

    def wanted_in(source: Filter) -> Iterator[Entry]:
        for stored in project.scan(source):
            progress.check()
            if stored.id != own_id and is_wanted(stored):
                yield stored.entry()

    for source in _SOURCES:
        yield from islice(wanted_in(source), _SENTENCES)


def _grouped(
    examples: Iterator[PrecedentWord],
    key: Callable[[PrecedentWord], tuple[str, ...]] = lambda example: example.attachment,
) -> list[Precedent]:
    groups = defaultdict(list)
    for example in examples:
        groups[key(example), example.is_borrowed].append(example)
    found = [
        Precedent(cells, words, is_borrowed=is_borrowed)
        for (cells, is_borrowed), words in groups.items()
    ]
    return sorted(found, key=lambda precedent: (precedent.is_borrowed, -len(precedent.examples)))
