"""Takes user names, addresses and phone numbers out of a model that leaves as a file.

Weights are filed under digests, so only the lists of words need changing. A private word gets a
stand-in of its own class, from which the lemmatiser draws the same conventions.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from workbench.models.arrays import State
from workbench.models.learnt import veiled
from workbench.models.spelling import LINK, normalise
from workbench.models.tagger.classes import token_class
from workbench.treebank.anonymise import Anonymiser
from workbench.treebank.leftovers import looks_private
from workbench.treebank.people import user_names
from workbench.treebank.repeats import plain_words
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text.stand_ins import STAND_IN

#: The keys under which any part of a model keeps words: in a list, or in rows.
_WORDS = ("vocabulary", "words", "key_words", "rewrites")
#: Rows with a form and, at these places, its lemma.
_LEMMAS = {"examples": (0, 3), "lemmas": (1, 2)}
#: Rules for a word's start or end: the tokenizer's, and format 1's, whose endings are backwards.
_RULES = ("starts", "endings")
_LONGEST_AFFIX = 3


def without_private_words(contents: State, corpus: Sequence[Sentence]) -> State:
    """`corpus` shows what a word alone does not: that "sana" was cut from "@sana", say."""
    scrubber = _Scrubber(contents["vocabulary"], corpus)
    return {key: scrubber.scrub(key, value) for key, value in contents.items()}


class _Scrubber:
    def __init__(self, vocabulary: Iterable[str], corpus: Sequence[Sentence]) -> None:
        self._anonymiser = hider = Anonymiser(corpus)
        hider.meet(user_names(" ".join(vocabulary)))
        hider.meet([normalise(name) for name in hider.names if not name.isdigit()])
        replaced: set[str] = set()
        kept: set[str] = set()
        for sentence in corpus:
            for form, hidden in zip(_forms(sentence), _forms(hider(sentence)), strict=True):
                (kept if form == hidden else replaced).add(form)
        self._pieces = (replaced | set(map(normalise, replaced))) - kept - set(map(normalise, kept))
        self._numbers: dict[str, int] = {}
        private = [form for form in vocabulary if self._word(form) != form]
        self._private = "\n".join([*private, *replaced - kept]).lower()

    def scrub(self, key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.scrub(name, each) for name, each in value.items()}
        if isinstance(value, str):
            if key == "notes":
                return self._anonymiser.hide_in_id(self._anonymiser.hide(value))
            return self._word(value) if key in _WORDS else value
        if not isinstance(value, list | tuple):
            return value
        if key == "unrecorded":
            private = {form for form in value if self._word(form) != form}
            parts = {word.encode() for form in private for word in (form, *plain_words(form))}
            return sorted(set(value) - private | set(map(veiled, parts)))
        if key in _LEMMAS:
            return [self._example(list(row), *_LEMMAS[key]) for row in value]
        if key in _RULES and all(isinstance(row, list | tuple) for row in value):
            return self._public_rules(value)
        scrubbed = [self.scrub(key, each) for each in value]
        # The place of a stand-in in a sorted list would tell how its word began.
        return sorted(scrubbed) if key == "vocabulary" else scrubbed

    def _word(self, word: str) -> str:
        if word in (LINK, "@user") or STAND_IN.fullmatch(word):
            return word
        kind, hidden = token_class(word), self._anonymiser.hide(word)
        is_hidden = hidden != word or word in self._pieces or kind in ("link", "mention")
        # Nobody reviews a model's words, so what only looks private is taken out too.
        if not (is_hidden or any(looks_private(word))):
            return word
        if not any(map(str.isalpha, word)) and kind != "mention":
            return re.sub(r"\d", "0", word)
        number = self._numbers.setdefault(word, len(self._numbers) + 1)
        stem = "user" if word == word.lower() else "User"
        start = {"link": "http:", "mention": "@", "hashtag": "#"}.get(kind, "")
        return f"{start}{stem}{number}"

    def _example(self, row: list[Any], form_at: int, lemma_at: int) -> list[Any]:
        form, lemma = row[form_at], row[lemma_at]
        row[form_at] = new = self._word(form)
        if new == form or lemma in (EMPTY, "URL", "EMAIL", "USER", "@USER", "@user", form[:1]):
            row[lemma_at] = self._word(lemma)
        else:
            bare = new.lstrip("#@") if lemma[:1] != form[:1] else new
            row[lemma_at] = bare.lower() if lemma == lemma.lower() else bare
        return row

    def _public_rules(self, rules: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
        """The rules that spell out no part of a private word."""
        spelt = [
            [cell.lower().removeprefix("^") for cell in row[1:] if isinstance(cell, str)]
            for row in rules
        ]
        # A multiword token is in no vocabulary, but its longest ending may show it for a name.
        shown = (part for parts in spelt for part in parts if self._word(part) != part)
        private = "\n".join([self._private, *shown])
        return [
            row
            for row, parts in zip(rules, spelt, strict=True)
            if not any(
                len(part) > _LONGEST_AFFIX and (part in private or part[::-1] in private)
                for part in parts
            )
        ]


def _forms(sentence: Sentence) -> list[str]:
    return [*sentence.forms, *(token.row.form for token in sentence.multiword_tokens)]
