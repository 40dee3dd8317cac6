"""This module records who was dealt which sentences, and whether a project is itself a batch."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from workbench.errors import WorkbenchError
from workbench.project.project import DEALT, Project


@dataclass(frozen=True)
class DealtBatch:
    id: int
    #: This is empty if the batch is a plain file that was written for nobody in particular.
    annotator: str
    dealt: datetime
    sentences: list[int]


@dataclass(frozen=True)
class Dealt:
    """A project that is a colleague's batch stores this about itself."""

    annotator: str
    has_model: bool


def record(project: Project, annotator: str, sentences: Sequence[int]) -> None:
    with project.transaction() as db:
        db.execute(
            "INSERT INTO batches (annotator, dealt, sentences) VALUES (?, ?, ?)",
            (annotator, time.time(), json.dumps(list(sentences))),
        )


def listed(project: Project) -> list[DealtBatch]:
    rows = project.query("SELECT id, annotator, dealt, sentences FROM batches ORDER BY id")
    return [
        DealtBatch(id, annotator, datetime.fromtimestamp(dealt), json.loads(sentences))
        for id, annotator, dealt, sentences in rows
    ]


def take_back(project: Project, id: int) -> None:
    """Let a batch's sentences be dealt again. Any trees that were returned from it are kept."""
    with project.transaction() as db:
        if not db.execute("DELETE FROM batches WHERE id = ?", (id,)).rowcount:
            raise WorkbenchError(f"There is no batch {id} in this project.")


def as_dealt(project: Project) -> Dealt | None:
    stored = project.get(DEALT)
    return Dealt(**stored) if stored else None
