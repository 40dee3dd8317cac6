"""Recognising a sentence again under another tokenisation, spacing or letter case."""

import hashlib
from collections.abc import Iterable

from workbench.treebank.folding import fold
from workbench.treebank.sentence import Sentence

Keys = tuple[int | None, int | None, int | None]


def _key(text: str) -> int | None:
    letters = "".join(fold(text).replace("_", "").split())
    digest = hashlib.blake2b(letters.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if letters else None


def key_columns(sentence: Sentence) -> Keys:
    """The keys of the text, the tokens and the words, as a project stores them."""
    words = "".join(sentence.forms)
    tokens = "".join(t.form for t in sentence.tokens) if sentence.multiword_tokens else words
    text = (sentence.comment("text") or tokens).replace(" ", "")
    digests = {each: _key(each) for each in {text, tokens, words}}
    return digests[text], digests[tokens], digests[words]


def keys(sentence: Sentence) -> frozenset[int]:
    """Signed 64-bit digests. Two sentences that share any one are repeats."""
    return frozenset(key for key in key_columns(sentence) if key is not None)


def unseen(sentences: Iterable[Sentence], held_out: Iterable[Sentence]) -> list[Sentence]:
    """The sentences that repeat none of those held out."""
    held = {key for sentence in held_out for key in keys(sentence)}
    return [each for each in sentences if not held or held.isdisjoint(keys(each))]
