"""These functions put items back from the bin, in one step that can be undone."""

from collections import defaultdict
from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.project.binning.facts import BinnedFacts, check_facts_in_bin, latest_of
from workbench.project.binning.listing import ERASED, Binned, Fate, contents
from workbench.project.db import journal, outline, rows
from workbench.project.entry import Change, Split
from workbench.project.exchange.facts import record_each, rivals
from workbench.project.project import Project
from workbench.treebank import identity
from workbench.treebank.knowledge.facts import describe_facts
from workbench.wording import counted

_PLACES = """SELECT json_group_array(json_array(id, version, stands AND NOT removed, stands, file))
    FROM (SELECT own.id, version, removed, state IN ('done', 'settled') AS stands,
            (SELECT iif(source = '', label, source) FROM sentences CROSS JOIN steps
                ON steps.id = origin WHERE sentences.id = own.anchor AND is_import) AS file
        FROM sentences AS own CROSS JOIN steps ON steps.id = origin ORDER BY anchor, rank)"""
# This copies the review that a version had to the step that puts it back, so that it still counts
# as checked.
_SAME_REVIEW = """INSERT OR IGNORE INTO reviews SELECT sentence, :step, record FROM reviews
    WHERE sentence = :id AND step <= (SELECT step FROM versions WHERE id = :version)
    ORDER BY step DESC LIMIT 1"""


class _Place(NamedTuple):
    """This is what putting back needs to know of a row of `sentences`."""

    id: int
    version: int
    is_present: bool
    #: This is false if the step that added the sentence was undone.
    stands: bool
    #: This names the imported file that had the sentence, or had the one that it was split from.
    source: str | None


def check_in_bin(project: Project, items: Sequence[Binned]) -> list[Binned]:
    """Refuse items that have left the bin since they were listed, and return all that it holds."""
    held = contents(project)
    if not {item.number for item in items} <= {item.number for item in held}:
        raise WorkbenchError("The bin has changed meanwhile. Look at it again.")
    return held


def restore(project: Project, items: Sequence[Binned], facts: Sequence[BinnedFacts] = ()) -> Change:
    """Put these items back. If several are of one sentence, the last to have left is taken."""
    if not (items or facts):
        return Change("Put back", [], structural=False)
    with project.transaction() as db:
        check_in_bin(project, items)
        check_facts_in_bin(project, facts)
        places = {row[0]: _Place(*row) for row in project.query_list(_PLACES)}
        heirs = _heirs(project, items, places)
        chosen = {
            heirs.get(item.sentence_id, item.sentence_id): item
            for item in sorted(items, key=lambda item: (item.step.id, item.number))
        }
        versions = {id: item.number for id, item in chosen.items()}
        surplus = _without_doubles(project, versions, places)
        journal.reinstate(db, [versions[id] for id in versions if not places[id].stands])
        stated = latest_of(facts)
        returning = [counted(len(chosen))] if chosen else []
        if stated:
            returning.append(describe_facts(fact for fact, _ in stated))
        label = f"Put back {', with '.join(returning)}"
        step = journal.begin(
            db, label, is_import=False, author=project.author, kind=journal.StepKind.PUT_BACK
        )
        for id, version in versions.items():
            journal.put_back(db, step, id, _row(db, version, places[id], chosen.get(id)))
            db.execute(_SAME_REVIEW, {"step": step, "id": id, "version": version})
        for id in surplus:
            journal.remove(db, step, id)
        mended = outline.taken_back(db, versions.keys())
        for id, row in mended:
            journal.put_back(db, step, id, row)
        replaced = rivals(project.knowledge.current(), (fact for fact, _ in stated))
        record_each(db, step, stated, replaced)
        journal.finish(db, step)
        ids = list(dict.fromkeys([*versions, *surplus, *(id for id, _ in mended)]))
        structural = bool(surplus) or not all(places[id].is_present for id in versions)
        return project.announce(Change(label, ids, structural=structural))


def _row(db: Connection, version: int, place: _Place, item: Binned | None) -> rows.Row:
    """Return the version to put back, keeping any later move to another set and any later note."""
    row, present = journal.row_of(db, version), journal.row_of(db, place.version)
    if not place.is_present:
        return row
    moved_by_step = "SELECT 1 FROM versions WHERE sentence = ? AND step = ? AND split = ?"
    if item and item.fate != Fate.UNDONE:
        if not db.execute(moved_by_step, (place.id, item.step.id, present.split)).fetchone():
            row = row._replace(split=present.split)
    elif present.split != Split.POOL:
        row = row._replace(split=present.split)
    if present.note and not row.note:
        entry = rows.stored_of(place.id, row).entry()
        entry.note = present.note
        row = rows.encode(entry)
    return row


def _heirs(project: Project, items: Sequence[Binned], places: dict[int, _Place]) -> dict[int, int]:
    """Map sentences whose import was undone to their counterparts in a later import of the file.

    The work is then put back into the counterpart, and the sentence is not there twice.
    """
    orphans: dict[str, dict[int, rows.Stored]] = defaultdict(dict)
    for item in items:
        place = places[item.sentence_id]
        if not place.stands and place.source:
            orphans[place.source][place.id] = item.stored
    heirs: dict[int, int] = {}
    for source, lost in orphans.items():
        first = min(lost)
        there = [
            place.version
            for place in places.values()
            if place.is_present and place.source == source and place.id > first
        ]
        pairing = identity.pair(
            [_seen(lost[id]) for id in sorted(lost)], map(_seen, project.fetch(there))
        )
        heirs |= {old.item: new.item for old, new in pairing.pairs}
    return heirs


def _seen(stored: rows.Stored) -> identity.Seen[int]:
    known = identity.seen(stored.entry().sentence)
    return identity.Seen(stored.id, known.name, known.letters)


def _without_doubles(
    project: Project, versions: dict[int, int], places: dict[int, _Place]
) -> list[int]:
    """Make sure that putting back doubles no words, where sentences have been joined or split.

    If a returning sentence had been joined to the one before it, that one is added to `versions` as
    it was before the join. If a returning sentence has since been split, the ids of the later
    pieces are returned, for the caller to remove.
    """
    order = [id for id, place in places.items() if place.is_present or id in versions]
    near = {
        id
        for index, each in enumerate(order)
        if each in versions
        for id in order[max(index - 1, 0) : index + 1]
    }
    letters = _letters(project, [versions.get(id, places[id].version) for id in near])
    letters |= _letters(project, [places[id].version for id in versions])
    surplus: list[int] = []
    for index, id in enumerate(order):
        if id not in versions or id in surplus:
            continue
        own, place = letters[versions[id]], places[id]
        if index and not place.is_present:
            before = order[index - 1]
            joined = letters[versions.get(before, places[before].version)]
            half = joined.removesuffix(own)
            if half != joined and (version := _version_worded(project, before, half)):
                versions[before], letters[version] = version, half
        if place.is_present and own.startswith(letters[place.version]):
            rest = own.removeprefix(letters[place.version])
            while rest and (index := index + 1) < len(order) and order[index] not in versions:
                (piece,) = _letters(project, [places[order[index]].version]).values()
                if not rest.startswith(piece):
                    break
                rest = rest.removeprefix(piece)
                surplus.append(order[index])
    return surplus


def _letters(project: Project, versions: Sequence[int]) -> dict[int, str]:
    return {
        version: stored.letters
        for version, stored in zip(versions, project.fetch(versions), strict=True)
    }


def _version_worded(project: Project, id: int, letters: str) -> int | None:
    """Return the latest version of a sentence that has this wording, if there is one."""
    versions = project.query_list(
        "SELECT json_group_array(id) FROM versions WHERE sentence = ? AND NOT removed", (id,)
    )
    return max(
        (
            version
            for version, stored in zip(versions, project.fetch(versions), strict=True)
            if stored.letters == letters and not stored.text.startswith(ERASED)
        ),
        default=None,
    )
