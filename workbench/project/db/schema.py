"""The tables of format 3.

Only erasing alters a version. A row of `sentences` points at its present version and repeats
the few columns that filters need, so that filtering does not read the trees.
"""

_SINCE_FORMAT_1 = """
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
-- `document` names the `newdoc` in force. For `sent_id`, `opens` and `comments`, see `names.Names`.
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
-- A model's file, cut into numbered parts.
CREATE TABLE model_parts (
    model INTEGER NOT NULL,
    number INTEGER NOT NULL,
    data BLOB NOT NULL,
    PRIMARY KEY (model, number)
);

-- `since` is the corpus's last step before the run, and `model` the one that proposed `batch`.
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
-- One row: see `identity.Stamp`.
CREATE TABLE identity (stamp TEXT NOT NULL);

-- Each sentence as a `file` of the synced folder had it at the last sync: its sent_id, the digest
-- of its lines, its set, and the `version` that was then in step with it. `base` is its CoNLL-U,
-- from which both sides' changes are told, or NULL if that is its first version's.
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
-- The rows of `synced` that will hold once their files are written. With no digest, one is to go.
CREATE TABLE sending (sentence, file, name, digest, split, version, base, replaces);
-- A sentence as a later import, `step`, gave it.
CREATE TABLE reimported (
    sentence INTEGER NOT NULL,
    step INTEGER NOT NULL,
    base TEXT NOT NULL,
    PRIMARY KEY (sentence, step)
);
-- `base` is empty if there is none, and `theirs` if they deleted it. `step` is the import that
-- found the conflict, or NULL for a sync.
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

-- Who was dealt what, and when. `sentences` is a JSON list of ids.
CREATE TABLE batches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    annotator TEXT NOT NULL,
    dealt REAL NOT NULL,
    sentences TEXT NOT NULL
);

-- The corpus's sentences that a run began with: `ids` and `versions` are JSON lists.
CREATE TABLE run_sources (
    run INTEGER NOT NULL,
    role TEXT NOT NULL,
    ids TEXT NOT NULL,
    versions TEXT NOT NULL,
    PRIMARY KEY (run, role)
);

-- A row is a block of trees: their confidences as JSON, and their CoNLL-U under zlib.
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
    -- NULL if it was returned under format 1.
    time REAL,
    -- The CRC-32 of note and conllu, joined.
    checksum INTEGER NOT NULL,
    note TEXT NOT NULL,
    conllu TEXT NOT NULL
);
CREATE INDEX returned_by_annotator ON returned_trees (annotator, sentence);
CREATE TABLE comparisons (
    annotator TEXT NOT NULL,
    sentence INTEGER NOT NULL,
    -- The CRC-32 of own and kept, joined.
    checksum INTEGER NOT NULL,
    own TEXT,
    kept TEXT NOT NULL,
    PRIMARY KEY (annotator, sentence)
);
"""

NEW_IN_FORMAT_3 = """
-- Where a step's changes came from: 'folder' for the synced folder, a path for an imported file,
-- and nothing for work done in this project.
ALTER TABLE steps ADD COLUMN source TEXT NOT NULL DEFAULT '';
-- What a step did, where more than an edit or an import: see `journal.StepKind`.
ALTER TABLE steps ADD COLUMN kind TEXT NOT NULL DEFAULT '';
-- An earlier version of the same sentence that has the same CoNLL-U. This one's `conllu` is then
-- empty, so that going back and forth between two states stores each of them once.
ALTER TABLE versions ADD COLUMN same_as INTEGER;
-- Why a change waits for the user: see `conflicts.Reason`.
ALTER TABLE conflicts ADD COLUMN reason TEXT NOT NULL DEFAULT '';

-- How a tree was checked, when `step` accepted it. `record` is a JSON object.
CREATE TABLE reviews (
    sentence INTEGER NOT NULL,
    step INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (sentence, step)
);
-- The number in each person's stand-in, which is the same on every way out of the project.
CREATE TABLE stand_ins (name TEXT PRIMARY KEY, number INTEGER NOT NULL);
"""

TABLES = _SINCE_FORMAT_1 + NEW_IN_FORMAT_2 + NEW_IN_FORMAT_3
