"""Some sentences while they are tagged: first from their words, and again from their trees."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.kernels.tagging import ABSENT
from workbench.models.tagger import confidence
from workbench.models.tagger.bindings import Bindings, listed_lemma
from workbench.models.tagger.constraints import NOTHING_GIVEN, Given
from workbench.models.tagger.dictionary import UNSEEN
from workbench.models.tagger.entries import BoundAnalysis
from workbench.models.tagger.inventory import Analysis
from workbench.models.tagger.lemmas.guesser import Lemmas
from workbench.models.tagger.parts import TaggerParts
from workbench.models.tagger.passes import BestAnalyses, choose
from workbench.models.tagger.text import EncodedText
from workbench.models.tagger.tuned import TunedVoter
from workbench.treebank.knowledge.dictionary import Alternatives, dictionary_of, with_features
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, Knowledge
from workbench.treebank.provenance import copy_cells, open_tags
from workbench.treebank.sentence import AS_READ, EMPTY, TAGS, Author, Cell, Sentence, Word

#: This is where a word's four tags are among its authors and among its confidences.
_TAG_CELLS = slice(Cell.LEMMA, Cell.HEAD)
#: An analysis that is less likely than this is not offered.
_UNLIKELY = 1e-4
#: An analysis is offered with at most this many lemmas.
_LEMMAS = 9
#: Only so many of the offered analyses have their lemmas guessed with their own FEATS.
_WITH_OWN_FEATS = 4
#: A tag that nothing rules out has at least this probability.
_POSSIBLE = 1e-6
#: The only lemma or features that the dictionary allows with a tag are right about this often.
_SURE_ENTRY = 0.99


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
    #: [outcome] This is true where the dictionary leaves no choice of features for the tag.
    has_sure_feats: Array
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
        knowledge: Knowledge = NO_KNOWLEDGE,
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
            place: given_cells(self._words[place], cells) for place, cells in self._open.items()
        }
        self._proposable = parts.proposable(knowledge.language if knowledge.scheme == "ud" else "")
        self._dictionary = dictionary_of(knowledge)
        self._bindings = Bindings(self._dictionary, text, self._given)
        self._constrain(text)
        # [word] These are the analyses that the words were last given by `write`.
        self._written = np.full(len(text), ABSENT, np.int32)
        self._first = self._latest = parts.tag(text, self._constraints, self._voter)
        while self._bind_lemmas():
            self._first = self._latest = parts.tag(text, self._constraints, self._voter)

    @property
    def sure(self) -> Array:
        """[word] This is the CRF's probability of each word's UPOS, or 1 if that was given."""
        sure = self._latest.marginals.max(axis=1) * self._constraints.trust
        sure[[place for place, cells in self._given.items() if cells.upos]] = 1
        return sure

    def revise(self) -> None:
        """Make the second pass, which reads the arcs that the sentences have now."""
        revise = functools.partial(self._parts.revise, self._first, self._sentences)
        self._latest = revise(self._constraints, self._voter)
        while self._bind_lemmas():
            self._latest = revise(self._constraints, self._voter)

    def _constrain(self, text: EncodedText) -> None:
        bound = self._bindings.penalties(self._parts.fitter) if self._dictionary else None
        self._constraints = self._parts.constraints(text, self._given, bound)
        # These are the places of the words that were given a UPOS that the tagger never saw.
        self._with_new_upos = {
            place
            for place, cells in self._given.items()
            if cells.upos not in (None, EMPTY) and self._constraints.tags[place] == ABSENT
        }

    def _bind_lemmas(self) -> bool:
        """Bind the words whose lemmas have entries, and say whether the pass must be made again.

        Which lemma a word has depends on its tag, so this can be done only after a pass.
        """
        if not self._dictionary.has_lemma_entries:
            return False
        before = self._bindings.of_words.copy()
        outcomes = self._outcomes(np.arange(len(self._words)))
        listed: dict[int, str] = {}
        for place, outcome in enumerate(outcomes.of_words.tolist()):
            entries = self._bindings[place]
            if entries and all(entry.lemma for entry in entries):
                continue
            if outcome not in listed:
                form, upos = self._words[place].form, outcomes.analyses[outcome][0]
                is_seen = self._parts.lemmatiser.has_seen(form, upos)
                lemmas = outcomes.lemmas[outcome]
                listed[outcome] = listed_lemma(self._dictionary, form, lemmas, is_seen)
            if listed[outcome]:
                self._bindings.bind_to_lemma(place, listed[outcome])
        changed = np.flatnonzero(before != self._bindings.of_words)
        if not len(changed):
            return False
        self._constrain(self._latest.text)
        self._written[changed] = ABSENT
        rows, chosen = self._constraints.rows[changed], self._latest.best.analyses[changed]
        return bool(self._constraints.penalties[rows, chosen].any())

    def write(self, rated: bool = True) -> None:
        """Fill the open cells of the words. They also get confidences if `rated` is true."""
        chosen = self._latest.best.analyses
        places = np.arange(len(chosen))
        if not rated:
            # The second pass leaves most words as they were, and those need not be written again.
            places = places[chosen != self._written]
        self._write(places, rated)

    def tag_probabilities(self, places: Array, tags: Sequence[str]) -> Array:
        """Return the probability [place, tag] of each of these UPOS, in the latest pass.

        It is 0 only where a settled cell or the dictionary rules the tag out.
        """
        known = self._parts.inventory.tags
        shares = confidence.softened(self._latest.marginals[places], self._parts.calibration)
        shares /= shares.sum(axis=1, keepdims=True)
        # ABSENT is -1, so a tag that was never seen finds the column that is appended.
        shares = np.column_stack([shares, np.zeros(len(places))])
        shares = np.maximum(shares[:, [known.get(tag, ABSENT) for tag in tags]], _POSSIBLE)
        shares *= self._bindings.allowed_tags(places, tags)
        for row in np.flatnonzero(np.isin(places, list(self._given))).tolist():
            if upos := self._given[int(places[row])].upos:
                shares[row] = [tag == upos for tag in tags]
        return shares

    def retag(self, tags: Mapping[int, str], rated: bool) -> None:
        """Write these UPOS at these places, with the likeliest other tags that go with them."""
        if not tags:
            return
        for place, upos in tags.items():
            self._open.setdefault(place, list(TAGS))
            self._given[place] = self._given.get(place, NOTHING_GIVEN)._replace(upos=upos)
            self._bindings.narrow(place)
        self._constrain(self._latest.text)
        places = np.array(list(tags))
        self._choose_for_given_tags(places)
        while self._bind_lemmas():
            self._choose_for_given_tags(places)
        self._write(places, rated)

    def _choose_for_given_tags(self, places: Array) -> None:
        known = places[self._constraints.tags[places] != ABSENT]
        new, old = self._choose(known, self._constraints.tags[known]), self._latest.best
        best = old._replace(analyses=old.analyses.copy(), shares=old.shares.copy())
        best.analyses[known], best.shares[known] = new.analyses, new.shares
        self._latest = self._latest._replace(best=best)

    def lemma_choices(self, places: Sequence[int], upos: str) -> list[Lemmas]:
        """Return the lemmas that the words at these places may have with this UPOS."""
        forms, analyses = [self._words[place].form for place in places], []
        for place in places:
            listed = [entry.lemma for entry in self._bindings[place] if entry.upos in ("", upos)]
            if lemma := self._given.get(place, NOTHING_GIVEN).lemma:
                listed = [lemma]
            word = self._words[place]
            analyses.append(
                BoundAnalysis(
                    analysis=(upos, EMPTY, word.feats if word.upos == upos else EMPTY),
                    lemmas=tuple(dict.fromkeys(listed)) if all(listed) else (),
                    has_sure_feats=False,
                )
            )
        return self._lemmas(forms, analyses)

    def _choose(self, places: Array, tags: Array) -> BestAnalyses:
        """Choose an analysis for the words at `places`, as if they had these `tags`."""
        parts = self._parts
        scores = parts.scores(self._latest.text, places, tags, self._voter)
        return choose(
            parts.inventory, scores, places=places, tags=tags, constraints=self._constraints
        )

    def _write(self, places: Array, rated: bool) -> None:
        self._written[places] = self._latest.best.analyses[places]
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
            self._write_confidences(places, outcomes)

    def _write_confidences(self, places: Array, outcomes: _Outcomes) -> None:
        table = confidence.calibrated(self._evidence(places, outcomes), self._parts.calibration)
        table[self._parts.constant_cells] = 1
        # They are rounded to thousandths, which a project stores exactly.
        ratings = zip(*table.astype(float).round(3).tolist(), strict=True)
        for place, rating in zip(places.tolist(), ratings, strict=True):
            word = self._words[place]
            confidences = list(word.confidences)
            if place in self._open:
                for cell in self._open[place]:
                    confidences[cell] = rating[TAGS.index(cell)]
            else:
                confidences[_TAG_CELLS] = rating
            word.confidences = tuple(confidences)

    def evidence(self) -> Array:
        """Return the evidence [cell, word, kind] from which the confidences are computed."""
        places = np.arange(len(self._words))
        return self._evidence(places, self._outcomes(places))

    def _evidence(self, places: Array, outcomes: _Outcomes) -> Array:
        text, best = self._latest.text, self._latest.best
        likeliest = [next(iter(each.items())) for each in outcomes.lemmas]
        lemma_shares = np.array([share for _, share in likeliest])[outcomes.of_words]
        shares = best.shares.copy()
        shares[list(self._with_new_upos)] = 0
        shares = shares[places]
        shares[outcomes.has_sure_feats[outcomes.of_words], 1] = _SURE_ENTRY
        # A lemma that only repeats the form would probably be the same with any other UPOS.
        lemmas = np.array([lemma.lower() for lemma, _ in likeliest], object)[outcomes.of_words]
        forms = np.array([form.lower() for form in text.forms], object)[text.words[places]]
        spread = self._parts.inventory.spread[best.analyses[places]]
        unseen = (text["word.tags"] == UNSEEN) & (self._bindings.of_words == 0)
        return confidence.evidence(
            of_tag=self.sure[places],
            of_cells=np.vstack([lemma_shares, np.ones(len(places)), shares.T]),
            with_any_tag=np.vstack([lemmas == forms, np.zeros(len(places)), spread.T]),
            unseen=unseen[places],
        )

    def proposals(self, place: int, k: int) -> list[WholeAnalysis]:
        """Return the k likeliest whole analyses of the word at this place."""
        analyses, probabilities = self._likeliest_analyses(place, k)
        form, given = self._words[place].form, self._given.get(place)
        asked = _asked_for_lemmas(analyses)
        guesses = self._lemmas([form for _ in asked], asked)
        found: dict[tuple[str, str, str, str], float] = {}
        for (analysis, *_), probability, guess in zip(
            analyses, probabilities, guesses, strict=True
        ):
            lemmas = {given.lemma: 1.0} if given and given.lemma else self._voted(place, guess)
            for lemma, share in itertools.islice(lemmas.items(), _LEMMAS):
                found[lemma, *analysis] = found.get((lemma, *analysis), 0) + probability * share
        if self._dictionary and not (given and any(given)):
            # Another tag may bring another lemma, and that lemma may have entries of its own.
            broken_by = self._dictionary.broken_by
            found = {cells: p for cells, p in found.items() if not broken_by(Word(form, *cells))}
        ranked = sorted(found.items(), key=lambda item: -item[1])[:k]
        return [WholeAnalysis(*cells, share) for cells, share in ranked if share > _UNLIKELY]

    def _likeliest_analyses(self, place: int, k: int) -> tuple[list[BoundAnalysis], list[float]]:
        """Return a word's k likeliest analyses, of any tag, and their probabilities."""
        parts, inventory = self._parts, self._parts.inventory
        marginals = self._latest.marginals[place]
        # Softening raises small probabilities, so the tags are cut off far lower than the offers.
        tags = np.flatnonzero(marginals > _UNLIKELY**2).astype(np.int32)
        best = self._choose(np.full(len(tags), place), tags)
        of_tags = confidence.softened(marginals, parts.calibration)
        numbers = np.flatnonzero(np.isin(inventory.tag_of, tags))
        joint = best.probabilities * (of_tags / of_tags[tags].sum())[inventory.tag_of[numbers]]
        likeliest = np.argsort(-joint, kind="stable")[:k]
        entries = self._bindings[place]
        analyses = [
            self._with_given(place, self._bound(entries, number))
            for number in numbers[likeliest].tolist()
        ]
        return analyses, joint[likeliest].tolist()

    def _bound(self, entries: Alternatives, number: int) -> BoundAnalysis:
        """Return the analysis with this number as it is proposed for a word with these entries."""
        if entries:
            return self._parts.fitter.bound(entries, number, self._proposable[number])
        return BoundAnalysis(self._proposable[number], lemmas=(), has_sure_feats=False)

    def _with_given(self, place: int, bound: BoundAnalysis) -> BoundAnalysis:
        """Return the analysis with the word's given cells in place of its own."""
        given = self._given.get(place)
        if given is None:
            return bound
        upos, xpos, feats = bound.analysis
        if place in self._with_new_upos and upos != given.upos:
            entries = self._bindings[place]
            xpos, feats = EMPTY, with_features(EMPTY, entries[0].feats if entries else "")
        analysis = given.upos or upos, given.xpos or xpos, given.feats or feats
        return bound._replace(analysis=analysis)

    def _outcomes(self, places: Array) -> _Outcomes:
        """Return the analyses and the lemmas of the words at these places."""
        text, chosen = self._latest.text, self._latest.best.analyses[places]
        alternatives, bindings = self._bindings.alternatives, self._bindings.of_words[places]
        # A word's form, entries and analysis are packed into one number, to find the distinct ones.
        sizes = len(text.forms), len(alternatives), len(self._proposable)
        packed = np.ravel_multi_index((text.words[places], bindings, chosen), sizes)
        distinct, of_words = np.unique(packed, return_inverse=True)
        form_numbers, entry_numbers, numbers = (
            each.tolist() for each in np.unravel_index(distinct, sizes)
        )
        forms = [text.forms[number] for number in form_numbers]
        bound = [
            self._bound(alternatives[entries], number)
            for entries, number in zip(entry_numbers, numbers, strict=True)
        ]
        # A word whose given cells differ from the chosen analysis gets an outcome of its own.
        for n in np.flatnonzero(np.isin(places, list(self._open))).tolist():
            place = int(places[n])
            own = self._with_given(place, bound[of_words[n]])
            if self._open[place] and own != bound[of_words[n]]:
                of_words[n] = len(forms)
                forms.append(self._words[place].form)
                bound.append(own)
        lemmas = self._lemmas(forms, bound)
        if self._voter:
            # The tuned encoder's vote depends on the sentence, so no two words share an outcome.
            shared = list(zip(places.tolist(), of_words.tolist(), strict=True))
            lemmas = [self._voted(place, lemmas[outcome]) for place, outcome in shared]
            bound, of_words = [bound[outcome] for _, outcome in shared], np.arange(len(places))
        return _Outcomes(
            lemmas=lemmas,
            analyses=[each.analysis for each in bound],
            has_sure_feats=np.array([each.has_sure_feats for each in bound], bool),
            of_words=of_words,
        )

    def _lemmas(self, forms: list[str], analyses: list[BoundAnalysis]) -> list[Lemmas]:
        """Return the possible lemmas of these forms. The lemmatiser chooses among listed ones."""
        queries = [
            (form, upos, feats)
            for form, ((upos, _, feats), listed, _) in zip(forms, analyses, strict=True)
            if len(listed) != 1
        ]
        fitting = self._parts.lemmatiser.morphemes.fitting
        xpos = [xpos for (_, xpos, _), listed, _ in analyses if len(listed) != 1]
        guesses = list(map(fitting, self._parts.lemmas(queries), xpos))
        if not self._dictionary:
            return guesses
        remaining = iter(guesses)
        return [
            {listed[0]: _SURE_ENTRY} if len(listed) == 1 else _among(next(remaining), listed)
            for _, listed, _ in analyses
        ]

    def _voted(self, place: int, lemmas: Lemmas) -> Lemmas:
        """Return a word's lemmas after the vote of the tuned encoder, if there is one."""
        if not self._voter:
            return lemmas
        reading = self._latest.text["tuned"][place]
        return self._voter.lemmas(reading, self._words[place].form, lemmas)


def _asked_for_lemmas(analyses: list[BoundAnalysis]) -> list[BoundAnalysis]:
    """Give the unlikely analyses the FEATS of the best with their tag, since guessing is slow."""
    best_feats: dict[str, str] = {}
    asked = []
    for rank, each in enumerate(analyses):
        upos, xpos, feats = each.analysis
        best = best_feats.setdefault(upos, feats)
        asked.append(each if rank < _WITH_OWN_FEATS else each._replace(analysis=(upos, xpos, best)))
    return asked


def _among(guesses: Lemmas, listed: tuple[str, ...]) -> Lemmas:
    """Return the guesses, or if some lemmas are listed, those in the order of the guesses."""
    if not listed:
        return guesses
    shares = {lemma: guesses.get(lemma, 0) + 1 - _SURE_ENTRY for lemma in listed}
    total = sum(shares.values())
    return {lemma: shares[lemma] / total for lemma in sorted(listed, key=lambda x: -shares[x])}


def _is_raw(word: Word) -> bool:
    """Say whether the word has no tags, and nobody has chosen to leave one of them empty."""
    untagged = word.upos == word.lemma == word.xpos == word.feats == EMPTY
    return untagged and word.authors[_TAG_CELLS] == AS_READ[_TAG_CELLS]


@functools.cache
def _tagged_by_model(authors: str) -> str:
    """Return a word's authors with a model as the author of its four tags."""
    return "".join(Author.MODEL if cell in TAGS else authors[cell] for cell in Cell)


def given_cells(word: Word, open_cells: list[Cell]) -> Given:
    values = zip(TAGS, (word.lemma, word.upos, word.xpos, word.feats), strict=True)
    return Given(*(None if cell in open_cells else value for cell, value in values))
