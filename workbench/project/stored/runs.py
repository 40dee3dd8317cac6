"""This module stores bootstrapping runs.

A run refers to the versions of the sentences that it began with. The trees that it makes are stored
apart, and never enter the corpus.
"""

import json
import zlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from sqlite3 import Connection
from typing import Any

from workbench.errors import WorkbenchError
from workbench.project.entry import Status
from workbench.project.project import Project
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.sentence import Sentence
from workbench.treebank.text.renumbering import renumber
from workbench.treebank.unannotated import columns_named

#: This maps each sentence's id in the corpus, or its place in a list if it has no id, to its tree.
Trees = dict[int, Sentence]
#: This maps a sentence's id to the words that the linguist is asked to check. An empty list means
#: the whole tree.
Asked = dict[int, list[int]]


class State(StrEnum):
    #: The run is running or paused. Only the process that drives it knows which.
    OPEN = "open"
    #: The run waits for the user to check its batch.
    WAITING = "waiting"
    #: The user has removed or moved all of the run's pool sentences.
    EMPTIED = "emptied"
    CANCELLED = "cancelled"
    FINISHED = "finished"


class Role(StrEnum):
    """A role says what a run uses a set of trees for.

    The first seven belong to the whole run, and the rest to one iteration.
    """

    SEED = "seed"
    POOL = "pool"
    DEV = "dev"
    TEST = "test"
    BORROWED = "borrowed"
    TEST_BEFORE = "test before"
    TEST_AFTER = "test after"
    DEV_PARSE = "dev parse"
    CHECKED = "checked"
    FOR_STUDENT = "for student"
    FOR_PARTNER = "for partner"
    FOR_THIRD = "for third"


#: For each role that comes from the corpus, this maps a sentence's id to the version that the run
#: began with.
Sources = dict[Role, dict[int, int]]


@dataclass(frozen=True)
class Basis:
    """The basis says how a run's scores were measured."""

    #: A model is given this much of a dev or test tree: "raw text", "words" or "given tags".
    start: str = "given tags"
    #: This is a warning to show if dev is unlike the pool, and is otherwise empty.
    note: str = ""
    #: The run began with the facts that these rows of `knowledge` leave, less those stated from the
    #: `held_out` sentences. `journal.sweep` spares the rows.
    fact_rows: list[int] = field(default_factory=list)
    held_out: list[int] = field(default_factory=list)
    language: str = ""
    scheme: str = "ud"
    #: These are the names of the columns that the project did not annotate.
    unannotated: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Iteration:
    number: int
    #: This has each parser's scores on dev, the student's first. They are "LAS", "UAS" and "LA",
    #: and the "low" and "high" ends of the interval for LAS.
    scores: dict[str, dict[str, float]]
    #: This counts the student's training sentences. It and the next two are totals since the run
    #: began.
    sentences: int
    words_checked: int
    corrections: int
    #: These are the pool sentences that this iteration `asked` the linguist to check, and those
    #: that the parsers have `taken` to label.
    asked: list[int]
    taken: list[int]
    #: This counts the dev trees that were not scored because a parser had learnt them.
    left_out: int = 0
    #: These are the run's sentences that the user had by then moved to dev or test (`held_out`), or
    #: had removed or skipped (`gone`).
    held_out: list[int] = field(default_factory=list)
    gone: list[int] = field(default_factory=list)

    @property
    def dev(self) -> dict[str, float]:
        return next(iter(self.scores.values()))


@dataclass(frozen=True)
class RunResult:
    #: `kept` is the iteration whose model was tested and stored. `model` is that model's id, or is
    #: None if the run was only a trial.
    kept: int
    model: int | None
    adopted: bool
    #: This says why the run ended before its last iteration, and is empty if it did not.
    stopped: str
    #: This has the student's test results: "before", "after", "gain", "p", "mcnemar_z", "low" and
    #: "high". Those of every learner are under "parsers". It is None if there is no test set.
    test: dict[str, Any] | None
    verdict: str
    #: This says why the model was put to use, or why it was not.
    reason: str = ""


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    plan: dict[str, Any]
    state: State
    created: str
    iterations: list[Iteration]
    #: The batch is given as the corpus now has it, even if the user has split or merged its
    #: sentences or words.
    batch: Asked
    outcome: RunResult | None
    basis: Basis
    #: This is the id of the last step that was made before the run began.
    since: int
    #: This is the stored model that proposed the batch's trees, or None if the project lacks it.
    model: int | None


def add_run(
    project: Project, name: str, plan: dict[str, Any], sources: Sources, basis: Basis | None = None
) -> int:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    with project.transaction() as db:
        ((run,),) = db.execute(
            "INSERT INTO runs (name, plan, state, created, basis, since)"
            " VALUES (?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM steps)) RETURNING id",
            (name, json.dumps(plan), State.OPEN, created, json.dumps(asdict(basis or Basis()))),
        ).fetchall()
        db.executemany(
            "INSERT INTO run_sources VALUES (?, ?, ?, ?)",
            [
                (run, role, json.dumps([*each]), json.dumps([*each.values()]))
                for role, each in sources.items()
            ],
        )
    return run


def add_repeat(project: Project, original: Run, plan: dict[str, Any]) -> int:
    """Add a run that begins with the same sentences as the `original`, and return its id."""
    with project.transaction() as db:
        run = add_run(project, original.name, plan, {}, original.basis)
        db.execute(
            "INSERT INTO run_sources SELECT ?, role, ids, versions FROM run_sources WHERE run = ?",
            (run, original.id),
        )
        # A run that was begun under format 1 has its own copies of its sentences instead.
        db.execute(
            "INSERT INTO run_trees SELECT ?, number, role, ids, conllu FROM run_trees"
            " WHERE run = ? AND role IN (?, ?, ?, ?)",
            (run, original.id, Role.SEED, Role.POOL, Role.DEV, Role.TEST),
        )
    return run


def list_runs(project: Project) -> list[Run]:
    iterations: dict[int, list[Iteration]] = {}
    rows = project.query(
        "SELECT id, name, plan, state, created, batch, outcome, basis, since,"
        " (SELECT id FROM models WHERE id = model) FROM runs ORDER BY id"
    )
    for run, record in project.query("SELECT run, record FROM run_iterations ORDER BY run, number"):
        iterations.setdefault(run, []).append(Iteration(**json.loads(record)))
    return [
        Run(
            id=run,
            name=name,
            plan=json.loads(plan),
            state=State(state),
            created=created,
            iterations=iterations.get(run, []),
            batch=_batch(project, run, batch, since),
            outcome=RunResult(**json.loads(outcome)) if outcome else None,
            basis=Basis(**json.loads(basis)),
            since=since,
            model=model,
        )
        for run, name, plan, state, created, batch, outcome, basis, since, model in rows
    ]


def load_run(project: Project, run: int) -> Run:
    for each in list_runs(project):
        if each.id == run:
            return each
    raise WorkbenchError(f"This project has no run {run}.")


def knowledge_at_start(project: Project, basis: Basis) -> Knowledge:
    """Return the facts that a run's models learn and are scored with, whatever was stated since."""
    known = project.knowledge.as_of(basis.fact_rows).without_those_from(set(basis.held_out))
    return replace(
        known,
        language=basis.language,
        scheme=basis.scheme,
        unannotated=columns_named(basis.unannotated),
    )


def versions_of(project: Project, ids: Collection[int]) -> dict[int, int]:
    """Map the id of each of these sentences to its present version, in corpus order."""
    listed = project.query_list(
        "SELECT json_group_array(json_array(id, version)) FROM (SELECT id, version FROM corpus"
        " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY anchor, rank)",
        (json.dumps([*ids]),),
    )
    return dict(listed)


def read_versions(project: Project, versions: dict[int, int]) -> Iterator[tuple[int, Sentence]]:
    """Give accepted trees whole, and other sentences with only the arcs that a person checked."""
    for stored in project.fetch([*versions.values()]):
        sentence = stored.entry().sentence
        accepted = stored.status == Status.ACCEPTED
        yield stored.id, sentence if accepted else sentence.unparsed(keep_checked=True)


def read_trees(
    project: Project, run: int, role: Role, number: int = 0, only: set[int] | None = None
) -> Iterator[tuple[int, Sentence]]:
    """Give the trees that a run has in one role, each with its id.

    `number` is the iteration, and `only` limits the ids.
    """
    query = "SELECT ids, versions FROM run_sources WHERE run = ? AND role = ?"
    for ids, versions in project.query(query, (run, role)):
        pairs = zip(json.loads(ids), json.loads(versions), strict=True)
        yield from read_versions(project, {e: v for e, v in pairs if only is None or e in only})
    query = "SELECT ids, conllu FROM run_trees WHERE run = ? AND number = ? AND role = ?"
    for ids, packed in project.query(query, (run, number, role)):
        sentences = conllu.loads(zlib.decompress(packed).decode())
        trees = zip(json.loads(ids), sentences, strict=True)
        yield from (each for each in trees if only is None or each[0] in only)


def run_trees(project: Project, run: int, role: Role, number: int = 0) -> Trees:
    return dict(read_trees(project, run, role, number))


def as_stored(trees: Trees) -> Trees:
    """Return the trees as a resumed run would read them, without authors or confidences."""
    return dict(zip(trees, conllu.loads(conllu.dumps([*trees.values()])), strict=True))


def add_iteration(
    project: Project, run: int, iteration: Iteration, trees: Mapping[Role, Trees]
) -> None:
    """Store an iteration and its trees in one transaction, and end the wait for its batch."""
    packed = _pack(trees)
    with project.transaction() as db:
        _update(db, run, State.OPEN)
        record = json.dumps(asdict(iteration))
        db.execute("INSERT INTO run_iterations VALUES (?, ?, ?)", (run, iteration.number, record))
        _put_trees(db, run, iteration.number, packed)


def open_batch(project: Project, run: int, asked: Asked, model: int | None) -> None:
    with project.transaction() as db:
        _update(db, run, State.WAITING, batch=json.dumps(asked))
        set_model(project, run, model)


def set_model(project: Project, run: int, model: int | None) -> None:
    with project.transaction() as db:
        db.execute("UPDATE runs SET model = ? WHERE id = ?", (model, run))


def finish_run(project: Project, run: int, outcome: RunResult, trees: Mapping[Role, Trees]) -> None:
    packed = _pack(trees)
    with project.transaction() as db:
        _update(db, run, State.FINISHED, outcome=json.dumps(asdict(outcome)))
        _put_trees(db, run, 0, packed)


def set_state(project: Project, run: int, state: State) -> None:
    """Cancel an unfinished run, or take it up again. It keeps its iterations and its batch."""
    with project.transaction() as db:
        db.execute("UPDATE runs SET state = ? WHERE id = ? AND outcome IS NULL", (state, run))


def remove_run(project: Project, run: int) -> None:
    with project.transaction() as db:
        for table in ("run_sources", "run_trees", "run_iterations"):
            db.execute(f"DELETE FROM {table} WHERE run = ?", (run,))
        db.execute("DELETE FROM runs WHERE id = ?", (run,))


def asking(project: Project, entry: int) -> Run | None:
    """Return the latest waiting run that has this sentence in its batch, if there is one."""
    waiting = (run for run in reversed(list_runs(project)) if run.state == State.WAITING)
    return next((run for run in waiting if entry in run.batch), None)


def kin(project: Project, ids: Collection[int], since: int) -> set[int]:
    """Return these ids, with those split from them or merged with them after step `since`."""
    found = set(ids)
    for first, second, _ in _splits_and_merges(project, since):
        if first in found or second in found:
            found |= {first, second}
    return found


def _batch(project: Project, run: int, stored: str | None, since: int) -> Asked:
    """Return a stored batch, adjusted for the splits and merges that the user has made since."""
    asked = {int(entry): words for entry, words in json.loads(stored or "{}").items()}
    if any(asked.values()):
        return _asked_words(project, run, asked, since)
    if not asked:
        return asked
    for first, second, merged in _splits_and_merges(project, since):
        if merged and second in asked:
            asked[first] = asked.pop(second)
        elif not merged and first in asked:
            asked[second] = []
    return asked


def _asked_words(project: Project, run: int, asked: Asked, since: int) -> Asked:
    """Return the asked words under the sentence ids and word numbers that they have now.

    A family is the sentences that splits and merges have linked. Its words are laid end to end, and
    the asked words are found among them by their forms.
    """
    resized = project.query(
        """SELECT DISTINCT new.sentence FROM json_each(?)
        CROSS JOIN versions AS new ON new.sentence = value AND +new.step > ?
        CROSS JOIN versions AS old ON old.id = new.previous
        WHERE new.words != old.words OR new.removed""",
        (json.dumps([*asked]), since),
    )
    families = {entry: {entry} for (entry,) in resized}
    if not families:
        return asked
    for first, second, _ in _splits_and_merges(project, since):
        family = families.get(first, {first}) | families.get(second, {second})
        families |= dict.fromkeys(family, family)
    known = _forms_as_asked(project, run, families.keys() & asked.keys())
    found = {entry: words for entry, words in asked.items() if entry not in families}
    for members in set(map(frozenset, families.values())):
        now = dict(read_versions(project, versions_of(project, members)))
        places = [(entry, n) for entry, tree in now.items() for n in range(1, len(tree.words) + 1)]
        forms = [form for tree in now.values() for form in tree.forms]
        wanted = {n for e in members & known.keys() for n in renumber(asked[e], known[e], forms)}
        for entry, word in (places[number - 1] for number in sorted(wanted)):
            found.setdefault(entry, []).append(word)
    # If all its sentences have been removed, the batch stays as stored, so that it is not taken for
    # no batch at all.
    return dict(sorted(found.items())) or asked


def _forms_as_asked(project: Project, run: int, ids: set[int]) -> dict[int, tuple[str, ...]]:
    """Return the words of these sentences as the run last read them."""
    trees = dict(read_trees(project, run, Role.POOL, only=ids))
    query = "SELECT number FROM run_iterations WHERE run = ? ORDER BY number"
    for (number,) in project.query(query, (run,)):
        trees.update(read_trees(project, run, Role.CHECKED, number, ids))
    return {entry: tree.forms for entry, tree in trees.items()}


def _splits_and_merges(project: Project, since: int) -> list[tuple[int, int, bool]]:
    """List the splits and merges after step `since`, in order.

    Each is the ids of the two sentences, and whether it was a merge.
    """
    return project.query_list(
        """SELECT json_group_array(json_array(first, second, removed)) FROM (
            SELECT one.sentence AS first, other.sentence AS second, other.removed
            FROM steps CROSS JOIN versions AS one ON one.step = steps.id
            CROSS JOIN versions AS other ON other.step = steps.id AND other.id > one.id
            WHERE steps.id > ? AND +state IN ('done', 'settled') AND +place NOT NULL
                AND NOT is_import
                AND 2 = (SELECT count(*)
                         FROM (SELECT 1 FROM versions WHERE step = steps.id LIMIT 3))
                AND one.previous IS NOT NULL AND NOT one.removed
                AND (other.previous IS NULL OR other.removed)
            ORDER BY place)""",
        (since,),
    )


def _update(
    db: Connection, run: int, state: State, *, batch: str | None = None, outcome: str | None = None
) -> None:
    query = "UPDATE runs SET state = ?, batch = ?, outcome = ? WHERE id = ?"
    db.execute(query, (state, batch, outcome, run))


def _pack(trees: Mapping[Role, Trees]) -> list[tuple[Role, str, bytes]]:
    return [
        (role, json.dumps(list(each)), zlib.compress(conllu.dumps([*each.values()]).encode()))
        for role, each in trees.items()
        if each
    ]


def _put_trees(
    db: Connection, run: int, number: int, packed: list[tuple[Role, str, bytes]]
) -> None:
    db.executemany(
        "INSERT OR REPLACE INTO run_trees VALUES (?, ?, ?, ?, ?)",
        [(run, number, *row) for row in packed],
    )
