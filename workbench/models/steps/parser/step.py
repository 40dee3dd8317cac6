"""The parser as a step of the pipeline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from workbench.models.arrays import State, require, stored_number
from workbench.models.parsers.batch import Codebook
from workbench.models.parsers.conventions import Attachments
from workbench.models.parsers.prior import Prior
from workbench.models.privacy import hide_words
from workbench.models.recipe import PARSERS, Recipe
from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.models.steps.parser.training import train_builder
from workbench.models.steps.parser.untaught import is_untaught, untaught_builder
from workbench.models.steps.step import Chunk, Pipeline, Step, TrainingJob
from workbench.models.steps.tuning import tuned_encoder
from workbench.progress import Progress


@dataclass(frozen=True)
class ParserStep(Step):
    """It goes on from a borrowed parser's weights, under the user's names for the relations."""

    name = "parser"
    needs = ("knowledge", "tags", "tag draft", "word clusters", "tuned encoder")
    gives = ("trees",)
    stored_words = {"key_words": hide_words}
    activity = "Training the parser"
    effort = 1.0

    builder: TreeBuilder

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        borrowed = job.borrowed.get(cls)
        return cls(train_builder(job, inputs, borrowed.builder if borrowed else None, progress))

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        batch = self.builder.codebook.encode(chunk.sentences)
        tag_doubts = np.zeros(len(batch.words), np.float32)
        if draft := chunk.results["tag draft"]:
            tag_doubts[batch.positions > 0] = np.maximum(1 - draft.sure, 0)
        chunk.results["trees"] = self.builder.attach(
            replace(batch, tag_doubts=tag_doubts, rated=chunk.rated, tuned=tuned_encoder(inputs))
        )

    def state(self, borrowed: Pipeline) -> State:
        if is_untaught(self.builder):
            return {"untaught": True}
        return {
            "codebook": self.builder.codebook.state(),
            "parser": self.builder.parser.state(),
            "prior": self.builder.prior.state(),
            "conventions": self.builder.conventions.state(),
            "prior_share": self.builder.prior_share,
        }

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        if state.get("untaught"):
            return cls(untaught_builder())
        borrowed_lexicon = borrowed[ClusterStep].lexicon if borrowed else None
        codebook = Codebook(state["codebook"], inputs[ClusterStep].lexicon, borrowed_lexicon)
        relation_count = len(codebook.relations)
        require(relation_count > 0)
        parser_class = PARSERS[recipe.parser].load()
        builder = TreeBuilder(
            codebook=codebook,
            parser=parser_class.restore(state["parser"], recipe.options, relation_count),
            prior=Prior.restore(state["prior"], relation_count),
            conventions=Attachments.restore(state["conventions"]),
            prior_share=stored_number(state, "prior_share"),
        )
        return cls(builder)
