"""Accepted examples that show how a word, or its construction, was annotated before."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from workbench.progress import Progress
from workbench.project.entry import Entry, Filter, Status
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.sentence import EMPTY, Sentence

#: Examples come from at most this many sentences: enough to show a treebank's habits, and few
#: enough to be found without a wait.
_SENTENCES = 300
_MARKER_TAGS = ("ADP", "SCONJ")


@dataclass(frozen=True)
class PrecedentWord:
    """A word of an accepted sentence, by its ID."""

    entry: Entry
    word: int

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
    return _grouped(_same_form(project, own_id, sentence, word, progress), lambda e: e.analysis)


def of_word(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> list[Precedent]:
    """Group the words with this form, in any letter case, by attachment, commonest first."""
    return _grouped(_same_form(project, own_id, sentence, word, progress))


def _same_form(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> Iterator[PrecedentWord]:
    form = sentence.words[word - 1].form.casefold()
    return (
        PrecedentWord(entry, number)
        for entry in _accepted(project, own_id, [form], progress)
        for number, other in enumerate(entry.sentence.words, 1)
        if other.form.casefold() == form
    )


def of_construction(
    project: Project, own_id: int, sentence: Sentence, word: int, progress: Progress
) -> list[Precedent]:
    wanted = Construction.of(sentence, word)
    cells = [*wanted.markers, wanted.upos.casefold()]
    return _grouped(
        PrecedentWord(entry, number)
        for entry in _accepted(project, own_id, cells, progress)
        for number, other in enumerate(entry.sentence.words, 1)
        if other.upos == wanted.upos and Construction.of(entry.sentence, number) == wanted
    )


def _accepted(
    project: Project, own_id: int, cells: list[str], progress: Progress
) -> Iterator[Entry]:
    """Yield the other accepted sentences that have all these cells somewhere."""
    found = 0
    for stored in project.scan(Filter(status=Status.ACCEPTED)):
        progress.check()
        text = stored.text.casefold()
        if stored.id != own_id and all(f"\t{cell}\t" in text for cell in cells):
            yield stored.entry()
            found += 1
            if found == _SENTENCES:
                return


def _grouped(
    examples: Iterator[PrecedentWord],
    key: Callable[[PrecedentWord], tuple[str, ...]] = lambda example: example.attachment,
) -> list[Precedent]:
    groups = defaultdict(list)
    for example in examples:
        groups[key(example)].append(example)
    found = [Precedent(*each) for each in groups.items()]
    return sorted(found, key=lambda precedent: -len(precedent.examples))
