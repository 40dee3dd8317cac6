"""This module stores the classifier study: the trees that it began with, and its results."""

import json
import zlib
from dataclasses import asdict, dataclass

from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence


@dataclass(frozen=True)
class StudyData:
    """Every cell of one study is trained and scored on these trees, with this seed."""

    train: list[Sentence]
    dev: list[Sentence]
    seed: int = 0

    @property
    def texts(self) -> tuple[str, str, int]:
        return conllu.dumps(self.train), conllu.dumps(self.dev), self.seed


@dataclass(frozen=True)
class GridCell:
    classifier: str
    features: str
    queue: int
    stack: int

    @property
    def window(self) -> str:
        return f"{self.queue}x{self.stack}"


@dataclass(frozen=True)
class CellScores:
    """These are a cell's results.

    A cell that ran out of time has only `stopped_after`, which is the time that it was allowed.
    """

    accuracy: float | None = None
    uas: float | None = None
    las: float | None = None
    la: float | None = None
    training_seconds: float | None = None
    seconds_per_relation: float | None = None
    stopped_after: float | None = None


def stored_material(project: Project) -> StudyData | None:
    for train, dev, seed in project.query("SELECT train, dev, seed FROM study"):
        trees = (conllu.loads(zlib.decompress(blob).decode()) for blob in (train, dev))
        return StudyData(next(trees), next(trees), seed)
    return None


def stored_seed(project: Project) -> int:
    return next((seed for (seed,) in project.query("SELECT seed FROM study")), 0)


def begin_study(project: Project, material: StudyData) -> None:
    """Replace the stored study by a new one, which has no results yet."""
    train, dev, seed = material.texts
    row = (zlib.compress(train.encode()), zlib.compress(dev.encode()), seed)
    with project.transaction() as database:
        clear_study(project)
        database.execute("INSERT INTO study VALUES (?, ?, ?)", row)


def clear_study(project: Project) -> None:
    with project.transaction() as database:
        database.execute("DELETE FROM study")
        database.execute("DELETE FROM study_cells")


def stored_cells(project: Project) -> dict[GridCell, CellScores]:
    rows = project.query("SELECT classifier, features, queue, stack, outcome FROM study_cells")
    return {GridCell(*cell): CellScores(**json.loads(outcome)) for *cell, outcome in rows}


def store_cell(project: Project, cell: GridCell, outcome: CellScores) -> None:
    row = (cell.classifier, cell.features, cell.queue, cell.stack, json.dumps(asdict(outcome)))
    with project.transaction() as database:
        database.execute("INSERT OR REPLACE INTO study_cells VALUES (?, ?, ?, ?, ?)", row)
