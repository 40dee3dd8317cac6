"""Recognising a sentence again under another tokenisation, spacing or letter case."""

import hashlib
from collections.abc import Iterable

from workbench.treebank.folding import fold
from workbench.treebank.sentence import Sentence

Keys = tuple[int | None, int | None, int | None]

#: The keys of every dev and test sentence, as a table called `held`.
HELD_OUT = """WITH tests AS (SELECT * FROM corpus WHERE split IN ('dev', 'test')),
    held AS (SELECT text_key FROM tests UNION SELECT token_key FROM tests
             UNION SELECT word_key FROM tests)"""
#: Whether a row with the three keys repeats one of `held`.
IS_REPEAT = "(text_key IN held OR token_key IN held OR word_key IN held)"


def _key(text: str) -> int | None:
    letters = "".join(fold(text).replace("_", "").split())
    digest = hashlib.blake2b(letters.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if letters else None


def keys(sentence: Sentence) -> Keys:
    """Digests of the text, the tokens and the words. Sharing any one makes a repeat."""
    words = "".join(sentence.forms)
    tokens = "".join(t.form for t in sentence.tokens) if sentence.multiword_tokens else words
    text = (sentence.comment("text") or tokens).replace(" ", "")
    digests = {each: _key(each) for each in {text, tokens, words}}
    return digests[text], digests[tokens], digests[words]


def unseen(sentences: Iterable[Sentence], held_out: Iterable[Sentence]) -> list[Sentence]:
    """The sentences that repeat none of those held out."""
    held = {key for sentence in held_out for key in keys(sentence)} - {None}
    return [each for each in sentences if not held or held.isdisjoint(keys(each))]
