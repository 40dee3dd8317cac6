"""The tags of the borrowed trees that a new entry would forbid, and which of them to keep.

An entry forbids whatever it does not allow. That is wanted if the user departs from the borrowed
treebank's convention, but not if she has merely met one of two words that are spelt alike.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from workbench.annotation.dictionary.disagreements import analyses_in, as_word
from workbench.progress import Progress
from workbench.project.entry import Filter, Split
from workbench.project.project import Project
from workbench.treebank.knowledge.dictionary import DictionaryIndex
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.knowledge.writing import Writing
from workbench.treebank.sentence import EMPTY

#: A reading with less than this share of a word's occurrences is taken for an annotator's slip.
_LEAST_SHARE = 0.05


class BorrowedReadings(NamedTuple):
    #: These entries go on allowing the readings that are other words than hers.
    kept: list[DictionaryEntry]
    #: The borrowed trees give her word these tags, which will no longer be proposed.
    overruled: list[str]


def borrowed_readings(
    project: Project,
    entries: Iterable[DictionaryEntry],
    before: DictionaryIndex,
    after: DictionaryIndex,
    writing: Writing,
    progress: Progress,
) -> BorrowedReadings:
    """Sort the other tags that the borrowed trees give to the forms or lemmas of these entries.

    One is kept if it comes with another lemma, or if those trees use her tag for the word as well.
    """
    analyses = analyses_in(project, Filter(split=Split.BORROWED), progress)
    kept, overruled = [], []
    for entry in entries:
        alone = DictionaryIndex([entry], writing)
        readings: Counter[DictionaryEntry] = Counter()
        forbidden = set()
        for found, times in analyses.items():
            is_about = alone.of_form(found.form) or alone.of_lemma(found.lemma)
            if is_about and found.upos != EMPTY:
                lemma = "" if found.lemma == EMPTY else found.lemma
                reading = DictionaryEntry(entry.form, lemma, found.upos, "")
                readings[reading] += times
                word = as_word(found)
                if after.broken_by(word) and not before.broken_by(word):
                    forbidden.add(reading)
        least = _LEAST_SHARE * readings.total()
        usual = [reading for reading, times in readings.most_common() if times >= least]
        has_her_tag = any(reading.upos == entry.upos for reading in usual)
        for reading in usual:
            if reading in forbidden and reading.upos != entry.upos:
                lemmas = {writing.key(each.lemma) for each in (reading, entry) if each.lemma}
                if has_her_tag or len(lemmas) > 1:
                    kept.append(reading)
                else:
                    overruled.append(reading.upos)
    return BorrowedReadings(kept, list(dict.fromkeys(overruled)))
