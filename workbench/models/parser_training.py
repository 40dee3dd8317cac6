"""Training a model's parser: afresh, or on from borrowed and automatic trees."""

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

    def joined(self, other: "Examples") -> "Examples":
        retagged = {len(self.trees) + place: tree for place, tree in other.retagged.items()}
        weights = np.concatenate([self.weights, other.weights])
        return Examples(self.trees + other.trees, weights, self.retagged | retagged)


def fit_parser(
    recipe: Recipe,
    examples: Examples,
    automatic: Examples,
    lexicon: Lexicon,
    stage: Model | None,
    progress: Progress,
) -> tuple[Codebook, Parser, Prior]:
    """Borrowed trees first, then automatic ones with the user's, and last the user's alone."""
    options, seed, kind = recipe.options, recipe.seed, PARSERS[recipe.parser].load()
    joined = examples.joined(automatic)
    own = Codebook.learn(joined.trees, lexicon)
    if automatic.trees and kind.resumes(options):
        codebook = continued_codebook(stage, own, examples.trees) if stage else own
        everything = joined._replace(weights=np.ones(len(joined.trees))).batch(codebook)
        (first, last), batch = options.stages(), examples.batch(codebook)
        learn = stage.parser.resume if stage else kind.fit
        taught = learn(everything, first, seed, progress.part(0, 0.9))
        return codebook, taught.resume(batch, last, seed, progress.part(0.9, 1)), Prior.fit(batch)
    examples = joined
    batch = examples.batch(own)
    if stage:
        codebook = continued_codebook(stage, own, examples.trees)
        continued = examples.batch(codebook)
        if kind.resumes(options):
            parser = stage.parser.resume(continued, options, seed, progress)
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
