"""What a step of the pipeline is, and what it is given when it is trained and when it runs.

As in Stanza (Qi et al. 2020, "Stanza: A Python natural language processing toolkit for many human
languages"), each step declares what it needs and what it gives.
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

from workbench.errors import WorkbenchError
from workbench.models.arrays import State
from workbench.models.cores import in_order
from workbench.models.privacy import Hiding
from workbench.models.recipe import Recipe
from workbench.progress import Progress
from workbench.treebank.edits.enhanced import fits_tree, is_enhanced
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.knowledge.facts import NO_KNOWLEDGE, Knowledge
from workbench.treebank.sentence import EMPTY, TAGS, Sentence
from workbench.treebank.tree import tree_fault

#: The first chunks are small, so that a short text keeps every core busy too. Later ones grow,
#: since the steps do much of their work once for each distinct form of a chunk.
_FIRST_CHUNK_WORDS, _LARGEST_CHUNK_WORDS, _CHUNK_GROWTH = 3000, 16_000, 1.25
#: A chunk also ends once it has this many possible arcs. The parser's tables grow with the square
#: of each sentence's length.
_CHUNK_ARCS = 500_000

SomeStep = TypeVar("SomeStep", bound="Step")


@dataclass(frozen=True)
class TrainingData:
    """Everything that a model is to learn from, apart from a borrowed model."""

    #: The trees may be whole or partial.
    trees: Sequence[Sentence]
    #: How much each of `trees` counts. Without weights, each counts as 1.
    weights: Sequence[float] | None = field(default=None, kw_only=True)
    #: Trees that a model made. A step that can go on learning takes all the trees first, and then
    #: `trees` alone. Any other step counts each of these by `automatic_weight`.
    automatic: Sequence[Sentence] = field(default=(), kw_only=True)
    automatic_weight: float = field(default=1.0, kw_only=True)
    #: Sentences of which only the forms are read. They are gone through once at most.
    raw: Iterable[Sentence] = field(default=(), kw_only=True)
    #: What the user has said about the language.
    knowledge: Knowledge = field(default=NO_KNOWLEDGE, kw_only=True)

    @cached_property
    def tree_weights(self) -> list[float]:
        """The weight of each of `trees`, whether or not `weights` were given."""
        if self.weights is None:
            return [1.0 for _ in self.trees]
        return list(self.weights)

    @cached_property
    def raw_forms(self) -> list[tuple[str, ...]]:
        """The forms of each raw sentence. Steps read these, since `raw` may be a stream."""
        return [sentence.forms for sentence in self.raw]


@dataclass(frozen=True)
class TrainingJob:
    """What every step is told about one training."""

    recipe: Recipe
    #: Broken trees have been left out of it, and at least one tree has an arc.
    data: TrainingData
    #: The steps of the borrowed model, from which training goes on. Often there are none.
    borrowed: "Pipeline"
    #: Whether the trees are other people's, so that this training makes a borrowed model.
    trees_are_borrowed: bool
    #: Routine retraining has the steps of the model before, or none if that was trained otherwise.
    #: Any other training has None, and owes nothing to earlier ones.
    previous: "Pipeline | None" = None


@dataclass
class Chunk:
    """Some sentences on their way through the steps, which change them in place."""

    sentences: list[Sentence]
    #: Whether the run goes on to trees. `Model.tag` stops before the parser.
    wants_trees: bool
    #: Whether anyone will read the confidences. Leaving them out is quicker.
    rated: bool = True
    #: What a step hands to later ones besides the sentences, under a name from its `gives`.
    results: dict[str, Any] = field(default_factory=dict)


class Step(ABC):
    """The class says how a step is made, and an instance is what one model has learnt for it.

    An instance never changes, since several threads run it at once. It does not hold the earlier
    steps that it needs, but is handed them as `inputs`.
    """

    #: Model files keep the step under this name, so it must never change.
    name: ClassVar[str]
    #: What earlier steps must give. Those steps, and no others, are this one's `inputs`.
    needs: ClassVar[tuple[str, ...]]
    gives: ClassVar[tuple[str, ...]]
    #: Each key of `state()`, at any depth, that holds words of the training text, with the
    #: function of `models/privacy.py` that hides the private ones. It is empty if there is none.
    stored_words: ClassVar[Mapping[str, Hiding]]
    #: What the progress bar says while the step is trained. If empty, the last message stays.
    activity: ClassVar[str] = ""
    #: About how long the step takes to train, if the default parser takes 1.
    effort: ClassVar[float] = 0.01
    #: Whether it also runs for `Model.tag`, though it comes after the parser.
    follows_tagging: ClassVar[bool] = False

    @classmethod
    def is_wanted(cls, recipe: Recipe) -> bool:
        """Whether models of this recipe have the step."""
        return True

    @classmethod
    @abstractmethod
    def train(cls, job: TrainingJob, inputs: "Pipeline", progress: Progress) -> Self:
        """Learn from `job.data`, going on from `job.borrowed.get(cls)` unless that is None."""

    @classmethod
    def untrained(cls) -> Self | None:
        """The step for a model that was made without it, if it can work with nothing learnt."""
        return None

    def as_borrowed(self) -> Self:
        """This step of a borrowed model, as it serves a user who has no trees yet."""
        return self

    def still_serves(self, job: TrainingJob) -> bool:
        """Whether the next model may keep this step, and so save the time of training it.

        It must say no if it has learnt a sentence that is not among the job's.
        """
        return False

    def run(self, chunk: Chunk, inputs: "Pipeline") -> None:  # noqa: B027
        """Annotate the chunk's sentences. A step that only serves later ones does nothing."""

    @abstractmethod
    def state(self, borrowed: "Pipeline") -> State:
        """What to store, as arrays and JSON values. The `borrowed` steps are stored beside it."""

    @classmethod
    @abstractmethod
    def restore(
        cls, state: State, recipe: Recipe, inputs: "Pipeline", borrowed: "Pipeline"
    ) -> Self:
        """The step that `state` stored. Any exception means that the file is damaged.

        `recipe` spells out every setting that the model was trained with.
        """


@dataclass(frozen=True)
class UnlearningStep(Step):
    """A step that has nothing to learn or to store."""

    stored_words = {}
    effort = 0.0

    @classmethod
    def untrained(cls) -> Self:
        return cls()

    @classmethod
    def train(cls, job: TrainingJob, inputs: "Pipeline", progress: Progress) -> Self:
        return cls()

    def state(self, borrowed: "Pipeline") -> State:
        return {}

    @classmethod
    def restore(
        cls, state: State, recipe: Recipe, inputs: "Pipeline", borrowed: "Pipeline"
    ) -> Self:
        return cls()


def checked_order(*steps: type[Step]) -> tuple[type[Step], ...]:
    """These steps, once it is sure that each declares itself and comes after what it needs."""
    given: set[str] = set()
    names: set[str] = set()
    for step in steps:
        for declaration in ("name", "needs", "gives", "stored_words"):
            if not hasattr(step, declaration):
                raise TypeError(f"{step.__name__} must declare `{declaration}`.")
        if step.name in names:
            raise TypeError(f"Two steps are named {step.name!r}.")
        if missing := sorted(set(step.needs) - given):
            raise TypeError(f"{step.__name__} needs {missing}, which no earlier step gives.")
        if step.run is not Step.run and "words" not in given:
            raise TypeError(f"{step.__name__} runs on words, so it must follow the tokenizer.")
        names.add(step.name)
        given.update(step.gives)
    return steps


class Pipeline:
    """Trained steps in order: all those of a model, or the inputs of one step."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self._steps: dict[type[Step], Any] = {type(step): step for step in steps}

    def __iter__(self) -> Iterator[Step]:
        return iter(self._steps.values())

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, kind: type[SomeStep]) -> SomeStep:
        step: SomeStep = self._steps[kind]
        return step

    def get(self, kind: type[SomeStep]) -> SomeStep | None:
        """The step of this class, or None if it is not among these."""
        return self._steps.get(kind)

    def with_step(self, step: Step) -> "Pipeline":
        """These steps, with `step` in the place of the one of its class, or else at the end."""
        return Pipeline([*self, step])

    def in_order_of(self, kinds: Sequence[type[Step]]) -> "Pipeline":
        """These steps in the order of `kinds`. Steps of any other class come last."""
        places = {kind: place for place, kind in enumerate(kinds)}
        return Pipeline(sorted(self, key=lambda step: places.get(type(step), len(kinds))))

    def inputs_of(self, kind: type[Step]) -> "Pipeline":
        """The steps before one of this class that give something that it needs."""
        earlier = itertools.takewhile(lambda step: type(step) is not kind, self)
        return Pipeline(step for step in earlier if set(step.gives) & set(kind.needs))

    def tag(self, sentences: list[Sentence], *, retag: bool) -> None:
        """Run, in place, the steps before the parser, and those that finish their work."""
        if retag:
            _clear_tags(sentences)
        chunk = Chunk(sentences, wants_trees=False)
        for step in itertools.takewhile(lambda step: "trees" not in step.gives, self):
            step.run(chunk, self.inputs_of(type(step)))
        for step in self:
            if step.follows_tagging:
                step.run(chunk, self.inputs_of(type(step)))

    def parse(
        self,
        sentences: Iterable[Sentence],
        *,
        keep_heads: bool = False,
        retag: bool = False,
        rated: bool = True,
    ) -> Iterator[Sentence]:
        """Run all the steps, in place, on a stream of any length. Chunks run side by side."""

        def parse_chunk(some: list[Sentence]) -> list[Sentence]:
            old_arcs = [
                (sentence, [(word.head, word.deprel) for word in sentence.words])
                for sentence in some
                if is_enhanced(sentence)
            ]
            if keep_heads:
                _check_arcs(some)
            else:
                _clear_arcs(some)
            if retag:
                _clear_tags(some)
            chunk = Chunk(some, wants_trees=True, rated=rated)
            for step in self:
                step.run(chunk, self.inputs_of(type(step)))
            for sentence, arcs in old_arcs:
                if not fits_tree(sentence, arcs):
                    drop_enhanced_graph(sentence)
            return some

        return itertools.chain.from_iterable(in_order(parse_chunk, _in_chunks(sentences)))


def _check_arcs(sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        if fault := tree_fault(sentence.heads):
            raise WorkbenchError(f"The given heads cannot be kept, since {fault}.")


def _clear_arcs(sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        for word in sentence.words:
            word.head, word.deprel = None, EMPTY


def _clear_tags(sentences: Sequence[Sentence]) -> None:
    for sentence in sentences:
        for word in sentence.words:
            word.clear(TAGS)


def _in_chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    words = arcs = 0
    limit: float = _FIRST_CHUNK_WORDS
    for sentence in sentences:
        chunk.append(sentence)
        words += len(sentence.words)
        arcs += len(sentence.words) ** 2
        if words >= limit or arcs >= _CHUNK_ARCS:
            yield chunk
            chunk, words, arcs = [], 0, 0
            limit = min(limit * _CHUNK_GROWTH, _LARGEST_CHUNK_WORDS)
    if chunk:
        yield chunk
