"""The rule for repeats (`treebank/repeats.py`) as SQL over the stored keys."""

#: The keys of every dev and test sentence, as a table called `held`.
HELD_OUT = """WITH tests AS (SELECT * FROM corpus WHERE split IN ('dev', 'test')),
    held AS (SELECT text_key FROM tests UNION SELECT token_key FROM tests
             UNION SELECT word_key FROM tests)"""
#: Whether a row with the three keys repeats one of `held`.
IS_REPEAT = "(text_key IN held OR token_key IN held OR word_key IN held)"
