"""This module records how much of its proposal the user changed in each tree that she accepted.

The Editor shows a proposal without storing it. So the step that first edits or accepts the tree
records what was proposed, and that record counts for as long as its step is not undone.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from sqlite3 import Connection
from typing import Any

from workbench.project.db.rows import TEXT
from workbench.project.entry import Status
from workbench.project.project import Project
from workbench.treebank.changes import arcs_changed, proposal_in, words_changed
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Cell, Sentence
from workbench.treebank.unannotated import column_names, columns_named

#: The Editor gives these labels to a step that accepts a tree, and to one that locks arcs without
#: changing them.
ACCEPT, CONFIRM = "Accept", "Confirm"
#: Trees are read this many at a time, because saving an edit must wait for a running query.
_IDS_PER_READ = 1000

# For each sentence, this gives its last record, the version whose changes that record `counted`,
# its `present` version, and whether those two have the `same` text. If they do, `:brief` leaves out
# the proposal, which is long and is not needed.
_RECORDS = f"""SELECT json_group_array(json_array(
        sentence, json(iif(same AND :brief, json_remove(record, '$.proposal'), record)),
        counted, present, same))
    FROM (SELECT *, (SELECT {TEXT} FROM versions WHERE id = counted)
                    = (SELECT {TEXT} FROM versions WHERE id = present) AS same
        FROM (SELECT sentence, record, version AS present, max(step),
                (SELECT max(id) FROM versions
                 WHERE sentence = reviews.sentence AND +step <= reviews.step) AS counted
            FROM json_each(:ids) AS wanted CROSS JOIN corpus ON corpus.id = wanted.value
            CROSS JOIN reviews ON sentence = corpus.id CROSS JOIN steps ON steps.id = step
            WHERE state IN ('done', 'settled') GROUP BY sentence))"""
# This picks out the accepted sentences, except those that came in as gold and have no record.
_ACCEPTED_LATER = """SELECT json_group_array(corpus.id) FROM json_each(?) AS wanted
    CROSS JOIN corpus ON corpus.id = wanted.value WHERE status = 'accepted' AND (
        EXISTS (SELECT 1 FROM reviews WHERE sentence = corpus.id)
        OR (SELECT status FROM versions WHERE sentence = corpus.id ORDER BY id LIMIT 1)
            != 'accepted')"""
_HISTORIES = """SELECT json_group_array(json_array(sentence, versions.id, status, label))
    FROM json_each(?) CROSS JOIN versions ON sentence = value CROSS JOIN steps ON steps.id = step
    WHERE state IN ('done', 'settled')"""


@dataclass(frozen=True)
class TreeReview:
    """A review says how many of a tree's `words` were `changed` from the proposal."""

    words: int
    changed: int
    #: This is false if the tree was annotated with no proposal.
    proposed: bool = True
    #: This counts the words whose head or relation was changed, or is None if that is not known.
    arcs: int | None = field(default=None, compare=False)

    @property
    def is_unchanged(self) -> bool:
        """Say whether the tree is just as proposed, so that nothing shows that it was read."""
        return self.proposed and not self.changed

    def __str__(self) -> str:
        if not self.proposed:
            return "no proposal"
        return f"{self.changed} of {self.words}" if self.changed else "none"


@dataclass(frozen=True)
class StartingPoint:
    """A starting point is what the user had before her when she began to work on a tree."""

    #: This is None if nothing was proposed.
    proposal: Sentence | None
    #: This counts changes that were made before `proposal`, when the true proposal is not stored,
    #: as for a tree that a colleague corrected.
    earlier: TreeReview = TreeReview(words=0, changed=0, arcs=0)
    #: Differences in these columns are no changes. The project does not annotate them, or did not
    #: when the tree was worked on.
    unannotated: frozenset[Cell] = field(default=frozenset(), compare=False)

    def ignoring(self, columns: Iterable[Cell]) -> "StartingPoint":
        return replace(self, unannotated=self.unannotated.union(columns))

    def review(self, tree: Sentence) -> TreeReview:
        words, earlier = len(tree.words), self.earlier
        if self.proposal is None:
            return TreeReview(words, changed=words, proposed=False, arcs=words)
        changed = min(earlier.changed + words_changed(self.proposal, tree, self.unannotated), words)
        if earlier.arcs is None:
            return TreeReview(words, changed)
        arcs = min(earlier.arcs + arcs_changed(self.proposal, tree), words)
        return TreeReview(words, changed, arcs=arcs)


def record(
    db: Connection,
    sentence: int,
    step: int,
    review: TreeReview,
    proposal: Sentence | None = None,
    unannotated: Iterable[Cell] = (),
) -> None:
    """Record the review of the tree that `step` stores.

    If the `proposal` is given, later versions are compared with it. Otherwise their changes are
    added to this review's count.
    """
    values: dict[str, Any] = asdict(review)
    if names := column_names(unannotated):
        values["unannotated"] = names
    if proposal:
        rows = Sentence(proposal.words, [], proposal.multiword_tokens, [], proposal.columns)
        values["proposal"] = [proposal.columns, conllu.dump(rows, proposal.columns)]
    db.execute(
        "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?)", (sentence, step, json.dumps(values))
    )


def record_start(db: Connection, id: int, tree: Sentence, start: StartingPoint) -> None:
    """Record what a sentence was begun from, in the transaction that has stored it as `tree`."""
    (step,) = db.execute(
        "SELECT step FROM sentences CROSS JOIN versions ON versions.id = version"
        " WHERE sentences.id = ?",
        (id,),
    ).fetchone()
    review = start.review(tree)
    # An unchanged tree is its own proposal, which need not be stored twice.
    is_needed = review.changed and not start.earlier.changed
    record(db, id, step, review, start.proposal if is_needed else None, start.unannotated)


def reviews(project: Project, ids: Iterable[int]) -> dict[int, TreeReview]:
    """Return the review of each accepted tree among `ids`. One imported as gold has none."""
    wanted = list(ids)
    found: dict[int, TreeReview] = {}
    for first in range(0, len(wanted), _IDS_PER_READ):
        some = json.dumps(wanted[first : first + _IDS_PER_READ])
        found |= _reviews(project, project.query_list(_ACCEPTED_LATER, (some,)))
    return found


def _reviews(project: Project, accepted: list[int]) -> dict[int, TreeReview]:
    found, unannotated = {}, project.knowledge.unannotated()
    for id, values, counted, present, same in _records(project, accepted, brief=not unannotated):
        # A count is made again if it took in a column that has since been switched off.
        is_outdated = "proposal" in values and not unannotated <= _left_out(values)
        if same and not is_outdated:
            found[id] = _counts(values)
        else:
            start = _recorded(project, values, counted).ignoring(unannotated)
            found[id] = start.review(_tree(project, present))
    for id, shown, present in _from_history(project, [id for id in accepted if id not in found]):
        if shown:
            found[id] = shown.ignoring(unannotated).review(_tree(project, present))
    return found


def starting_point(project: Project, id: int) -> StartingPoint | None:
    """Return what a tree was begun from, or None if it came as gold or has no stored work."""
    for _, values, counted, _, _ in _records(project, [id], brief=False):
        return _recorded(project, values, counted)
    return next((start for _, start, _ in _from_history(project, [id])), None)


def _records(project: Project, ids: list[int], *, brief: bool) -> list[Any]:
    return project.query_list(_RECORDS, {"ids": json.dumps(ids), "brief": brief})


def _recorded(project: Project, values: dict[str, Any], counted: int) -> StartingPoint:
    if not values["proposed"]:
        return StartingPoint(None)
    if "proposal" in values:
        columns, text = values["proposal"]
        (proposal,) = conllu.loads(text, tuple(columns))
        return StartingPoint(proposal, unannotated=_left_out(values))
    return StartingPoint(_tree(project, counted), _counts(values), _left_out(values))


def _counts(values: dict[str, Any]) -> TreeReview:
    return TreeReview(values["words"], values["changed"], values["proposed"], values.get("arcs"))


def _left_out(values: dict[str, Any]) -> frozenset[Cell]:
    return columns_named(values.get("unannotated", ()))


def _from_history(
    project: Project, ids: list[int]
) -> Iterator[tuple[int, StartingPoint | None, int]]:
    """Work out the starting points of trees that have no record, from their versions.

    A tree has no record if it was changed only outside the Editor, or before records were kept. For
    each, this gives its id, its starting point and its present version.
    """
    histories = defaultdict(list)
    for id, *version in sorted(project.query_list(_HISTORIES, (json.dumps(ids),))):
        histories[id].append(version)
    for id, history in histories.items():
        yield id, _start_shown_by(project, history), history[-1][0]


def _start_shown_by(project: Project, history: list[Any]) -> StartingPoint | None:
    """Return the starting point that a list of (version, status, label) shows, oldest first.

    A proposal that was stored is an automatic version. One that was only shown must be estimated
    from the first edited version, in which the model's cells are still marked as its own.
    """
    edits: list[tuple[int, str]] = []
    automatic = None
    for version, status, label in history:
        if status == Status.AUTOMATIC:
            automatic, edits = version, []
        elif status == Status.IN_PROGRESS:
            edits.append((version, label))
        elif status == Status.ACCEPTED:
            if label != ACCEPT:
                return None  # It came as gold from a file or a colleague.
            if not (automatic or edits):
                return StartingPoint(_tree(project, version))
            break
    if automatic:
        return StartingPoint(proposal_in(_tree(project, automatic)))
    only_confirmed = True
    for version, label in edits:
        tree = _tree(project, version)
        only_confirmed &= label == CONFIRM
        if only_confirmed and tree.is_complete:
            return StartingPoint(tree)
        if proposal := proposal_in(tree):
            return StartingPoint(proposal)
    return StartingPoint(None) if edits else None


def _tree(project: Project, version: int) -> Sentence:
    return next(project.fetch([version])).entry().sentence
