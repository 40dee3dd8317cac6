"""This is the SQL that makes the tables of a new project.

It is in three parts, by the format that added each, because the migrations run the later parts.

A row of `versions` is never changed, except by erasing, or by dividing untouched running text
again. A row of `sentences` points at the sentence's present version, and copies the few columns
that filters need, so that filtering does not have to read the trees.
"""

_SINCE_FORMAT_1 = """
-- A step's `state` is 'staged' while it is being written, and then 'done'. Undo makes it 'undone',
-- and it becomes 'dropped' once it can no longer be redone. A 'settled' step is in force and cannot
-- be undone. `place` orders the steps for undo.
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

-- `checked` has a 0 or 1 for each word, which says whether a person checked its arc. `provenance`
-- is NULL if the sentence is as it was read from a file. Otherwise it is a JSON object with the
-- cells' `authors` and, under each cell's name, the model's confidences. `checksum` is the CRC-32
-- of status, note, checked, provenance, columns and conllu, joined.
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

-- The corpus is ordered by `anchor` and then `rank`. A sentence inserted after another shares its
-- anchor. `origin` is the step that added the sentence, so undoing an import of any size hides its
-- sentences by changing one row of `steps`. `document` names the document that the sentence is in.
-- For `sent_id`, `opens` and `comments`, see `names.Names`.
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
    document TEXT,
    opens TEXT,
    comments TEXT
);
CREATE INDEX sentences_in_order
    ON sentences (anchor, rank, removed, origin, split, status, flagged, version);
CREATE INDEX sentences_by_set ON sentences (split, status, removed, origin, words);

CREATE VIEW corpus AS SELECT * FROM sentences WHERE NOT removed
    AND +origin NOT IN (SELECT id FROM steps WHERE state IN ('staged', 'undone', 'dropped'));

CREATE TABLE preferences (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE models (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    recipe TEXT NOT NULL,
    scores TEXT NOT NULL,
    trees INTEGER NOT NULL,
    created REAL NOT NULL
);
-- Each model's file is stored here, cut into numbered parts.
CREATE TABLE model_parts (
    model INTEGER NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (model, number)
);

-- `since` is the last step made before the run began. `batch` is the sentences that wait for the
-- user to check them, and `model` is the model that proposed their trees.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    plan TEXT NOT NULL,
    state TEXT NOT NULL,
    created TEXT NOT NULL,
    batch TEXT,
    outcome TEXT,
    since INTEGER NOT NULL DEFAULT 0,
    model INTEGER,
    basis TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE run_iterations (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (run, number)
);
CREATE TABLE run_trees (
    run INTEGER NOT NULL,
    number INTEGER NOT NULL,
    role TEXT NOT NULL,
    ids TEXT NOT NULL,
    conllu BLOB NOT NULL,
    PRIMARY KEY (run, number, role)
);

CREATE TABLE silver_source (
    record TEXT NOT NULL
);

CREATE TABLE study (
    train BLOB NOT NULL,
    dev BLOB NOT NULL,
    seed INTEGER NOT NULL
);
CREATE TABLE study_cells (
    classifier TEXT NOT NULL,
    features TEXT NOT NULL,
    queue INTEGER NOT NULL,
    stack INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    PRIMARY KEY (classifier, features, queue, stack)
);
"""

NEW_IN_FORMAT_2 = """
-- This table has one row, which holds the file's stamp (see `identity.Stamp`).
CREATE TABLE identity (stamp TEXT NOT NULL);

-- A row records a sentence as a `file` of the synced folder had it at the last sync: its sent_id
-- (`name`), the digest of its lines, its set, and the project's `version` at that time. `base` is
-- the CoNLL-U that it had then, with which both sides are compared to find their changes. It is
-- NULL if that is the text of the sentence's first version.
CREATE TABLE synced (
    sentence INTEGER NOT NULL,
    file TEXT NOT NULL,
    name TEXT,
    digest TEXT NOT NULL,
    split TEXT NOT NULL,
    version INTEGER,
    base TEXT,
    PRIMARY KEY (sentence, file)
);
-- These rows move to `synced` once their files have been written. A row with no digest means that
-- the sentence's row in `synced` is to be deleted.
CREATE TABLE sending (sentence, file, name, digest, split, version, base, replaces);
-- A row holds the text that a sentence had in a newer file, which `step` imported.
CREATE TABLE reimported (
    sentence INTEGER NOT NULL,
    step INTEGER NOT NULL,
    base TEXT NOT NULL,
    PRIMARY KEY (sentence, step)
);
-- A row is a change from outside that waits for the user's decision. `base` is the text that both
-- sides began from, or is empty if none is known. `theirs` is empty if the other side deleted the
-- sentence. `step` is the import that found the conflict, or NULL for a sync.
CREATE TABLE conflicts (
    sentence INTEGER PRIMARY KEY,
    file TEXT NOT NULL,
    name TEXT,
    base TEXT NOT NULL,
    theirs TEXT NOT NULL,
    digest TEXT NOT NULL,
    moved_to TEXT,
    step INTEGER
);

-- A row records which sentences a colleague was given, and when. `sentences` is a JSON list of ids.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator TEXT NOT NULL,
    dealt REAL NOT NULL,
    sentences TEXT NOT NULL
);

-- A row lists sentences of the corpus that a run began with. `ids` and `versions` are JSON lists.
CREATE TABLE run_sources (
    run INTEGER NOT NULL,
    role TEXT NOT NULL,
    ids TEXT NOT NULL,
    versions TEXT NOT NULL,
    PRIMARY KEY (run, role)
);

-- A row holds many silver trees: their confidences as JSON, and their CoNLL-U compressed by zlib.
CREATE TABLE silver (
    position INTEGER PRIMARY KEY,
    confidences TEXT NOT NULL,
    conllu BLOB NOT NULL
);

CREATE TABLE returned_trees (
    -- A row is never altered: a tree that comes back changed is another row.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    -- The time is NULL if the tree was returned under format 1, which did not record it.
    time REAL,
    -- This is the CRC-32 of note and conllu, joined.
    checksum INTEGER NOT NULL,
    note TEXT NOT NULL,
    conllu TEXT NOT NULL
);
CREATE INDEX returned_by_annotator ON returned_trees (annotator, sentence);
CREATE TABLE comparisons (
    annotator TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    -- This is the CRC-32 of own and kept, joined.
    checksum INTEGER NOT NULL,
    own TEXT,
    kept TEXT NOT NULL,
    PRIMARY KEY (annotator, sentence)
);
"""

NEW_IN_FORMAT_3 = """
-- `source` says where a step's changes came from. It is 'folder' for the synced folder, a path for
-- an imported file, and empty for work done in this project.
ALTER TABLE steps ADD COLUMN source TEXT NOT NULL DEFAULT '';
-- `kind` marks the steps that are more than an ordinary edit or import (see `journal.StepKind`).
ALTER TABLE steps ADD COLUMN kind TEXT NOT NULL DEFAULT '';
-- `same_as` points at an earlier version of the sentence that has the same CoNLL-U. This row's
-- `conllu` is then empty, so that going back and forth between two texts stores each only once.
ALTER TABLE versions ADD COLUMN same_as INTEGER;
-- `reason` says why the change waits for the user (see `conflicts.Reason`).
ALTER TABLE conflicts ADD COLUMN reason TEXT NOT NULL DEFAULT '';

-- A row records how much of a tree's proposal had been changed as of `step` (see `reviews.py`).
-- `record` is a JSON object.
CREATE TABLE reviews (
    sentence INTEGER NOT NULL,
    step INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (sentence, step)
);
-- A row counts the keys, clicks and seconds of one stretch of work on a sentence, which began after
-- `step` (see `sittings.py`). It holds no text, and does not say which keys.
CREATE TABLE sittings (
    sentence INTEGER NOT NULL,
    step INTEGER NOT NULL,
    keys INTEGER NOT NULL,
    clicks INTEGER NOT NULL,
    seconds REAL NOT NULL
);
-- A row gives the number in one person's stand-in, so that it is the same in every export.
CREATE TABLE stand_ins (name TEXT PRIMARY KEY, number INTEGER NOT NULL);

-- A row holds the facts of one `kind` that a step stated and withdrew (see `knowledge.py`), as JSON
-- lists. `sentence` is the sentence from which the user stated them, if there was one.
CREATE TABLE knowledge (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    step INTEGER NOT NULL,
    kind TEXT NOT NULL,
    sentence INTEGER,
    checksum INTEGER NOT NULL,
    added TEXT NOT NULL,
    removed TEXT NOT NULL
);
-- A row is a fact that `source` would add, or with `removes` take away, if the user agrees (see
-- `stored/offers.py`). `sentence` is as in `knowledge`. A row that she `declined` stays, so that
-- the same offer is not made again.
CREATE TABLE fact_offers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    fact TEXT NOT NULL,
    removes INTEGER NOT NULL,
    sentence INTEGER,
    declined INTEGER NOT NULL DEFAULT 0
);
"""

TABLES = _SINCE_FORMAT_1 + NEW_IN_FORMAT_2 + NEW_IN_FORMAT_3
