"""Some sentences while they are tagged: first from their words, and again from their trees."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger import confidence
from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.lemmas.guesser import Lemmas
from workbench.models.tagger.passes import choose
from workbench.models.tagger.stages import Given, Stages
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.tuned import TunedVoter
from workbench.treebank.provenance import copy_cells, open_tags
from workbench.treebank.sentence import AS_READ, EMPTY, TAGS, UNRATED, Author, Cell, Sentence, Word

_TAGGED = Author.TOOL + Author.MODEL * len(TAGS) + Author.TOOL * 2
_UNLIKELY = 1e-4


class WholeAnalysis(NamedTuple):
    """A whole analysis of a word."""

    lemma: str
    upos: str
    xpos: str
    feats: str
    probability: float


class _Cells(NamedTuple):
    """The distinct results, each a lemma with its probability and an analysis, and each word's."""

    lemmas: list[tuple[str, float]]
    analyses: list[Analysis]
    of_words: Array


class Tagging:
    """It changes only the cells that were open when it was made, to agree with the others."""

    def __init__(
        self,
        stages: Stages,
        sentences: Sequence[Sentence],
        text: EncodedText | None = None,
        *,
        tuned: TunedEncoder | None = None,
    ) -> None:
        self._voter = TunedVoter.of(tuned, stages.inventory) if tuned else None
        self._stages, self._sentences = stages, sentences
        self._words = [word for sentence in sentences for word in sentence.words]
        if text is None:
            forms = [sentence.forms for sentence in sentences]
            text = stages.read(forms)
            if self._voter:
                text = text.adding({"tuned": self._voter.read(forms)})
        # Raw words, which are nearly all, take a shorter way.
        self._open = {n: open_tags(word) for n, word in enumerate(self._words) if not _is_raw(word)}
        self._given = {n: _given(self._words[n], cells) for n, cells in self._open.items()}
        heeded = self._given
        if not stages.heeds_tools:
            heeded = {
                n: _given(self._words[n], cells + _tools(self._words[n]))
                for n, cells in self._open.items()
            }
        self._constraints = stages.constraints(text, heeded)
        self._tagged = self._first = stages.tag(text, self._constraints, self._voter)

    @property
    def sure(self) -> Array:
        """The CRF's probability of each word's UPOS, which is 1 where that was given."""
        sure = self._tagged.marginals.max(axis=1) * self._stages.trust(self._tagged.text)
        sure[[n for n, cells in self._given.items() if cells.upos]] = 1
        return sure

    def revise(self) -> None:
        """Think again in the light of the sentences' present trees."""
        self._tagged = self._stages.revise(
            self._first, self._sentences, self._constraints, self._voter
        )

    def write(self, rated: bool = True) -> None:
        cells, count = self._cells(), len(self._words)
        ratings = [UNRATED[: Cell.HEAD]] * count
        if rated:
            table = confidence.calibrated(self.evidence(cells), self._stages.calibration)
            table[self._stages.settled] = 1
            ratings = list(zip([None] * count, *table.astype(float).round(3).tolist(), strict=True))
        rows = zip(self._words, cells.of_words.tolist(), ratings, strict=True)
        for place, (word, result, rating) in enumerate(rows):
            open_cells = self._open.get(place)
            guess = word if open_cells is None else Word(word.form)
            guess.lemma = cells.lemmas[result][0]
            guess.upos, guess.xpos, guess.feats = cells.analyses[result]
            if guess.authors == AS_READ:
                guess.authors = _TAGGED
            if rated:
                guess.confidences = rating + guess.confidences[Cell.HEAD :]
            if open_cells:
                copy_cells(guess, word, open_cells)

    def evidence(self, cells: _Cells | None = None) -> Array:
        """What `confidence.calibrated` takes."""
        lemmas, _, of_words = cells or self._cells()
        text, (chosen, shares, _, _) = self._tagged.text, self._tagged.choice
        of_cells, plain = np.ones((len(TAGS), len(text))), np.zeros((len(TAGS), len(text)))
        of_cells[0] = np.array([share for _, share in lemmas])[of_words]
        of_cells[2:] = shares.T
        of_cells[2:, list(self._strange)] = 0
        spelt = np.array([lemma.lower() for lemma, _ in lemmas], object)[of_words]
        plain[0] = spelt == np.array([form.lower() for form in text.forms], object)[text.words]
        plain[2:] = self._stages.inventory.spread[chosen].T
        return confidence.evidence(self.sure, of_cells, plain, text["word.tags"] == 1)

    def proposals(self, place: int, k: int) -> list[WholeAnalysis]:
        """The k likeliest whole analyses of the word at this place."""
        stages, (marginals, _, text) = self._stages, self._tagged
        softened = marginals[place].astype(float) ** stages.softening
        tags = np.flatnonzero(marginals[place] > _UNLIKELY**2).astype(np.int32)
        inventory, places = stages.inventory, np.full(len(tags), place)
        shares = choose(
            inventory,
            stages.scores(text, places, tags, self._voter),
            places,
            tags,
            self._constraints,
        )
        numbers = np.flatnonzero(np.isin(inventory.tag_of, tags))
        joint = shares.probabilities * (softened / softened[tags].sum())[inventory.tag_of[numbers]]
        likeliest = np.argsort(-joint, kind="stable")[:k]
        analyses = [self._agreeing(place, inventory.analyses[n]) for n in numbers[likeliest]]
        form, given = self._words[place].form, self._given.get(place)
        found: dict[tuple[str, str, str, str], float] = {}
        queries = [(form, upos, feats) for upos, _, feats in analyses]
        lemmas = [self._voted(place, each) for each in stages.lemmas(queries)]
        for analysis, probability, own in zip(
            analyses, joint[likeliest].tolist(), lemmas, strict=True
        ):
            for lemma, share in ({given.lemma: 1.0} if given and given.lemma else own).items():
                found[lemma, *analysis] = found.get((lemma, *analysis), 0) + probability * share
        ranked = sorted(found.items(), key=lambda item: -item[1])[:k]
        return [WholeAnalysis(*cells, share) for cells, share in ranked if share > _UNLIKELY]

    @functools.cached_property
    def _strange(self) -> set[int]:
        """The words with a UPOS that the tagger has never seen, and so has no analysis for."""
        tags = self._constraints.tags
        return {
            n for n, c in self._given.items() if c.upos not in (None, EMPTY) and tags[n] == ABSENT
        }

    def _agreeing(self, place: int, analysis: Analysis) -> Analysis:
        """The analysis with the word's given cells in place of its own."""
        if (given := self._given.get(place)) is None:
            return analysis
        upos, xpos, feats = (EMPTY, EMPTY, EMPTY) if place in self._strange else analysis
        return given.upos or upos, given.xpos or xpos, given.feats or feats

    def _cells(self) -> _Cells:
        text, chosen = self._tagged.text, self._tagged.choice.analyses
        known = self._stages.inventory.analyses
        pairs, of_words = np.unique(text.words * len(known) + chosen, return_inverse=True)
        forms = [text.forms[number] for number in (pairs // len(known)).tolist()]
        analyses = [known[number] for number in (pairs % len(known)).tolist()]
        for place, cells in self._open.items():
            own = self._agreeing(place, analyses[of_words[place]])
            if cells and own != analyses[of_words[place]]:
                of_words[place] = len(forms)
                forms.append(self._words[place].form)
                analyses.append(own)
        queries = [(form, a[0], a[2]) for form, a in zip(forms, analyses, strict=True)]
        lemmas = self._stages.lemmas(queries)
        if self._voter:
            # Its vote depends on the sentence, so each word has a result of its own.
            lemmas = [self._voted(place, lemmas[n]) for place, n in enumerate(of_words.tolist())]
            analyses, of_words = [analyses[n] for n in of_words], np.arange(len(of_words))
        return _Cells([next(iter(each.items())) for each in lemmas], analyses, of_words)

    def _voted(self, place: int, lemmas: Lemmas) -> Lemmas:
        voter, text = self._voter, self._tagged.text
        if not voter:
            return lemmas
        return voter.lemmas(text["tuned"][place], self._words[place].form, lemmas)


def _is_raw(word: Word) -> bool:
    untagged = word.upos == word.lemma == word.xpos == word.feats == EMPTY
    return untagged and word.authors == AS_READ and word.confidences == UNRATED


def _given(word: Word, open_cells: list[Cell]) -> Given:
    values = zip(TAGS, (word.lemma, word.upos, word.xpos, word.feats), strict=True)
    return Given(*(None if cell in open_cells else value for cell, value in values))


def _tools(word: Word) -> list[Cell]:
    return [cell for cell in TAGS if cell != Cell.UPOS and word.authors[cell] == Author.TOOL]
