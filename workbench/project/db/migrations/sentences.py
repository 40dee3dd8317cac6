"""From format 1 to 2, each cell gets an author and each version gets new repeat keys.

Format 1 stored only which arcs were checked, and how sure a model was of the others. The rest is
worked out from each sentence's history. A cell whose author cannot be told is credited to another
tool, so that no model overwrites it and it does not pass as the user's work.
"""

import json
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from workbench.project.db import rows
from workbench.project.entry import Status
from workbench.treebank import gold, provenance, repeats
from workbench.treebank.io import conllu
from workbench.treebank.sentence import ARC, EMPTY, FIELDS, TAGS, Author, Cell, Sentence, Word

_PAGE = 2000
_RESHAPING = ("Split sentence", "Merge sentences")
# Before format 3, every version holds its own text.
_FETCH = rows.FETCH.replace(rows.TEXT, "conllu")


class _Version(NamedTuple):
    id: int
    sentence: int
    step: int
    previous: int | None
    label: str
    is_import: int
    checksum: int
    status: str
    note: str
    checked: str
    confidence: str | None
    layout: str
    text: bytes


def upgrade(db: Connection) -> None:
    db.execute("ALTER TABLE versions RENAME COLUMN confidence TO provenance")
    for table in ("versions", "sentences"):
        db.execute(f"ALTER TABLE {table} RENAME COLUMN token_key TO opening_key")
    for version in _versions(db):
        marks = version.status, version.note, version.checked, version.confidence, version.layout
        # A damaged row keeps its checksum, and so is still reported as damaged.
        if version.checksum == rows.checksum(version.text, *marks):
            _rewrite(db, version)
    db.execute(
        """UPDATE sentences SET (status, text_key, opening_key, word_key, folded) = (
            SELECT status, text_key, opening_key, word_key, folded FROM versions WHERE id = version
        ) WHERE version IN (SELECT id FROM versions)"""
    )


def _versions(db: Connection) -> Iterator[_Version]:
    """Give the versions oldest first, so that each is rewritten after those it was made from."""
    last = 0
    while page := db.execute(
        """SELECT versions.id, sentence, step, previous, coalesce(label, ''), is_import, checksum,
            status, note, checked, provenance, columns, CAST(conllu AS BLOB)
        FROM versions LEFT JOIN steps ON steps.id = step
        WHERE versions.id > ? ORDER BY versions.id LIMIT ?""",
        (last, _PAGE),
    ).fetchall():
        yield from map(_Version._make, page)
        last = page[-1][0]


def _rewrite(db: Connection, version: _Version) -> None:
    (sentence,) = conllu.loads(version.text.decode(), rows.columns_of(version.layout))
    status = version.status
    if status == Status.ACCEPTED:
        _credit_accepted(sentence, version.checked)
        status = Status.IN_PROGRESS if provenance.is_made_up(sentence) else status
    elif version.is_import and not version.confidence:
        if gold.is_marked(sentence) or "1" in version.checked:
            _credit_imported(sentence, version.checked)
    else:
        _credit_edited(sentence, version, _sources(db, version))
    checked, record = rows.marks_of(sentence)
    checksum = rows.checksum(version.text, status, version.note, checked, record, version.layout)
    folded = rows.folded(sentence, version.note)
    db.execute(
        "UPDATE versions SET (status, checked, provenance, checksum, text_key, opening_key,"
        " word_key, folded) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
        (status, checked, record, checksum, *repeats.key_columns(sentence), folded, version.id),
    )


def _credit_accepted(sentence: Sentence, checked: str) -> None:
    """Credit an accepted tree to the user, except for cells that an edit had to make up.

    Format 1 left a tree accepted even when an edit added a word that nobody had annotated.
    """
    provenance.vouch(sentence)
    tagged = any(word.upos != EMPTY for word in sentence.words)
    for word, mark in zip(sentence.words, checked, strict=True):
        if mark == "0" and word.deprel == provenance.UNSPECIFIED:
            word.credit(ARC + TAGS if tagged and word.upos == EMPTY else ARC, Author.EDIT)


def _credit_imported(sentence: Sentence, checked: str) -> None:
    marked = gold.is_marked(sentence)
    for word, mark in zip(sentence.words, checked, strict=True):
        if mark == "1":
            word.checked = True
        elif marked and word.head is not None:
            word.credit(ARC, Author.MODEL)


def _sources(db: Connection, version: _Version) -> Sentence:
    """Return the words that this version was made from, with their authors."""
    if version.label.startswith("Restore"):
        which = "SELECT max(id) FROM versions WHERE sentence = ? AND id < ? AND conllu = ?"
        found = db.execute(which, (version.sentence, version.id, version.text.decode()))
    elif version.label in _RESHAPING:
        which = "SELECT previous FROM versions WHERE step = ? ORDER BY id"
        found = db.execute(which, (version.step,))
    else:
        found = db.execute("SELECT ?", (version.previous,))
    ids = json.dumps([id for (id,) in found if id])
    try:
        earlier = rows.unpack(*db.execute(_FETCH, (ids,)).fetchone())
    except ValueError:
        earlier = []
    return Sentence([word for each in earlier for word in each.entry().sentence.words])


def _credit_edited(sentence: Sentence, version: _Version, before: Sentence) -> None:
    words = sentence.words
    confidences = json.loads(version.confidence) if version.confidence else [None] * len(words)
    places = provenance.origins(before, sentence)
    for word, place, mark, confidence in zip(
        words, places, version.checked, confidences, strict=True
    ):
        old = Word("") if place is None else before.words[place]
        if before.words:
            word.authors = old.authors
            _credit_tags(word, old, version)
        if mark == "1":
            word.credit(ARC, Author.PERSON)
        elif word.head is None:
            word.credit(ARC, Author.TOOL)
        elif confidence is not None:
            word.credit(ARC, Author.MODEL)
        elif word.deprel != old.deprel and before.words:
            word.credit(ARC, Author.EDIT)
        elif old.checked:
            word.credit(ARC, Author.MODEL)
        word.confidence = confidence


def _credit_tags(word: Word, old: Word, version: _Version) -> None:
    """Credit a word's form and tags, by comparing it with the `old` word that it was made from.

    A model of format 1 tagged only the words with no UPOS, and only when it also parsed.
    """
    if word.form != old.form:
        word.credit([Cell.SPLIT], Author.PERSON)
    parsed = old.upos == EMPTY and word.upos != EMPTY and version.confidence is not None
    for cell in TAGS:
        now, was = getattr(word, FIELDS[cell]), getattr(old, FIELDS[cell])
        if parsed and was == EMPTY:
            # If the step changed this very cell, the user may have typed it over a proposal that
            # was never stored, so its author is unknown.
            typed = version.label == f"Change {cell.name}"
            word.credit([cell], Author.TOOL if typed else Author.MODEL)
        elif now != was:
            word.credit([cell], Author.PERSON)
