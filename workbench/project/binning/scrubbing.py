"""These functions take erased text out of every table of a project, or of one of its backups.

A version keeps its row, so that whatever refers to it still holds. It keeps its repeat keys too,
which are digests, so that the twins of dev and test sentences are still known.
"""

import json
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from sqlite3 import Connection
from typing import Any

from workbench.project.binning.listing import ERASED
from workbench.project.binning.redaction import Redaction, Redactions, Written, fragments, histories
from workbench.project.db import journal, outline, rows
from workbench.treebank import identity
from workbench.treebank.io import conllu
from workbench.treebank.text.folding import fold

_ID = re.compile(r"([0-9]+)\t")
_LONGEST_SETTING = 15
#: A plain file's working copy keeps its notes in this preference while the file is read again.
_KEPT_NOTES = "notes to keep"


def scrub(db: Connection, redactions: Redactions) -> list[int]:
    """Carry out the redactions inside a transaction, and return the ids of their sentences."""
    every = histories(db)
    found = {
        id: redaction
        for id, history in every.items()
        if (redaction := redactions.of(id, {each.letters for each in history}))
    }
    if found:
        step = journal.begin(db, "Erase", is_import=False)
        _sync_tables(db, found, every)
        _versions(db, step, found, every)
        journal.finish_for_good(db, step, list(found))
        outline.name_documents(db)
        _returned_trees(db, found)
        _proposals(db, found)
    _packed_trees(db, redactions)
    _preferences(db, redactions, found)
    return list(found)


def _versions(
    db: Connection, step: int, found: dict[int, Redaction], every: dict[int, list[Written]]
) -> None:
    # A run's parses are scored against these trees, which therefore keep their shape.
    in_runs = {id for (id,) in db.execute("SELECT value FROM run_sources, json_each(versions)")}
    shown = dict(db.execute("SELECT id, version FROM corpus"))
    for id, redaction in found.items():
        touched = [each for each in every[id] if redaction.touches(each.stored)]
        if not touched:
            continue
        numbers = {each.id for each in touched}
        # A version that stays may have had its text stored with one that does not.
        db.executemany(
            "UPDATE versions SET conllu = ?, same_as = NULL WHERE id = ? AND same_as NOT NULL",
            [(each.stored.text, each.id) for each in every[id] if each.id not in numbers],
        )
        for version in touched:
            bare = version.id not in in_runs and redaction.is_erased_tree(version.stored.text)
            _blot(db, version, redaction, bare=bare)
        # In a backup, the erased version may be the present one. The sentence then gets the version
        # that the project has now, or is removed if the project has none.
        if shown.get(id) in numbers:
            if redaction.present:
                journal.put_back(db, step, id, redaction.present)
            else:
                journal.remove(db, step, id)
        journal.refresh(db, id)
    db.execute(
        "UPDATE sentences SET document = NULL WHERE id NOT IN (SELECT id FROM corpus)"
        " AND id IN (SELECT value FROM json_each(?))",
        (json.dumps(list(found)),),
    )


def _blot(db: Connection, version: Written, redaction: Redaction, *, bare: bool) -> None:
    old = version.stored
    text = ERASED + redaction.blotted(old.text, old.columns, bare=bare)
    note = old.note if ("note", old.note) in redaction.kept else ""
    checked, provenance = ("0" * len(old.checked), None) if bare else (old.checked, old.provenance)
    checksum = rows.checksum(text.encode(), old.status, note, checked, provenance, old.layout)
    db.execute(
        "UPDATE versions SET (conllu, note, checked, provenance, checksum, folded, same_as)"
        " = (?, ?, ?, ?, ?, '', NULL) WHERE id = ?",
        (text, note, checked, provenance, checksum, version.id),
    )


def _sync_tables(
    db: Connection, found: dict[int, Redaction], every: dict[int, list[Written]]
) -> None:
    """Clean the texts that syncing keeps.

    Their rows stay, so that the next sync still takes a deleted sentence out of the folder.
    """
    for table in ("synced", "sending", "reimported", "conflicts"):
        listed = db.execute(f"SELECT rowid, sentence, base FROM {table}").fetchall()
        for rowid, id, base in listed:
            if not (redaction := found.get(id)):
                continue
            if base is None:
                first = every[id][0].stored
                if not redaction.touches(first):
                    continue
                declaration = f"# {conllu.DECLARATION} = {first.layout}\n" if first.layout else ""
                base = declaration + first.text
            query = f"UPDATE {table} SET base = ? WHERE rowid = ?"
            db.execute(query, (redaction.cleaned(base), rowid))
    for id, theirs in db.execute("SELECT sentence, theirs FROM conflicts").fetchall():
        # The conflict can be dropped, since the other side's text is still in its file, and will be
        # asked about again when that is next read.
        if id in found and found[id].cleaned(theirs) != theirs:
            db.execute("DELETE FROM conflicts WHERE sentence = ?", (id,))


def _returned_trees(db: Connection, found: dict[int, Redaction]) -> None:
    listed = db.execute("SELECT id, sentence, note, conllu FROM returned_trees").fetchall()
    for number, id, note, text in listed:
        if not (redaction := found.get(id)):
            continue
        if redaction.reveals_words(text):
            db.execute("DELETE FROM returned_trees WHERE id = ?", (number,))
        elif (cleaned := redaction.cleaned(text)) != text:
            db.execute(
                "UPDATE returned_trees SET conllu = ?, checksum = ? WHERE id = ?",
                (cleaned, rows.checksum(b"", note, cleaned), number),
            )
    for rowid, id, own, kept in db.execute(
        "SELECT rowid, sentence, own, kept FROM comparisons"
    ).fetchall():
        if not (redaction := found.get(id)):
            continue
        if redaction.loses_words:
            kept = "[]"
        if own:
            goes = redaction.reveals_words(own) or redaction.is_erased_tree(own)
            own = "" if goes else redaction.cleaned(own)
        db.execute(
            "UPDATE comparisons SET own = ?, kept = ?, checksum = ? WHERE rowid = ?",
            (own, kept, rows.checksum(b"", own, kept), rowid),
        )


def _proposals(db: Connection, found: dict[int, Redaction]) -> None:
    """Drop the stored proposals that have erased text. Their reviews keep their counts."""
    for rowid, id, record in db.execute("SELECT rowid, sentence, record FROM reviews").fetchall():
        if not (redaction := found.get(id)):
            continue
        values = json.loads(record)
        if "proposal" not in values:
            continue
        columns, text = values.pop("proposal")
        if redaction.loses_words or not redaction.secrets.isdisjoint(fragments(text, columns)):
            db.execute("UPDATE reviews SET record = ? WHERE rowid = ?", (json.dumps(values), rowid))


def _packed_trees(db: Connection, redactions: Redactions) -> None:
    """Clean the compressed trees of runs, the study and the silver treebank.

    Runs and the study keep each tree with its words blotted, so that their scores stay the same.
    The silver treebank drops the tree.
    """

    def unpacked(blob: bytes, ids: Iterator[int]) -> Iterator[tuple[str, Redaction | None]]:
        text = zlib.decompress(blob).decode()
        blocks = [block + "\n\n" for block in text.split("\n\n")[:-1]]
        declaration = text.partition("\n")[0] if text.startswith(f"# {conllu.DECLARATION}") else ""
        for id, block in zip(ids, blocks, strict=False):
            if declaration and not block.startswith(f"# {conllu.DECLARATION}"):
                block = f"{declaration}\n{block}"
            letters = _letters(block)
            yield block, redactions.of(id, [letters]) or redactions.by_wording.get(letters)

    for table, column, ids in (
        ("run_trees", "conllu", "ids"),
        ("study", "train", "NULL"),
        ("study", "dev", "NULL"),
    ):
        for (rowid,) in db.execute(f"SELECT rowid FROM {table}").fetchall():
            query = f"SELECT {column}, {ids} FROM {table} WHERE rowid = ?"
            blob, listed = db.execute(query, (rowid,)).fetchone()
            trees = list(unpacked(blob, iter(json.loads(listed)) if listed else repeat(0)))
            if any(redaction for _, redaction in trees):
                text = "".join(found.cleaned(tree) if found else tree for tree, found in trees)
                query = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                db.execute(query, (zlib.compress(text.encode()), rowid))
    for position, listed, blob in db.execute("SELECT * FROM silver").fetchall():
        trees = list(unpacked(blob, repeat(0)))
        if any(redaction for _, redaction in trees):
            left = [
                (confidence, found.cleaned(tree) if found else tree)
                for confidence, (tree, found) in zip(json.loads(listed), trees, strict=True)
                if not (found and found.reveals_words(tree))
            ]
            packed = zlib.compress("".join(tree for _, tree in left).encode())
            db.execute(
                "UPDATE silver SET confidences = ?, conllu = ? WHERE position = ?",
                (json.dumps([confidence for confidence, _ in left]), packed, position),
            )


def _letters(tree: str) -> str:
    if tree.startswith(f"# {conllu.DECLARATION}"):
        return identity.letters_of(*conllu.loads(tree))
    return identity.letters_in(tree)


def _preferences(db: Connection, redactions: Redactions, found: dict[int, Redaction]) -> None:
    """Drop the entries that quote an erased sentence, or begin with its id and a tab."""
    reworded = {id for id, each in found.items() if each.loses_words}
    notes = {
        state.note
        for each in found.values()
        for state in each.erased
        if state.note and ("note", state.note) not in each.kept
    }

    def quotes(key: str, text: str) -> bool:
        if "\n" in text and "\t" in text:
            redaction = redactions.by_wording.get(identity.letters_in(text))
            return bool(redaction and redaction.cleaned(text) != text)
        if numbered := _ID.match(text):
            return int(numbered[1]) in reworded
        redaction = redactions.by_wording.get("".join(fold(text).split()))
        is_quoted = text in notes or bool(redaction and not redaction.staying)
        # A setting's value may happen to equal a one-word sentence or note, so one short word is
        # not taken for a quotation.
        return is_quoted and (" " in text or len(text) > _LONGEST_SETTING or key == _KEPT_NOTES)

    for key, stored in db.execute("SELECT key, value FROM preferences").fetchall():
        value = json.loads(stored)
        left = _without(value, partial(quotes, key))
        if key.startswith("choices\t"):
            left = {id: made for id, made in left.items() if int(id) not in reworded}
        if left != value:
            db.execute("UPDATE preferences SET value = ? WHERE key = ?", (json.dumps(left), key))


def _without(value: Any, quotes: Callable[[str], bool]) -> Any:
    """Return a JSON value without the list items and object entries that quote erased text."""

    def is_quotation(item: Any) -> bool:
        if isinstance(item, list):
            return any(isinstance(each, str) and quotes(each) for each in item)
        return isinstance(item, str) and quotes(item)

    if isinstance(value, list):
        return [_without(item, quotes) for item in value if not is_quotation(item)]
    if isinstance(value, dict):
        return {
            key: _without(item, quotes)
            for key, item in value.items()
            if not (quotes(key) or is_quotation(item))
        }
    return value
