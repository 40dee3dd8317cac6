"""The steps that make a proposal keep to UD's rules and to the user's."""

from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State
from workbench.models.privacy import hide_forms_and_lemmas
from workbench.models.recipe import Recipe
from workbench.models.steps.grammar.analyses import OtherAnalyses
from workbench.models.steps.grammar.avoiding import Avoidance
from workbench.models.steps.grammar.choices import SentenceChoices
from workbench.models.steps.grammar.imposed import ImposedRules
from workbench.models.steps.grammar.repairing import repair
from workbench.models.steps.grammar.tables import Laws
from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.rewrites import RewriteStep
from workbench.models.steps.step import Chunk, Pipeline, Step, TrainingJob
from workbench.models.steps.tagger import TaggerStep
from workbench.models.steps.tuning import tuned_encoder
from workbench.progress import Progress
from workbench.treebank.knowledge.dictionary import dictionary_of
from workbench.treebank.knowledge.rules.book import AVOID, REWRITE, avoided, rules_for
from workbench.treebank.sentence import Sentence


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


@dataclass(frozen=True)
class AvoidanceStep(Step):
    """No later step gives a value, so none can bring back what the user has forbidden."""

    name = "avoidance"
    needs = (
        "knowledge",
        "tuned encoder",
        "tags",
        "trees",
        "lawful trees",
        "typo marks",
        "rewritten trees",
    )
    gives = ("final trees",)
    stored_words = {}
    effort = 0.0

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls()

    @classmethod
    def untrained(cls) -> Self:
        return cls()

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        knowledge = knowledge_of(inputs)
        rules = rules_for(knowledge, AVOID)
        if not rules:
            return
        for number, sentence in enumerate(chunk.sentences):
            if not avoided(knowledge, sentence):
                continue
            choices = SentenceChoices.of_proposal(
                sentence,
                draft=chunk.results["trees"],
                number=number,
                builder=inputs[ParserStep].builder,
                laws=laws_of(inputs),
            )
            analyses = OtherAnalyses(
                sentence,
                tagger=inputs[TaggerStep].tagger.knowing(knowledge),
                tuned=tuned_encoder(inputs),
                entries=dictionary_of(knowledge),
            )
            words = Avoidance(sentence, rules, choices, analyses, rated=chunk.rated).best_words()
            if words != sentence.words:
                sentence.words = words
                _rewrite_again(sentence, inputs)

    def state(self, borrowed: Pipeline) -> State:
        return {}

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        return cls()


def _rewrite_again(sentence: Sentence, inputs: Pipeline) -> None:
    """Apply, in place, the rewrites that a change has made match, unless that is forbidden."""
    knowledge, step = knowledge_of(inputs), inputs.get(RewriteStep)
    if step and rules_for(knowledge, REWRITE):
        rewritten = sentence.copy()
        step.run(Chunk([rewritten], wants_trees=True), inputs.inputs_of(RewriteStep))
        if len(avoided(knowledge, rewritten)) <= len(avoided(knowledge, sentence)):
            sentence.words = rewritten.words


def laws_of(steps: Pipeline) -> Laws:
    """The rules that these steps impose.

    A model of an earlier format imposes none, since nobody knows which of them its trees kept.
    """
    step = steps.get(GrammarStep)
    return step.imposed.laws(knowledge_of(steps)) if step else Laws(rules=0)
