"""The forms of the pool that no tree and no entry knows, with the commonest first."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.annotation.spellings.likely import Speller, WordCounts, difference
from workbench.progress import Progress
from workbench.project.db.rows import Stored
from workbench.project.entry import Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.respelling import respelt
from workbench.treebank.knowledge.spellings import Spellings, dictionary_words, plain_letters
from workbench.treebank.knowledge.writing import Writing, writing_of
from workbench.treebank.sentence import TYPO
from workbench.treebank.text.letters import POINTS, RARE_POINTS
from workbench.treebank.text.tokens import token_class

#: So many of the commonest unknown forms are listed at a time.
MOST_LISTED = 1000
#: The neighbours of words are counted in at most so many sentences of each kind.
_SENTENCES_WITH_PAIRS = 10_000
#: An example shows so many words on each side of the form.
_CONTEXT = 4
#: Dev and test trees are left out, since what they teach would help the model with its own test.
_TREES = (
    Filter(split=(Split.TRAIN, Split.POOL), status=Status.ACCEPTED),
    Filter(split=Split.BORROWED),
)
_POOL = Filter(split=Split.POOL, status=(Status.RAW, Status.AUTOMATIC, Status.IN_PROGRESS))
_UNPOINTED = str.maketrans("", "", POINTS + RARE_POINTS)
_FORM = re.compile(r"^\d+\t([^\t]+)\t", re.MULTILINE)
#: This finds the form of a multiword token, or those of two words with no space between them.
_JOINED_FORMS = re.compile(
    r"^\d+-\d+\t([^\t]+)|^\d+\t([^\W\d]+)\t.*SpaceAfter=No.*\n(?=\d+\t([^\W\d]+)\t)", re.MULTILINE
)


class UnknownForm(NamedTuple):
    form: str
    times: int
    #: These are the likely right spellings, best first.
    likely: list[str]
    #: This says how the form departs from the first of them.
    difference: str
    example: str


def unknown_forms(
    project: Project, knowledge: Knowledge, spellings: Spellings, progress: Progress
) -> list[UnknownForm]:
    """List the commonest unknown forms. `spellings` are those in force, which settle a form too."""
    right = _right_words(project, knowledge, progress)
    pool, first_seen = WordCounts(), dict[str, list[str]]()
    for number, stored in enumerate(project.scan(_POOL)):
        progress.check()
        forms = [plain_letters(form) for form in _written_forms(stored)]
        pool.add(forms, with_pairs=number < _SENTENCES_WITH_PAIRS)
        for form in forms:
            first_seen.setdefault(form, forms)
    writing = writing_of(knowledge)
    speller = Speller(right, pool, writing)
    found = []
    for form, times in _unknown(pool, right, writing):
        progress.check()
        if not spellings.of(form):
            likely = [each for each in speller.suggestions(form) if _is_right(each, spellings)]
            differs = difference(form, likely[0]) if likely else ""
            found.append(
                UnknownForm(form, times, likely, differs, _example(form, first_seen[form]))
            )
            if len(found) == MOST_LISTED:
                break
    return found


def _written_forms(stored: Stored) -> list[str]:
    if stored.layout:
        return list(stored.entry().sentence.forms)
    return _FORM.findall(stored.text)


def _right_words(project: Project, knowledge: Knowledge, progress: Progress) -> WordCounts:
    right = WordCounts()
    for trees in _TREES:
        for number, stored in enumerate(project.scan(trees)):
            progress.check()
            if any(mark in stored.text for mark in ("Correct", TYPO, "goeswith")):
                forms = list(respelt(stored.entry().sentence).forms)
            else:
                forms = _written_forms(stored)
                # The pool may still have in one piece what the trees divide, such as "gonna".
                right.words.update(map("".join, _JOINED_FORMS.findall(stored.text)))
            right.add(list(map(plain_letters, forms)), with_pairs=number < _SENTENCES_WITH_PAIRS)
    right.words.update(knowledge.dictionary.derived(dictionary_words))
    for entry in knowledge.spellings:
        right.add(entry.correct.split())
    return right


def _unknown(pool: WordCounts, right: WordCounts, writing: Writing) -> Iterator[tuple[str, int]]:
    """Yield the forms that differ from every right word by more than capitals and vowel points."""
    known = {writing.lower(word).translate(_UNPOINTED) for word in right.words}
    for form, times in pool.words.most_common():
        if _is_word(form) and writing.lower(form).translate(_UNPOINTED) not in known:
            yield form, times


def _is_word(form: str) -> bool:
    return form[0].isalpha() and not any(map(str.isdigit, form)) and not token_class(form)


def _is_right(correct: str, spellings: Spellings) -> bool:
    """Say whether none of these words is itself known to be misspelt."""
    entries = filter(None, map(spellings.of, correct.split(" ")))
    return all(entry.form == entry.correct for entry in entries)


def _example(form: str, forms: list[str]) -> str:
    place = forms.index(form)
    start, end = max(place - _CONTEXT, 0), place + _CONTEXT + 1
    words = ["…"] if start else []
    words += forms[start:end]
    if end < len(forms):
        words.append("…")
    return " ".join(words)
