"""A model is the steps of the pipeline, trained together on the same trees."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from workbench.models import pipeline
from workbench.models.arrays import Array
from workbench.models.encoder.tuning.tuned import TunedEncoder
from workbench.models.learnt import Learnt
from workbench.models.parsers.batch import Batch, Codebook
from workbench.models.parsers.parser import Parser
from workbench.models.recipe import Recipe
from workbench.models.steps.knowledge import KnowledgeStep, knowledge_of
from workbench.models.steps.parser.builder import TreeBuilder
from workbench.models.steps.parser.step import ParserStep
from workbench.models.steps.step import Pipeline, Step
from workbench.models.steps.tagger import TaggerStep
from workbench.models.steps.tokenizer import TokenizerStep
from workbench.models.steps.tuning import tuned_encoder
from workbench.models.tagger.tagger import Tagger
from workbench.models.tagger.tagging import WholeAnalysis
from workbench.models.tokenizer.rules import check_length
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.progress import SILENT, Progress
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.respelling import Reading
from workbench.treebank.sentence import EMPTY, FIELDS, Sentence

_SENTENCES_PER_REPORT = 64
#: Where a column is left out, this many of the tagger's analyses are read for each that is wanted.
_ANALYSES_PER_OFFER = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """A model never changes, so several threads may use it at once."""

    recipe: Recipe
    steps: Pipeline
    #: The forms of all the trees that it learnt, borrowed and automatic ones included.
    vocabulary: frozenset[str]
    #: How many of the user's trees it learnt arcs from.
    trained_on: int
    learnt: Learnt
    #: What the user should know about the training, such as trees that were left out.
    notes: list[str] = field(default_factory=list)
    #: The model of other people's trees alone, from which the training went on.
    borrowed: "Model | None" = None
    #: A borrowed model is known by this digest of its trees and recipe. Other models have none.
    digest: str = ""

    def has_learnt(self, sentence: Sentence) -> bool:
        """Whether it learnt from this sentence or a repeat of it, itself or through another."""
        return sentence in self.learnt

    def tokenize(self, texts: Sequence[str]) -> list[Sentence]:
        """The words of each text. One with none, or with more than the limit, is refused."""
        sentences = self.tokenizer.split(texts)
        for sentence in sentences:
            check_length(sentence)
        return sentences

    def tag(self, sentences: Iterable[Sentence], retag: bool = False) -> list[Sentence]:
        """Copies with the tags that are empty or a model's, or with `retag` all tags, predicted."""
        copies = [sentence.copy() for sentence in sentences]
        self.steps.tag(copies, retag=retag)
        return copies

    def parse(
        self,
        sentences: Iterable[Sentence],
        keep_heads: bool = False,
        retag: bool = False,
        progress: Progress = SILENT,
    ) -> list[Sentence]:
        """Copies, each with one well-formed tree. `keep_heads` keeps the arcs that are given.

        An enhanced graph that no longer fits the tree is dropped.
        """
        given = list(sentences)
        copies = (sentence.copy() for sentence in given)
        parsed: list[Sentence] = []
        for sentence in self.parse_in_place(copies, keep_heads=keep_heads, retag=retag):
            if len(parsed) % _SENTENCES_PER_REPORT == 0:
                progress.step(len(parsed) / len(given))
            parsed.append(sentence)
        return parsed

    def parse_in_place(
        self,
        sentences: Iterable[Sentence],
        keep_heads: bool = False,
        retag: bool = False,
        rated: bool = True,
    ) -> Iterator[Sentence]:
        """Parse a stream of any length in bounded memory, changing its own sentences.

        Unless `rated`, the arcs get no confidences, which is quicker.
        """
        return self.steps.parse(sentences, keep_heads=keep_heads, retag=retag, rated=rated)

    def analyses(self, sentence: Sentence, word_id: int, count: int) -> list[WholeAnalysis]:
        """A word's likeliest whole analyses, given the settled cells and any whole tree.

        A column that is not annotated is empty in them, and those that differed only there are one.
        """
        reading = Reading(sentence)
        blanks: dict[str, Any] = {FIELDS[cell]: EMPTY for cell in self.knowledge.unannotated}
        wanted = count * _ANALYSES_PER_OFFER if blanks else count
        found = self.tagger.analyses(reading.sentence, reading.word_id(word_id), wanted, self.tuned)
        shares: defaultdict[WholeAnalysis, float] = defaultdict(float)
        for each in found:
            shares[each._replace(probability=0.0, **blanks)] += each.probability
        ranked = sorted(shares, key=lambda each: -shares[each])[:count]
        return [each._replace(probability=shares[each]) for each in ranked]

    def head_probabilities(self, batch: Batch) -> Array:
        """The sentences' [word, head] tables, laid end to end as `batch.table_rows` says."""
        return self.builder.head_probabilities(replace(batch, tuned=self.tuned))

    def relation_probabilities(self, batch: Batch, heads: Array) -> Array:
        """The probabilities [row, relation], given the head of each row in `heads`."""
        return self.builder.relation_probabilities(replace(batch, tuned=self.tuned), heads)

    def with_step(self, step: Step) -> "Model":
        """This model with another step of the same class, as an experiment may want."""
        return replace(self, steps=self.steps.with_step(step))

    def knowing(self, knowledge: Knowledge) -> "Model":
        """This model, bound by other knowledge of the language. That needs no training.

        A model that lacks a step, as one of an earlier format does, gets the step's `untrained`.
        """
        missing = [kind for kind in pipeline.STEPS if self.steps.get(kind) is None]
        added = [step for kind in missing if (step := kind.untrained()) is not None]
        if knowledge == self.knowledge and not added:
            return self
        steps = Pipeline([*self.steps, *added, KnowledgeStep(knowledge)])
        return replace(self, steps=steps.in_order_of(pipeline.STEPS))

    @property
    def knowledge(self) -> Knowledge:
        return knowledge_of(self.steps)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return self.steps[TokenizerStep].splitter(self.steps.inputs_of(TokenizerStep))

    @property
    def tagger(self) -> Tagger:
        return self.steps[TaggerStep].tagger.knowing(self.knowledge)

    @property
    def builder(self) -> TreeBuilder:
        return self.steps[ParserStep].builder

    @property
    def parser(self) -> Parser:
        return self.builder.parser

    @property
    def codebook(self) -> Codebook:
        return self.builder.codebook

    @property
    def relations(self) -> list[str]:
        """Every relation that the parser knows, with the root's among them."""
        return list(dict.fromkeys([*self.codebook.relations, self.codebook.root_relation]))

    @property
    def tuned(self) -> TunedEncoder | None:
        """The tuned encoder, which only a `fine-tuned` model has."""
        return tuned_encoder(self.steps)
