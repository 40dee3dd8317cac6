"""Fits the calibration of the tagger's confidences, and prints it for `tagger/confidence.py`.

Models of 30 trees and of each suite's whole `seed` parse `dev` and the start of `pool` from words.
"""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from scripts import suites
from workbench.models.arrays import Array
from workbench.models.recipe import Recipe
from workbench.models.tagger import confidence
from workbench.models.training import train
from workbench.treebank.sentence import FIELDS, TAGS, Cell, Sentence

_FEW_TREES = 30
#: For the UPOS, the other kinds of evidence are constant or repeat its own probability.
_OF_UPOS = [0, confidence.OF_TAG, confidence.KINDS - 1]


class Outcomes(NamedTuple):
    #: [cell, word, kind] This is what the regressions read.
    evidence: Array
    #: [cell, word] This is true where the predicted cell was right.
    right: Array
    #: [cell] This is true for a column that has more than one value.
    varies: Array


def outcomes(parser: str, trees: list[Sentence], gold: list[Sentence]) -> Outcomes:
    """Train a model on `trees`, and note what it makes of the words of `gold`."""
    model = train(Recipe(parser), trees)
    sentences = [tree.unparsed(keep_tags=False) for tree in gold]
    parsed, tagging = model.parse(sentences), model.tagger.draft(sentences, model.tuned)
    assert tagging and model.tagger.parts
    words = [[word for each in side for word in each.words] for side in (sentences, parsed, gold)]
    for word, found in zip(words[0], words[1], strict=True):
        word.head, word.deprel = found.head, found.deprel
    tagging.revise()
    right = [
        [
            getattr(a, FIELDS[cell]) == getattr(b, FIELDS[cell])
            for a, b in zip(*words[1:], strict=True)
        ]
        for cell in TAGS
    ]
    varies = ~model.tagger.parts.constant_cells
    return Outcomes(evidence=tagging.evidence(), right=np.array(right), varies=varies)


def main(arguments: Sequence[str] | None = None) -> None:
    command = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(command)
    command.add_argument("--parser", default="committee")
    options = command.parse_args(arguments)
    found = [
        outcomes(
            options.parser, suites.read(suite, "seed")[:size], suites.held_out(suite, options.words)
        )
        for suite in suites.chosen(options)
        for size in (_FEW_TREES, None)
    ]
    fitted = confidence.CALIBRATION.astype(float)
    for row, cell in enumerate(TAGS):
        if useful := [each for each in found if each.varies[row]]:
            evidence = np.concatenate([each.evidence[row] for each in useful])
            right = np.concatenate([each.right[row] for each in useful])
            kinds = _OF_UPOS if cell == Cell.UPOS else list(range(confidence.KINDS))
            regression = LogisticRegression(fit_intercept=False, max_iter=500)
            fitted[row, kinds] = regression.fit(evidence[:, kinds], right).coef_[0]
    print(fitted.round(2).tolist())


if __name__ == "__main__":
    main()
