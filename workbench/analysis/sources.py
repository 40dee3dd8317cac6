"""Where the trees to analyse come from: a model, an iteration of a run, or a file."""

import zipfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.analysis.unlearnt import without_learnt
from workbench.errors import WorkbenchError
from workbench.learning.evaluation import GoldSet, Start, help_given, score_model
from workbench.learning.files import evaluate_file, read_gold
from workbench.learning.unchecked import nothing_to_score
from workbench.progress import Progress
from workbench.project import datasets
from workbench.project.entry import Split
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.project.stored.runs import Role
from workbench.scoring.alignment import characters
from workbench.scoring.attachment import Conventions, Evaluation
from workbench.treebank.gold import UsableTrees
from workbench.treebank.sentence import Sentence
from workbench.wording import Tell

if TYPE_CHECKING:
    from workbench.models.model import Model


class AllLearnt(WorkbenchError):
    """No gold tree is left to score on, because a model had learnt every one."""

    def __init__(self, count: int, name: Path | str) -> None:
        super().__init__(
            f"There is no tree to score on: all {count:,} of {name} were learnt from. "
            "A model that is trained without them can be scored on them."
        )
        self.count = count


@dataclass(frozen=True)
class StoredSource:
    """A model of the project, or the trees that a run kept of its dev or test set."""

    #: This is its name on the command line, such as `model:3`, `run:2:0` or `run:2:after`.
    key: str
    name: str
    #: This finds a run's trees: the run's id, the trees' role and the iteration's number.
    model: int | None = None
    parse: tuple[int, Role, int] | None = None
    #: This says whether the run's models began from raw text, from words or from tagged words.
    start: Start | None = None


#: A path is a file of trees or a model file.
SystemSource = StoredSource | Path


def stored_sources(project: Project, split: Split | None) -> list[StoredSource]:
    """List the models, with the one in use first, and then the runs' parses of `split`."""
    current = project.models.current_id
    models = sorted(project.models.list(), key=lambda model: (model.id != current, -model.id))
    found = [StoredSource(f"model:{model.id}", model.name, model.id) for model in models]
    for run in reversed(runs.list_runs(project)):
        kept = []
        if split == Split.DEV:
            numbers = (iteration.number for iteration in run.iterations)
            kept = [(str(n), f"iteration {n}", Role.DEV_PARSE, n) for n in numbers]
        elif split == Split.TEST and run.outcome and run.outcome.test:
            kept = [
                ("before", "before", Role.TEST_BEFORE, 0),
                ("after", "after", Role.TEST_AFTER, 0),
            ]
        found += [
            StoredSource(
                f"run:{run.id}:{key}",
                f"Run {run.id}: {run.name}, {name}",
                parse=(run.id, role, number),
                start=Start(run.basis.start),
            )
            for key, name, role, number in kept
        ]
    return found


def find_source(project: Project | None, split: Split, name: str | None) -> SystemSource:
    """Find what a name on the command line stands for. No name means the model in use."""
    if name and (project is None or Path(name).exists()):
        return Path(name)
    if project is None:
        raise WorkbenchError("Name the system's trees, or a model file, after the gold file.")
    stored = {source.key: source for source in stored_sources(project, split)}
    key = name.lower() if name else f"model:{project.models.current_id}"
    if key not in stored:
        choices = "".join(f"\n  {each.key}  {each.name}" for each in stored.values())
        cause = f"{name}: there is no such file, model or iteration." if name else "Name a system."
        raise WorkbenchError(f"{cause} The project has:{choices or ' no model or run yet.'}")
    return stored[key]


@dataclass(frozen=True)
class JudgedSystem:
    """One source's trees, compared with the gold trees."""

    evaluation: Evaluation
    #: This gives the forms that the system was trained on, or None if they are not known.
    vocabulary: Callable[[], Collection[str] | None]
    model: "Model | None" = None
    #: This says whether the model began from text, words or tags. For a file it is not known.
    start: Start | None = None


@dataclass(frozen=True)
class Judgement:
    systems: list[JudgedSystem]
    #: Every system was scored on these trees.
    gold: GoldSet

    @property
    def basis(self) -> dict[str, Any]:
        """Return `GoldSet.as_json`, with what the systems started from as far as that is known."""
        starts = dict.fromkeys(system.start for system in self.systems if system.start)
        helps = (help_given(system.model.knowledge) for system in self.systems if system.model)
        gold = replace(self.gold, helped_by=", or ".join(filter(None, dict.fromkeys(helps))))
        return gold.as_json() | {"from": " and ".join(starts)}


def forms_of(trees: Iterable[Sentence]) -> set[str]:
    return {form for tree in trees for form in tree.forms}


def judge(
    project: Project | None,
    gold_source: Split | Path,
    sources: Sequence[SystemSource],
    start: Start | None,
    options: Conventions,
    progress: Progress,
    encoding: str = "utf-8",
    *,
    with_learnt: bool = False,
    tell: Tell | None = None,
) -> Judgement:
    """Score each source against the same gold trees: those that no source's model has learnt.

    `start` says whether models begin from raw text, words or tagged words. If it is None, they
    begin as a run among the sources did; failing that, from tagged words if a source is a file; and
    otherwise from what the project's pool has.

    A run's trees are judged against today's gold trees, leaving out any that it never parsed.
    `with_learnt` keeps the trees that a file marks as learnt. `tell` is told what the rule for
    gold leaves out of a gold file.
    """
    kept = {
        source: {characters(tree): tree for tree in runs.run_trees(project, *source.parse).values()}
        for source in sources
        if project and isinstance(source, StoredSource) and source.parse
    }
    models = {source: model for source in sources if (model := _model(project, source))}
    # Every source is judged on the same columns, or the comparison is unfair.
    options = options.ignoring(project.knowledge.unannotated() if project else ())
    for each in models.values():
        options = options.ignoring(each.knowledge.unannotated)
    files = [source for source in sources if isinstance(source, Path) and source not in models]
    # A model must start from what the other sources started from, or the comparison is unfair.
    starts = [source.start for source in sources if isinstance(source, StoredSource)]
    start = start or next(filter(None, starts), Start.TAGS if files else None)
    given: UsableTrees | Sequence[Sentence]
    if isinstance(gold_source, Path):
        given = read_gold(gold_source, encoding, tell)
        gold = GoldSet(given.trees, start or Start.TAGS, not_gold=" ".join(given.notes))
    else:
        assert project
        gold = _gold(project, gold_source, start)
        given = gold.trees
    name = gold_source if isinstance(gold_source, Path) else f"the {gold_source} set"
    # A file covers the whole set, so it is aligned before any gold tree is left out.
    read = [
        evaluate_file(given, name, path=path, options=options, encoding=encoding) for path in files
    ]
    covered = [
        n for n, t in enumerate(gold.trees) if all(characters(t) in k for k in kept.values())
    ]
    if not covered:
        raise WorkbenchError(f"The run parsed none of the sentences now in {name}.")
    unlearnt = set(gold.unlearnt_places(*models.values()))
    wanted = sorted(unlearnt.intersection(covered))
    checked = gold.checked_among(wanted)
    unchecked = len(wanted) - len(checked)
    if wanted and not checked:
        raise nothing_to_score(str(name), unchecked)
    read, places = without_learnt(read, set(checked), keep_marked=with_learnt)
    gold = gold.only(places, left_out=len(covered) - len(places) - unchecked, unchecked=unchecked)
    if not gold.trees:
        raise AllLearnt(gold.left_out, name)

    def judged(source: SystemSource, part: Progress) -> JudgedSystem:
        if model := models.get(source):
            evaluation = score_model(model, gold, options, part).evaluation
            return JudgedSystem(evaluation, lambda: model.vocabulary, model, gold.start)
        if isinstance(source, Path):
            return JudgedSystem(
                read[files.index(source)],
                lambda: forms_of(datasets.training_trees(project)) if project else None,
            )
        assert project
        assert source.parse
        run = source.parse[0]
        return JudgedSystem(
            Evaluation(gold.trees, [kept[source][characters(t)] for t in gold.trees], options),
            lambda: forms_of(runs.run_trees(project, run, Role.SEED).values()),
            start=source.start,
        )

    share = 1 / len(sources)
    parts = [progress.part(n * share, (n + 1) * share) for n in range(len(sources))]
    return Judgement(list(map(judged, sources, parts)), gold)


def _model(project: Project | None, source: SystemSource) -> "Model | None":
    if isinstance(source, StoredSource):
        return project.models.load(source.model) if project and source.model else None
    if not (source.is_file() and zipfile.is_zipfile(source)):
        return None
    from workbench.models.storage import load_model

    return load_model(source)


def _gold(project: Project, source: Split, start: Start | None) -> GoldSet:
    gold = GoldSet.of(project, source, start)
    if not gold.trees:
        raise WorkbenchError(f"The {source} set has no accepted trees to score against.")
    return gold
