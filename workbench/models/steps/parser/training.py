"""Training a model's parser: afresh, or on from a borrowed parser and from automatic trees."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.conventions import Attachments
from workbench.models.parsers.parser import Parser
from workbench.models.parsers.prior import Prior
from workbench.models.recipe import PARSERS
from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.parser.augmentation import augmented
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.models.steps.parser.relabelling import continued_codebook
from workbench.models.steps.step import Pipeline, TrainingJob
from workbench.models.steps.tagger import TaggerStep, tagger_of
from workbench.models.tagger.tagger import jackknife
from workbench.progress import Progress
from workbench.treebank.sentence import Sentence

#: One tree in so many is held back to judge between a borrowed parser and a new one.
_JUDGED = 4
#: About this share of the time goes to tagging the trees afresh.
_RETAGGING = 0.2


@dataclass(frozen=True)
class ParserExamples:
    """Tagged trees for a parser to learn."""

    trees: list[Sentence]
    #: How much each tree counts.
    weights: list[float]
    #: By their places in `trees`, copies that were tagged by a tagger that never saw them.
    retagged: dict[int, Sentence]

    def batch(self, codebook: Codebook) -> Batch:
        batch = codebook.encode(self.trees, self.weights)
        if not self.retagged:
            return batch
        retagged = [self.retagged.get(place, tree) for place, tree in enumerate(self.trees)]
        return replace(batch, retagged=codebook.encode(retagged).words)

    def joined(self, other: "ParserExamples") -> "ParserExamples":
        moved = {len(self.trees) + place: tree for place, tree in other.retagged.items()}
        return ParserExamples(
            trees=self.trees + other.trees,
            weights=self.weights + other.weights,
            retagged=self.retagged | moved,
        )

    def unweighted(self) -> "ParserExamples":
        return replace(self, weights=[1.0 for _ in self.trees])


def train_builder(
    job: TrainingJob, inputs: Pipeline, borrowed: TreeBuilder | None, progress: Progress
) -> TreeBuilder:
    """Go on from `borrowed`, with the automatic trees and the user's, and last the user's alone."""
    options, seed = job.recipe.options, job.recipe.seed
    parser_class = PARSERS[job.recipe.parser].load()
    own, automatic = _examples(job, inputs, progress.part(0, _RETAGGING))
    progress = progress.part(_RETAGGING, 1)
    if job.trees_are_borrowed:
        own = _augmented(own, seed)
    everything = own.joined(automatic)
    lexicon = inputs[ClusterStep].lexicon
    if lexicon.is_foreign_to_encoder:
        options = options.for_foreign_language()
    conventions = Attachments.fit(
        own.trees, lexicon.spelling, borrowed.conventions if borrowed else None
    )
    codebook = Codebook.learn(everything.trees, lexicon)

    if parser_class.resumes(options):
        learn = parser_class.fit
        if borrowed:
            codebook = continued_codebook(borrowed, job.borrowed, codebook, own.trees)
            learn = borrowed.parser.resume
        batch = own.batch(codebook)
        if automatic.trees:
            first_options, last_options = options.for_automatic_trees()
            first_batch = everything.unweighted().batch(codebook)
            parser = learn(first_batch, first_options, seed, progress.part(0, 0.9))
            parser = parser.resume(batch, last_options, seed, progress.part(0.9, 1))
        else:
            parser = learn(batch, options, seed, progress)
        return TreeBuilder(codebook, parser, Prior.fit(batch), conventions)

    # This kind of parser cannot go on learning. It takes all the trees at once, and a borrowed
    # parser serves in its place for as long as that does better on the user's trees.
    batch = everything.batch(codebook)
    if borrowed:
        continued = continued_codebook(borrowed, job.borrowed, codebook, everything.trees)
        renamed = borrowed.codebook.renamed(continued)
        serving = TreeBuilder(renamed, borrowed.parser, borrowed.prior, conventions)
        places = np.arange(len(batch))
        judges, rest = places[::_JUDGED], batch.pick(places[places % _JUDGED > 0])
        if not (rest.heads > 0).any():
            return serving
        rival = parser_class.fit(rest, options, seed, progress.part(0, 0.4))
        right_if_borrowed = _right_arcs(borrowed.parser, everything.batch(renamed).pick(judges))
        if right_if_borrowed > _right_arcs(rival, batch.pick(judges)):
            return serving
        progress = progress.part(0.4, 1)
    parser = parser_class.fit(batch, options, seed, progress)
    return TreeBuilder(codebook, parser, Prior.fit(batch), conventions)


def _examples(
    job: TrainingJob, inputs: Pipeline, progress: Progress
) -> tuple[ParserExamples, ParserExamples]:
    """The user's trees that have an arc, with their missing tags filled, and the automatic ones."""
    data = job.data
    trees, weights = [], []
    for tree, weight in zip(data.trees, data.tree_weights, strict=True):
        if has_arc(tree):
            trees.append(tree.copy())
            weights.append(weight)
    inputs[TaggerStep].tagger.fill(trees)
    retagged: dict[int, Sentence] = {}
    automatic_retagged: dict[int, Sentence] = {}
    if job.recipe.options.jackknife:
        # Trees that count for less are automatic, and have their share of wrong tags already.
        full_weight = min(1, max(weights))
        places = [place for place, weight in enumerate(weights) if weight >= full_weight]
        copies = jackknife(
            [*(trees[place] for place in places), *data.automatic],
            inputs[ClusterStep].lexicon,
            seed=job.recipe.seed,
            progress=progress,
            borrowed=tagger_of(job.borrowed),
            knowledge=data.knowledge,
        )
        retagged = dict(zip(places, copies[: len(places)], strict=True))
        automatic_retagged = dict(enumerate(copies[len(places) :]))
    automatic = ParserExamples(
        trees=list(data.automatic),
        weights=[data.automatic_weight for _ in data.automatic],
        retagged=automatic_retagged,
    )
    return ParserExamples(trees, weights, retagged), automatic


def has_arc(tree: Sentence) -> bool:
    return any(head is not None for head in tree.heads)


def _augmented(examples: ParserExamples, seed: int) -> ParserExamples:
    """Borrowed trees all count alike, so either each has a retagged copy or none has."""
    trees = augmented(examples.trees, seed)
    retagged = augmented(list(examples.retagged.values()), seed)
    return ParserExamples(trees, weights=[1.0 for _ in trees], retagged=dict(enumerate(retagged)))


def _right_arcs(parser: Parser, gold: Batch) -> int:
    """How many of the batch's known arcs the parser finds, with both head and relation."""
    unknown = np.full_like(gold.heads, -1)
    parse = parser.parse(replace(gold, heads=unknown, labels=unknown, retagged=None))
    # Several labels may bear one name after borrowing, so the names are compared.
    names = np.array(gold.relations)
    right_head = (gold.heads >= 0) & (parse.heads == gold.heads)
    right_relation = (gold.labels >= 0) & (names[parse.labels] == names[gold.labels])
    return int((right_head & (right_relation | (gold.heads == 0))).sum())
