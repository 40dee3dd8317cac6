"""Making the dev set from the user's own accepted trees, once they have agreed to it."""

import random
from contextlib import suppress
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.learning.evaluation import GoldSet
from workbench.project import datasets
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.project.reviews import starting_point
from workbench.project.stored.runs import State, list_runs
from workbench.wording import counted

#: One accepted tree in this many is kept aside, until there are `ENOUGH`.
EVERY = 5
ENOUGH = 100
#: With fewer trees than this, too few could be spared to measure anything.
OFFERED_FROM = 30
_USABLE_DEV = 10
_ANSWER = "keep trees aside"
_UNAIDED = "annotate dev without the proposal"

# This lists the ids of a set's accepted trees that did not come into the project as gold.
_ANNOTATED_HERE = """SELECT json_group_array(id) FROM (
    SELECT id FROM corpus WHERE split = ? AND status = 'accepted'
    AND (SELECT status != 'accepted' FROM versions WHERE sentence = corpus.id ORDER BY id LIMIT 1)
    LIMIT coalesce(?, -1))"""


def is_on(project: Project) -> bool:
    return bool(project.get(_ANSWER))


def is_unaided(project: Project) -> bool:
    """Return whether dev and test sentences are annotated without the proposal."""
    return bool(project.get(_UNAIDED))


def set_unaided(project: Project, on: bool) -> str:
    """Turn annotating without the proposal on or off, and say what will happen from now on."""
    project.put(_UNAIDED, on)
    if on:
        return "From the next sentence on, those for dev and test open without a proposal."
    return "From the next sentence on, those for dev and test open with a proposal."


def offer(project: Project) -> str:
    """Word the offer to keep trees aside. It is "" until it is useful, and once it is answered."""
    accepted = project.counts()[Split.TRAIN, Status.ACCEPTED]
    if accepted < OFFERED_FROM or project.get(_ANSWER) is not None:
        return ""
    dev = GoldSet.of(project, Split.DEV)
    if _serves(dev) or len(_candidates(project, dev)) < OFFERED_FROM:
        return ""
    need = "Dev is unlike the pool" if dev.unlike else "There are too few dev trees to score on"
    return (
        f"{need}. The workbench can keep one in {EVERY} of your accepted trees aside as dev, "
        f"now and as you work, up to {ENOUGH}. They stay in your treebank, but are not learnt."
    )


def stop(project: Project) -> None:
    """Decline, or keep no more aside. What is in dev stays there."""
    project.put(_ANSWER, False)


def start(project: Project) -> str:
    """Move trees to dev in one undoable step, go on doing so from now on, and say what was done."""
    dev = GoldSet.of(project, Split.DEV)
    candidates = _candidates(project, dev)
    kept = len(_annotated_here(project, Split.DEV) if _keeps_to_own(dev) else dev.trees)
    wanted = max(min((len(candidates) + kept) // EVERY, ENOUGH) - kept, 0)
    entries = list(project.entries(Filter(ids=candidates)))
    random.Random(0).shuffle(entries)
    unlearnt = _unlearnt(project, entries)
    chosen = sorted(entries, key=lambda entry: entry.id not in unlearnt)[:wanted]
    with project.transaction():
        project.put(_ANSWER, True)
        # Read again, since the user may have edited them while the model was loading.
        fresh = project.entries(Filter(Split.TRAIN, Status.ACCEPTED, ids=[e.id for e in chosen]))
        moved = [replace(entry, split=Split.DEV) for entry in fresh]
        project.commit(f"Keep {counted(len(moved))} aside as dev", moved)
    said = f"One in {EVERY} of the trees that you accept will go to dev."
    if moved:
        said = f"Moved {counted(len(moved))} to dev. {said}"
    if learnt := sum(entry.id not in unlearnt for entry in moved):
        said += f" The model has learnt {learnt:,} of them, and is not scored on those."
    return said


def opens_unaided(project: Project, entry: Entry, in_pass: bool = False) -> bool:
    """Return whether a sentence opens with no proposal, since it will be scored against.

    A pass accepts nothing for a long time, so in one it never becomes a sentence's turn for dev.
    """
    if entry.status == Status.ACCEPTED or not is_unaided(project):
        return False
    start = None if entry.status == Status.AUTOMATIC else starting_point(project, entry.id)
    if start and start.proposal:
        return False  # The user has already worked from a proposal.
    if start is None and entry.status == Status.IN_PROGRESS:
        return False  # It came as gold, and an edit has reopened it.
    if entry.split in (Split.DEV, Split.TEST):
        return True
    # A sentence that was begun unaided stays unaided, even if another has gone to dev since.
    if start is None and in_pass:
        return False
    return _may_go_to_dev(project, entry) and (start is not None or _is_dev_next(project))


def set_on_accepting(project: Project, entry: Entry, unaided: bool = False) -> Split:
    """Return the set to give an entry that is being accepted: dev when its turn has come.

    Where dev is annotated without the proposal, the turn waits for a tree that was `unaided`.
    """
    if entry.split != Split.POOL or not is_on(project):
        return entry.split
    has_turn = unaided or (not is_unaided(project) and _is_dev_next(project))
    if has_turn and _may_go_to_dev(project, entry):
        return Split.DEV
    return entry.split


def _is_dev_next(project: Project) -> bool:
    """This is asked for every accepted tree, so it counts no further than the answer needs."""
    kept = len(_annotated_here(project, Split.DEV, at_most=ENOUGH))
    if kept == ENOUGH:
        return False
    needed = (kept + 1) * (EVERY - 1)
    return len(_annotated_here(project, Split.TRAIN, at_most=needed)) == needed


def _may_go_to_dev(project: Project, entry: Entry) -> bool:
    if entry.split != Split.POOL or not is_on(project):
        return False
    # A run learns what it asked for, and a repeat of a held-out sentence would count twice.
    return not (_asked_by_a_run(project, entry.id) or datasets.held_out(project)(entry.sentence))


def _asked_by_a_run(project: Project, id: int) -> bool:
    return any(run.state == State.WAITING and id in run.batch for run in list_runs(project))


def _serves(dev: GoldSet) -> bool:
    return len(dev.trees) >= _USABLE_DEV and not dev.unlike


def _keeps_to_own(dev: GoldSet) -> bool:
    """Return whether imported trees are left in train, because a dev set was imported with them."""
    return len(dev.trees) >= _USABLE_DEV


def _candidates(project: Project, dev: GoldSet) -> list[int]:
    if _keeps_to_own(dev):
        ids = _annotated_here(project, Split.TRAIN)
    else:
        ids = project.ids(Filter(Split.TRAIN, Status.ACCEPTED))
    return sorted(set(ids) - datasets.repeat_ids(project))


def _annotated_here(project: Project, split: Split, at_most: int | None = None) -> list[int]:
    return list(project.query_list(_ANNOTATED_HERE, (split, at_most)))


def _unlearnt(project: Project, entries: list[Entry]) -> set[int]:
    gold = GoldSet.of_entries(project, entries)
    if (current := project.models.current_id) is not None:
        with suppress(WorkbenchError):
            places = gold.unlearnt_places(project.models.load(current))
            return {entries[place].id for place in places}
    return {entry.id for entry in entries}
