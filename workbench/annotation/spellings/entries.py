"""Stating and withdrawing spelling entries, each time as one undoable step."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from workbench.project.entry import Change
from workbench.project.project import Project
from workbench.treebank.edits.typos import lacks_space, whole_words
from workbench.treebank.edits.values import set_misc
from workbench.treebank.knowledge.facts import Knowledge, Misspelling
from workbench.treebank.knowledge.marked import are_letters, is_proposed, marked_in
from workbench.treebank.knowledge.spellings import Spellings, checked_misspelling, in_plain_letters
from workbench.treebank.sentence import CORRECT_SPACE, Author, Cell, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model


class ListedSpelling(NamedTuple):
    form: str
    correct: str
    #: This is true if a model took it from the marks in trees, and the user did not state it.
    is_learnt: bool = False


def spellings_in_force(knowledge: Knowledge, model: "Model | None") -> Spellings:
    """Return the user's entries, with those that the model has learnt if there is one."""
    if model is None:
        return Spellings(knowledge)
    from workbench.models.steps.spellings import known_spellings

    return known_spellings(model.steps, knowledge)


def listed_spellings(knowledge: Knowledge, model: "Model | None") -> list[ListedSpelling]:
    """List the user's entries, newest first, and then those from trees."""
    stated = {entry.form: ListedSpelling(*entry) for entry in knowledge.spellings}
    learnt = spellings_in_force(knowledge, model).learnt()
    return [
        *reversed(stated.values()),
        *(ListedSpelling(each.form, each.correct, is_learnt=True) for each in learnt),
    ]


def entries_for(project: Project, *forms: str) -> list[Misspelling]:
    return [entry for entry in project.knowledge.current().spellings if entry.form in forms]


def state_spelling(project: Project, form: str, correct: str, replacing: str = "") -> Change:
    """Say what a form is written for, in place of any entry for it or for the form `replacing`."""
    entry = checked_misspelling(form, correct)
    label = "Accept a spelling" if entry.form == entry.correct else "Add a spelling"
    return project.commit(
        label, stated=[entry], withdrawn=entries_for(project, entry.form, replacing)
    )


def remove_spelling(project: Project, listed: ListedSpelling, model: "Model | None") -> Change:
    """Stop correcting a form. If the trees would still have it corrected, it is declared right."""
    is_in_trees = spellings_in_force(Knowledge(), model).of(listed.form)
    stated: Sequence[Misspelling] = ()
    if is_in_trees and listed.form != listed.correct:
        stated = [Misspelling(listed.form, listed.form)]
    withdrawn = entries_for(project, listed.form)
    return project.commit("Remove a spelling", stated=stated, withdrawn=withdrawn)


class SpellingOffer(NamedTuple):
    """An entry that a correction could become."""

    entry: Misspelling
    #: This is the sentence with the marks that the entry implies, such as those of missing spaces.
    sentence: Sentence


def offered_spelling(sentence: Sentence, word: int, knowledge: Knowledge) -> SpellingOffer | None:
    """Return the entry that the user's correction of this word would make, unless she has it."""
    marked = _with_missing_spaces(sentence, word)
    for found in marked_in(marked):
        if word - 1 in found.places and not is_proposed(marked, found.places):
            spellings, entry = Spellings(knowledge), in_plain_letters(found.entry)
            if spellings.of(found.entry.form):
                # An entry for the very letters of the post would hide one in ordinary letters.
                entry = entry._replace(form=found.entry.form)
            stated = spellings.of(entry.form)
            if not (stated and stated.correct == entry.correct):
                return SpellingOffer(entry, marked)
    return None


def _with_missing_spaces(sentence: Sentence, word: int) -> Sentence:
    """Mark the spaces as missing where the user has split the token that this word was part of."""
    words = sentence.words
    # In a script without spaces, no split shows that one is missing.
    if not any(row.space_after for row in words[:-1]) and len(words) > 3:
        return sentence
    inside = {n for token in sentence.multiword_tokens for n in range(token.first, token.last + 1)}

    def is_her_cut(place: int) -> bool:
        both = words[place : place + 2]
        return (
            place >= 0
            and are_letters(both)
            and not both[0].space_after
            and place + 1 not in inside
            and all(row.authors[Cell.SPLIT] == Author.PERSON for row in both)
        )

    (whole,) = (each for each in whole_words(sentence) if word - 1 in each)
    first, last = whole[0], whole[-1]
    while is_her_cut(first - 1):
        first -= 1
    while is_her_cut(last):
        last += 1
    unmarked = [n for n in range(first, last) if is_her_cut(n) and not lacks_space(words[n])]
    if not unmarked:
        return sentence
    marked = sentence.copy()
    for place in unmarked:
        set_misc(marked.words[place], CORRECT_SPACE, "Yes")
    return marked
