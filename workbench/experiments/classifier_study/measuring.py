"""Measuring one cell: its classifier on the dev trees' states, and its parser on their words."""

import time
from typing import cast

from workbench.experiments.classifier_study.grid import cell_recipe
from workbench.models.parsers.best_first.parser import BestFirstParser
from workbench.models.training import train
from workbench.project.stored.study import CellScores, GridCell
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY

#: These classifiers are trained once beforehand, so that no cell's time includes loading code.
_WARM_UP = ("naive-bayes", "decision-tree", "kernel-svm", "linear-svm")


class Bench:
    """A study's trees, read and tagged once, so that none of that counts in a cell's time."""

    def __init__(self, train_text: str, dev_text: str, seed: int) -> None:
        self._trees, dev, self._seed = conllu.loads(train_text), conllu.loads(dev_text), seed
        few = sorted(self._trees, key=lambda tree: -sum(map(bool, tree.heads)))[:2]
        untagged = any(word.upos == EMPTY for tree in self._trees + dev for word in tree.words)
        recipes = [cell_recipe(GridCell(name, "pos", 2, 2), seed) for name in _WARM_UP]
        # Cells read the given tags, so a real tagger is needed only where some are missing.
        self._tagging = train(recipes[0], self._trees if untagged else few)
        self._dev = self._tagging.tag(dev)
        for recipe in recipes:
            train(recipe, few, tagger_from=self._tagging).parse(few)

    def measure(self, cell: GridCell) -> CellScores:
        """Times are CPU seconds, so they do not depend on what else the machine is doing."""
        recipe = cell_recipe(cell, self._seed)
        began = time.process_time()
        model = train(recipe, self._trees, tagger_from=self._tagging)
        trained = time.process_time()
        parses = model.parse(self._dev)
        parsed = time.process_time()
        scores = score(self._dev, parses)
        accuracy = cast(BestFirstParser, model.parser).accuracy(model.codebook.encode(self._dev))
        words = sum(len(tree.words) for tree in self._dev)
        return CellScores(
            accuracy=accuracy,
            uas=scores.uas,
            las=scores.las,
            la=scores.la,
            training_seconds=trained - began,
            seconds_per_relation=(parsed - trained) / words,
        )
