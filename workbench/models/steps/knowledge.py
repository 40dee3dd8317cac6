"""The step that carries what the user knows about the language to the steps that it binds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from workbench.models.arrays import State, stored_rows
from workbench.models.privacy import WordHider
from workbench.models.recipe import Recipe
from workbench.models.steps.step import Pipeline, Step, TrainingJob
from workbench.progress import Progress
from workbench.treebank.knowledge.facts import KINDS, NO_KNOWLEDGE, Knowledge, SavedRule
from workbench.treebank.unannotated import column_names, columns_named


def _without_private(hider: WordHider, rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """Leave out the facts about private words. A model's stand-ins are in nobody's text."""

    def is_private(words: str) -> bool:
        if " " in words and hider.anonymiser.hide(words) != words:
            return True
        return any(map(hider.is_private, words.split()))

    # A spelling and an entry both have their words in the first two fields.
    return [row for row in rows if not any(map(is_private, row[:2]))]


def _hide_rules(hider: WordHider, rows: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    from workbench.treebank.knowledge.hiding import FactHider

    anonymiser = hider.anonymiser
    fact_hider = FactHider(word=hider.public, text=anonymiser.hide, sentence=anonymiser)
    return list(fact_hider.hide_all(SavedRule(*row) for row in rows))


@dataclass(frozen=True)
class KnowledgeStep(Step):
    """It learns nothing, so `Model.knowing` can put other knowledge in its place at any time."""

    name = "knowledge"
    needs = ()
    gives = ("knowledge",)
    stored_words = {
        "spellings": _without_private,
        "dictionary": _without_private,
        "rules": _hide_rules,
    }
    effort = 0.0

    knowledge: Knowledge

    @classmethod
    def train(cls, job: TrainingJob, inputs: Pipeline, progress: Progress) -> Self:
        return cls(job.data.knowledge)

    def state(self, borrowed: Pipeline) -> State:
        known = self.knowledge
        facts = {kind: [list(fact) for fact in known.of_kind(kind)] for kind in KINDS}
        return {
            "language": known.language,
            "scheme": known.scheme,
            "unannotated": column_names(known.unannotated),
            **facts,
        }

    @classmethod
    def restore(cls, state: State, recipe: Recipe, inputs: Pipeline, borrowed: Pipeline) -> Self:
        facts = [
            fact_class(*row)
            for kind, fact_class in KINDS.items()
            for row in stored_rows(state, kind, *(str for _ in fact_class._fields))
        ]
        empty = Knowledge(
            language=str(state["language"]),
            scheme=str(state["scheme"]),
            unannotated=columns_named(state.get("unannotated", ())),
        )
        return cls(empty.with_facts(facts))


def knowledge_of(steps: Pipeline) -> Knowledge:
    """The knowledge among these steps. A model of an earlier format has none."""
    step = steps.get(KnowledgeStep)
    return step.knowledge if step else NO_KNOWLEDGE
