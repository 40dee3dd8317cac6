"""The tables of format 2.

A version is never altered. A row of `sentences` points at its present version and repeats
the few columns that filters need, so that filtering does not read the trees.
"""

from workbench.project.stored import returned, runs, silver, study

_CORPUS = """
-- A step is 'staged' while an import is being written, then 'done' or 'undone', and
-- 'dropped' once it can no longer be redone. One that is 'settled' cannot be undone.
-- `place` orders the steps for undo.
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    time REAL NOT NULL,
    state TEXT NOT NULL,
    place INTEGER,
    is_import INTEGER NOT NULL,
    corrections INTEGER NOT NULL DEFAULT 0,
    author TEXT NOT NULL DEFAULT ''
);
CREATE INDEX steps_in_order ON steps (state, place);

-- `checked` is a 0 or 1 for each word. `provenance` is NULL for a sentence as it was read, or a
-- JSON object: the cells' `authors`, and under each rated cell's name its packed confidences.
-- `checksum` is the CRC-32 of status, note, checked, provenance, columns and conllu, joined.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sentence INTEGER NOT NULL,
    step INTEGER NOT NULL,
    previous INTEGER,
    removed INTEGER NOT NULL,
    split TEXT NOT NULL,
    status TEXT NOT NULL,
    flagged INTEGER NOT NULL,
    words INTEGER NOT NULL,
    text_key INTEGER,
    opening_key INTEGER,
    word_key INTEGER,
    checksum INTEGER NOT NULL,
    note TEXT NOT NULL,
    checked TEXT NOT NULL,
    provenance TEXT,
    columns TEXT NOT NULL,
    folded TEXT NOT NULL,
    conllu TEXT NOT NULL
);
CREATE INDEX versions_of_sentence ON versions (sentence);
CREATE INDEX versions_of_step ON versions (step);

-- Corpus order is (anchor, rank): a sentence put after another shares its anchor.
-- `origin` is the step that added it: undoing that step hides it, however many there are.
-- `document` is the `newdoc` in force where it was added, and stays whatever becomes of that line.
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    origin INTEGER NOT NULL,
    anchor INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    version INTEGER,
    removed INTEGER,
    split TEXT,
    status TEXT,
    flagged INTEGER,
    words INTEGER,
    text_key INTEGER,
    opening_key INTEGER,
    word_key INTEGER,
    folded TEXT,
    sent_id TEXT,
    document TEXT
);
CREATE INDEX sentences_in_order
    ON sentences (anchor, rank, removed, origin, split, status, flagged, version);
CREATE INDEX sentences_by_set ON sentences (split, status, removed, origin, words);

CREATE VIEW corpus AS SELECT * FROM sentences WHERE NOT removed
    AND +origin NOT IN (SELECT id FROM steps WHERE state IN ('staged', 'undone', 'dropped'));

-- One row: see `identity.Stamp`.
CREATE TABLE identity (stamp TEXT NOT NULL);

-- The files that the project is kept in step with, and the SHA-256 of each when it last was.
CREATE TABLE sources (id INTEGER PRIMARY KEY, path TEXT NOT NULL, digest TEXT NOT NULL);
-- `base` is the sentence's CoNLL-U at that time, from which both sides' changes are told.
CREATE TABLE synced (sentence INTEGER PRIMARY KEY, source INTEGER NOT NULL, base TEXT NOT NULL);

-- Who was dealt what, and when. `sentences` is a JSON list of ids.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator TEXT NOT NULL,
    dealt REAL NOT NULL,
    sentences TEXT NOT NULL
);

CREATE TABLE preferences (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    recipe TEXT NOT NULL,
    scores TEXT NOT NULL,
    trees INTEGER NOT NULL,
    created REAL NOT NULL
);
-- A model's file, cut into numbered parts.
CREATE TABLE model_parts (
    model INTEGER NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (model, number)
);
"""

TABLES = _CORPUS + runs.SCHEMA + silver.SCHEMA + study.SCHEMA + returned.SCHEMA
