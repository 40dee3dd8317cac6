"""The steps that make a proposal keep to UD's rules and to the user's."""

from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State
from workbench.models.grammar.imposed import ImposedRules
from workbench.models.grammar.repairing import repair
from workbench.models.grammar.tables import Laws
from workbench.models.privacy import hide_forms_and_lemmas
from workbench.models.recipe import Recipe
from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.step import Chunk, Pipeline, Step, TrainingJob
from workbench.progress import Progress
from workbench.treebank.knowledge.dictionary import dictionary_of


@dataclass(frozen=True)
class GrammarStep(Step):
    """Only the user's own trees can waive a rule. Borrowed and automatic trees cannot."""

    name = "grammar"
    needs = ("knowledge", "tag draft", "trees", "final tags")
    gives = ("lawful trees",)
    stored_words = {"auxiliary_forms": hide_forms_and_lemmas(form_at=0, lemma_at=1)}

    imposed: ImposedRules

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        weights, borrowed = job.data.tree_weights, job.borrowed.get(cls)
        # Trees that count for less are automatic.
        full_weight = min(1, max(weights))
        weighed = zip(job.data.trees, weights, strict=True)
        trees = [tree for tree, weight in weighed if weight >= full_weight]
        language = job.data.knowledge.language
        return cls(ImposedRules.learn(trees, language, borrowed.imposed if borrowed else None))

    def as_borrowed(self) -> Self:
        return type(self)(self.imposed.as_borrowed())

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        knowledge = knowledge_of(inputs)
        laws = self.imposed.laws(knowledge)
        if laws.rules:
            repair(
                draft=chunk.results["trees"],
                builder=inputs[ParserStep].builder,
                tagging=chunk.results["tag draft"],
                laws=laws,
                entries=dictionary_of(knowledge),
            )

    def state(self, borrowed: Pipeline) -> State:
        return self.imposed.state()

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls(ImposedRules.restore(state))


def laws_of(steps: Pipeline) -> Laws:
    """The rules that these steps impose.

    A model of an earlier format imposes none, since nobody knows which of them its trees kept.
    """
    step = steps.get(GrammarStep)
    return step.imposed.laws(knowledge_of(steps)) if step else Laws(rules=0)
