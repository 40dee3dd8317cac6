"""The work done in this project, which nothing from outside may remove or replace unasked."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from workbench.project.db import journal
from workbench.project.entry import Entry, Status
from workbench.project.exchange.sync.texts import as_text
from workbench.project.project import Project
from workbench.treebank import gold
from workbench.treebank.merging import COMMENT, Place, cell_changes
from workbench.treebank.sentence import EMPTY, FIELDS, OPEN, Author, Sentence, Word

# The steps of a sentence's present version and of those that it was made from, oldest first.
_CHAIN = """WITH RECURSIVE chain(version) AS (
        SELECT version FROM sentences WHERE id = ?
        UNION ALL SELECT previous FROM chain CROSS JOIN versions ON id = version
        WHERE previous NOT NULL)
    SELECT version, source, is_import, removed
    FROM chain CROSS JOIN versions ON versions.id = version
    CROSS JOIN steps ON steps.id = step ORDER BY version"""
_TOUCHED_HERE = """SELECT json_group_array(value) FROM json_each(:ids) WHERE EXISTS (
    SELECT 1 FROM versions CROSS JOIN steps ON steps.id = step
    WHERE sentence = value AND source != :folder AND (previous NOT NULL OR NOT is_import))"""
#: These comments are set by the workbench or follow from a sentence's place, so they are nobody's
#: work.
_PLACING = ("sent_id", "newdoc", "newpar", "workbench_")


@dataclass
class OwnWork:
    """What was given to a sentence here, whether or not it has been saved to the folder since."""

    #: The cells and comments, by their IDs in the present version.
    places: set[Place] = field(default_factory=set)
    #: The forms of the words that were deleted, split or joined.
    lost_forms: set[str] = field(default_factory=set)
    #: Whether the user put it back from the bin, or gave it its id.
    is_wanted: bool = False

    def __bool__(self) -> bool:
        return bool(self.places or self.lost_forms)


def own_work(project: Project, ids: Collection[int], for_import: bool) -> dict[int, OwnWork]:
    """Find what was done in this project to each of these sentences, leaving out untouched ones.

    During a sync, a change that an import made counts as work done here, since git could undo it.
    During an import (`for_import`), it does not.
    """
    touched = project.query_list(
        _TOUCHED_HERE, {"ids": json.dumps(list(ids)), "folder": journal.FOLDER}
    )
    return {id: _traced(project, id, for_import) for id in touched}


def brought_by_folder(project: Project) -> set[int]:
    """Return the ids of the sentences that first came from the synced folder."""
    return set(
        project.query_list(
            "SELECT json_group_array(id) FROM sentences"
            " WHERE origin IN (SELECT id FROM steps WHERE source = ?)",
            (journal.FOLDER,),
        )
    )


def _traced(project: Project, id: int, for_import: bool) -> OwnWork:
    chain = project.query(_CHAIN, (id,))
    stored = project.fetch([version for version, *_ in chain])
    work, before, was_removed = OwnWork(), None, False
    for (_, source, is_import, is_removed), each in zip(chain, stored, strict=True):
        after = each.entry().sentence
        if before is None:
            # The second half of a sentence that was split here begins as the user's work.
            work.places = set() if is_import else set(_vouched(after, {}))
        else:
            is_ours = source == "" or (source != journal.FOLDER and not for_import)
            _follow(work, before, after, is_ours)
            is_renamed = before.comment("sent_id") != after.comment("sent_id")
            if was_removed or is_renamed:
                work.is_wanted = is_ours
        before, was_removed = after, is_removed
    return work


def _follow(work: OwnWork, before: Sentence, after: Sentence, is_ours: bool) -> None:
    """Update `work`, in place, for one step of the sentence's history.

    Cells follow their words to new IDs. A changed cell becomes the user's if the step `is_ours`,
    and stops being hers if it is not.
    """
    changes = cell_changes(before, after)
    ids = changes.ids | {COMMENT: COMMENT}
    work.places = {(ids[row], column) for row, column in work.places if row in ids}
    work.places -= changes.places
    if not is_ours:
        work.lost_forms -= {form for row, form in _forms(after) if (row, "FORM") in changes.places}
        return
    work.places.update(place for place in changes.places if _is_given(after, place))
    earlier = {ids[str(id)]: word for id, word in enumerate(before.words, 1) if str(id) in ids}
    work.places.update(_vouched(after, earlier))
    # If a model split the sentence anew, the words that went are not the user's decision.
    if not all(word.authors[0] in OPEN for word in after.words):
        work.lost_forms |= changes.lost_forms


def _forms(sentence: Sentence) -> Iterator[tuple[str, str]]:
    return ((str(id), form) for id, form in enumerate(sentence.forms, 1))


def _is_given(sentence: Sentence, place: Place) -> bool:
    """Return whether someone chose a changed cell's value on purpose.

    A model's guess does not count, nor a value that follows from other changes, as `# text` does.
    """
    row, column = place
    if row == COMMENT:
        return not column.startswith(_PLACING) and column != "text"
    if not row.isdecimal():
        return True
    authors = sentence.words[int(row) - 1].authors
    # DEPS belongs to whoever gave the head, and SpaceAfter to whoever split the word.
    name = {"DEPS": "head", "MISC SpaceAfter": "form"}.get(column, column.lower())
    return name not in FIELDS or authors[FIELDS.index(name)] not in OPEN


def _vouched(sentence: Sentence, earlier: dict[str, Word]) -> Iterator[Place]:
    """Yield the filled cells whose author has become a person, as on accepting a proposal."""
    for id, word in enumerate(sentence.words, 1):
        was = earlier.get(str(id))
        for cell, name in enumerate(FIELDS):
            is_new = was is None or was.authors[cell] != Author.PERSON
            is_filled = getattr(word, name) not in (EMPTY, None)
            if is_new and is_filled and word.authors[cell] == Author.PERSON:
                yield str(id), name.upper()


def unmarked(sentence: Sentence) -> Sentence:
    bare = sentence.copy()
    gold.unmark(bare)
    return bare


def has_unsaved_work(entry: Entry, base: Sentence | None) -> bool:
    """Return whether the entry has work of the user's that `base` lacks. Guesses do not count."""
    if base is None:
        return True
    ours, old = unmarked(entry.sentence), unmarked(base)
    if entry.status == Status.ACCEPTED:
        return gold.is_marked(base) or as_text(ours) != as_text(old)
    if ours.forms != old.forms:
        return any(Author.PERSON in word.authors for word in ours.words)
    for word, was in zip(ours.words, old.words, strict=True):
        for name, author in zip(FIELDS, word.authors, strict=True):
            if author in OPEN:
                setattr(word, name, getattr(was, name))
    return as_text(ours) != as_text(old)
