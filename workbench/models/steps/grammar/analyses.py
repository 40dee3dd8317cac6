"""The other tags that the words of one proposal could have, within the user's dictionary."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.steps.grammar.choices import rate
from workbench.models.tagger.tagger import Tagger
from workbench.models.tagger.tagging import Tagging
from workbench.treebank.edits.typos import add_features, spelling_features
from workbench.treebank.edits.values import items, joined
from workbench.treebank.knowledge.dictionary import DictionaryIndex
from workbench.treebank.knowledge.respelling import Reading
from workbench.treebank.provenance import open_tags
from workbench.treebank.sentence import FIELDS, TAGS, Cell, Sentence, Word

_ANALYSES = 20
#: This is the probability of a word's own analysis without one feature, or with its form as lemma.
_REDUCED = 1e-4

#: An offer is a probability, and a function that gives the tags. Some take long to work out.
TagOffer = tuple[float, Callable[[], Word]]


class OtherAnalyses:
    def __init__(
        self,
        sentence: Sentence,
        tagger: Tagger,
        tuned: TunedEncoder | None,
        entries: DictionaryIndex,
    ) -> None:
        self._sentence, self._tagger, self._tuned, self._entries = sentence, tagger, tuned, entries
        self._offers: dict[int, list[TagOffer]] = {}

    def offers(self, word_id: int) -> list[TagOffer]:
        """The tagger's likely analyses, every other UPOS, and then plainer ones than its own."""
        if word_id not in self._offers:
            self._offers[word_id] = list(self._find_offers(word_id))
        return self._offers[word_id]

    def _find_offers(self, word_id: int) -> Iterator[TagOffer]:
        word = self._sentence.words[word_id - 1]
        if not (open_tags(word) and self._tagger.parts and self._tagging):
            return
        place = self._reading.word_id(word_id) - 1
        covered = {word.upos}
        for lemma, upos, xpos, feats, probability in self._tagging.proposals(place, _ANALYSES):
            guess = Word(word.form, lemma=lemma, upos=upos, xpos=xpos, feats=feats)
            covered.add(guess.upos)
            if (lemma, upos, xpos, feats) != (word.lemma, word.upos, word.xpos, word.feats):
                yield probability, guess.copy
        others = [tag for tag in self._tagger.parts.inventory.tags if tag not in covered]
        (shares,) = self._tagging.tag_probabilities(np.array([place]), others).tolist()
        for tag, share in zip(others, shares, strict=True):
            if share:
                yield share, functools.cache(functools.partial(self._retagged, place, tag))
        for feature in items(word.feats):
            fewer = joined(item for item in items(word.feats) if item != feature)
            yield _REDUCED, replace(word, feats=fewer).copy
        yield _REDUCED, replace(word, lemma=self._reading.sentence.words[place].form).copy

    def with_tags(self, word_id: int, guess: Word, probability: float | None) -> Word | None:
        """A copy of the word with these tags in its open cells, unless the dictionary objects.

        The cells that change get the `probability`, if there is one, as their confidence.
        """
        word = self._sentence.words[word_id - 1]
        changed, cells = word.copy(), open_tags(word)
        for cell in cells:
            setattr(changed, FIELDS[cell], getattr(guess, FIELDS[cell]))
        if Cell.FEATS in cells and (marks := spelling_features(word)):
            add_features(changed, marks)
        for cell in TAGS:
            differs = getattr(changed, FIELDS[cell]) != getattr(word, FIELDS[cell])
            if differs and probability is not None:
                rate(changed, cell, probability)
        form = self._reading.sentence.words[self._reading.word_id(word_id) - 1].form
        return None if self._entries.broken_by(replace(changed, form=form)) else changed

    @functools.cached_property
    def _reading(self) -> Reading:
        return Reading(self._sentence)

    @functools.cached_property
    def _tagging(self) -> Tagging | None:
        return self._tag(self._reading.sentence)

    def _tag(self, sentence: Sentence) -> Tagging | None:
        tagging = self._tagger.draft([sentence], self._tuned)
        if tagging:
            tagging.revise()
        return tagging

    def _retagged(self, place: int, upos: str) -> Word:
        copy = self._reading.sentence.copy()
        if tagging := self._tag(copy):
            tagging.retag({place: upos}, rated=False)
        return copy.words[place]
