"""Which entries of the user's dictionary bind each word of a text."""

from collections.abc import Mapping, Sequence

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tagger.constraints import NOTHING_GIVEN, BoundWords, Given
from workbench.models.tagger.entries import EntryFitter
from workbench.models.tagger.lemmas.guesser import Lemmas
from workbench.models.tagger.text import EncodedText
from workbench.treebank.knowledge.dictionary import Alternatives, DictionaryIndex, has_features
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.sentence import EMPTY

#: A lemma in the dictionary is taken if it is at least this likely beside the best guess.
_LISTED_LEMMA = 0.05


class Bindings:
    def __init__(
        self, dictionary: DictionaryIndex, text: EncodedText, given: Mapping[int, Given]
    ) -> None:
        """`given` has the settled cells of words, by place. They outrank the dictionary."""
        self._dictionary, self._given = dictionary, given
        #: These are the distinct sets of alternatives. The first is empty, for the free words.
        self.alternatives: list[Alternatives] = [()]
        self._numbers: dict[Alternatives, int] = {(): 0}
        #: [word] This is the place of each word's set among those.
        self.of_words: Array = np.zeros(len(text), np.int64)
        if not dictionary:
            return
        of_forms = [self._number(dictionary.alternatives(form)) for form in text.forms]
        self.of_words = np.array(of_forms, np.int64)[text.words]
        for place, cells in given.items():
            if any(cells):
                form = text.forms[text.words[place]]
                self.of_words[place] = self._number(alternatives_given(dictionary, form, cells))

    def __getitem__(self, place: int) -> Alternatives:
        return self.alternatives[self.of_words[place]]

    def _number(self, alternatives: Alternatives) -> int:
        if alternatives not in self._numbers:
            self._numbers[alternatives] = len(self.alternatives)
            self.alternatives.append(alternatives)
        return self._numbers[alternatives]

    def narrow(self, place: int) -> None:
        """Keep only those of a word's entries that go with the cells that it has been given now."""
        self.of_words[place] = self._number(_agreeing(self[place], self._given[place]))

    def allowed_tags(self, places: Array, tags: Sequence[str]) -> Array:
        """Return a mask [place, tag] of the UPOS that the entries allow."""
        numbers, of_places = np.unique(self.of_words[places], return_inverse=True)
        allowed = np.ones((len(numbers), len(tags)), bool)
        for row, number in zip(allowed, numbers.tolist(), strict=True):
            listed = {entry.upos for entry in self.alternatives[number]}
            if listed and all(listed):
                row[:] = [tag in listed for tag in tags]
        return allowed[of_places]

    def bind_to_lemma(self, place: int, lemma: str) -> None:
        """Note that the word was found to be a form of a lemma that has entries."""
        cells = self._given.get(place, NOTHING_GIVEN)
        if cells.lemma is None:
            found = _with_lemma(self._dictionary, self[place], lemma)
            self.of_words[place] = self._number(_agreeing(found, cells) or self[place])

    def penalties(self, fitter: EntryFitter) -> BoundWords:
        """Return the penalties of the bound words. Those whose entries ask the same share them."""
        demands = [fitter.demands(each) for each in self.alternatives[1:]]
        rows = {each: row for row, each in enumerate(dict.fromkeys(demands), 1)}
        return BoundWords(
            rows=np.array([0, *(rows[each] for each in demands)])[self.of_words],
            penalties=[fitter.fit(each).penalties for each in rows],
        )


def alternatives_given(dictionary: DictionaryIndex, form: str, cells: Given) -> Alternatives:
    """Return the entries that bind a form whose settled cells are these."""
    found = dictionary.alternatives(form)
    if cells.lemma and cells.lemma != EMPTY:
        # An entry with another lemma is about another word, unless none has this lemma.
        own = tuple(entry for entry in found if entry.lemma in ("", cells.lemma))
        if dictionary.of_lemma(cells.lemma):
            found = _with_lemma(dictionary, own, cells.lemma)
        else:
            found = own or found
    return _agreeing(found, cells)


def listed_lemma(dictionary: DictionaryIndex, form: str, lemmas: Lemmas, is_seen: bool) -> str:
    """Return the lemma with entries to which a form belongs, or "" if there is none.

    `lemmas` are the lemmatiser's. Unless it has seen the form, a listed lemma needs less support
    than another, since it is sure to exist.
    """
    best = next(iter(lemmas))
    if dictionary.of_lemma(best):
        return best
    if is_seen and best != EMPTY:
        return ""
    likely = [lemma for lemma, share in lemmas.items() if share >= _LISTED_LEMMA * lemmas[best]]
    likely.sort(key=lambda lemma: -lemmas[lemma])
    return next(filter(dictionary.of_lemma, [form, form.lower(), *likely]), "")


def _with_lemma(dictionary: DictionaryIndex, entries: Alternatives, lemma: str) -> Alternatives:
    """Return a form's entries, of which those without a lemma are joined with this lemma's."""
    joined: list[DictionaryEntry] = []
    for entry in entries or (DictionaryEntry(),):
        joined += [entry] if entry.lemma else dictionary.with_lemma(entry, lemma)
    return tuple(dict.fromkeys(joined))


def _agreeing(entries: Alternatives, cells: Given) -> Alternatives:
    """Return the entries that go with the settled cells. Another UPOS frees the word of them."""
    if cells.upos and cells.upos != EMPTY:
        entries = tuple(entry for entry in entries if entry.upos in ("", cells.upos))
    if cells.feats:
        return tuple(each for each in entries if has_features(cells.feats, each.feats)) or entries
    return entries
