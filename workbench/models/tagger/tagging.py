"""Some sentences while they are tagged: first from their words, and again from their trees."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger import confidence
from workbench.models.tagger.constraints import Given
from workbench.models.tagger.dictionary import UNSEEN
from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.lemmas.guesser import Lemmas
from workbench.models.tagger.parts import TaggerParts
from workbench.models.tagger.passes import choose
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.tuned import TunedVoter
from workbench.treebank.provenance import copy_cells, open_tags
from workbench.treebank.sentence import AS_READ, EMPTY, TAGS, Author, Cell, Sentence, Word

#: This is where a word's four tags are among its authors and among its confidences.
_TAG_CELLS = slice(Cell.LEMMA, Cell.HEAD)
#: An analysis that is less likely than this is not offered.
_UNLIKELY = 1e-4


class WholeAnalysis(NamedTuple):
    """All four tags of a word, and the probability that they are right together."""

    lemma: str
    upos: str
    xpos: str
    feats: str
    probability: float


class _Outcomes(NamedTuple):
    """What some words are to be given. Words with the same form and analysis share an outcome."""

    #: Each outcome has its possible lemmas, the likeliest first, and its analysis.
    lemmas: list[Lemmas]
    analyses: list[Analysis]
    #: [word] This is the number of each word's outcome.
    of_words: Array


class Tagging:
    """Making one runs the first pass, and `revise` the second. Only `write` changes the words.

    It writes only the cells that were open when it was made, and makes them agree with the others.
    """

    def __init__(
        self,
        parts: TaggerParts,
        sentences: Sequence[Sentence],
        text: EncodedText | None = None,
        *,
        tuned: TunedEncoder | None = None,
    ) -> None:
        """`text` is what `parts.read` gives for these sentences, if the caller has it already."""
        self._parts, self._sentences = parts, sentences
        self._words = [word for sentence in sentences for word in sentence.words]
        self._voter = TunedVoter.of(tuned, parts.inventory) if tuned else None
        if text is None:
            forms = [sentence.forms for sentence in sentences]
            text = parts.read(forms)
            if self._voter:
                text = text.adding({"tuned": self._voter.read(forms)})
        # Nearly all words are raw, with every cell open. Only the others are noted, by place.
        self._open = {
            place: open_tags(word) for place, word in enumerate(self._words) if not _is_raw(word)
        }
        self._given = {
            place: _given(self._words[place], cells) for place, cells in self._open.items()
        }
        self._constraints = parts.constraints(text, self._given)
        self._first = parts.tag(text, self._constraints, self._voter)
        self._latest = self._first
        # [word] These are the analyses that the words were last given by `write`.
        self._written = np.full(len(text), ABSENT, np.int32)

    @property
    def sure(self) -> Array:
        """[word] This is the CRF's probability of each word's UPOS, or 1 if that was given."""
        sure = self._latest.marginals.max(axis=1) * self._constraints.trust
        sure[[place for place, cells in self._given.items() if cells.upos]] = 1
        return sure

    def revise(self) -> None:
        """Make the second pass, which reads the arcs that the sentences have now."""
        self._latest = self._parts.revise(
            self._first, self._sentences, self._constraints, self._voter
        )

    def write(self, rated: bool = True) -> None:
        """Fill the open cells of the words. They also get confidences if `rated` is true."""
        chosen = self._latest.best.analyses
        places = np.arange(len(chosen))
        if not rated:
            # The second pass leaves most words as they were, and those need not be written again.
            places = places[chosen != self._written]
        self._written = chosen
        outcomes = self._outcomes(places)
        lemmas = [next(iter(each)) for each in outcomes.lemmas]
        for place, outcome in zip(places.tolist(), outcomes.of_words.tolist(), strict=True):
            word = self._words[place]
            if place in self._open:
                guess = Word(word.form, lemmas[outcome], authors=_tagged_by_model(AS_READ))
                guess.upos, guess.xpos, guess.feats = outcomes.analyses[outcome]
                copy_cells(guess, word, self._open[place])
            else:
                word.lemma = lemmas[outcome]
                word.upos, word.xpos, word.feats = outcomes.analyses[outcome]
                word.authors = _tagged_by_model(word.authors)
        if rated:
            self._write_confidences(outcomes)

    def _write_confidences(self, outcomes: _Outcomes) -> None:
        table = confidence.calibrated(self._evidence(outcomes), self._parts.calibration)
        table[self._parts.constant_cells] = 1
        # They are rounded to thousandths, which a project stores exactly.
        ratings = zip(*table.astype(float).round(3).tolist(), strict=True)
        for place, (word, rating) in enumerate(zip(self._words, ratings, strict=True)):
            confidences = list(word.confidences)
            if place in self._open:
                for cell in self._open[place]:
                    confidences[cell] = rating[TAGS.index(cell)]
            else:
                confidences[_TAG_CELLS] = rating
            word.confidences = tuple(confidences)

    def evidence(self) -> Array:
        """Return the evidence [cell, word, kind] from which the confidences are computed."""
        return self._evidence(self._outcomes(np.arange(len(self._words))))

    def _evidence(self, outcomes: _Outcomes) -> Array:
        text, best = self._latest.text, self._latest.best
        likeliest = [next(iter(each.items())) for each in outcomes.lemmas]
        lemma_shares = np.array([share for _, share in likeliest])[outcomes.of_words]
        shares = best.shares.copy()
        shares[list(self._with_new_upos)] = 0
        # A lemma that only repeats the form would probably be the same with any other UPOS.
        lemmas = np.array([lemma.lower() for lemma, _ in likeliest], object)[outcomes.of_words]
        forms = np.array([form.lower() for form in text.forms], object)[text.words]
        spread = self._parts.inventory.spread[best.analyses]
        return confidence.evidence(
            of_tag=self.sure,
            of_cells=np.vstack([lemma_shares, np.ones(len(text)), shares.T]),
            with_any_tag=np.vstack([lemmas == forms, np.zeros(len(text)), spread.T]),
            unseen=text["word.tags"] == UNSEEN,
        )

    def proposals(self, place: int, k: int) -> list[WholeAnalysis]:
        """Return the k likeliest whole analyses of the word at this place."""
        analyses, probabilities = self._likeliest_analyses(place, k)
        form, given = self._words[place].form, self._given.get(place)
        guesses = self._parts.lemmas([(form, upos, feats) for upos, _, feats in analyses])
        found: dict[tuple[str, str, str, str], float] = {}
        for analysis, probability, guess in zip(analyses, probabilities, guesses, strict=True):
            lemmas = {given.lemma: 1.0} if given and given.lemma else self._voted(place, guess)
            for lemma, share in lemmas.items():
                found[lemma, *analysis] = found.get((lemma, *analysis), 0) + probability * share
        ranked = sorted(found.items(), key=lambda item: -item[1])[:k]
        return [WholeAnalysis(*cells, share) for cells, share in ranked if share > _UNLIKELY]

    def _likeliest_analyses(self, place: int, k: int) -> tuple[list[Analysis], list[float]]:
        """Return a word's k likeliest analyses, of any tag, and their probabilities."""
        parts, inventory = self._parts, self._parts.inventory
        marginals = self._latest.marginals[place]
        # Softening raises small probabilities, so the tags are cut off far lower than the offers.
        tags = np.flatnonzero(marginals > _UNLIKELY**2).astype(np.int32)
        places = np.full(len(tags), place)
        scores = parts.scores(self._latest.text, places, tags, self._voter)
        best = choose(inventory, scores, places=places, tags=tags, constraints=self._constraints)
        of_tags = confidence.softened(marginals, parts.calibration)
        numbers = np.flatnonzero(np.isin(inventory.tag_of, tags))
        joint = best.probabilities * (of_tags / of_tags[tags].sum())[inventory.tag_of[numbers]]
        likeliest = np.argsort(-joint, kind="stable")[:k]
        analyses = [self._with_given(place, inventory.analyses[n]) for n in numbers[likeliest]]
        return analyses, joint[likeliest].tolist()

    @functools.cached_property
    def _with_new_upos(self) -> set[int]:
        """These are the places of the words that were given a UPOS that the tagger never saw."""
        return {
            place
            for place, cells in self._given.items()
            if cells.upos not in (None, EMPTY) and self._constraints.tags[place] == ABSENT
        }

    def _with_given(self, place: int, analysis: Analysis) -> Analysis:
        """Return the analysis with the word's given cells in place of its own."""
        given = self._given.get(place)
        if given is None:
            return analysis
        if place in self._with_new_upos:
            analysis = EMPTY, EMPTY, EMPTY
        upos, xpos, feats = analysis
        return given.upos or upos, given.xpos or xpos, given.feats or feats

    def _outcomes(self, places: Array) -> _Outcomes:
        """Return the analyses and the lemmas of the words at these places."""
        text, known = self._latest.text, self._parts.inventory.analyses
        # Each pair of a form and an analysis is packed into one number, to find the distinct ones.
        packed = text.words[places] * len(known) + self._latest.best.analyses[places]
        pairs, of_words = np.unique(packed, return_inverse=True)
        forms = [text.forms[number] for number in (pairs // len(known)).tolist()]
        analyses = [known[number] for number in (pairs % len(known)).tolist()]
        # A word whose given cells differ from the chosen analysis gets an outcome of its own.
        for n in np.flatnonzero(np.isin(places, list(self._open))).tolist():
            place = int(places[n])
            own = self._with_given(place, analyses[of_words[n]])
            if self._open[place] and own != analyses[of_words[n]]:
                of_words[n] = len(forms)
                forms.append(self._words[place].form)
                analyses.append(own)
        lemmas = self._parts.lemmas(
            [(form, upos, feats) for form, (upos, _, feats) in zip(forms, analyses, strict=True)]
        )
        if not self._voter:
            return _Outcomes(lemmas=lemmas, analyses=analyses, of_words=of_words)
        # The tuned encoder's vote depends on the sentence, so no two words share an outcome.
        shared = list(zip(places.tolist(), of_words.tolist(), strict=True))
        return _Outcomes(
            lemmas=[self._voted(place, lemmas[outcome]) for place, outcome in shared],
            analyses=[analyses[outcome] for _, outcome in shared],
            of_words=np.arange(len(places)),
        )

    def _voted(self, place: int, lemmas: Lemmas) -> Lemmas:
        """Return a word's lemmas after the vote of the tuned encoder, if there is one."""
        if not self._voter:
            return lemmas
        reading = self._latest.text["tuned"][place]
        return self._voter.lemmas(reading, self._words[place].form, lemmas)


def _is_raw(word: Word) -> bool:
    """Say whether the word has no tags, and nobody has chosen to leave one of them empty."""
    untagged = word.upos == word.lemma == word.xpos == word.feats == EMPTY
    return untagged and word.authors[_TAG_CELLS] == AS_READ[_TAG_CELLS]


@functools.cache
def _tagged_by_model(authors: str) -> str:
    """Return a word's authors with a model as the author of its four tags."""
    return "".join(Author.MODEL if cell in TAGS else authors[cell] for cell in Cell)


def _given(word: Word, open_cells: list[Cell]) -> Given:
    values = zip(TAGS, (word.lemma, word.upos, word.xpos, word.feats), strict=True)
    return Given(*(None if cell in open_cells else value for cell, value in values))
