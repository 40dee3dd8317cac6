"""The silver treebank: raw posts parsed by the project's model, and marked as such."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any

from workbench.errors import WorkbenchError
from workbench.figures.charts.series import Curve
from workbench.learning.evaluation import (
    SAMPLE,
    GoldSet,
    confidence,
    help_note,
    left_out_note,
    score_model,
    start_of,
    unlikeness,
)
from workbench.learning.splitting import present_tokenizer
from workbench.learning.unchecked import Checking
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.progress import Progress
from workbench.project import datasets, lineage, metadata
from workbench.project.entry import Split
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.project.stored import silver as stored
from workbench.scoring.attachment import percent, score
from workbench.treebank import documents, gold
from workbench.treebank.edits.nodes import drop_enhanced_graph
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model


@dataclass(frozen=True)
class SilverOrigin:
    """How the silver treebank was made."""

    model: str
    #: This is the name of the file of posts, or "" for the pool.
    posts: str
    threshold: float
    #: Each dev tree was parsed as the posts were. These are its confidence, words and right arcs.
    dev: list[tuple[float, float, int]]
    #: This is the stored version of each of those trees.
    versions: list[int]
    #: This is their `GoldSet.as_json`. It is empty if they can no longer judge the silver trees.
    basis: dict[str, Any]


@dataclass(frozen=True)
class Estimate:
    """The trees that reach a confidence, and the LAS of the dev trees that reach it."""

    trees: int
    of: int
    dev_trees: int
    las: float | None
    basis: dict[str, Any]

    def __str__(self) -> str:
        kept = f"{self.trees:,} of {self.of:,} trees are kept."
        if self.las is not None:
            las = f"Their LAS from {self.basis['from']} is about {self.las:.1f}"
            return f"{kept} {las}, judged by {self.dev_trees:,} dev trees."
        if not self.basis:
            return f"{kept} Make them again to have their accuracy estimated."
        cause = "is that sure" if self.basis["trees"] else "can judge them"
        return f"{kept} No dev tree {cause}, so their accuracy cannot be estimated."

    def as_json(self) -> dict[str, Any]:
        counts = {"trees": self.trees, "of": self.of, "LAS": self.las, "dev": self.dev_trees}
        return self.basis | counts

    @property
    def notes(self) -> str:
        """Return what to show beside the estimate."""
        if not self.basis:
            return ""
        left_out = left_out_note(self.basis["left_out"])
        helped = help_note(self.basis.get("helped_by", ""))
        notes = left_out, str(Checking.from_json(self.basis)), helped, self.basis["unlike"]
        return " ".join(filter(None, notes))


def build(
    project: Project, posts: InputFile | None, threshold: float, progress: Progress
) -> SilverOrigin:
    """Replace the silver treebank with trees for a file of posts, or for the pool."""
    current = project.models.current
    if current is None:
        raise WorkbenchError("The project has no model yet. Train a parser, or start a run, first.")
    progress.step(0, "Making the silver treebank")
    model = project.models.load_for_proposing(current.id)
    origin = " ".join(current.name.split())
    if model.recipe.parser not in origin.lower():
        origin += f" ({model.recipe.parser})"
    tokenizer = present_tokenizer(project, model)
    ids = [] if posts else datasets.pool_ids(project)
    total = sum(1 for _ in _posts(project, posts, RULES)) if posts else len(ids)
    if not total:
        raise WorkbenchError(f"{posts.path if posts else 'The pool'} has no sentence to parse.")
    unread = _posts(project, posts, tokenizer) if posts else _pool(project, ids, tokenizer)
    blocks: list[stored.Block] = []
    sample: list[Sentence] = []
    while chunk := list(islice(unread, stored.TREES_PER_BLOCK)):
        progress.step(len(blocks) * stored.TREES_PER_BLOCK / total)
        sample += chunk[:: total // SAMPLE + 1]
        rows = []
        for tree in model.parse(chunk, keep_heads=True, progress=progress.quiet()):
            sure = round(confidence(tree), 3)
            gold.mark_learnt(tree, learnt=model.has_learnt(tree))
            gold.mark_silver(tree, origin, sure)
            rows.append((sure, conllu.dumps([tree])))
        blocks.append(stored.block(rows))
    made = SilverOrigin(
        model=origin,
        posts=posts.path.name if posts else "",
        threshold=threshold,
        dev=[],
        versions=[],
        basis={},
    )
    made = _judged(project, model, made, sample if posts else None)
    stored.replace_all(project, blocks, asdict(made))
    return made


def _judged(
    project: Project, model: "Model", made: SilverOrigin, posts: list[Sentence] | None
) -> SilverOrigin:
    """Parse the dev trees as the posts were parsed, and add their scores to `made`.

    `posts` is a sample of the file's posts, or None if the trees were made from the pool.
    """
    versions = lineage.gold_versions(project, Split.DEV)
    gold = GoldSet.of(project, Split.DEV, start_of(posts) if posts else None)
    if posts:
        gold = replace(gold, unlike=unlikeness(gold.trees, Split.DEV, posts, "these posts"))
    found = score_model(model.knowing(project.knowledge.without_held_out()), gold)
    dev = []
    for tree, parsed in zip(found.gold.trees, found.evaluation.system.sentences, strict=True):
        each = score([tree], [parsed])
        # The mean of the two sides' words makes LAS an F1, where they are split differently.
        words = (each.words + each.system_words) / 2
        dev.append((round(confidence(parsed), 3), words, each.right_arcs))
    judges = [versions.get(id, 0) for id in found.gold.ids or ()]
    return replace(made, dev=dev, versions=judges, basis=found.gold.as_json())


def renew(project: Project, progress: Progress) -> None:
    """Bring the pool's silver trees up to date; those made from a file are left as they are."""
    old = source(project)
    if not (old and old.posts) and datasets.pool_ids(project):
        build(project, None, old.threshold if old else 0.0, progress)


def source(project: Project) -> SilverOrigin | None:
    """Return how the silver treebank was made, without the dev trees that have changed or left."""
    if (record := stored.record(project)) is None:
        return None
    made = SilverOrigin(**record)
    present = set(lineage.gold_versions(project, Split.DEV).values())
    kept = [place for place, version in enumerate(made.versions) if version in present]
    return replace(
        made,
        dev=[made.dev[place] for place in kept],
        versions=[made.versions[place] for place in kept],
        basis=made.basis if kept or not made.dev else {},
    )


def keep_above(project: Project, threshold: float) -> None:
    """Choose which trees are exported. The others stay, so that the choice can be changed."""
    if record := stored.record(project):
        stored.put_record(project, record | {"threshold": threshold})


def confidences(project: Project) -> list[float]:
    return stored.confidences(project)


def estimate(made: SilverOrigin, every: Sequence[float], threshold: float) -> Estimate:
    dev = [(words, right) for sure, words, right in made.dev if sure >= threshold]
    words, right = sum(each for each, _ in dev), sum(each for _, each in dev)
    kept = sum(sure >= threshold for sure in every)
    las = percent(right, words) if words else None
    return Estimate(trees=kept, of=len(every), dev_trees=len(dev), las=las, basis=made.basis)


def trade_off(made: SilverOrigin, every: Sequence[float]) -> list[Curve]:
    """Return how many trees are kept, and how right they are, as the least confidence rises."""
    levels = range(101)
    found = [estimate(made, every, level / 100) for level in levels]
    las = [each.las for each in found if each.las is not None]
    return [
        Curve("LAS on dev", levels[: len(las)], las),
        Curve(
            "Trees kept", levels, [percent(each.trees, each.of) for each in found], colour=1, dash=1
        ),
    ]


def _pool(project: Project, ids: list[int], tokenizer: Tokenizer) -> Iterator[Sentence]:
    sentences = (entry.sentence for entry in metadata.in_documents(project, ids))
    while chunk := list(islice(sentences, stored.TREES_PER_BLOCK)):
        yield from map(_bare, tokenizer.split_again(chunk))


def _posts(project: Project, posts: InputFile, tokenizer: Tokenizer) -> Iterator[Sentence]:
    held_out = datasets.held_out(project)
    read = posts.sentences(None, tokenizer)
    return map(_bare, documents.selected((sentence, not held_out(sentence)) for sentence in read))


def _bare(sentence: Sentence) -> Sentence:
    """Return a copy with only the checked arcs, and without the enhanced graph.

    A model makes no enhanced graph, so an old one would not fit the new tree.
    """
    bare = sentence.unparsed(keep_checked=True)
    drop_enhanced_graph(bare)
    return bare
