"""These functions keep track of where the corpus's documents and paragraphs begin.

An outline is a list of sentence ids, each with its `Opening`. Each import has its own outline,
since no document or paragraph runs on from one imported file into the next.
"""

import json
from collections.abc import Collection, Iterator
from itertools import groupby
from sqlite3 import Connection

from workbench.project.db import names, rows
from workbench.project.entry import Entry
from workbench.treebank import documents
from workbench.treebank.documents import Opening, Seam

_HAS_OPENINGS = "SELECT EXISTS (SELECT 1 FROM sentences WHERE opens IS NOT NULL)"
_LAST_ID = 2**63 - 1
# This lists the sentences between two anchors, each with its import and its opening. A sentence
# that was inserted later counts as part of the import of its anchor.
_OUTLINE = """SELECT json_group_array(json_array(source, id, opens)) FROM (
    SELECT iif(anchor = id, origin, (SELECT origin FROM sentences WHERE id = corpus.anchor))
        AS source, id, opens
    FROM corpus WHERE anchor BETWEEN ? AND ? AND +split != 'borrowed' ORDER BY anchor, rank)"""
# This gives the nearest anchors before and after a list of sentences.
_AROUND = """WITH gone AS (SELECT min(anchor) AS first, max(anchor) AS last FROM sentences
        WHERE id IN (SELECT value FROM json_each(?)))
    SELECT coalesce(
        (SELECT anchor FROM corpus WHERE anchor < first AND +split != 'borrowed'
            ORDER BY anchor DESC LIMIT 1), 0),
    coalesce((SELECT anchor FROM corpus WHERE anchor > last ORDER BY anchor LIMIT 1), last)
    FROM gone"""
# This finds the next sentence that begins a document. The JSON of an `Opening` that has no `newdoc`
# begins with an empty string.
_NEXT_DOCUMENT = """SELECT anchor FROM corpus WHERE anchor > ? AND opens NOT LIKE '[""%'
    ORDER BY anchor LIMIT 1"""
# This gives the text after and before a step, for each sentence that it changed or inserted and
# that mentions `newdoc`. Sentences that it appended are left out, since `journal.append` has
# already named their documents.
_NEWDOCS = f"""SELECT * FROM (
    SELECT sentence, iif(removed, '', (SELECT {rows.TEXT} FROM versions WHERE id = new.id)) AS now,
        coalesce((SELECT {rows.TEXT} FROM versions WHERE id = new.previous AND NOT removed), '')
            AS was
    FROM versions AS new WHERE step = ?
        AND (previous OR (SELECT anchor != id FROM sentences WHERE id = new.sentence)))
    WHERE instr(now, 'newdoc') OR instr(was, 'newdoc')"""
# This finds the sentences that may have been handed an opening: those that changed in a step which
# removed or revived another. It gives the text of each before and after that step.
_HANDED_ON = f"""SELECT * FROM (
    SELECT sentence, (SELECT {rows.TEXT} FROM versions WHERE id = new.previous),
        (SELECT {rows.TEXT} FROM versions WHERE id = new.id) AS now
    FROM versions AS new WHERE previous NOT NULL AND NOT removed AND step IN (
        SELECT step FROM versions
        WHERE removed OR (SELECT removed FROM versions AS old WHERE old.id = versions.previous)))
    WHERE instr(now, 'newdoc') OR instr(now, 'newpar')"""
# This is like `_OUTLINE`, but covers the whole corpus and includes the removed sentences.
_WITH_REMOVED = """SELECT json_group_array(json_array(source, id, opens, removed)) FROM (
    SELECT (SELECT origin FROM sentences AS first WHERE first.id = sentences.anchor) AS source,
        id, opens, removed
    FROM sentences WHERE +split != 'borrowed'
        AND +origin IN (SELECT id FROM steps WHERE state IN ('done', 'settled'))
    ORDER BY anchor, rank)"""


def _imports(
    db: Connection, first: int = 0, last: int = _LAST_ID
) -> Iterator[list[tuple[int, Opening]]]:
    """Give the outline of each import, between the anchors `first` and `last`."""
    (listed,) = db.execute(_OUTLINE, (first, last)).fetchone()
    for _, group in groupby(json.loads(listed), lambda each: each[0]):
        yield [(id, names.opening_in(opens)) for _, id, opens in group]


def seams(db: Connection, ids: Collection[int]) -> dict[int, Seam]:
    """Return, by id, the mending that these sentences need if they are written as one file."""
    return (
        documents.seams(_imports(db), set(ids)) if db.execute(_HAS_OPENINGS).fetchone()[0] else {}
    )


def handed_on(db: Connection, gone: Collection[int], *, merged: bool) -> list[tuple[int, rows.Row]]:
    """Return new versions for the neighbours of sentences that are about to be removed.

    The next sentence takes over any document or paragraph that began at a removed one. If that one
    was `merged` into the sentence before it, its paragraph is not handed on, since it now begins
    inside the merged sentence.
    """
    leaving, found = set(gone), []
    for outline in _imports(db, *db.execute(_AROUND, (json.dumps([*gone]),)).fetchone()):
        if merged:
            outline = [
                (id, Opening() if id in leaving and not own.newdoc else own) for id, own in outline
            ]
        for id, seam in documents.seams([outline], dict(outline).keys() - leaving).items():
            entry = _entry(db, id)
            if seam.mend(entry.sentence):
                found.append((id, rows.encode(entry)))
    return found


def taken_back(db: Connection, returned: Collection[int]) -> list[tuple[int, rows.Row]]:
    """Return the new versions that undo `handed_on`, for sentences that have just been put back.

    Each document and paragraph then begins again at the first of its sentences that is in the
    corpus. Both the `returned` sentences and those straight after them may change.
    """
    if not db.execute(_HAS_OPENINGS).fetchone()[0]:
        return []
    # These are the `newdoc` and `newpar` lines that were handed on, each with the id that got it.
    gained: set[tuple[int, str]] = set()
    for id, *texts in db.execute(_HANDED_ON).fetchall():
        was, now = (Opening.among(text.split("\n")) for text in texts)
        gained |= {(id, line) for line in {now.newdoc, now.newpar} - {was.newdoc, was.newpar}}
    found = []
    (listed,) = db.execute(_WITH_REMOVED).fetchone()
    for _, group in groupby(json.loads(listed), lambda each: each[0]):
        # `in_force` is the document and paragraph that we are in. `missed` is what began at the
        # removed sentences just passed. `follows` says that the last sentence has just returned.
        in_force, missed, follows = Opening(), Opening(), False
        for _, id, opens, removed in group:
            own = present = names.opening_in(opens)
            if own.newdoc == in_force.newdoc and (id, own.newdoc) in gained:
                own = own._replace(newdoc="")
            if own.newpar == in_force.newpar and (id, own.newpar) in gained:
                own = own._replace(newpar="")
            in_force = own.after(in_force)
            if removed:
                missed = own.left_out(missed)
                continue
            if (follows or id in returned) and own.after(missed) != present:
                entry = _entry(db, id)
                documents.set_opening(entry.sentence, own.after(missed))
                found.append((id, rows.encode(entry)))
            missed, follows = Opening(), id in returned
    return found


def _entry(db: Connection, id: int) -> Entry:
    (version,) = db.execute("SELECT version FROM sentences WHERE id = ?", (id,)).fetchone()
    (stored,) = rows.unpack(*db.execute(rows.FETCH, (f"[{version}]",)).fetchone())
    return stored.entry()


def follow(db: Connection, step: int) -> None:
    """Bring the column `sentences.document` up to date after a step is made, undone or redone."""
    changed = [
        id
        for id, *texts in db.execute(_NEWDOCS, (step,)).fetchall()
        if len({names.opening_in(names.names_in(text).opens).newdoc for text in texts}) > 1
    ]
    if not changed:
        return
    first, last = db.execute(_AROUND, (json.dumps(changed),)).fetchone()
    (last,) = db.execute(_NEXT_DOCUMENT, (last,)).fetchone() or (_LAST_ID,)
    earlier = "SELECT document FROM corpus WHERE anchor = ? ORDER BY rank LIMIT 1"
    (document,) = db.execute(earlier, (first,)).fetchone() or (None,)
    name_documents(db, first, last, document)


def name_documents(
    db: Connection, first: int = 0, last: int = _LAST_ID, document: str | None = None
) -> None:
    """Store the document of each sentence between two anchors.

    `document` is the one that is in force at the first anchor.
    """
    named = []
    for outline in _imports(db, first, last):
        for id, opening in outline:
            document = names.document(opening, id, document)
            named.append((id, document))
        document = None
    db.execute(
        "UPDATE sentences SET document = json_extract(value, '$[1]') FROM json_each(?)"
        " WHERE sentences.id = json_extract(value, '$[0]')"
        " AND document IS NOT json_extract(value, '$[1]')",
        (json.dumps(named),),
    )
