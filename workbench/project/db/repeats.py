"""These queries apply the rule for repeats (`treebank/repeats.py`) to the stored keys.

A sentence is compared by every wording that it has had. So two sentences that were once repeats of
each other remain so after one is corrected, split or merged.
"""

#: This condition holds if a row of `versions` has more words than the version before it. If the
#: same step removed another sentence, then that one was merged into this one.
GREW = "versions.words > (SELECT words FROM versions AS old WHERE old.id = versions.previous)"
# `tests` has the dev and test sentences, including those that were merged into another of them.
# `wordings` has the keys of all their versions.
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
#: This asks whether a dev or test sentence has had any of four keys. For one sentence, it is
#: quicker than `HELD_OUT`.
HAS_KEY = f"""{_WORDINGS} SELECT EXISTS (SELECT 1 FROM wordings WHERE text_key IN (?1, ?2, ?3, ?4)
    OR opening_key IN (?1, ?2, ?3, ?4) OR word_key IN (?1, ?2, ?3, ?4))"""
#: This defines the table `held`, of every key that a dev or test sentence has had.
HELD_OUT = f"""{_WORDINGS},
    held(key) AS (SELECT text_key FROM wordings UNION SELECT opening_key FROM wordings
        UNION SELECT word_key FROM wordings)"""
#: This condition holds if a row's keys match one in `held`, by the same rule as `Keys.sought`. The
#: lowest bit of `opening_key` says that the text was cut off, and two openings match only if at
#: least one was.
_IS_REPEAT = """(text_key IN held OR word_key IN held OR (opening_key | 1) IN held
    OR (opening_key & 1 AND opening_key - 1 IN held))"""
#: Of a JSON list of ids, this selects the sentences that are in dev or test, or repeat one.
HELD_OUT_AMONG = f"""{HELD_OUT} SELECT id FROM sentences
    WHERE id IN (SELECT value FROM json_each(?)) AND (+split IN ('dev', 'test') OR {_IS_REPEAT})"""
#: This defines the table `repeats`, of the ids of the train and pool sentences that repeat dev or
#: test. `twins` are those that do so now, or did before an edit. `descent` says which sentence
#: (`heir`) took words from which (`source`): a split is a step that changes one sentence and adds
#: one, and a merge is a step that changes one and removes one. The heirs of a twin count as repeats
#: too.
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
