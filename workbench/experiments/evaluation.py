"""The one way to score a model: on trees that it has not learnt, from where the user starts."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Self

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.project import lineage
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.store import Project
from workbench.scoring.alignment import characters
from workbench.scoring.attachment import STANDARD, Conventions, Evaluation, Scores
from workbench.scoring.effort import to_fix_per_100
from workbench.treebank.sentence import EMPTY, Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model

_SILENT = Progress()
_POOL_SAMPLE = 200
#: Sentences came as raw text if the tokenizer gives this share of them their very words.
_RAW_SHARE = 0.98


class Start(StrEnum):
    """What a model is given of a gold tree."""

    TEXT = "raw text"
    WORDS = "words"
    TAGS = "given tags"


def start_of(sentences: Sequence[Sentence]) -> Start:
    """What a model is given when it parses these sentences."""
    tagged = sum(each.words[0].upos != EMPTY for each in sentences)
    if 2 * tagged >= len(sentences):
        return Start.TAGS
    raw = sum(_from_text(each).forms == each.forms for each in sentences)
    return Start.TEXT if raw >= _RAW_SHARE * len(sentences) else Start.WORDS


def project_start(project: Project) -> Start:
    """As the pool was imported; from given tags if the project never had one."""
    return start_of(lineage.first_pool_versions(project, _POOL_SAMPLE))


def predict(
    model: "Model", gold: Sequence[Sentence], start: Start, progress: Progress = _SILENT
) -> list[Sentence]:
    """The model's tree for each gold one, of which it sees only what `start` says."""
    if start == Start.TEXT:
        given = [_from_text(tree) for tree in gold]
    else:
        given = [tree.unparsed(keep_tags=start == Start.TAGS) for tree in gold]
    return model.parse(given, progress=progress)


def _from_text(tree: Sentence) -> Sentence:
    """The sentence as the tokenizer splits it, or its own words if it is no text to split."""
    from workbench.models.tokenizer import tokenize

    with suppress(WorkbenchError):
        if characters(split := tokenize(tree.spelled)) == characters(tree):
            return split
    return tree.unparsed(keep_tags=False)


@dataclass(frozen=True)
class GoldSet:
    """Trees to score on."""

    trees: Sequence[Sentence]
    start: Start = Start.TAGS
    #: The trees' ids, if they are a project's, and by id what they were before some edits.
    ids: Sequence[int] | None = None
    wordings: Mapping[int, Sequence[Sentence]] = field(default_factory=dict)
    #: How many more there were, which a model had learnt.
    left_out: int = 0

    @classmethod
    def of(cls, project: Project, split: Split, start: Start | None = None) -> Self:
        return cls.of_entries(project, project.entries(Filter(split, Status.ACCEPTED)), start)

    @classmethod
    def of_entries(
        cls, project: Project, entries: Iterable[Entry], start: Start | None = None
    ) -> Self:
        trees = {entry.id: entry.sentence for entry in entries}
        wordings = lineage.other_wordings(project, [*trees])
        return cls([*trees.values()], start or project_start(project), [*trees], wordings)

    def unlearnt(self, *models: "Model") -> Self:
        """Without the trees that any of the models has learnt, in any wording."""
        kept = []
        for place, tree in enumerate(self.trees):
            others = self.wordings.get(self.ids[place], ()) if self.ids else ()
            if not any(model.has_learnt(each) for model in models for each in (tree, *others)):
                kept.append(place)
        return replace(
            self,
            trees=[self.trees[place] for place in kept],
            ids=self.ids and [self.ids[place] for place in kept],
            left_out=self.left_out + len(self.trees) - len(kept),
        )


@dataclass(frozen=True)
class ModelScore:
    #: The trees that were scored. With none, the rates are 0 and must not be shown.
    gold: GoldSet
    evaluation: Evaluation

    @property
    def scores(self) -> Scores:
        return self.evaluation.scores

    def as_json(self) -> dict[str, Any]:
        gold = self.gold
        basis = {"from": str(gold.start), "trees": len(gold.trees), "left_out": gold.left_out}
        if not gold.trees:
            return basis
        return self.scores.as_json() | {"to_fix_per_100": to_fix_per_100(self.evaluation)} | basis


def score_model(
    model: "Model", gold: GoldSet, options: Conventions = STANDARD, progress: Progress = _SILENT
) -> ModelScore:
    """To compare models, give each `gold.unlearnt(*models)`."""
    gold = gold.unlearnt(model)
    parsed = predict(model, gold.trees, gold.start, progress)
    return ModelScore(gold, Evaluation(gold.trees, parsed, options))


def left_out_note(count: int) -> str:
    """A sentence to put beside a score; empty if no tree was left out."""
    return f"Left out, as already learnt: {count:,} tree{'s' * (count != 1)}." * bool(count)
