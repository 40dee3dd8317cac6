"""The pipeline: every step that a model may have, in the order of training and of running.

Training, running, saving, loading and the removal of private words all walk this list.
"Adding a step" in docs/architecture.md shows how to extend it.
"""

from workbench.models.steps.clusters import ClusterStep
from workbench.models.steps.ends import EndStep
from workbench.models.steps.grammar.step import AvoidanceStep, GrammarStep
from workbench.models.steps.knowledge import KnowledgeStep
from workbench.models.steps.omission import OmissionStep
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.rewrites import RewriteStep
from workbench.models.steps.spellings import RespellingStep, SpellingStep, TypoStep
from workbench.models.steps.step import checked_order
from workbench.models.steps.tagger import TaggerStep, TagRevisionStep
from workbench.models.steps.tokenizer import TokenizerStep
from workbench.models.steps.tuning import TuningStep

STEPS = checked_order(
    KnowledgeStep,
    ClusterStep,
    TuningStep,
    SpellingStep,
    EndStep,
    TokenizerStep,
    RespellingStep,
    TaggerStep,
    ParserStep,
    TagRevisionStep,
    GrammarStep,
    TypoStep,
    RewriteStep,
    AvoidanceStep,
    OmissionStep,
)
