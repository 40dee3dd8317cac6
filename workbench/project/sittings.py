"""This module stores the keys, clicks and time that the user spent on each sentence.

Only counts are kept. Undo leaves them alone, since work that is taken back was still done.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from workbench.project.db import journal
from workbench.project.project import Project

_SITTINGS = (
    "SELECT json_group_array(json_array(step, sentence, keys, clicks, seconds)) FROM sittings"
)
# This lists the sentences that were begun before the first sitting, as in an older project.
_BEGUN_EARLIER = f"""SELECT json_group_array(DISTINCT sentence) FROM steps
    CROSS JOIN versions ON step = steps.id
    WHERE {journal.MADE} AND NOT is_import AND status IN ('in-progress', 'accepted')
    AND steps.id <= (SELECT min(step) FROM sittings)"""
# For each step that added or removed a sentence, this lists the sentences that gained or lost
# words, with the words that each was left with, and whether it was there both before and after.
_RESIZED = f"""SELECT json_group_array(json_array(
        new.step, new.sentence, iif(new.removed, 0, new.words),
        old.id NOT NULL AND NOT new.removed))
    FROM steps CROSS JOIN versions AS new ON new.step = steps.id
    LEFT JOIN versions AS old ON old.id = new.previous
    WHERE {journal.MADE} AND NOT is_import AND source = ''
    AND kind IN ('', '{journal.StepKind.SPLIT}', '{journal.StepKind.MERGE}')
    AND EXISTS (SELECT 1 FROM versions WHERE step = steps.id AND (removed OR previous IS NULL))
    AND (new.removed OR new.words IS NOT old.words)"""


@dataclass
class Sitting:
    """A sitting is one stretch of work on a sentence."""

    sentence: int
    #: This is the last step that had been made when the sitting began.
    step: int
    keys: int = 0
    clicks: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Labour:
    """This is all the work on a sentence. A part of a split sentence has a share of it."""

    keys: float = 0.0
    clicks: float = 0.0
    seconds: float = 0.0
    #: This is false if some of the work was done before any was measured.
    is_whole: bool = True

    def __add__(self, other: "Labour") -> "Labour":
        return Labour(
            keys=self.keys + other.keys,
            clicks=self.clicks + other.clicks,
            seconds=self.seconds + other.seconds,
            is_whole=self.is_whole and other.is_whole,
        )

    def share(self, part: float) -> "Labour":
        return Labour(self.keys * part, self.clicks * part, self.seconds * part, self.is_whole)


def begin_sitting(project: Project, sentence: int) -> Sitting:
    ((step,),) = project.query("SELECT coalesce(max(id), 0) FROM steps")
    return Sitting(sentence, step)


def store_sittings(project: Project, sittings: Iterable[Sitting]) -> None:
    rows = [(s.sentence, s.step, s.keys, s.clicks, round(s.seconds, 2)) for s in sittings]
    with project.transaction() as db:
        db.executemany("INSERT INTO sittings VALUES (?, ?, ?, ?, ?)", rows)


def labour_by_sentence(project: Project) -> dict[int, Labour]:
    """Add up the sittings of each sentence, leaving out any whose work was not all measured.

    The work before a split is shared among the parts by their words, and that before a merge goes
    to the merged sentence. This is worked out afresh, so that it follows undo and redo.
    """
    totals: defaultdict[int, Labour] = defaultdict(Labour)
    for id in project.query_list(_BEGUN_EARLIER):
        totals[id] = Labour(is_whole=False)
    waiting = sorted(project.query_list(_SITTINGS), reverse=True)

    def add_sittings(before: float) -> None:
        while waiting and waiting[-1][0] < before:
            _, id, *counts = waiting.pop()
            totals[id] += Labour(*counts)

    for step, sizes in _splits_and_merges(project):
        add_sittings(before=step)
        joint = sum((totals.pop(id, Labour()) for id in sizes), Labour())
        totals.update({id: joint.share(n / sum(sizes.values())) for id, n in sizes.items() if n})
    add_sittings(before=float("inf"))
    return {id: each for id, each in totals.items() if each.is_whole and each.keys + each.clicks}


def _splits_and_merges(project: Project) -> list[tuple[int, dict[int, int]]]:
    """Return each such step in force, oldest first, with the words that it left each sentence."""
    found = []
    for step, group in groupby(sorted(project.query_list(_RESIZED)), key=lambda row: row[0]):
        rows = list(group)
        if any(stays for *_, stays in rows):
            found.append((step, {id: words for _, id, words, _ in rows}))
    return found
