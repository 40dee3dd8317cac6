"""How much of its proposal was changed in each tree that was accepted in a project."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from sqlite3 import Connection

from workbench.project.project import Project


@dataclass(frozen=True)
class Review:
    """Of a tree's `words`, how many were `changed` from the proposal, in any column."""

    words: int
    changed: int
    #: False for a tree that was annotated with no proposal.
    proposed: bool = True

    @property
    def is_unchanged(self) -> bool:
        """Whether it is just what was proposed, so that nothing shows that it was checked."""
        return self.proposed and not self.changed


def record(db: Connection, sentence: int, step: int, review: Review) -> None:
    """Say how the tree that `step` accepts was checked. It holds while that step stands."""
    db.execute(
        "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)",
        (sentence, step, json.dumps(asdict(review))),
    )


def reviews(project: Project, ids: Iterable[int]) -> dict[int, Review]:
    """By id, for those that are accepted. A tree that was imported as gold has none."""
    found = project.query_list(
        """SELECT json_group_array(json_array(sentence, json(record))) FROM (
            SELECT sentence, record, max(step) FROM json_each(?) AS wanted
            CROSS JOIN corpus ON corpus.id = wanted.value
            CROSS JOIN reviews ON sentence = corpus.id CROSS JOIN steps ON steps.id = step
            WHERE status = 'accepted' AND state IN ('done', 'settled') GROUP BY sentence)""",
        (json.dumps([*ids]),),
    )
    return {id: Review(**values) for id, values in found}
