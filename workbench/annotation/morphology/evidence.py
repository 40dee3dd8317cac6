"""The analyses that a word might have, and what speaks for each.

An analysis is chosen in two steps: first a bundle of UPOS, XPOS and FEATS, and then a lemma to go
with it. Each candidate has a number for each kind of evidence, which `ranking.py` weighs.
"""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import takewhile
from math import log, log1p
from operator import eq
from typing import NamedTuple

from workbench.annotation.morphology.usage import (
    Bundle,
    ProjectUsage,
    is_settled,
    neighbours,
    spelt,
)
from workbench.models.spelling import SPELLING
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.edits.values import joined
from workbench.treebank.knowledge.dictionary import (
    dictionary_of,
    differing_features,
    features_of,
    with_features,
)
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import EMPTY, OPEN, Cell, Sentence

#: Whatever the model does not list is taken to have this probability.
_UNLISTED = 1e-4
#: Of each UPOS that the word may have, this many of the commonest bundles are candidates.
_COMMONEST = 3
#: A feature's value is added to a bundle if this share of the words with its UPOS have it.
_USUAL = 0.02
#: No candidate counts as further than this many features from the present bundle.
_FAR = 4


class BundleEvidence(NamedTuple):
    #: These are the logs of the model's probabilities of the bundle, and of its UPOS.
    model: float
    model_of_tag: float
    #: This adds up the logs of the model's probabilities of each feature, given the UPOS.
    model_of_features: float
    #: The form has had this UPOS: the root of its share.
    form_with_tag: float
    #: This is the log of how often the trees have the bundle, and says whether they lack it.
    frequency: float
    is_new: float
    #: This is the share of the words with the same ending that have the bundle.
    ending: float
    #: This is the log of the share that the UPOS has among the words with this relation, if the
    #: user gave it. A relation of the model's only repeats the model's tag.
    relation: float
    #: These are the odds of its agreeing and disagreeing with the word's head and dependents.
    agreement: float
    #: The word's likeliest lemma for this UPOS has had this bundle.
    paradigm: float
    #: If the form is new with this UPOS, this is the log of how readily the UPOS takes new lemmas.
    openness: float
    #: The word's present lemma has had this UPOS.
    lemma_with_tag: float
    is_present: float
    has_present_tag: float
    #: It differs from the present bundle in so many features.
    distance: float


class LemmaEvidence(NamedTuple):
    #: These are the logs of the model's probabilities: given the bundle, its UPOS, or nothing.
    model_with_bundle: float
    model_with_tag: float
    model: float
    #: The model lists lemmas for this UPOS, but not this one.
    is_unlisted: float
    #: The form has had this lemma with this UPOS: the root of its share.
    form_with_tag: float
    #: The trees have this lemma with this UPOS.
    is_known: float
    #: This is the log of the share of the words with this UPOS whose lemma is related to their form
    #: in the same way, as `Usage.habit` tells.
    habit: float
    #: The lemma and the form begin alike for this share of their letters.
    likeness: float
    is_present: float


class WordEvidence:
    """All that is known about one word. `likely` has the model's analyses and probabilities."""

    def __init__(
        self,
        usage: ProjectUsage,
        knowledge: Knowledge,
        likely: Mapping[WordAnalysis, float],
        sentence: Sentence,
        word: int,
    ) -> None:
        self._own, self._unannotated = usage.own, knowledge.unannotated
        self._sentence, self._word = sentence, word
        self._row, self.form = sentence.words[word - 1], spelt(sentence, word)
        self._key = usage.own.writing.key(self.form)
        self.present = self._annotated(WordAnalysis.of(self._row))
        #: The user has given the form these analyses, in other trees and elsewhere in this one.
        self.times: Counter[WordAnalysis] = Counter()
        for analysis, times in self._readings():
            self.times[self._annotated(analysis)] += times
        #: This is each reading's share of the form's uses, with those in borrowed trees.
        self.shares = self._reading_shares(usage)
        self.likely: defaultdict[WordAnalysis, float] = defaultdict(float)
        for analysis, probability in likely.items():
            self.likely[self._annotated(analysis)] += probability
        self._entries = dictionary_of(knowledge).alternatives(self.form)
        self._of_bundles: defaultdict[Bundle, float] = defaultdict(float)
        self._of_tags: defaultdict[str, float] = defaultdict(float)
        self._of_lemmas: defaultdict[str, dict[str, float]] = defaultdict(dict)
        self._of_features: defaultdict[str, dict[str, dict[str, float]]] = defaultdict(dict)
        for (lemma, upos, xpos, feats), probability in self.likely.items():
            self._of_bundles[Bundle(upos, xpos, feats)] += probability
            self._of_tags[upos] += probability
            self._of_lemmas[upos][lemma] = self._of_lemmas[upos].get(lemma, 0) + probability
            for name, value in features_of(feats).items():
                values = self._of_features[upos].setdefault(name, {})
                values[value] = values.get(value, 0) + probability

    def _annotated(self, analysis: WordAnalysis) -> WordAnalysis:
        return analysis.without(self._unannotated)

    def _readings(self) -> Iterator[tuple[WordAnalysis, int]]:
        yield from self._own.analyses[self._key].items()
        for other, row in enumerate(self._sentence.words, 1):
            is_candidate = other != self._word and is_settled(row)
            if is_candidate and self._own.writing.key(spelt(self._sentence, other)) == self._key:
                yield WordAnalysis.of(row), 1

    def _reading_shares(self, usage: ProjectUsage) -> dict[WordAnalysis, float]:
        """Return each reading's share. All the borrowed ones together count as one example."""
        counts: dict[WordAnalysis, float] = dict(self.times)
        borrowed = usage.borrowed.analyses[self._key]
        for analysis, times in borrowed.items():
            # The other treebank's habits of spelling are not to enter the user's lemmas.
            lemma = self._own.writing.plain(SPELLING.plainer(analysis.lemma, self.form))
            plain = self._annotated(self._own.in_own_terms(analysis._replace(lemma=lemma)))
            counts[plain] = counts.get(plain, 0) + times / sum(borrowed.values())
        total = sum(counts.values()) + 0.5
        return {analysis: count / total for analysis, count in counts.items()}

    def bundles(self) -> dict[Bundle, BundleEvidence]:
        found = (self._annotated(WordAnalysis(EMPTY, *each)) for each in self._candidates())
        bundles = dict.fromkeys(Bundle(*each[1:]) for each in found if each.upos != EMPTY)
        return {bundle: self._bundle_evidence(bundle) for bundle in bundles}

    def _candidates(self) -> Iterator[Bundle]:
        present = Bundle(*self.present[1:])
        yield from self._of_bundles
        yield from (Bundle(*analysis[1:]) for analysis in self.shares)
        yield present
        yield from self._near_misses(present)
        if agreeing := self._agreeing(present):
            yield agreeing
        for upos in dict.fromkeys([present.upos, *self._of_tags]):
            counts = self._own.bundles[upos]
            yield from sorted(counts, key=lambda each: -counts[each])[:_COMMONEST]
        yield from self._own.paradigms[self.present.lemma]
        for entry in self._entries:
            same = entry.upos in ("", present.upos)
            base = present if same else Bundle(entry.upos, EMPTY, EMPTY)
            yield base._replace(feats=with_features(base.feats, entry.feats))

    def _near_misses(self, bundle: Bundle) -> Iterator[Bundle]:
        """Yield the bundles that are one feature away: changed, added or removed."""
        features = features_of(bundle.feats)
        least = _USUAL * sum(self._own.bundles[bundle.upos].values())
        for (name, value), times in self._own.features[bundle.upos].items():
            if name in features or times >= least:
                yield bundle._replace(feats=with_features(bundle.feats, f"{name}={value}"))
        for dropped in features:
            kept = (f"{name}={value}" for name, value in features.items() if name != dropped)
            yield bundle._replace(feats=joined(kept))

    def _agreeing(self, bundle: Bundle) -> Bundle | None:
        """Return the bundle with the values of the neighbours that usually agree with the word."""
        features = features_of(bundle.feats)
        values = [
            f"{name}={max(odds, key=odds.__getitem__)}"
            for name, odds in self._agreement.items()
            if name in features
        ]
        return (
            bundle._replace(feats=with_features(bundle.feats, joined(values))) if values else None
        )

    @functools.cached_property
    def _agreement(self) -> dict[str, dict[str, float]]:
        """For each feature, these are the log odds for the values that the neighbours have."""
        found: dict[str, dict[str, float]] = {}
        for relation, row in neighbours(self._sentence, self._word):
            sure = row.confidences[Cell.FEATS]
            for name, value in features_of(row.feats).items():
                counts = self._own.agreement[relation, name]
                odds = log((counts.get(True, 0) + 1) / (counts.get(False, 0) + 1))
                if odds > 0:
                    values = found.setdefault(name, {})
                    values[value] = values.get(value, 0) + odds * (1 if sure is None else sure)
        return found

    def _bundle_evidence(self, bundle: Bundle) -> BundleEvidence:
        upos, features = bundle.upos, features_of(bundle.feats)
        frequency = self._own.bundles[upos].get(bundle, 0)
        of_tag = self._of_tags.get(upos, 0)
        tags = {} if self._row.authors[Cell.DEPREL] in OPEN else self._own.tags[self._row.deprel]
        readings = [share for each, share in self.shares.items() if each.upos == upos]
        present = features_of(self.present.feats)
        differing = differing_features(features, present)
        return BundleEvidence(
            model=log(self._of_bundles.get(bundle, 0) + _UNLISTED),
            model_of_tag=log(of_tag + _UNLISTED),
            model_of_features=self._model_of_features(upos, features),
            form_with_tag=sum(readings) ** 0.5,
            frequency=log1p(frequency),
            is_new=not frequency,
            ending=sum(
                (counts.get(bundle, 0) / total) ** 0.5 for counts, total in self._same_endings
            ),
            relation=log((tags.get(upos, 0) + 0.5) / (sum(tags.values()) + 5)),
            agreement=sum(
                odds if value == features[name] else -odds
                for name, of_values in self._agreement.items()
                if name in features
                for value, odds in of_values.items()
            ),
            paradigm=bundle in self._own.paradigms[self._likeliest_lemma(upos)],
            openness=0 if readings else self._openness(upos),
            lemma_with_tag=self.present.lemma in self._own.lemmas[upos],
            is_present=bundle == self.present[1:],
            has_present_tag=upos == self.present.upos,
            distance=min(len(differing), _FAR),
        )

    def _openness(self, upos: str) -> float:
        words = sum(self._own.habits[upos].values())
        return log((len(self._own.lemmas[upos]) + 1) / (words + 2))

    def _model_of_features(self, upos: str, features: Mapping[str, str]) -> float:
        total, expected = self._of_tags.get(upos), self._of_features.get(upos, {})
        if not total:
            return 0
        score = 0.0
        for name in expected.keys() | features.keys():
            values = expected.get(name, {})
            has = (
                values.get(features[name], 0) if name in features else total - sum(values.values())
            )
            score += log(max(has, 0) / total + 0.02)
        return score

    @functools.cached_property
    def _same_endings(self) -> list[tuple[Mapping[Bundle, int], int]]:
        found = [self._own.endings[self._key[-length:]] for length in (1, 2)]
        return [(counts, sum(counts.values()) + 2) for counts in found]

    def _likeliest_lemma(self, upos: str) -> str:
        lemmas = self._of_lemmas.get(upos)
        return max(lemmas, key=lemmas.__getitem__) if lemmas else self.present.lemma

    def lemmas(self, bundle: Bundle) -> dict[str, LemmaEvidence]:
        """Return the lemmas that may go with a bundle."""
        return {lemma: self._lemma_evidence(lemma, bundle) for lemma in self._lemma_candidates}

    def _lemma_evidence(self, lemma: str, bundle: Bundle) -> LemmaEvidence:
        own, upos = self._own, bundle.upos
        guessed, habits = self._of_lemmas.get(upos, {}), own.habits[upos]
        whole = self.likely.get(WordAnalysis(lemma, *bundle), 0)
        of_any = sum(each.get(lemma, 0) for each in self._of_lemmas.values())
        readings = (share for each, share in self.shares.items() if each[:2] == (lemma, upos))
        key, alike = own.writing.key(lemma), habits.get(own.habit(self.form, lemma), 0)
        return LemmaEvidence(
            model_with_bundle=log(whole / (self._of_bundles.get(bundle) or 1) + _UNLISTED),
            model_with_tag=log(guessed.get(lemma, 0) / (self._of_tags.get(upos) or 1) + _UNLISTED),
            model=log(of_any + _UNLISTED),
            is_unlisted=bool(guessed) and lemma not in guessed,
            form_with_tag=sum(readings) ** 0.5,
            is_known=lemma in own.lemmas[upos],
            habit=log((alike + 0.5) / (sum(habits.values()) + 1.5)),
            likeness=_likeness(self._key, key),
            is_present=lemma == self.present.lemma,
        )

    @functools.cached_property
    def _lemma_candidates(self) -> list[str]:
        if Cell.LEMMA in self._unannotated:
            return [self.present.lemma]
        found = [analysis.lemma for analysis in [*self.likely, *self.shares, self.present]]
        found += [entry.lemma for entry in self._entries if entry.lemma]
        # Where nothing has a lemma, none is made up. Otherwise, none is left out.
        if found := [lemma for lemma in found if lemma != EMPTY]:
            plain = self._own.writing.plain(self.form)
            found += [plain, self._own.writing.lower(plain)]
        return list(dict.fromkeys(found)) or [EMPTY]


def _likeness(one: str, other: str) -> float:
    """Return the share of the longer text's letters with which both begin."""
    alike = takewhile(bool, map(eq, one, other))
    return sum(alike) / max(len(one), len(other))
