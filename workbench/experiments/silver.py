"""The silver treebank: raw posts parsed by the project's model, and marked as such."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from workbench.errors import WorkbenchError
from workbench.experiments.bootstrap.selection import confidence
from workbench.figures.series import Curve
from workbench.progress import Progress
from workbench.project import datasets, importing
from workbench.project import silver as stored
from workbench.project.entry import Split
from workbench.project.store import Project
from workbench.scoring.attachment import percent, score
from workbench.treebank import conllu, gold
from workbench.treebank.sentence import EMPTY, Sentence

_SENTENCES_AT_ONCE = 1000


@dataclass(frozen=True)
class Source:
    """How the silver treebank was made."""

    model: str
    #: The name of the file of posts, or "" for the pool.
    posts: str
    threshold: float
    #: For each dev tree, parsed as the posts were: its confidence, words and right arcs.
    dev: list[tuple[float, int, int]]


@dataclass(frozen=True)
class Estimate:
    """The trees that reach a confidence, and the LAS of the dev trees that reach it."""

    trees: int
    of: int
    dev_trees: int
    las: float | None

    def __str__(self) -> str:
        kept = f"{self.trees:,} of {self.of:,} trees are kept."
        if self.las is None:
            return f"{kept} No dev tree is that sure, so their accuracy cannot be estimated."
        return f"{kept} Their LAS is about {self.las:.1f}, judged by {self.dev_trees:,} dev trees."


def build(
    project: Project, posts: importing.Source | None, threshold: float, progress: Progress
) -> Source:
    """Replace the silver treebank with trees for a file of posts, or for the pool."""
    current = project.models.current
    if current is None:
        raise WorkbenchError("The project has no model yet. Train a parser, or start a run, first.")
    progress.step(0, "Making the silver treebank")
    model = project.models.load(current.id)
    origin = " ".join(current.name.split())
    if model.recipe.parser not in origin.lower():
        origin += f" ({model.recipe.parser})"
    sentences = _posts(project, posts) if posts else _pool(project)
    if not sentences:
        raise WorkbenchError(f"{posts.path if posts else 'The pool'} has no sentence to parse.")
    rows = []
    for start in range(0, len(sentences), _SENTENCES_AT_ONCE):
        progress.step(start / len(sentences))
        chunk = sentences[start : start + _SENTENCES_AT_ONCE]
        for tree in model.parse(chunk, keep_heads=True, progress=progress.quiet()):
            sure = round(confidence(tree), 3)
            gold.mark_silver(tree, origin, sure)
            rows.append((sure, conllu.dumps([tree])))
    tagged = 2 * sum(each.words[0].upos != EMPTY for each in sentences) > len(sentences)
    dev = datasets.gold_trees(project, Split.DEV)
    parsed = model.parse([tree.unparsed(keep_tags=tagged) for tree in dev])
    counts = [score([gold], [tree]) for gold, tree in zip(dev, parsed, strict=True)]
    judged = [
        (round(confidence(tree), 3), each.words, each.right_arcs)
        for tree, each in zip(parsed, counts, strict=True)
    ]
    made = Source(origin, posts.path.name if posts else "", threshold, judged)
    stored.replace_all(project, rows, asdict(made))
    return made


def renew(project: Project, progress: Progress) -> None:
    """Bring the pool's silver trees up to date; those made from a file are left as they are."""
    old = source(project)
    if not (old and old.posts) and datasets.pool_ids(project):
        build(project, None, old.threshold if old else 0.0, progress)


def source(project: Project) -> Source | None:
    record = stored.record(project)
    return Source(**record) if record else None


def keep_above(project: Project, threshold: float) -> None:
    """Choose which trees are exported. The others stay, so that the choice can be changed."""
    if made := source(project):
        stored.put_record(project, asdict(replace(made, threshold=threshold)))


def confidences(project: Project) -> list[float]:
    return stored.confidences(project)


def estimate(made: Source, every: Sequence[float], threshold: float) -> Estimate:
    dev = [(words, right) for sure, words, right in made.dev if sure >= threshold]
    words, right = sum(each for each, _ in dev), sum(each for _, each in dev)
    kept = sum(sure >= threshold for sure in every)
    return Estimate(kept, len(every), len(dev), percent(right, words) if words else None)


def trade_off(made: Source, every: Sequence[float]) -> list[Curve]:
    """How many trees are kept, and how right they are, as the least confidence rises."""
    levels = range(101)
    found = [estimate(made, every, level / 100) for level in levels]
    las = [each.las for each in found if each.las is not None]
    return [
        Curve("LAS on dev", levels[: len(las)], las),
        Curve("Trees kept", levels, [percent(each.trees, each.of) for each in found], (), 1, 1),
    ]


def _pool(project: Project) -> list[Sentence]:
    return [_bare(entry.sentence) for entry in datasets.pool_entries(project)]


def _posts(project: Project, posts: importing.Source) -> list[Sentence]:
    held_out = datasets.held_out(project)
    return [_bare(sentence) for sentence in posts.sentences() if not held_out(sentence)]


def _bare(sentence: Sentence) -> Sentence:
    """With only the checked arcs. A model makes no enhanced graph, so none of one is left."""
    bare = sentence.unparsed(keep_checked=True)
    bare.drop_enhanced()
    return bare
