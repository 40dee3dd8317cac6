"""The steps that give each word its lemma, UPOS, XPOS and FEATS: before the parser, and after."""

from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State
from workbench.models.privacy import drop_private_rules, hide_forms_and_lemmas, hide_words
from workbench.models.recipe import Recipe
from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.step import Chunk, Pipeline, Step, TrainingJob
from workbench.models.steps.tuning import tuned_encoder
from workbench.models.tagger.tagger import ClassTagger, Tagger
from workbench.progress import Progress


@dataclass(frozen=True)
class TaggerStep(Step):
    """A borrowed tagger advises this one, and does all the work while the trees have no tags."""

    name = "tagger"
    needs = ("knowledge", "words", "word clusters", "tuned encoder")
    # The draft is the tagger's unfinished `Tagging`, or None if no word was in need of tags.
    gives = ("tags", "tag draft")
    stored_words = {
        "examples": hide_forms_and_lemmas(form_at=0, lemma_at=3),
        # These are the clusters of a borrowed tagger.
        "words": hide_words,
        # These three belong to the lemmatiser that works by rules.
        "lemmas": hide_forms_and_lemmas(form_at=1, lemma_at=2),
        "starts": drop_private_rules,
        "endings": drop_private_rules,
    }
    activity = "Training the tagger"
    effort = 0.1

    tagger: Tagger

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        data = job.data
        tagger = Tagger.fit(
            [*data.trees, *data.automatic],
            inputs[ClusterStep].lexicon,
            weights=data.tree_weights + [data.automatic_weight for _ in data.automatic],
            entries=list(data.knowledge.dictionary),
            borrowed=tagger_of(job.borrowed),
            seed=job.recipe.seed,
            progress=progress,
        )
        return cls(tagger)

    def as_borrowed(self) -> Self:
        return type(self)(Tagger.fit([], self.tagger.lexicon, borrowed=self.tagger))

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        tagger, tuned = self.tagger.knowing(knowledge_of(inputs)), tuned_encoder(inputs)
        draft = None
        if chunk.wants_trees and tagger.parts:
            draft = tagger.draft(chunk.sentences, tuned)
            if draft:
                # The confidences are left to `TagRevisionStep`, which writes the final tags.
                draft.write(rated=False)
        else:
            tagger.fill(chunk.sentences, tuned)
        chunk.results["tag draft"] = draft

    def state(self, borrowed: Pipeline) -> State:
        if isinstance(self.tagger, ClassTagger):
            return {"untaught": True}
        return self.tagger.state(tagger_of(borrowed))

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        if state.get("untaught"):
            return cls(ClassTagger(inputs[ClusterStep].lexicon, None))
        return cls(Tagger.restore(state, inputs[ClusterStep].lexicon, tagger_of(borrowed)))


@dataclass(frozen=True)
class TagRevisionStep(Step):
    """The tagger thinks again once there are trees. `TaggerStep` learns and stores all it uses."""

    name = "tag revision"
    needs = ("tag draft", "trees")
    gives = ("final tags",)
    stored_words = {}
    effort = 0.0

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        if draft := chunk.results["tag draft"]:
            draft.revise()
            draft.write(rated=chunk.rated)

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()


def tagger_of(steps: Pipeline) -> Tagger | None:
    """The tagger among these steps, if there is one."""
    step = steps.get(TaggerStep)
    return step.tagger if step else None
