"""The steps that have a misspelt word read by its right spelling, and marked as UD prescribes.

No other step decides that a word is a typo. The spellings come from the user's entries, and from
the marks in the training trees.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from workbench.models.arrays import State, stored_rows
from workbench.models.privacy import hide_words
from workbench.models.recipe import Recipe
from workbench.models.steps.knowledge import knowledge_of
from workbench.models.steps.step import (
    Chunk,
    Pipeline,
    Step,
    TrainingData,
    TrainingJob,
    UnlearningStep,
)
from workbench.progress import Progress
from workbench.treebank.edits.typos import has_marks
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.marked import commonest_spellings, is_seen_right, right_digests
from workbench.treebank.knowledge.respelling import Reading, propose_marks, respelt
from workbench.treebank.knowledge.spellings import (
    NOTHING_LEARNT,
    RightSpelling,
    Spellings,
    SpellingTable,
)
from workbench.treebank.sentence import EMPTY, TYPO, Sentence, Word


@dataclass(frozen=True)
class SpellingStep(Step):
    """It learns the misspellings that the trees mark, but no form that any tree has as right."""

    name = "spellings"
    needs = ("knowledge",)
    gives = ("known spellings",)
    stored_words = {"learnt": hide_words}

    learnt: SpellingTable = NOTHING_LEARNT
    #: What a word gets whose right spelling came with its file. Some treebanks have no Typo.
    usual_features: str = TYPO
    #: The `right_digests` of borrowed trees, which the models that go on from them must respect.
    right: frozenset[int] = field(default_factory=frozenset)

    @classmethod
    def untrained(cls) -> Self:
        return cls()

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        borrowed = job.borrowed.get(cls) or cls()
        own = commonest_spellings(job.data.trees)
        spellings = [*borrowed.learnt.by_form.values(), *own]
        if not spellings and not job.trees_are_borrowed:
            return cls()
        right = frozenset(right_digests(job.data.trees)) | borrowed.right
        unfeatured = sum(each.features == EMPTY for each in own)
        return cls(
            SpellingTable(each for each in spellings if not is_seen_right(each.form, right)),
            usual_features=EMPTY if unfeatured > len(own) / 2 else TYPO,
            right=right if job.trees_are_borrowed else frozenset(),
        )

    def state(self, borrowed: Pipeline) -> State:
        return {
            "learnt": [list(each) for each in self.learnt.by_form.values()],
            "usual_features": self.usual_features,
            "right": np.array(sorted(self.right), np.int64),
        }

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        rows = stored_rows(state, "learnt", str, str, str)
        return cls(
            SpellingTable(RightSpelling(*row) for row in rows),
            usual_features=str(state["usual_features"]),
            right=frozenset(map(int, state["right"].tolist())),
        )


def known_spellings(steps: Pipeline, knowledge: Knowledge | None = None) -> Spellings:
    """What these steps learnt from trees, under the entries of their own or another `knowledge`."""
    step = steps.get(SpellingStep) or SpellingStep()
    return Spellings(knowledge or knowledge_of(steps), step.learnt)


@dataclass(frozen=True)
class RespellingStep(UnlearningStep):
    """It marks the misspellings, and gives later steps a rightly spelt copy of their sentence."""

    name = "respelling"
    needs = ("knowledge", "known spellings", "words")
    gives = ("right spellings",)

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        spellings = known_spellings(inputs)
        usual_features = (inputs.get(SpellingStep) or SpellingStep()).usual_features
        written, readings = chunk.sentences, []
        chunk.sentences = list(written)
        for place, sentence in enumerate(written):
            if spellings or has_marks(sentence):
                propose_marks(sentence, spellings, usual_features)
                if has_marks(sentence):
                    readings.append(Reading(sentence))
                    chunk.sentences[place] = readings[-1].sentence
        chunk.results["right spellings"] = written, readings


@dataclass(frozen=True)
class TypoStep(UnlearningStep):
    """It gives the sentences as they were written what was predicted for their copies."""

    name = "typos"
    needs = ("right spellings", "final tags")
    gives = ("typo marks",)
    follows_tagging = True

    def run(self, chunk: Chunk, inputs: Pipeline) -> None:
        chunk.sentences, readings = chunk.results["right spellings"]
        for reading in readings:
            reading.write_back(rated=chunk.rated)


def respelt_data(data: TrainingData) -> TrainingData:
    """The data as the steps after `RespellingStep` are to learn it."""
    if not any(map(has_marks, [*data.trees, *data.automatic])):
        return data

    def raw() -> Iterator[Sentence]:
        # The first steps may have used up `data.raw`, which can be a stream.
        for forms in data.raw_forms:
            yield Sentence([Word(form) for form in forms])

    return replace(
        data,
        trees=list(map(respelt, data.trees)),
        automatic=list(map(respelt, data.automatic)),
        raw=raw(),
    )
