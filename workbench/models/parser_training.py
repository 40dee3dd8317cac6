"""Training a model's parser: afresh, or on from that of a borrowed stage."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.models.arrays import Array
from workbench.models.lexicon.lexicon import Lexicon
from workbench.models.model import Model
from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.parser import Parser
from workbench.models.parsers.prior import Prior
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.relabelling import continued_codebook
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence

#: One tree in so many judges between a borrowed parser and a new one.
_JUDGED = 4


class Examples(NamedTuple):
    """Tagged trees, how much each counts, and by place those that have automatic tags too."""

    trees: list[Sentence]
    weights: Array
    retagged: dict[int, Sentence]

    def batch(self, codebook: Codebook) -> Batch:
        batch = codebook.encode(self.trees, self.weights.tolist())
        if not self.retagged:
            return batch
        retagged = [self.retagged.get(place, tree) for place, tree in enumerate(self.trees)]
        return replace(batch, retagged=codebook.encode(retagged).words)


def fit_parser(
    recipe: Recipe, examples: Examples, lexicon: Lexicon, stage: Model | None, progress: Progress
) -> tuple[Codebook, Parser, Prior]:
    options, seed, kind = recipe.options, recipe.seed, PARSERS[recipe.parser].load()
    own = Codebook.learn(examples.trees, lexicon)
    batch = examples.batch(own)
    if stage:
        codebook = continued_codebook(stage, own, examples.trees)
        continued = examples.batch(codebook)
        if parser := stage.parser.resume(continued, options, seed, progress):
            return codebook, parser, Prior.fit(continued)
        # This method cannot go on learning, so the stage serves until the user's trees do better.
        codebook, places = stage.codebook.renamed(codebook), np.arange(len(batch))
        judges, rest = places[::_JUDGED], places[places % _JUDGED > 0]
        if not (batch.pick(rest).heads > 0).any():
            return codebook, stage.parser, stage.prior
        rival = kind.fit(batch.pick(rest), options, seed, progress.part(0, 0.4))
        borrowed = _right_arcs(stage.parser, examples.batch(codebook).pick(judges))
        if borrowed > _right_arcs(rival, batch.pick(judges)):
            return codebook, stage.parser, stage.prior
        progress = progress.part(0.4, 1)
    return own, kind.fit(batch, options, seed, progress), Prior.fit(batch)


def _right_arcs(parser: Parser, gold: Batch) -> int:
    unknown = np.full_like(gold.heads, -1)
    parse = parser.parse(replace(gold, heads=unknown, labels=unknown, retagged=None))
    names = np.array(gold.relations)
    labelled = (gold.labels >= 0) & (names[parse.labels] == names[gold.labels])
    return int(
        ((gold.heads >= 0) & (parse.heads == gold.heads) & (labelled | (gold.heads == 0))).sum()
    )
