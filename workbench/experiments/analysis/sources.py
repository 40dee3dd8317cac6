"""Where the trees to analyse come from: a model, an iteration of a run, or a file."""

import zipfile
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.experiments.analysis.files import evaluate_file, read_gold
from workbench.progress import Progress
from workbench.project import datasets, runs
from workbench.project.entry import Filter, Split, Status
from workbench.project.runs import Role
from workbench.project.store import Project
from workbench.scoring.attachment import Conventions, Evaluation
from workbench.treebank.sentence import Sentence

if TYPE_CHECKING:
    from workbench.models.model import Model


@dataclass(frozen=True)
class StoredSource:
    """A model of the project, or the trees that a run kept of its dev or test set."""

    #: Its name on the command line: `model:3`, `run:2:0`, `run:2:after`.
    key: str
    name: str
    model: int | None = None
    parse: tuple[int, Role, int] | None = None


#: A path is a file of trees or a model file.
Source = StoredSource | Path


def stored_sources(project: Project, split: Split | None) -> list[StoredSource]:
    """The models, the project's own first, then what the runs kept of `split`."""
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
            )
            for key, name, role, number in kept
        ]
    return found


def find_source(project: Project | None, split: Split, name: str | None) -> Source:
    """What a name on the command line stands for; with no name, the project's own model."""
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
class System:
    """One source's trees, judged."""

    evaluation: Evaluation
    #: The forms that it was trained on, if they are known.
    vocabulary: Callable[[], Collection[str] | None]
    model: "Model | None" = None


def parse_with(
    model: "Model", gold: Sequence[Sentence], retag: bool, progress: Progress
) -> list[Sentence]:
    return model.parse([tree.unparsed() for tree in gold], retag=retag, progress=progress)


def forms_of(trees: Iterable[Sentence]) -> set[str]:
    return {form for tree in trees for form in tree.forms}


def judge(
    project: Project | None,
    gold_source: Split | Path,
    sources: Sequence[Source],
    retag: bool,
    options: Conventions,
    progress: Progress,
) -> tuple[list[System], list[int] | None]:
    """Each source against the same gold trees, and those trees' ids if they are the project's.

    A run's trees are judged against the gold trees as they are now, as far as it has their words.
    """
    kept = {
        source: {tree.forms: tree for tree in runs.run_trees(project, *source.parse).values()}
        for source in sources
        if project and isinstance(source, StoredSource) and source.parse
    }
    gold, ids = _gold(
        project, gold_source, lambda tree: all(tree.forms in k for k in kept.values())
    )
    gold_name = gold_source if isinstance(gold_source, Path) else f"the {gold_source} set"

    def by_model(model: "Model", part: Progress) -> System:
        evaluation = Evaluation(gold, parse_with(model, gold, retag, part), options)
        return System(evaluation, lambda: model.vocabulary, model)

    def judged(source: Source, part: Progress) -> System:
        if isinstance(source, Path) and zipfile.is_zipfile(source):
            from workbench.models.storage import load_model

            return by_model(load_model(source), part)
        if isinstance(source, Path):
            return System(
                evaluate_file(gold, gold_name, source, options),
                lambda: forms_of(datasets.training_trees(project)) if project else None,
            )
        assert project
        if source.model is not None:
            return by_model(project.models.load(source.model), part)
        assert source.parse
        run = source.parse[0]
        return System(
            Evaluation(gold, [kept[source][tree.forms] for tree in gold], options),
            lambda: forms_of(runs.run_trees(project, run, Role.SEED).values()),
        )

    share = 1 / len(sources)
    parts = [progress.part(n * share, (n + 1) * share) for n in range(len(sources))]
    return list(map(judged, sources, parts)), ids


def _gold(
    project: Project | None, source: Split | Path, covered: Callable[[Sentence], bool]
) -> tuple[list[Sentence], list[int] | None]:
    if isinstance(source, Path):
        return read_gold(source), None
    assert project
    accepted = list(project.entries(Filter(source, Status.ACCEPTED)))
    entries = [entry for entry in accepted if covered(entry.sentence)]
    if not accepted:
        raise WorkbenchError(f"The {source} set has no accepted trees to score against.")
    if not entries:
        raise WorkbenchError(f"The run parsed none of the sentences now in the {source} set.")
    return [entry.sentence for entry in entries], [entry.id for entry in entries]
