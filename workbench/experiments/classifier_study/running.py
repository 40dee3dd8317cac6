"""Running a study, in memory or stored in a project so that it can be resumed."""

from collections.abc import Callable, Mapping, Sequence

from workbench.errors import WorkbenchError
from workbench.experiments.classifier_study.budget import dismiss_workers, measure_within
from workbench.experiments.classifier_study.results import CellResults
from workbench.learning.parallel import run_each
from workbench.learning.training import trees_to_learn
from workbench.learning.unchecked import checked_dev
from workbench.progress import Progress
from workbench.project.project import Project
from workbench.project.stored import study as stored
from workbench.project.stored.study import CellScores, GridCell, StudyData
from workbench.treebank import repeats
from workbench.treebank.gold import has_sound_arcs
from workbench.treebank.sentence import Sentence

OnCell = Callable[[GridCell, CellScores], object]


def material_of(train: Sequence[Sentence], dev: Sequence[Sentence], seed: int) -> StudyData:
    """Return the usable trees. Training trees that repeat a dev sentence are left out."""
    dev = [tree for tree in dev if has_sound_arcs(tree)]
    train = repeats.unseen(filter(has_sound_arcs, train), dev)
    if not any(any(tree.heads) for tree in dev):
        raise WorkbenchError("The study scores each cell on dev trees, and there are none.")
    if not any(any(tree.heads) for tree in train):
        raise WorkbenchError("The study needs training trees other than the dev trees.")
    return StudyData(train, dev, seed)


def study_material(project: Project, seed: int) -> StudyData:
    """Return the trees of the study under way, or the project's present ones if there is none."""
    earlier = stored.stored_material(project) if stored.stored_cells(project) else None
    return earlier or _present_material(project, seed)


def _present_material(project: Project, seed: int) -> StudyData:
    dev, _ = checked_dev(project)
    return material_of(trees_to_learn(project), dev, seed)


def is_outdated(project: Project) -> bool:
    """Return whether a study begun now would have other trees than the stored one."""
    if (earlier := stored.stored_material(project)) is None:
        return False
    try:
        now = _present_material(project, earlier.seed)
    except WorkbenchError:
        return True
    return now.texts != earlier.texts


def still_to_do(
    cells: Sequence[GridCell], done: Mapping[GridCell, CellScores], budget: float
) -> list[GridCell]:
    """Return the cells not yet run, and those stopped under a smaller budget."""
    return [c for c in cells if c not in done or (done[c].stopped_after or budget) < budget]


def run_cells(
    material: StudyData,
    cells: Sequence[GridCell],
    budget: float,
    on_cell: OnCell,
    scheduler: str | None,
    progress: Progress,
) -> None:
    # The slow classifier goes last, so that the table fills early.
    ordered, texts = sorted(cells, key=lambda c: c.classifier == "kernel-svm"), material.texts
    tasks = [(texts, cell, budget) for cell in ordered]

    def finished(place: int, outcome: CellScores) -> None:
        on_cell(ordered[place], outcome)

    try:
        run_each(
            measure_within,
            tasks,
            on_result=finished,
            scheduler=scheduler,
            progress=progress,
            unit="cells",
        )
    finally:
        dismiss_workers()


def resume_study(
    project: Project,
    material: StudyData,
    cells: Sequence[GridCell],
    budget: float,
    on_cell: OnCell,
    scheduler: str | None,
    progress: Progress,
) -> None:
    """Run the cells that the project's study lacks, storing each as it finishes.

    The study begins if there is none; otherwise `material` must be the stored study's own.
    """
    done, earlier = stored.stored_cells(project), stored.stored_material(project)
    if not done or earlier is None:
        stored.begin_study(project, material)
    elif earlier.texts != material.texts:
        raise WorkbenchError(
            f"{project.path} holds a study of other trees or with another seed. "
            "Clear it first, or keep this one in another project."
        )

    def keep(cell: GridCell, outcome: CellScores) -> None:
        stored.store_cell(project, cell, outcome)
        on_cell(cell, outcome)

    run_cells(
        material,
        still_to_do(cells, done, budget),
        budget=budget,
        on_cell=keep,
        scheduler=scheduler,
        progress=progress,
    )


def study(
    material: StudyData,
    cells: Sequence[GridCell],
    budget: float,
    project: Project | None,
    scheduler: str | None,
    progress: Progress,
) -> CellResults:
    """Run the cells. If a project is given, store them there, and resume those that it has."""
    found: dict[GridCell, CellScores] = {}
    if project:
        resume_study(
            project,
            material,
            cells,
            budget=budget,
            on_cell=found.__setitem__,
            scheduler=scheduler,
            progress=progress,
        )
        found = stored.stored_cells(project)
    else:
        run_cells(
            material,
            cells,
            budget,
            on_cell=found.__setitem__,
            scheduler=scheduler,
            progress=progress,
        )
    return CellResults({cell: found[cell] for cell in cells})
