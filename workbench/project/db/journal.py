"""These functions write the steps and versions of a project's history, and undo and redo them.

Each must be called inside a transaction. A step is opened with `begin`, given its versions with
`append`, `insert`, `replace` or `remove`, and ended with one of the `finish` functions.
"""

import json
import time
from collections.abc import Sequence
from enum import StrEnum
from sqlite3 import Connection
from typing import cast

from workbench.errors import WorkbenchError
from workbench.project.db import names, outline, repeats
from workbench.project.db.rows import TEXT, Row
from workbench.project.entry import Change, Split, Status
from workbench.treebank.repeats import Keys

_FIELDS = ", ".join(Row._fields)
_NEW_VERSION = (
    f"INSERT INTO versions (sentence, step, previous, same_as, removed, {_FIELDS})"
    f" VALUES (?, ?, ?, ?, ?{', ?' * len(Row._fields)})"
)
# This finds an earlier version with the same text, which a new version can point to instead of
# storing the text again. Only settled steps count, since the versions of any other step may yet be
# deleted by `sweep`.
_SAME_TEXT = """SELECT versions.id FROM versions CROSS JOIN steps ON steps.id = step
    WHERE sentence = ? AND state = 'settled' AND conllu = ? LIMIT 1"""
# The table `sentences` copies these columns from each sentence's present version.
_COPIED_COLUMNS = "removed, split, status, flagged, words, text_key, opening_key, word_key, folded"


class StepKind(StrEnum):
    """A step's kind tells the code what the step did. Its label is only for the user to read."""

    ORDINARY = ""
    #: The step accepted a colleague's trees, or resolved a difference from them.
    FROM_COLLEAGUE = "colleague"
    #: The step put sentences back from the bin.
    PUT_BACK = "put back"
    #: The step imported running text, so a model or the rules chose where its sentences end.
    RUNNING_TEXT = "running text"
    #: The user split a sentence, or merged one with the next.
    SPLIT = "split"
    MERGE = "merge"


#: A step has this as its `source` if it brought in changes from the synced folder.
FOLDER = "folder"
#: This selects the steps that are not in force and cannot be redone: unfinished imports, and
#: dropped steps.
DEAD = "SELECT id FROM steps WHERE state IN ('staged', 'dropped')"
#: This condition holds for the steps that stand, except those made aside, which have no `place`. It
#: includes steps that a sync has since made impossible to undo.
MADE = "state IN ('done', 'settled') AND place NOT NULL"
LAST_DONE = "SELECT id, label FROM steps WHERE state = 'done' ORDER BY place DESC LIMIT 1"
FIRST_UNDONE = "SELECT id, label FROM steps WHERE state = 'undone' ORDER BY place LIMIT 1"
LAST_ASIDE = "SELECT coalesce(max(id), 0) FROM steps WHERE state = 'settled' AND place IS NULL"
_NOT_FACTS_ALONE = """id NOT IN (SELECT step FROM knowledge
    WHERE NOT EXISTS (SELECT 1 FROM versions WHERE versions.step = knowledge.step))"""
#: This selects the last step that can be undone and the last made aside, passing over those that
#: only state or withdraw facts.
LAST_OF_SENTENCES = f"""SELECT coalesce((SELECT id FROM steps
        WHERE state = 'done' AND {_NOT_FACTS_ALONE} ORDER BY place DESC LIMIT 1), 0),
    ({LAST_ASIDE} AND {_NOT_FACTS_ALONE})"""
#: This selects the sentences whose tree was accepted, or corrected while accepted, in a step that
#: has since been undone or dropped. The bin offers that work.
WITH_UNDONE_WORK = f"""SELECT sentence FROM steps CROSS JOIN versions AS new ON step = steps.id
    WHERE state IN ('undone', 'dropped') AND NOT is_import AND status = 'accepted' AND NOT removed
    AND (SELECT status || {TEXT} FROM versions WHERE id = new.id)
        IS NOT (SELECT status || {TEXT} FROM versions WHERE id = new.previous)"""
#: This selects the steps in which the user joined a sentence to the one before it.
MERGES = f"""SELECT id FROM steps WHERE NOT is_import AND kind != '{StepKind.PUT_BACK}'
    AND id IN (SELECT step FROM versions WHERE removed)
    AND EXISTS (SELECT 1 FROM versions WHERE step = steps.id AND {repeats.GREW})"""


def begin(
    db: Connection,
    label: str,
    *,
    is_import: bool,
    corrections: int = 0,
    author: str = "",
    source: str = "",
    kind: StepKind = StepKind.ORDINARY,
) -> int:
    """Open a step and return its id. The sentences that it adds are hidden until it is finished."""
    label, source = (text.encode(errors="replace").decode() for text in (label, source))
    added = db.execute(
        "INSERT INTO steps (label, time, state, is_import, corrections, author, source, kind)"
        " VALUES (?, ?, 'staged', ?, ?, ?, ?, ?)",
        (label, time.time(), is_import, int(corrections), author, source, kind),
    )
    return cast(int, added.lastrowid)


def finish(db: Connection, step: int) -> None:
    """Make the step the next to be undone. Steps that were undone can then no longer be redone."""
    db.execute("UPDATE steps SET state = 'dropped' WHERE state = 'undone'")
    db.execute(
        "UPDATE steps SET state = 'done', place = 1 + coalesce("
        " (SELECT max(place) FROM steps WHERE state = 'done'),"
        " (SELECT max(place) FROM steps WHERE state = 'settled'), 0) WHERE id = ?",
        (step,),
    )
    outline.follow(db, step)


def finish_aside(db: Connection, step: int) -> None:
    """Finish a step that undo and redo pass over."""
    db.execute("UPDATE steps SET state = 'settled' WHERE id = ?", (step,))
    outline.follow(db, step)


def finish_for_good(db: Connection, step: int, ids: Sequence[int]) -> None:
    """Finish a step that must never be undone, such as a sync of the sentences with these `ids`.

    Undoing or redoing an earlier step on the same sentences would overwrite its changes, so that is
    made impossible too.
    """
    finish_aside(db, step)
    last = (
        "SELECT max(place) FROM json_each(?) AS ids CROSS JOIN versions ON sentence = ids.value"
        " CROSS JOIN steps ON steps.id = step WHERE state = ?"
    )
    (done,) = db.execute(last, (json.dumps(ids), "done")).fetchone()
    (undone,) = db.execute(last, (json.dumps(ids), "undone")).fetchone()
    db.execute("UPDATE steps SET state = 'settled' WHERE state = 'done' AND place <= ?", (done,))
    if undone is not None:
        db.execute("UPDATE steps SET state = 'dropped' WHERE state = 'undone'")


def append(db: Connection, step: int, rows: Sequence[Row]) -> range:
    """Add sentences at the end of the corpus, and return their ids."""
    (last,) = db.execute(
        "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'sentences'"
    ).fetchone()
    ids = range(last + 1, last + 1 + len(rows))
    db.executemany(
        _NEW_VERSION, [(id, step, None, None, 0, *row) for id, row in zip(ids, rows, strict=True)]
    )
    db.execute(
        f"INSERT INTO sentences (id, origin, anchor, rank, version, {_COPIED_COLUMNS})"
        f" SELECT sentence, step, sentence, 0, id, {_COPIED_COLUMNS}"
        " FROM versions WHERE sentence > ?",
        (last,),
    )
    before = "SELECT max(document) FROM sentences WHERE id = ? AND origin = ?"
    (document,) = db.execute(before, (last, step)).fetchone()
    named = []
    for id, row in zip(ids, rows, strict=True):
        found = names.names_in(row.conllu)
        document = names.document(names.opening_in(found.opens), id, document)
        named.append((id, document, *found))
    values = ", ".join(f"json_extract(value, '$[{place}]')" for place in range(1, 5))
    db.execute(
        f"UPDATE sentences SET (document, {names.COLUMNS}) = ({values}) FROM json_each(?)"
        " WHERE sentences.id = json_extract(value, '$[0]')",
        (json.dumps(named),),
    )
    return ids


def insert(db: Connection, step: int, after: int, row: Row) -> int:
    """Add a sentence straight after the one whose id is `after`, and return its id."""
    place = db.execute("SELECT anchor, rank FROM sentences WHERE id = ?", (after,)).fetchone()
    if place is None:
        raise missing(after)
    (added,) = append(db, step, [row])
    db.execute("UPDATE sentences SET rank = rank + 1 WHERE anchor = ? AND rank > ?", place)
    db.execute("UPDATE sentences SET anchor = ?, rank = ? + 1 WHERE id = ?", (*place, added))
    db.execute(
        "UPDATE sentences SET document = (SELECT document FROM sentences WHERE id = ?)"
        " WHERE id = ?",
        (after, added),
    )
    return added


def replace(db: Connection, step: int, id: int, row: Row) -> None:
    """Give a sentence a new version.

    A pool sentence that this accepts moves to train, unless it repeats a dev or test sentence.
    """
    previous, split, status = _present(db, id)
    if Split.BORROWED in (split, row.split):
        raise WorkbenchError("Borrowed trees cannot be changed or moved, only imported or deleted.")
    newly_accepted = row.status == Status.ACCEPTED and status != Status.ACCEPTED
    if newly_accepted and split == row.split == Split.POOL and not _is_repeat(db, row):
        row = row._replace(split=Split.TRAIN)
    _add_version(db, step, id, previous, row)


def redivide(db: Connection, ids: Sequence[int], rows: Sequence[Row]) -> list[int]:
    """Put `rows` in the place of these neighbours, as if their import had divided its text so.

    Nobody may have touched the sentences, so there is no work in their versions, which are deleted
    unless a run began with them. The rows take the `ids` in turn. Return any further ids.
    """
    (origin,) = db.execute("SELECT origin FROM sentences WHERE id = ?", (ids[0],)).fetchone()
    db.execute(
        "DELETE FROM versions WHERE sentence IN (SELECT value FROM json_each(?))"
        " AND id NOT IN (SELECT value FROM run_sources, json_each(run_sources.versions))",
        (json.dumps(ids),),
    )
    for id, row in zip(ids, rows, strict=False):
        _point(db, id, db.execute(_NEW_VERSION, (id, origin, None, None, 0, *row)).lastrowid)
    last = ids[: len(rows)][-1]
    for id in ids[len(rows) :]:
        # The sentences that were inserted after it need an anchor that is still there.
        db.execute(
            """WITH place AS (SELECT anchor, 1 + max(rank) AS rank FROM sentences
                WHERE anchor = (SELECT anchor FROM sentences WHERE id = ?))
            UPDATE sentences SET anchor = place.anchor, rank = sentences.rank + place.rank
            FROM place WHERE sentences.anchor = ?""",
            (last, id),
        )
        db.execute("DELETE FROM sentences WHERE id = ?", (id,))
    added = []
    for row in rows[len(ids) :]:
        last = insert(db, origin, last, row)
        added.append(last)
    return added


def remove(db: Connection, step: int, id: int) -> None:
    previous = _present(db, id)[0]
    _add_version(db, step, id, previous, row_of(db, previous), removed=True)


def revive(db: Connection, step: int, id: int, row: Row | None = None) -> None:
    """Bring a removed sentence back to its place, as `row` if given, or else as it last was."""
    found = db.execute("SELECT version FROM sentences WHERE id = ? AND removed", (id,)).fetchone()
    if found is None:
        raise WorkbenchError(f"Sentence {id} is not among the removed sentences.")
    _add_version(db, step, id, found[0], row or row_of(db, found[0]))


def put_back(db: Connection, step: int, id: int, row: Row) -> None:
    """Make `row` a sentence's present version, whether the sentence is in the corpus or removed.

    Unlike `replace`, this allows a borrowed tree, and never moves a sentence from pool to train.
    """
    (previous,) = db.execute("SELECT version FROM sentences WHERE id = ?", (id,)).fetchone()
    _add_version(db, step, id, previous, row)


def reinstate(db: Connection, versions: Sequence[int]) -> None:
    """Turn sentences whose import was undone into ordinary removed sentences.

    Such a sentence is hidden because the step that added it does not stand. So the history behind
    each of these `versions` is moved to settled copies of its steps, and the sentence is then
    removed. After that, an ordinary step can put it back, and that step can be undone.
    """
    if not versions:
        return
    undone = db.execute(
        """WITH RECURSIVE chain(id) AS (SELECT value FROM json_each(?)
            UNION SELECT previous FROM chain CROSS JOIN versions USING (id) WHERE previous NOT NULL)
        SELECT versions.id, sentence, step, previous FROM chain CROSS JOIN versions USING (id)
        CROSS JOIN steps ON steps.id = step WHERE state IN ('undone', 'dropped') ORDER BY step""",
        (json.dumps(versions),),
    ).fetchall()
    copies: dict[int, int | None] = {}
    for version, id, step, previous in undone:
        if step not in copies:
            copies[step] = _settled_copy(db, step)
        db.execute("UPDATE versions SET step = ? WHERE id = ?", (copies[step], version))
        db.execute(
            "UPDATE reviews SET step = ? WHERE sentence = ? AND step = ?", (copies[step], id, step)
        )
        if previous is None:
            db.execute("UPDATE sentences SET origin = ? WHERE id = ?", (copies[step], id))
    step = begin(db, "Move to the bin", is_import=False)
    for version in versions:
        (id,) = db.execute("SELECT sentence FROM versions WHERE id = ?", (version,)).fetchone()
        _add_version(db, step, id, version, row_of(db, version), removed=True)
    finish_aside(db, step)


def _settled_copy(db: Connection, step: int) -> int | None:
    return db.execute(
        "INSERT INTO steps (label, time, state, is_import, author, source, kind)"
        " SELECT label, time, 'settled', is_import, author, source, kind FROM steps WHERE id = ?",
        (step,),
    ).lastrowid


def row_of(db: Connection, version: int) -> Row:
    """Return a stored version as a `Row`, with its text, so that it can be written again."""
    columns = _FIELDS.replace("conllu", TEXT)
    return Row(*db.execute(f"SELECT {columns} FROM versions WHERE id = ?", (version,)).fetchone())


def _add_version(
    db: Connection, step: int, id: int, previous: int, row: Row, *, removed: bool = False
) -> None:
    (same_as,) = db.execute(_SAME_TEXT, (id, row.conllu)).fetchone() or (None,)
    if same_as:
        row = row._replace(conllu="")
    added = db.execute(_NEW_VERSION, (id, step, previous, same_as, removed, *row))
    _point(db, id, added.lastrowid)


def remove_all(db: Connection, step: int, ids: Sequence[int]) -> list[int]:
    """Remove sentences, and move their `newdoc` and `newpar` comments to the sentences after them.

    Return the ids of the neighbours that this changed.
    """
    if not ids:
        return []
    grown = db.execute(f"SELECT 1 FROM versions WHERE step = ? AND {repeats.GREW}", (step,))
    mended = outline.handed_on(db, ids, merged=bool(grown.fetchall()))
    for id, row in mended:
        replace(db, step, id, row)
    for id in ids:
        remove(db, step, id)
    return [id for id, _ in mended]


def travel(db: Connection, *, back: bool) -> Change | None:
    """Undo the last step if `back`, or else redo the next. Return None if there is none."""
    found = db.execute(LAST_DONE if back else FIRST_UNDONE).fetchone()
    if found is None:
        return None
    step, label = found
    db.execute("UPDATE steps SET state = ? WHERE id = ?", ("undone" if back else "done", step))
    (is_import,) = db.execute("SELECT is_import FROM steps WHERE id = ?", (step,)).fetchone()
    # The sentences that an import added need no change, since the state of their step shows or
    # hides them. The last column says whether the version removed a sentence or revived one.
    versions = db.execute(
        "SELECT sentence, id, previous,"
        " removed OR (SELECT removed FROM versions AS old WHERE old.id = versions.previous)"
        " FROM versions"
        " WHERE step = ? AND (previous NOT NULL OR NOT ?) ORDER BY id",
        (step, is_import),
    ).fetchall()
    for id, version, previous, _ in reversed(versions) if back else versions:
        if previous is not None:
            _point(db, id, previous if back else version)
    outline.follow(db, step)
    ids = [id for id, _, _, _ in versions]
    if is_import:
        return Change(label, imported_by(db, step) + ids, structural=True)
    structural = any(previous is None or removed for _, _, previous, removed in versions)
    return Change(label, list(dict.fromkeys(ids)), structural=structural)


def imported_by(db: Connection, step: int) -> list[int]:
    """Return the ids of the sentences that a step added."""
    (ids,) = db.execute(
        "SELECT json_group_array(id) FROM sentences INDEXED BY sentences_in_order WHERE origin = ?",
        (step,),
    ).fetchone()
    return sorted(json.loads(ids))


def sweep(db: Connection) -> None:
    """Delete what failed imports wrote, and the steps that can no longer be redone.

    A version that a run refers to is kept, with its step, until that run is deleted, and so are
    the facts that it began with. A sentence with accepted work that was undone keeps all its
    versions, since the bin offers that work.
    """
    lost = f"SELECT id FROM sentences WHERE origin IN ({DEAD})"
    binned = {"binned": json.dumps([id for (id,) in db.execute(WITH_UNDONE_WORK)])}
    kept = "(SELECT value FROM json_each(:binned))"
    used = """SELECT value FROM run_sources, json_each(run_sources.versions) UNION SELECT same_as
        FROM run_sources, json_each(run_sources.versions) CROSS JOIN versions ON versions.id = value
        WHERE same_as NOT NULL"""
    db.execute(
        f"DELETE FROM versions WHERE (step IN ({DEAD}) OR sentence IN ({lost}))"
        f" AND id NOT IN ({used}) AND sentence NOT IN {kept}",
        binned,
    )
    db.execute(
        f"DELETE FROM reviews WHERE (step IN ({DEAD}) OR sentence IN ({lost}))"
        f" AND sentence NOT IN {kept}",
        binned,
    )
    db.execute(
        f"DELETE FROM knowledge WHERE step IN ({DEAD})"
        " AND id NOT IN (SELECT value FROM runs, json_each(runs.basis, '$.fact_rows'))"
    )
    db.execute(f"DELETE FROM sentences WHERE origin IN ({DEAD}) AND id NOT IN {kept}", binned)
    db.execute(
        f"DELETE FROM steps WHERE id IN ({DEAD})"
        " AND NOT EXISTS (SELECT 1 FROM versions WHERE step = steps.id)"
    )


def settle(db: Connection) -> None:
    """Make every step so far impossible to undo."""
    db.execute("UPDATE steps SET state = 'settled' WHERE state = 'done'")


def clear(db: Connection) -> None:
    """Empty the corpus and its history. The trees that were accepted here go to the bin.

    What is known of the language stays, so the steps that stated it get settled copies.
    """
    standing = "state IN ('done', 'settled')"
    stated = db.execute(
        f"SELECT id FROM steps WHERE {standing} AND id IN (SELECT step FROM knowledge) ORDER BY id"
    ).fetchall()
    db.execute("UPDATE steps SET state = 'dropped'")
    for (step,) in stated:
        db.execute("UPDATE knowledge SET step = ? WHERE step = ?", (_settled_copy(db, step), step))


def missing(id: int) -> WorkbenchError:
    return WorkbenchError(f"Sentence {id} is not in the project; it may have been removed.")


def _present(db: Connection, id: int) -> tuple[int, str, str]:
    """Return the id, set and status of a sentence's present version."""
    found = db.execute("SELECT version, split, status FROM corpus WHERE id = ?", (id,)).fetchone()
    if found is None:
        raise missing(id)
    return cast(tuple[int, str, str], found)


def refresh(db: Connection, id: int) -> None:
    """Bring a row of `sentences` up to date, once erasing has altered its version."""
    for (version,) in db.execute("SELECT version FROM sentences WHERE id = ?", (id,)).fetchall():
        _point(db, id, version)


def _point(db: Connection, id: int, version: int | None) -> None:
    """Make `version` the sentence's present one, and copy its columns into `sentences`."""
    (text,) = db.execute(f"SELECT {TEXT} FROM versions WHERE id = ?", (version,)).fetchone()
    db.execute(
        f"UPDATE sentences SET ({names.COLUMNS}) = (?, ?, ?), (version, {_COPIED_COLUMNS}) ="
        f" (SELECT id, {_COPIED_COLUMNS} FROM versions WHERE id = ?) WHERE id = ?",
        (*names.names_in(text), version, id),
    )


def _is_repeat(db: Connection, row: Row) -> bool:
    sought = Keys(row.text_key, row.opening_key, row.word_key).sought
    # The query takes exactly four keys, and NULL matches nothing.
    padded = [*sought, None, None, None, None][:4]
    return bool(db.execute(repeats.HAS_KEY, padded).fetchone()[0])
