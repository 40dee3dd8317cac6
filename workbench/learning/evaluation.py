"""The one way to score a model: on trees that it has not learnt, from where the user starts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from statistics import fmean
from typing import TYPE_CHECKING, Any, Self

from workbench.learning.unchecked import ADVICE, Checking, checked_places
from workbench.models.tokenizer.ends.chunks import as_running_text
from workbench.progress import SILENT, Progress
from workbench.project import ends, lineage
from workbench.project.datasets import gold_entries
from workbench.project.entry import Entry, Split
from workbench.project.project import Project
from workbench.project.reviews import TreeReview, reviews
from workbench.scoring.alignment import can_stand_for
from workbench.scoring.attachment import STANDARD, Conventions, Evaluation, Scores
from workbench.scoring.effort import figures_of
from workbench.scoring.likeness import LEAST_GAP, largest_difference
from workbench.scoring.regrouping import along
from workbench.treebank.documents import begins_paragraph
from workbench.treebank.edits.typos import without_right_spellings
from workbench.treebank.knowledge.facts import Fact, Knowledge, describe_facts
from workbench.treebank.sentence import EMPTY, Author, Cell, Sentence
from workbench.wording import counted

if TYPE_CHECKING:
    from workbench.models.model import Model
    from workbench.models.tokenizer.tokenizer import Tokenizer

#: This many sentences are read to tell what a pool is like.
SAMPLE = 200
#: Sentences are taken to have come as raw text if at least this share of them are split into words
#: just as a tokenizer split them, or would.
_RAW_SHARE = 0.98


class Start(StrEnum):
    """What a model is given of a gold tree."""

    #: It is given the texts of all the trees, run together.
    RUNNING = "running text"
    TEXT = "raw text"
    WORDS = "words"
    TAGS = "given tags"


def start_of(sentences: Sequence[Sentence]) -> Start:
    """Return what a model is given when it parses these sentences."""
    untagged = [each for each in sentences if each.words[0].upos == EMPTY]
    if 2 * len(untagged) <= len(sentences):
        return Start.TAGS
    from workbench.models.tokenizer.tokenizer import RULES

    others = [each for each in untagged if each.words[0].authors[Cell.SPLIT] != Author.MODEL]
    pairs = zip(_from_text(RULES, others), others, strict=True)
    raw = len(untagged) - sum(split.forms != each.forms for split, each in pairs)
    return Start.TEXT if raw >= _RAW_SHARE * len(untagged) else Start.WORDS


def project_start(project: Project) -> Start:
    """Return what the pool was imported as, or given tags if the project never had a pool."""
    return _start_in(project, lineage.first_pool_versions(project, SAMPLE))


def _start_in(project: Project, pool: Sequence[Sentence]) -> Start:
    return Start.RUNNING if ends.is_mostly_running_text(project) else start_of(pool)


def unlikeness(
    gold: Sequence[Sentence], name: str, others: Sequence[Sentence], others_name: str = "the pool"
) -> str:
    """Return a warning that scores on `gold` may not hold for `others`; empty if they are alike."""
    found = largest_difference([each.spelled for each in gold], [each.spelled for each in others])
    if not found or found.gap < LEAST_GAP:
        return ""
    return (
        f"{name.capitalize()} is unlike {others_name}, where scores may be lower: {found.ours:.0%} "
        f"of its sentences {found.feature}, against {found.theirs:.0%}."
    )


def predict(
    model: "Model", gold: Sequence[Sentence], start: Start, progress: Progress = SILENT
) -> list[Sentence]:
    """Return the model's tree for each gold one, of which it sees only what `start` says."""
    if start == Start.RUNNING:
        given = _from_running_text(model.tokenizer, gold)
        return along(gold, model.parse(given, progress=progress))
    if start == Start.TEXT:
        given = _from_text(model.tokenizer, gold)
    elif start == Start.WORDS:
        given = list(map(bare_words, gold))
    else:
        given = [tree.unparsed() for tree in gold]
    return model.parse(given, progress=progress)


def bare_words(gold: Sentence) -> Sentence:
    """Return a gold tree's words alone, without even the spellings that its annotator gave."""
    return without_right_spellings(gold.unparsed(keep_tags=False))


def confidence(tree: Sentence) -> float:
    """Return the share of its arcs that the parser expects to be right."""
    return fmean(word.confidence or 0.0 for word in tree.words)


def _from_running_text(tokenizer: "Tokenizer", trees: Sequence[Sentence]) -> list[Sentence]:
    """Run the trees' texts together within their paragraphs, and divide and split them again."""
    paragraphs: list[list[Sentence]] = []
    for tree in trees:
        if not paragraphs or begins_paragraph(tree):
            paragraphs.append([])
        paragraphs[-1].append(tree)
    given = []
    for paragraph in paragraphs:
        found = tokenizer.split(list(tokenizer.divider.sentences(map(as_running_text, paragraph))))
        given += found if can_stand_for(found, paragraph) else _from_text(tokenizer, paragraph)
    return given


def _from_text(tokenizer: "Tokenizer", trees: Sequence[Sentence]) -> list[Sentence]:
    """Split each tree's text again. If that fails or changes the text, its own words are used."""
    return [
        split if can_stand_for([split], [tree]) else bare_words(tree)
        for tree, split in zip(trees, tokenizer.split([t.spelled for t in trees]), strict=True)
    ]


@dataclass(frozen=True)
class GoldSet:
    """Trees to score on."""

    trees: Sequence[Sentence]
    start: Start = Start.TAGS
    #: These are the trees' ids, if they are a project's.
    ids: Sequence[int] | None = None
    #: Each id maps to the sentence's earlier wordings. A model that learnt one has learnt the tree.
    wordings: Mapping[int, Sequence[Sentence]] = field(default_factory=dict)
    #: This many more trees were left out, because a model had learnt them.
    left_out: int = 0
    #: This is a warning, if the trees are unlike the sentences that the model is meant for.
    unlike: str = ""
    #: This says which trees of their file were left out as not being gold.
    not_gold: str = ""
    #: Each tree that was accepted in the project has, under its id, the record of how it was
    #: checked.
    reviews: Mapping[int, TreeReview] = field(default_factory=dict)
    #: This many more trees were left out, because too little shows that they were checked.
    unchecked: int = 0
    #: This counts in words the spellings, entries and rules that a scored model had, if any.
    helped_by: str = ""

    @classmethod
    def of(cls, project: Project, split: Split, start: Start | None = None) -> Self:
        pool = lineage.first_pool_versions(project, SAMPLE)
        entries = gold_entries(project, split)
        gold = cls.of_entries(project, entries, start or _start_in(project, pool))
        return replace(gold, unlike=unlikeness(gold.trees, split, pool))

    @classmethod
    def of_entries(
        cls, project: Project, entries: Iterable[Entry], start: Start | None = None
    ) -> Self:
        trees = {entry.id: entry.sentence for entry in entries}
        wordings = lineage.other_wordings(project, [*trees])
        start = start or project_start(project)
        return cls([*trees.values()], start, [*trees], wordings, reviews=reviews(project, trees))

    def unlearnt(self, *models: "Model") -> Self:
        """Leave out the trees that any of the models has learnt, and those that look unchecked."""
        unlearnt = self.unlearnt_places(*models)
        kept = self.checked_among(unlearnt)
        return self.only(
            kept,
            left_out=self.left_out + len(self.trees) - len(unlearnt),
            unchecked=self.unchecked + len(unlearnt) - len(kept),
        )

    def checked_among(self, places: Sequence[int]) -> list[int]:
        """Return those of these places whose trees show enough checking to be scored against."""
        if self.unchecked:
            return list(places)  # The rule has been applied, and these are what it left.
        return [places[kept] for kept in checked_places(self._reviews_at(places))]

    def _reviews_at(self, places: Iterable[int]) -> list[TreeReview | None]:
        return [self.reviews.get(self.ids[place]) if self.ids else None for place in places]

    @property
    def checking(self) -> Checking:
        return Checking.of(self._reviews_at(range(len(self.trees))), self.unchecked)

    def unlearnt_places(self, *models: "Model") -> list[int]:
        kept = []
        for place, tree in enumerate(self.trees):
            others = self.wordings.get(self.ids[place], ()) if self.ids else ()
            if not any(model.has_learnt(each) for model in models for each in (tree, *others)):
                kept.append(place)
        return kept

    def only(self, kept: Sequence[int], left_out: int, unchecked: int) -> Self:
        """Keep only the trees at these places, and record how many were left out and why."""
        return replace(
            self,
            trees=[self.trees[place] for place in kept],
            ids=self.ids and [self.ids[place] for place in kept],
            left_out=left_out,
            unchecked=unchecked,
        )

    def as_json(self) -> dict[str, Any]:
        """Return what a score rests on."""
        counts = {"trees": len(self.trees), "left_out": self.left_out} | asdict(self.checking)
        notes = {"unlike": self.unlike, "not_gold": self.not_gold}
        if self.helped_by:
            notes["helped_by"] = self.helped_by
        return {"from": str(self.start), **counts, **notes}

    def scored_with(self, knowledge: Knowledge) -> Self:
        """Record the facts on which a score rests."""
        return replace(self, helped_by=help_given(knowledge))


@dataclass(frozen=True)
class ModelScore:
    #: These are the trees that were scored. With none, the rates are 0 and must not be shown.
    gold: GoldSet
    evaluation: Evaluation

    @property
    def scores(self) -> Scores:
        return self.evaluation.scores

    def as_json(self) -> dict[str, Any]:
        figures = figures_of(self.evaluation) if self.gold.trees else {}
        return figures | self.gold.as_json()


def score_model(
    model: "Model", gold: GoldSet, options: Conventions = STANDARD, progress: Progress = SILENT
) -> ModelScore:
    """Score a model on the trees that it has not learnt.

    To compare several models, give each of them `gold.unlearnt(*models)`.
    """
    gold = gold.unlearnt(model).scored_with(model.knowledge)
    parsed = predict(model, gold.trees, gold.start, progress)
    return ModelScore(
        gold, Evaluation(gold.trees, parsed, options.ignoring(model.knowledge.unannotated))
    )


def describe_basis(basis: Mapping[str, Any]) -> str:
    """Put `GoldSet.as_json` into words, to stand beside a score. The warning is not included."""
    trees, start = basis["trees"], basis["from"] and f" from {basis['from']}"
    scored = f"Scored{start} on {counted(trees, 'tree')}."
    lead = scored if trees else "No tree to score on."
    checking = Checking.from_json(basis)
    notes = [lead, left_out_note(basis["left_out"]), basis["not_gold"], str(checking)]
    if trees:
        notes.append(help_note(basis.get("helped_by", "")))
    if checking.unchecked and not trees:
        notes.append(ADVICE)
    return " ".join(filter(None, notes))


def help_given(knowledge: Knowledge) -> str:
    """Count in words the facts that change a model's trees. The result is empty if none does."""
    rules = [rule for rule in knowledge.rules if rule.use in ("avoid", "rewrite")]
    facts: list[Fact] = [*knowledge.spellings, *knowledge.dictionary, *rules]
    return describe_facts(facts) if facts else ""


def help_note(helped_by: str) -> str:
    return f"With the help of {helped_by}." if helped_by else ""


def left_out_note(count: int) -> str:
    return f"Left out, as already learnt: {counted(count, 'tree')}." if count else ""
