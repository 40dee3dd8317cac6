"""Recognising a sentence again under another tokenisation, spacing or letter case."""

import hashlib
import re
import unicodedata

from workbench.treebank.sentence import Sentence

Keys = tuple[int | None, int | None, int | None]

# Tatweel, soft hyphen, joiners, direction marks and variation selectors.
_UNSEEN = re.compile("[\u0640\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0e\ufe0f\ufeff]")
# Letters that look the same and differ by keyboard.
_SAME = (("ي", "ی"), ("ى", "ی"), ("ك", "ک"), ("ه", "ہ"), ("’", "'"), ("“", '"'), ("”", '"'))

#: The keys of every dev and test sentence, as a table called `held`.
HELD_OUT = """WITH tests AS (SELECT * FROM corpus WHERE split IN ('dev', 'test')),
    held AS (SELECT text_key FROM tests UNION SELECT token_key FROM tests
             UNION SELECT word_key FROM tests)"""
#: Whether a row with the three keys repeats one of `held`.
IS_REPEAT = "(text_key IN held OR token_key IN held OR word_key IN held)"


def fold(text: str) -> str:
    """Text without the differences that a reader would not call a different wording."""
    text = _UNSEEN.sub("", unicodedata.normalize("NFKC", text)).casefold()
    for letter, usual in _SAME:
        text = text.replace(letter, usual)
    return text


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
