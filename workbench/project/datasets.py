"""These functions choose the trees of a project that may be learnt from or scored against."""

import json
from collections.abc import Callable, Iterator

from workbench.project.db import repeats
from workbench.project.entry import UNFINISHED, Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.treebank.gold import Use, usable
from workbench.treebank.repeats import is_repeat
from workbench.treebank.sentence import Sentence


def repeat_ids(project: Project) -> set[int]:
    """Return the ids of the train and pool sentences that repeat a dev or test sentence."""
    return set(project.query_list(f"{repeats.REPEATS} SELECT json_group_array(id) FROM repeats"))


def held_out_ids(project: Project) -> set[int]:
    """Return the ids of the dev and test sentences, and of those that repeat one."""
    return repeat_ids(project).union(project.ids(Filter((Split.DEV, Split.TEST))))


def held_out(project: Project) -> Callable[[Sentence], bool]:
    """Return a function that says whether any sentence repeats one of dev or test."""
    keys = project.query_list(f"{repeats.HELD_OUT} SELECT json_group_array(key) FROM held")
    held = set(keys) - {None}
    return lambda sentence: is_repeat(sentence, held)


def training_entries(project: Project) -> Iterator[Entry]:
    """Give the accepted trees, and what is checked of the unfinished ones with a checked arc.

    Only train and pool count, and repeats of dev or test are left out.
    """
    ids = project.query_list(
        f"""{repeats.REPEATS} SELECT json_group_array(id) FROM corpus
        WHERE +split IN ('train', 'pool') AND status != 'skipped'
        AND (status = 'accepted' OR (SELECT instr(checked, '1') FROM versions WHERE id = version))
        AND id NOT IN repeats"""
    )
    return _learnable(project, ids)


def entries_without_arcs(project: Project) -> Iterator[Entry]:
    """Give the other sentences that may be learnt: a person has checked only words or tags."""
    ids = project.query_list(
        f"""{repeats.REPEATS} SELECT json_group_array(id) FROM corpus
        WHERE +split IN ('train', 'pool') AND status = 'in-progress'
        AND NOT (SELECT instr(checked, '1') FROM versions WHERE id = version)
        AND id NOT IN repeats"""
    )
    return _learnable(project, ids)


def _learnable(project: Project, ids: list[int]) -> Iterator[Entry]:
    for entry in project.entries(Filter(ids=ids)):
        if tree := usable(entry.sentence, Use.LEARN, accepted=entry.status == Status.ACCEPTED):
            entry.sentence = tree
            yield entry


def training_trees(project: Project) -> list[Sentence]:
    return [entry.sentence for entry in training_entries(project)]


def borrowed_trees(project: Project) -> dict[int, Sentence]:
    """Return, by id, the borrowed trees that repeat no dev or test sentence."""
    is_held_out = held_out(project)
    entries = project.entries(Filter(Split.BORROWED))
    return {entry.id: entry.sentence for entry in entries if not is_held_out(entry.sentence)}


def last_edited(project: Project, count: int) -> list[Sentence]:
    """Return the last `count` sentences that the user worked on, the latest last.

    Sentences that may not be learnt from are left out.
    """
    ids = _last_edited_ids(project, count)
    found = {entry.id: entry.sentence for entry in project.entries(Filter(ids=ids))}
    return [found[id] for id in reversed(ids) if id in found]


def last_corrected(project: Project, count: int) -> list[Sentence]:
    """Return the sentences of `last_edited`, each in its last version that was in progress.

    Accepting a tree credits every cell to the user, so only that version shows which cells she gave
    by hand.
    """
    versions = project.query_list(
        """SELECT json_group_array((
            SELECT max(versions.id) FROM versions CROSS JOIN steps ON steps.id = step
            WHERE sentence = value AND status = 'in-progress' AND state IN ('done', 'settled')
        )) FROM json_each(?)""",
        (json.dumps(_last_edited_ids(project, count)),),
    )
    return [each.entry().sentence for each in project.fetch(sorted(filter(None, versions)))]


def _last_edited_ids(project: Project, count: int) -> list[int]:
    return project.query_list(
        f"""{repeats.REPEATS} SELECT json_group_array(id) FROM (
            SELECT id FROM corpus WHERE +split IN ('train', 'pool') AND status != 'skipped'
            AND EXISTS (SELECT 1 FROM versions WHERE sentence = corpus.id AND id < version)
            AND status != 'automatic' AND id NOT IN repeats ORDER BY version DESC LIMIT {count:d}
        )"""
    )


def gold_trees(project: Project, split: Split) -> list[Sentence]:
    """Return a set's accepted trees, to score against. To train, use `training_trees`."""
    return [entry.sentence for entry in gold_entries(project, split)]


def gold_entries(project: Project, split: Split) -> list[Entry]:
    """Return the entries of a set that may be scored against or released."""
    entries = project.entries(Filter({split} - {Split.BORROWED}, Status.ACCEPTED))
    return [entry for entry in entries if usable(entry.sentence, Use.SCORE, accepted=True)]


def pool_ids(project: Project) -> list[int]:
    """Return the ids of the pool sentences that are unfinished and do not repeat dev or test."""
    ids = project.ids(Filter(Split.POOL, UNFINISHED))
    barred = repeat_ids(project)
    return [id for id in ids if id not in barred]


def last_number(project: Project) -> int:
    """Return the highest number that the user's own sentences have used, removed ones included."""
    ((last,),) = project.query(
        """SELECT max(count(*), coalesce(max(CASE
            WHEN sent_id NOT GLOB '*[^0-9]*' AND length(sent_id) < 10 THEN CAST(sent_id AS INTEGER)
        END), 0)) FROM sentences WHERE +split != 'borrowed'"""
    )
    return int(last)
