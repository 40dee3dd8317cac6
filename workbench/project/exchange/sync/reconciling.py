"""What an entry becomes when the file that it came from has changed."""

from collections.abc import Collection
from dataclasses import replace

from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.sync.hiding import revealed
from workbench.project.exchange.sync.ownership import OwnWork, has_unsaved_work, unmarked
from workbench.project.exchange.sync.texts import as_text
from workbench.treebank import gold, provenance
from workbench.treebank.edits.typos import misc_marks
from workbench.treebank.layers import has_persons_cell
from workbench.treebank.merging import Clash, cell_changes, choose_words, merge
from workbench.treebank.sentence import FIELDS, TAGS, Author, Cell, Sentence

_MARKED = Clash("", "the tree", "accepted", "marked as a model's")
_BARE = Clash("", "the tree", "accepted", "missing")


def reconcile(
    entry: Entry,
    base: Sentence | None,
    theirs: Sentence,
    own: OwnWork,
    chosen: Collection[Clash] = (),
) -> tuple[Entry, list[Clash]]:
    """Merge the changes from `base` to `theirs` into the entry. Return it, and any clashes.

    It never makes gold of an entry that is not: see `as_gold`.
    """
    theirs = revealed(entry.sentence, theirs)
    base = base and revealed(entry.sentence, base)
    if base and as_text(base) == as_text(theirs):
        return entry, []
    taken = _taken_whole(entry, theirs)
    if clash := _in_place_of_gold(entry, theirs):
        return (taken if clash in chosen else entry), [clash]
    is_unsaved = has_unsaved_work(entry, base)
    taken_over = _still_checked(entry, taken)
    if not (is_unsaved or own):
        return taken_over, []
    old, ours = base and unmarked(base), unmarked(entry.sentence)
    combine = choose_words if base and _brings_back_words(entry, base, theirs, own) else merge
    merged = combine(old, ours, unmarked(taken.sentence), chosen, own.places)
    if not merged.clashes and (not is_unsaved or as_text(merged.sentence) == as_text(theirs)):
        return taken_over, []
    status = entry.status
    if status == Status.ACCEPTED and gold.usable(merged.sentence, gold.Use.IMPORT):
        provenance.vouch(merged.sentence)
    elif status == Status.ACCEPTED or (status == Status.RAW and _has_arcs(merged.sentence)):
        status = Status.IN_PROGRESS
    return replace(entry, sentence=merged.sentence, status=status), merged.clashes


def as_gold(entry: Entry, split: Split) -> Entry:
    """Return the entry as accepted and in that set, or unchanged if its tree is unfinished."""
    arrived = as_entry(unmarked(entry.sentence), split)
    if arrived.status != Status.ACCEPTED:
        return entry
    return replace(entry, sentence=arrived.sentence, status=arrived.status, split=split)


def _taken_whole(entry: Entry, theirs: Sentence) -> Entry:
    """Return the entry with their sentence in place of its own.

    Their finished tree counts as accepted only if the entry was accepted before.
    """
    is_finished = gold.usable(theirs, gold.Use.IMPORT) is not None
    was_begun = entry.status == Status.IN_PROGRESS and entry.split != Split.POOL
    if entry.status == Status.ACCEPTED or was_begun:
        arrived = as_entry(theirs.copy(), Split.TRAIN)
    else:
        arrived = as_entry(theirs.copy(), Split.POOL if is_finished else entry.split)
    keeps_status = entry.status == Status.SKIPPED or (is_finished and was_begun)
    status = entry.status if keeps_status else arrived.status
    return replace(entry, sentence=arrived.sentence, status=status)


def _still_checked(entry: Entry, taken: Entry) -> Entry:
    """Return `taken`, with the words and tags that the user had checked and that it leaves alone.

    Confirming a cell changes no text, so comparing texts does not show that work.
    """
    is_begun = entry.status == Status.IN_PROGRESS and taken.status != Status.ACCEPTED
    if not (is_begun and entry.sentence.is_split_like(taken.sentence)):
        return taken
    sentence = taken.sentence.copy()
    for ours, word in zip(entry.sentence.words, sentence.words, strict=True):
        for cell in (Cell.SPLIT, *TAGS):
            is_same = getattr(ours, FIELDS[cell]) == getattr(word, FIELDS[cell])
            if is_same and ours.authors[cell] == Author.PERSON:
                word.credit([cell], Author.PERSON)
        if ours.marked_by == Author.PERSON and misc_marks(ours) == misc_marks(word):
            word.marked_by = Author.PERSON
    status = Status.IN_PROGRESS if has_persons_cell(sentence) else taken.status
    return replace(taken, sentence=sentence, status=status)


def _in_place_of_gold(entry: Entry, theirs: Sentence) -> Clash | None:
    """Return a clash if a model's tree, or a sentence with no arcs, would replace a gold tree."""
    if entry.status != Status.ACCEPTED:
        return None
    if gold.is_marked(theirs):
        return _MARKED
    return None if _has_arcs(theirs) else _BARE


def _brings_back_words(entry: Entry, base: Sentence, theirs: Sentence, own: OwnWork) -> bool:
    """Return whether their version restores a word that the user deleted, split or joined."""
    if not own.lost_forms or theirs.forms in (base.forms, entry.sentence.forms):
        return False
    new = cell_changes(base, theirs).places
    forms = {form for id, form in enumerate(theirs.forms, 1) if (str(id), "FORM") in new}
    return bool(forms & own.lost_forms)


def _has_arcs(sentence: Sentence) -> bool:
    return set(sentence.heads) != {None}
