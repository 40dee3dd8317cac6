"""Fits the weights by which analyses are offered, and prints them for `morphology/ranking.py`.

Models of the first trees of each suite's `seed` parse the start of `dev` from words. Every second
tree then gets its gold arcs, as if the user had corrected those first.
"""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from scripts import suites
from workbench.annotation.morphology.evidence import BundleEvidence, LemmaEvidence, WordEvidence
from workbench.annotation.morphology.ranking import models_analyses
from workbench.annotation.morphology.usage import Bundle, ProjectUsage, Usage
from workbench.models.arrays import Array
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE
from workbench.treebank.sentence import Cell

#: XPOS is left out, since some suites give it to only a part of their words.
_KNOWLEDGE = replace(NO_KNOWLEDGE, unannotated=frozenset([Cell.XPOS]))


class OfferChoice(NamedTuple):
    #: [candidate, kind] The last row is "none of these", and the last column marks that row.
    evidence: Array
    right: int


def choice(candidates: Mapping[Any, tuple[float, ...]], right: object) -> OfferChoice:
    rows = np.array(list(candidates.values()), float)
    evidence = np.pad(rows, ((0, 1), (0, 1)))
    evidence[-1, -1] = 1
    return OfferChoice(evidence, [*candidates, right].index(right))


def examples(suite: Path, size: int, words: int) -> Iterator[tuple[WordEvidence, WordAnalysis]]:
    """Yield what is known of each held-out word, and its gold analysis."""
    trees, gold = suites.read(suite, "seed")[:size], suites.held_out(suite, words)
    model = train(Recipe(), trees).knowing(_KNOWLEDGE)
    usage = ProjectUsage(Usage(_KNOWLEDGE), Usage(_KNOWLEDGE))
    for tree in trees:
        usage.own.count(tree)
    bare = [tree.unparsed(keep_tags=False) for tree in gold]
    for tree, sentence in list(zip(gold, bare, strict=True))[::2]:
        for right, row in zip(tree.words, sentence.words, strict=True):
            row.head, row.deprel, row.checked = right.head, right.deprel, True
    for tree, sentence in zip(gold, model.parse(bare, keep_heads=True), strict=True):
        for word, right in enumerate(tree.words, 1):
            likely = models_analyses(model, sentence, word)
            evidence = WordEvidence(usage, _KNOWLEDGE, likely, sentence, word)
            yield evidence, WordAnalysis.of(right).without(_KNOWLEDGE.unannotated)


def fitted(choices: Sequence[OfferChoice]) -> list[float]:
    """Return the weights under which the right candidates are likeliest, with a mild penalty."""
    evidence = np.vstack([each.evidence for each in choices])
    sizes = np.array([len(each.evidence) for each in choices])
    starts = np.cumsum(sizes) - sizes
    right = evidence[starts + [each.right for each in choices]].sum(axis=0)

    def loss(weights: Array) -> tuple[float, Array]:
        scores = evidence @ weights
        totals = np.logaddexp.reduceat(scores, starts)
        expected = np.exp(scores - np.repeat(totals, sizes)) @ evidence
        return totals.sum() - right @ weights + weights @ weights, expected - right + 2 * weights

    best = minimize(loss, np.zeros(evidence.shape[1]), jac=True, method="L-BFGS-B")
    return [round(float(weight), 2) for weight in best.x]


def main(arguments: Sequence[str] | None = None) -> None:
    command = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(command)
    command.add_argument("--trees", type=int, nargs="+", default=[10, 30, 100, 300])
    command.set_defaults(words=600)
    options = command.parse_args(arguments)
    bundles, lemmas = [], []
    for suite in suites.chosen(options):
        for size in options.trees:
            for evidence, right in examples(suite, size, options.words):
                bundle = Bundle(*right[1:])
                bundles.append(choice(evidence.bundles(), bundle))
                lemmas.append(choice(evidence.lemmas(bundle), right.lemma))
    *weights, none = fitted(bundles)
    print(f"_BUNDLE_WEIGHTS = {BundleEvidence(*weights)}\n_NO_BUNDLE = {none}")
    *weights, none = fitted(lemmas)
    print(f"_LEMMA_WEIGHTS = {LemmaEvidence(*weights)}\n_NO_LEMMA = {none}")


if __name__ == "__main__":
    main()
