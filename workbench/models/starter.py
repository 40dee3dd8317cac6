"""The model that proposes a tree before there is any to learn from. It is never stored."""

from workbench.models.learnt import Learnt
from workbench.models.model import Model
from workbench.models.recipe import Recipe
from workbench.models.steps.grammar.imposed import ImposedRules
from workbench.models.steps.grammar.step import GrammarStep
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.parser.untaught import untaught_builder
from workbench.models.steps.step import Pipeline
from workbench.models.steps.tagger import TaggerStep
from workbench.models.steps.tokenizer import TokenizerStep
from workbench.models.tagger.tagger import ClassTagger
from workbench.models.tokenizer.tokenizer import RULES
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE


def starter_model() -> Model:
    """A model of rules and defaults. Its trees improve as the user corrects the tags."""
    builder = untaught_builder()
    steps = [
        TokenizerStep(RULES),
        TaggerStep(ClassTagger(builder.codebook.lexicon, None)),
        ParserStep(builder),
        GrammarStep(ImposedRules()),
    ]
    model = Model(
        recipe=Recipe(),
        steps=Pipeline(steps),
        vocabulary=frozenset(),
        trained_on=0,
        learnt=Learnt(),
    )
    return model.knowing(NO_KNOWLEDGE)
