"""What the entries of the user's dictionary allow a word to be.

An entry with a form is about that form, and an entry without one is about every form of its lemma.
The entries of one form, or of one lemma, are alternatives. An empty field says nothing, and so does
a feature that is not named, but the features "_" say that the word has none.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping

from workbench.treebank.edits.values import items, joined, sorted_features
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge
from workbench.treebank.knowledge.writing import Writing, writing_of
from workbench.treebank.sentence import EMPTY, Cell, Word
from workbench.treebank.text.folding import fold

#: A word must agree with one of these. If there are none, it may be anything.
Alternatives = tuple[DictionaryEntry, ...]

#: These features say how one token was mistyped, and nothing about the word that was meant.
_TYPO_MARKS = ("Typo=", "CorrectForm=", "CorrectSpaceAfter=")


def without_typo_marks(feats: str) -> str:
    """Return FEATS without the marks of a misspelling, which no model may learn or guess."""
    if not any(mark in feats for mark in _TYPO_MARKS):
        return feats
    return joined(item for item in items(feats) if not item.startswith(_TYPO_MARKS))


@functools.lru_cache(1 << 14)
def features_of(feats: str) -> Mapping[str, str]:
    """Return the values of some FEATS by name, without the marks of a misspelling."""
    parts = (item.partition("=") for item in items(without_typo_marks(feats) or EMPTY))
    return {name: value for name, _, value in parts}


def differing_features(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    """Name the features that only one of these has, or that they have with different values."""
    return {name for name, _ in one.items() ^ other.items()}


def with_features(feats: str, stated: str) -> str:
    """Return FEATS changed as little as is needed to agree with an entry's."""
    if stated == EMPTY:
        return EMPTY
    if not stated:
        return feats
    merged = {**features_of(feats), **features_of(stated)}
    return sorted_features(joined(f"{name}={value}" for name, value in merged.items()))


def has_features(feats: str, stated: str) -> bool:
    """Say whether a word's FEATS agree with an entry's."""
    if stated == EMPTY:
        return not features_of(feats)
    return features_of(stated).items() <= features_of(feats).items()


def agrees(word: Word, entry: DictionaryEntry) -> bool:
    """Say whether a word has the tag, features and lemma of an entry. It may lack a lemma."""
    has_lemma = not entry.lemma or word.lemma == EMPTY or fold(word.lemma) == fold(entry.lemma)
    return has_lemma and entry.upos in ("", word.upos) and has_features(word.feats, entry.feats)


class DictionaryIndex:
    """Finds the entries of a form or a lemma, whichever keyboard it was typed on."""

    def __init__(
        self, entries: Iterable[DictionaryEntry], writing: Writing, checks_features: bool = True
    ) -> None:
        self._key = writing.key
        #: This is false where FEATS is not annotated, so that no word goes against an entry by it.
        self.checks_features = checks_features
        self._forms: defaultdict[str, list[DictionaryEntry]] = defaultdict(list)
        self._lemmas: defaultdict[str, list[DictionaryEntry]] = defaultdict(list)
        for entry in entries:
            if entry.form:
                self._forms[self._key(entry.form)].append(entry)
            elif entry.lemma:
                self._lemmas[self._key(entry.lemma)].append(entry)

    def __bool__(self) -> bool:
        return bool(self._forms or self._lemmas)

    @property
    def has_lemma_entries(self) -> bool:
        return bool(self._lemmas)

    def of_form(self, form: str) -> Alternatives:
        """Return the entries of a form, as she stated them."""
        found = self._forms.get(self._key(form))
        return _spelt_like(form, found) if found else ()

    def of_lemma(self, lemma: str) -> Alternatives:
        """Return the entries that are about every form of this lemma."""
        if not self._lemmas:
            return ()
        found = self._lemmas.get(self._key(lemma))
        if not found:
            return ()
        # A lemma's capitals are its own, whereas a form may have them from its place.
        return tuple(entry for entry in found if _capitals(entry.lemma) == _capitals(lemma))

    def alternatives(self, form: str) -> Alternatives:
        """Return the entries of a form, each completed by what is said of its lemma."""
        entries = self.of_form(form)
        if not (entries and self._lemmas):
            return entries
        completed = [each for entry in entries for each in self.with_lemma(entry, entry.lemma)]
        return tuple(dict.fromkeys(completed))

    def with_lemma(self, entry: DictionaryEntry, lemma: str) -> Alternatives:
        """Return a form's entry joined with each of a lemma's. Where they differ, the form wins."""
        completed = []
        for general in self.of_lemma(lemma):
            if entry.upos and general.upos not in ("", entry.upos):
                continue
            feats = with_features(general.feats, entry.feats) if general.feats else entry.feats
            completed.append(
                DictionaryEntry(entry.form, general.lemma, entry.upos or general.upos, feats)
            )
        return tuple(completed) or (entry,)

    def broken_by(self, word: Word) -> Alternatives:
        """Return the entries that an annotated word goes against, or none if it agrees."""
        if word.upos == EMPTY:
            return ()
        own = self.of_form(word.form)
        if not own:
            general = self.of_lemma(word.lemma)
            return () if any(self._allows(entry, word) for entry in general) else general
        fitting = [entry for entry in own if self._allows(entry, word)]
        if not fitting:
            return own
        for entry in fitting:
            if any(self._allows(each, word) for each in self.with_lemma(entry, word.lemma)):
                return ()
        return self.of_lemma(word.lemma)

    def _allows(self, entry: DictionaryEntry, word: Word) -> bool:
        return agrees(word, entry if self.checks_features else entry._replace(feats=""))


def dictionary_of(knowledge: Knowledge) -> DictionaryIndex:
    checks_features = Cell.FEATS not in knowledge.unannotated
    return knowledge.dictionary.derived(DictionaryIndex, writing_of(knowledge), checks_features)


def _spelt_like(form: str, entries: list[DictionaryEntry]) -> Alternatives:
    """Return the entries with the form's own capitals, or failing that those with fewer.

    So "the" also binds "The", and "Bill" binds "BILL", but "Bill" does not bind "bill".
    """
    capitals = _capitals(form)
    same = [entry for entry in entries if _capitals(entry.form) == capitals]
    return tuple(same or [entry for entry in entries if _capitals(entry.form) < capitals])


def _capitals(text: str) -> int:
    return sum(map(str.isupper, text))
