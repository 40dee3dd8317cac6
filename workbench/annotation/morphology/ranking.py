"""Weighs the evidence for a word's analyses, and turns it into probabilities.

Bundles and lemmas each have a multinomial logistic regression. Both have one more outcome, "none of
these", so the probabilities may add up to less than 1.
"""

from collections.abc import Mapping
from math import exp
from operator import mul
from typing import TYPE_CHECKING, TypeVar

from workbench.annotation.morphology.evidence import BundleEvidence, LemmaEvidence, WordEvidence
from workbench.annotation.morphology.usage import Bundle
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.passing import as_given
from workbench.treebank.sentence import TAGS, Author, Cell, Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

# `python -m scripts.fit_offers` fits and prints these weights, and the scores of "none of these".
_BUNDLE_WEIGHTS = BundleEvidence(
    model=0.52,
    model_of_tag=0.34,
    model_of_features=0.16,
    form_with_tag=0.34,
    frequency=0.1,
    is_new=0.07,
    ending=0.76,
    relation=0.77,
    agreement=0.11,
    paradigm=0.12,
    openness=0.49,
    lemma_with_tag=0.79,
    is_present=0.09,
    has_present_tag=-0.08,
    distance=-0.15,
)
_NO_BUNDLE = -3.74
_LEMMA_WEIGHTS = LemmaEvidence(
    model_with_bundle=0.17,
    model_with_tag=0.13,
    model=0.35,
    is_unlisted=1.31,
    form_with_tag=1.27,
    is_known=2.62,
    habit=0.47,
    likeness=2.02,
    is_present=0.61,
)
_NO_LEMMA = -0.15

#: The model is asked for this many analyses.
_FROM_MODEL = 24
#: Lemmas are sought for this many of the likeliest bundles.
_BUNDLES = 10
#: A lemma that is less likely than this with its bundle is left out.
_UNLIKELY_LEMMA = 0.01
#: The result is a blend of the regressions, the model's own opinion and the form's past readings.
#: The last lets a reading count that is borrowed, or newer than the model.
_OF_REGRESSIONS, _OF_MODEL, _OF_READINGS = 0.65, 0.25, 0.1

Candidate = TypeVar("Candidate")


def given_tags(row: Word) -> dict[Cell, str]:
    """Return the tags that the user has given a word, if she has left others to the model."""
    if Author.MODEL not in (row.authors[cell] for cell in TAGS):
        return {}
    return WordAnalysis.of(row).cells([cell for cell in TAGS if row.authors[cell] == Author.PERSON])


def models_analyses(
    model: "Model | None", sentence: Sentence, word: int
) -> dict[WordAnalysis, float]:
    """Return the model's likeliest analyses, which agree with the word's `given_tags`."""
    if not model:
        return {}
    free, given = as_given(sentence), given_tags(sentence.words[word - 1])
    free.words[word - 1].clear([cell for cell in TAGS if cell not in given])
    found = model.analyses(free, word, _FROM_MODEL)
    return {WordAnalysis(*each[:4]): each.probability for each in found}


def lemma_probabilities(evidence: WordEvidence, bundle: Bundle) -> dict[str, float]:
    """Return the lemmas that the word may have with this bundle, the likeliest first."""
    return _probabilities(evidence.lemmas(bundle), _LEMMA_WEIGHTS, _NO_LEMMA)


def bundle_probabilities(evidence: WordEvidence) -> dict[Bundle, float]:
    return _probabilities(evidence.bundles(), _BUNDLE_WEIGHTS, _NO_BUNDLE)


def analysis_probabilities(evidence: WordEvidence) -> dict[WordAnalysis, float]:
    bundles = bundle_probabilities(evidence)
    found: dict[WordAnalysis, float] = {}
    for bundle, of_bundle in list(bundles.items())[:_BUNDLES]:
        for lemma, of_lemma in lemma_probabilities(evidence, bundle).items():
            if of_lemma >= _UNLIKELY_LEMMA:
                found[WordAnalysis(lemma, *bundle)] = _OF_REGRESSIONS * of_bundle * of_lemma
    for weight, others in ((_OF_MODEL, evidence.likely), (_OF_READINGS, evidence.shares)):
        for analysis, probability in others.items():
            found[analysis] = found.get(analysis, 0) + weight * probability
    return found


def _probabilities(
    candidates: Mapping[Candidate, tuple[float, ...]], weights: tuple[float, ...], none: float
) -> dict[Candidate, float]:
    odds = {each: exp(sum(map(mul, weights, kinds)) - none) for each, kinds in candidates.items()}
    total = sum(odds.values()) + 1
    return {each: odds[each] / total for each in sorted(odds, key=lambda each: -odds[each])}
