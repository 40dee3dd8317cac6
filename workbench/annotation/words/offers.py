"""The whole analyses to offer for a word: from the model, the trees and the dictionary."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from workbench.annotation.morphology.evidence import WordEvidence
from workbench.annotation.morphology.ranking import (
    analysis_probabilities,
    bundle_probabilities,
    given_tags,
    models_analyses,
)
from workbench.annotation.morphology.usage import usage_of
from workbench.project.project import Project
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.knowledge.dictionary import dictionary_of
from workbench.treebank.sentence import EMPTY, TAGS, Author, Sentence, Word

if TYPE_CHECKING:
    from workbench.models.model import Model

#: There is one offer for each digit key.
_OFFERS = 9
#: An analysis that goes against what the user has said keeps this share of its probability.
_CONTRARY = 0.01


class Offer(NamedTuple):
    analysis: WordAnalysis
    #: This estimates how likely the analysis is to be right. It is None if there is no model.
    probability: float | None
    #: The user has given the form this analysis this many times elsewhere.
    times: int


def offers(
    project: Project, own_id: int, model: "Model | None", sentence: Sentence, word: int
) -> list[Offer]:
    """Return the other analyses, best first, and last the present one, so that it can be confirmed.

    Those that agree with the dictionary, and with any tags that the user has given, come first.
    In a column that the project does not annotate, every offer has the word's own value.
    """
    row, knowledge = sentence.words[word - 1], project.knowledge.current()
    likely = models_analyses(model, sentence, word)
    with usage_of(project, knowledge, own_id) as usage:
        evidence = WordEvidence(usage, knowledge, likely, sentence, word)
        found = analysis_probabilities(evidence)
    given, dictionary = given_tags(row), dictionary_of(knowledge)
    kept = WordAnalysis.of(row).cells(knowledge.unannotated)

    def whole(analysis: WordAnalysis) -> WordAnalysis:
        return WordAnalysis(*(analysis.cells() | kept).values())

    contrary = {
        each
        for each in found
        if (given and whole(each).cells(given) != given)
        or (dictionary and dictionary.broken_by(Word(evidence.form, *each)))
    }
    found |= {each: found[each] * _CONTRARY for each in contrary}
    others = [each for each in found if each != evidence.present and each.upos != EMPTY]
    others.sort(key=lambda each: (each in contrary, -found[each]))
    present = [evidence.present] if row.upos != EMPTY else []
    return [
        Offer(whole(each), found.get(each, 0) if likely else None, evidence.times[each])
        for each in others[: _OFFERS - len(present)] + present
    ]


def tag_probabilities(
    project: Project, own_id: int, model: "Model | None", sentence: Sentence, word: int
) -> dict[str, float]:
    """Return the UPOS that the word is likeliest to have, whoever gave the one that it has."""
    knowledge, found = project.knowledge.current(), dict[str, float]()
    asked = sentence.copy()
    asked.words[word - 1].credit(TAGS, Author.MODEL)
    if likely := models_analyses(model, asked, word):
        with usage_of(project, knowledge, own_id) as usage:
            bundles = bundle_probabilities(WordEvidence(usage, knowledge, likely, asked, word))
        for bundle, probability in bundles.items():
            found[bundle.upos] = found.get(bundle.upos, 0) + probability
    return found


def ranked_tags(known: Iterable[str], probabilities: Mapping[str, float], now: str) -> list[str]:
    """Put the likeliest tags first, and last the present one, which the user is changing."""
    return sorted(known, key=lambda tag: (tag == now, -probabilities.get(tag, 0)))
