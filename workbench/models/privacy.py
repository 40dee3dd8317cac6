"""Takes user names, addresses and phone numbers out of a model that leaves as a file.

Weights are filed under digests, so only stored words need changing. Each step says in its
`stored_words` where it keeps any, and which of the functions here suits their layout. A private
word gets a stand-in of its own class, from which the lemmatiser draws the same conventions.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from workbench.models.learnt import veiled
from workbench.models.spelling import LINK, normalise
from workbench.treebank.repeats import plain_words
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text.stand_ins import STAND_IN
from workbench.treebank.text.tokens import token_class

#: A function that takes a stored value, and gives it back without its private words.
Hiding = Callable[["WordHider", Any], Any]

#: A piece of a word that is no longer than this gives nobody away.
_LONGEST_AFFIX = 3
#: Treebanks give these lemmas to every link or mention, so they are not private.
_CLASS_LEMMAS = (EMPTY, "URL", "EMAIL", "USER", "@USER", "@user")


class WordHider:
    """Knows which of one model's words are private, and gives each the same stand-in everywhere."""

    def __init__(self, vocabulary: Sequence[str], corpus: Sequence[Sentence]) -> None:
        """`corpus` shows what a word alone does not: that "sana" was cut from "@sana", say."""
        # These compile many patterns, for which merely opening a model should not have to wait.
        from workbench.treebank.anonymise import Anonymiser
        from workbench.treebank.leftovers import looks_private
        from workbench.treebank.people import user_names

        self._looks_private = looks_private
        self.anonymiser = anonymiser = Anonymiser(corpus)
        anonymiser.meet(user_names(" ".join(vocabulary)))
        anonymiser.meet([normalise(name) for name in anonymiser.names if not name.isdigit()])
        replaced: set[str] = set()
        kept: set[str] = set()
        for sentence in corpus:
            for form, hidden in zip(_forms(sentence), _forms(anonymiser(sentence)), strict=True):
                if form == hidden:
                    kept.add(form)
                else:
                    replaced.add(form)
        self._always_replaced = _with_normalised(replaced) - _with_normalised(kept)
        self._numbers: dict[str, int] = {}
        private = [form for form in vocabulary if self.is_private(form)]
        #: The private words in lower case, one to a line, so that pieces of them can be found.
        self.private_text = "\n".join([*private, *replaced - kept]).lower()

    def hide_in(self, value: Any, stored_words: Mapping[str, Hiding]) -> Any:
        """A copy of a state, in which the value of each of these keys, at any depth, is hidden."""
        if isinstance(value, list | tuple):
            return [self.hide_in(each, stored_words) for each in value]
        if not isinstance(value, dict):
            return value
        hidden = {}
        for key, each in value.items():
            # Another part may use the same key for an array or a number, which spells nothing.
            if key in stored_words and isinstance(each, str | list | tuple | dict):
                hidden[key] = stored_words[key](self, each)
            else:
                hidden[key] = self.hide_in(each, stored_words)
        return hidden

    def is_private(self, word: str) -> bool:
        return self.public(word) != word

    def public(self, word: str) -> str:
        """The word itself, or its stand-in if it is private."""
        if word in (LINK, "@user") or STAND_IN.fullmatch(word):
            return word
        kind = token_class(word)
        is_private = (
            kind in ("link", "mention")
            or word in self._always_replaced
            or self.anonymiser.hide(word) != word
            # Nobody reviews a model's words, so what only looks private is taken out too.
            or any(self._looks_private(word))
        )
        if not is_private:
            return word
        if not any(map(str.isalpha, word)) and kind != "mention":
            return re.sub(r"\d", "0", word)
        number = self._numbers.setdefault(word, len(self._numbers) + 1)
        stem = "user" if word == word.lower() else "User"
        start = {"link": "http:", "mention": "@", "hashtag": "#"}.get(kind, "")
        return f"{start}{stem}{number}"


def hide_words(hider: WordHider, value: Any) -> Any:
    """Treat every string as a word, in lists and rows, and in a dictionary's keys and values."""
    if isinstance(value, str):
        return hider.public(value)
    if isinstance(value, list | tuple):
        return [hide_words(hider, each) for each in value]
    if isinstance(value, dict):
        return {hide_words(hider, key): hide_words(hider, each) for key, each in value.items()}
    return value


def hide_sorted_words(hider: WordHider, words: Sequence[str]) -> list[str]:
    """Sort the list again, since the place of a stand-in would tell how its word began."""
    return sorted(map(hider.public, words))


def hide_forms_and_lemmas(*, form_at: int, lemma_at: int) -> Hiding:
    """Hide rows with a form and its lemma at these places, so that the two stay related."""

    def hide(hider: WordHider, rows: Sequence[Sequence[Any]]) -> list[list[Any]]:
        copies = [list(row) for row in rows]
        for row in copies:
            row[form_at], row[lemma_at] = _public_pair(hider, row[form_at], row[lemma_at])
        return copies

    return hide


def drop_private_rules(hider: WordHider, rules: Sequence[Sequence[Any]]) -> list[Sequence[Any]]:
    """Leave out the rules for a word's start or end that spell part of a private word.

    A rule is a row whose first cell is no text of a word. The others may be spelt backwards, or
    begin with "^" for the start of the word.
    """
    spellings = [
        [cell.lower().removeprefix("^") for cell in rule[1:] if isinstance(cell, str)]
        for rule in rules
    ]
    # A multiword token is in no vocabulary, but its longest ending may show it for a name.
    shown = [part for parts in spellings for part in parts if hider.is_private(part)]
    private = "\n".join([hider.private_text, *shown])

    def gives_away(part: str) -> bool:
        return len(part) > _LONGEST_AFFIX and (part in private or part[::-1] in private)

    return [
        rule
        for rule, parts in zip(rules, spellings, strict=True)
        if not any(map(gives_away, parts))
    ]


def hide_notes(hider: WordHider, notes: Sequence[str]) -> list[str]:
    """Hide what is private in running text, which may name a sentence by its id."""
    return [hider.anonymiser.hide_in_id(hider.anonymiser.hide(note)) for note in notes]


def hide_unrecorded(hider: WordHider, forms: Sequence[str]) -> list[str]:
    """Put digests in the place of private forms, so that `Learnt` still knows their sentences."""
    private = set(filter(hider.is_private, forms))
    parts = {word.encode() for form in private for word in (form, *plain_words(form))}
    return sorted((set(forms) - private) | set(map(veiled, parts)))


def _public_pair(hider: WordHider, form: str, lemma: str) -> tuple[str, str]:
    """The public form, and a lemma that differs from it as the real one did from the real form."""
    stand_in = hider.public(form)
    if stand_in == form or lemma in _CLASS_LEMMAS or lemma == form[:1]:
        return stand_in, hider.public(lemma)
    new_lemma = stand_in
    if lemma[:1] != form[:1]:
        new_lemma = new_lemma.lstrip("#@")
    if lemma == lemma.lower():
        new_lemma = new_lemma.lower()
    return stand_in, new_lemma


def _with_normalised(words: set[str]) -> set[str]:
    return words | set(map(normalise, words))


def _forms(sentence: Sentence) -> list[str]:
    return [*sentence.forms, *(token.row.form for token in sentence.multiword_tokens)]
