"""Who was dealt which sentences, and whose batch a colleague's project is."""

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
    #: Empty for a plain file that was written for nobody in particular.
    annotator: str
    dealt: datetime
    sentences: list[int]


@dataclass(frozen=True)
class Dealt:
    """What a project that is a batch knows of itself."""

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
    """Let a batch's sentences be dealt again. What was returned of it stays."""
    with project.transaction() as db:
        if not db.execute("DELETE FROM batches WHERE id = ?", (id,)).rowcount:
            raise WorkbenchError(f"There is no batch {id} in this project.")


def as_dealt(project: Project) -> Dealt | None:
    stored = project.get(DEALT)
    return Dealt(**stored) if stored else None
