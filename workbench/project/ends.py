"""Where a project's running text is divided: what the user has said, and what is still open."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from sqlite3 import Connection

from workbench.models.tokenizer.ends.chunks import stopped_word
from workbench.models.tokenizer.ends.divider import BY_RULES, Divider
from workbench.models.tokenizer.tokenizer import Tokenizer
from workbench.project import datasets
from workbench.project.db import journal, rows
from workbench.project.db.journal import StepKind
from workbench.project.entry import Change, Entry
from workbench.project.project import Project
from workbench.treebank.text import frozen

#: The divider follows so many of the user's last splits and merges, without retraining.
_RECENT = 200
_RUNNING = f"(SELECT id FROM steps WHERE kind = '{StepKind.RUNNING_TEXT}')"
# For each of the last splits and merges, this lists the sentence, whether it ends where the user
# chose, and the version that ended there. The last part of a split ends where the whole did.
_CORRECTED = f"""SELECT json_group_array(json_array(sentence, is_split, version)) FROM (
    SELECT sentence, kind = '{StepKind.SPLIT}' AS is_split,
        iif(kind = '{StepKind.SPLIT}', versions.id, previous) AS version
    FROM steps CROSS JOIN versions ON step = steps.id
    WHERE state IN ('done', 'settled') AND NOT removed AND (kind = '{StepKind.MERGE}'
        OR kind = '{StepKind.SPLIT}'
            AND versions.id < (SELECT max(id) FROM versions AS other WHERE other.step = steps.id))
    ORDER BY versions.id DESC LIMIT {_RECENT})"""
# This finds an accepted tree, or the last sentence of a paragraph, that has the given ending.
_SURELY_ENDS = f"""SELECT 1 FROM corpus AS own WHERE instr(folded, ?) AND (
    split = 'train' AND status = 'accepted'
    OR split = 'pool' AND origin IN {_RUNNING} AND (
        SELECT opens NOT NULL FROM corpus WHERE (anchor, rank) > (own.anchor, own.rank)
        ORDER BY anchor, rank LIMIT 1)) LIMIT 1"""
# A sentence is untouched if it is as its import left it, and nothing else in the project names it.
_IS_UNTOUCHED = f"""NOT removed AND +split = 'pool' AND status = 'raw' AND +origin IN {_RUNNING}
    AND +origin IN (SELECT id FROM steps WHERE state IN ('done', 'settled'))
    AND NOT EXISTS (SELECT 1 FROM versions WHERE sentence = sentences.id AND +step != origin)
    AND +id NOT IN (SELECT sentence FROM sittings UNION SELECT sentence FROM synced
        UNION SELECT sentence FROM sending UNION SELECT sentence FROM returned_trees
        UNION SELECT sentence FROM knowledge WHERE sentence NOT NULL
        UNION SELECT value FROM batches, json_each(batches.sentences))
    AND NOT EXISTS (SELECT 1 FROM runs WHERE state IN ('open', 'waiting'))"""
_IN_ORDER = f"""SELECT json_group_array(json_array(id, iif({_IS_UNTOUCHED}, origin, NULL))) FROM (
    SELECT * FROM sentences WHERE anchor BETWEEN ? AND ? ORDER BY anchor, rank) AS sentences"""
#: Sentences are looked through so many at a time, because saving an edit waits for a running query.
_ANCHORS_PER_READ = 2000


def has_running_text(project: Project) -> bool:
    return bool(project.query(f"{_RUNNING[1:-1]} AND state IN ('done', 'settled') LIMIT 1"))


def is_running_text(project: Project, id: int) -> bool:
    """Say whether a sentence was divided from running text, by its import or later by the user."""
    query = f"""SELECT 1 FROM sentences WHERE origin IN {_RUNNING}
        AND id = (SELECT anchor FROM sentences WHERE id = ?)"""
    return bool(project.query(query, (id,)))


def is_mostly_running_text(project: Project) -> bool:
    """Say whether most of the sentences that were imported into the pool were running text."""
    if not has_running_text(project):
        return False
    ((share,),) = project.query(
        f"""SELECT avg(origin IN {_RUNNING}) FROM corpus WHERE origin IN {_RUNNING}
        OR (split = 'pool' AND origin IN (SELECT id FROM steps WHERE is_import))"""
    )
    return bool(share and share > 0.5)


def corrected_stops(project: Project) -> dict[str, bool]:
    """Say of each word whose stop the user has split or merged at, whether a sentence ends there.

    Her latest choice counts. Corrections in dev and test teach nothing, and a word that ends a
    paragraph or one of her accepted trees is no abbreviation.
    """
    listed = project.query_list(_CORRECTED)[::-1]
    barred = datasets.held_out_ids(project) if listed else set()
    listed = [each for each in listed if each[0] not in barred]
    latest: dict[str, tuple[bool, str]] = {}
    for (_, is_split, _), stored in zip(
        listed, project.fetch([v for *_, v in listed]), strict=True
    ):
        chunk = stored.entry().sentence.spelled.rpartition(" ")[2]
        if word := stopped_word(chunk):
            latest.pop(word, None)
            latest[word] = bool(is_split), chunk
    return {
        word: is_split
        for word, (is_split, chunk) in latest.items()
        if is_split or not _surely_ends(project, chunk)
    }


def merged_at(project: Project, id: int) -> set[int]:
    """Return the numbers of letters after which the user has joined the next sentence to this."""
    versions = project.query_list(
        f"""SELECT json_group_array(previous) FROM versions CROSS JOIN steps ON steps.id = step
        WHERE sentence = ? AND kind = '{StepKind.MERGE}' AND state IN ('done', 'settled')""",
        (id,),
    )
    texts = (stored.entry().sentence.spelled for stored in project.fetch(versions))
    return {len(text.replace(" ", "")) for text in texts}


def _surely_ends(project: Project, chunk: str) -> bool:
    return bool(project.query(_SURELY_ENDS, (f" {frozen.fold_loosely(chunk)}\n",)))


def present_divider(project: Project, of_model: Divider = BY_RULES) -> Divider:
    """Return a model's divider, following what the user has corrected since."""
    return of_model.corrected(corrected_stops(project))


def for_running_text(project: Project, tokenizer: Tokenizer) -> Tokenizer:
    """Return the tokenizer with the best divider that the project can give it now."""
    divider = tokenizer.divider if tokenizer.divider.weights else _divider_of_trees(project)
    return replace(tokenizer, divider=present_divider(project, divider))


def _divider_of_trees(project: Project) -> Divider:
    """Learn from the project's trees at once, for want of a model that has learnt them."""
    trees, borrowed = datasets.training_trees(project), datasets.borrowed_trees(project)
    if not (trees or borrowed):
        return BY_RULES
    from workbench.models.tokenizer.ends.training import learn

    return learn(trees, learn(list(borrowed.values())))


def untouched_stretches(project: Project, start: int | None = None) -> Iterator[list[int]]:
    """Give the ids of untouched running text, in runs of neighbours, from about `start` on."""
    ((first, last),) = project.query(
        "SELECT coalesce((SELECT anchor FROM sentences WHERE id = ?), 0), coalesce(max(anchor), 0)"
        " FROM sentences",
        (start,),
    )
    for anchor in range(first, last + 1, _ANCHORS_PER_READ):
        listed = project.query_list(_IN_ORDER, (anchor, anchor + _ANCHORS_PER_READ - 1))
        for origin, neighbours in groupby(listed, lambda each: each[1]):
            if origin is not None:
                yield [id for id, _ in neighbours]


def redivide(project: Project, plans: Sequence[tuple[list[Entry], list[Entry]]]) -> Change:
    """Replace each list of untouched neighbours by the other, which divides the same text.

    A list is left alone if one of its sentences has been touched or changed meanwhile.
    """
    encoded = [(old, list(map(rows.encode_edited, new))) for old, new in plans]
    changed: list[int] = []
    added: list[int] = []
    with project.transaction() as db:
        for old, new in encoded:
            if _are_still_untouched(db, old):
                changed += [entry.id for entry in old]
                added += journal.redivide(db, [entry.id for entry in old], new)
        label = "Divide untouched text again"
        change = Change(label, changed + added, structural=True, added=added, redivided=True)
        if not changed:
            return change
        # The step holds no version. It is made so that the project's revision changes.
        journal.finish_aside(db, journal.begin(db, label, is_import=False))
        return project.announce(change)


def _are_still_untouched(db: Connection, entries: Sequence[Entry]) -> bool:
    found = db.execute(
        f"""SELECT id, folded FROM sentences
        WHERE id IN (SELECT value FROM json_each(?)) AND {_IS_UNTOUCHED}""",
        (json.dumps([entry.id for entry in entries]),),
    )
    return dict(found) == {entry.id: rows.folded(entry.sentence, "") for entry in entries}
