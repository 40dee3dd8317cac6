"""The rule for repeats (`treebank/repeats.py`) as SQL over the stored keys.

A sentence is known by every wording that it has had, so that correcting, splitting or merging
one of two twins does not part them.
"""

#: Whether a row of `versions` has more words than the one before it. If its step removed another
#: sentence, that one was merged into this.
GREW = "versions.words > (SELECT words FROM versions AS old WHERE old.id = versions.previous)"
_WORDINGS = f"""WITH tests AS (
        SELECT id FROM corpus WHERE split IN ('dev', 'test')
        UNION ALL
        SELECT gone.id FROM sentences AS gone
        CROSS JOIN versions AS last ON last.id = gone.version
        WHERE gone.split IN ('dev', 'test') AND gone.removed AND EXISTS (
            SELECT 1 FROM versions CROSS JOIN corpus ON corpus.id = versions.sentence
            WHERE versions.step = last.step AND {GREW} AND corpus.split IN ('dev', 'test'))),
    wordings AS (SELECT text_key, opening_key, word_key
        FROM tests CROSS JOIN versions ON sentence = tests.id)"""
#: Whether a dev or test sentence has had any of the keys ?1 to ?4. Quicker than building `held`.
HAS_KEY = f"""{_WORDINGS} SELECT EXISTS (SELECT 1 FROM wordings WHERE text_key IN (?1, ?2, ?3, ?4)
    OR opening_key IN (?1, ?2, ?3, ?4) OR word_key IN (?1, ?2, ?3, ?4))"""
#: Every key that a dev or test sentence has had, as a table called `held`.
HELD_OUT = f"""{_WORDINGS},
    held(key) AS (SELECT text_key FROM wordings UNION SELECT opening_key FROM wordings
        UNION SELECT word_key FROM wordings)"""
#: Whether a row with the three keys repeats one of `held`, as `Keys.sought` has it.
_IS_REPEAT = """(text_key IN held OR word_key IN held OR (opening_key | 1) IN held
    OR (opening_key & 1 AND opening_key - 1 IN held))"""
#: The ids of the train and pool sentences that repeat dev or test, as a table called `repeats`.
#: A split changes one sentence and adds one. A merge lengthens one and removes one.
REPEATS = f"""{HELD_OUT},
    edits AS (SELECT sentence, step, previous, removed, words
        FROM steps CROSS JOIN versions ON step = steps.id
        WHERE NOT is_import AND state IN ('done', 'settled')),
    twins AS (SELECT id FROM corpus WHERE +split IN ('train', 'pool') AND {_IS_REPEAT}
        UNION SELECT edits.sentence FROM edits CROSS JOIN versions ON versions.id = edits.previous
        WHERE {_IS_REPEAT}),
    descent AS (SELECT
            iif(max(removed), max(iif(removed, sentence, 0)), min(sentence)) AS source,
            iif(max(removed), max(iif(removed, 0, sentence)), max(sentence)) AS heir
        FROM edits WHERE removed OR previous IS NULL OR words != (
            SELECT words FROM versions AS old WHERE old.id = edits.previous)
        GROUP BY step HAVING count(*) = 2 AND sum(removed OR previous IS NULL) = 1),
    heirs(id) AS (SELECT id FROM twins UNION SELECT heir FROM descent JOIN heirs ON id = source),
    repeats AS (SELECT corpus.id FROM heirs CROSS JOIN corpus USING (id)
        WHERE +split IN ('train', 'pool'))"""
