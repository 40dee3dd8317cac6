"""`Project` holds sentences in sets. It saves every change at once, and can undo it."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from datetime import datetime
from itertools import islice
from pathlib import Path
from sqlite3 import Connection, OperationalError
from typing import Any, Self

from workbench.errors import WorkbenchError
from workbench.in_use import remove
from workbench.project import knowledge
from workbench.project.db import database, journal, rows
from workbench.project.entry import (
    EVERYTHING,
    Acceptance,
    Change,
    Entry,
    Filter,
    Split,
    Status,
    Version,
)
from workbench.project.file.lock import NoLocks
from workbench.project.models import StoredModels
from workbench.project.person import own_name
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import Fact

#: A project has this preference if it is a batch dealt to a colleague (see `stored.batches.Dealt`).
DEALT = "dealt"
# An import is written in pieces of this size, so that an edit never waits long for it.
_WORDS_PER_WRITE = 4000
_SENTENCES_PER_READ = 200
# Opening checks only this many sentences for damage, so that a large project opens quickly.
_CHECKED_ON_OPENING = 5000


class Project:
    """A `Project` is an open project file, which any thread may use.

    Reads and writes wait for each other only while a write commits.
    """

    def __init__(self, path: Path, *, read_only: bool) -> None:
        #: New steps are credited to this person: the user, or the colleague to whom a batch was
        #: dealt.
        self.author = own_name()
        self.database = database.Database(path, read_only=read_only)
        self.knowledge = knowledge.StoredKnowledge(self.database)
        self.models = StoredModels(self.database, self.knowledge)
        self._listeners: list[Callable[[Change], None]] = []

    @property
    def path(self) -> Path:
        """Return where the file is, which changes if it is renamed or moved while it is open."""
        return self.database.path

    @classmethod
    def create(cls, path: Path) -> Self:
        database.create(path)
        try:
            return cls(path, read_only=False)
        except NoLocks:
            remove(path)
            raise

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> Self:
        """Open a project. With `read_only`, it may be in use, write-protected or lack locks."""
        project = cls(path, read_only=read_only)
        try:
            project.check(_CHECKED_ON_OPENING)
            project.author = project.get(DEALT, {}).get("annotator", project.author)
        except BaseException:
            project.database.close()
            raise
        return project

    def check(self, most: int | None = None) -> None:
        """Raise `DamagedProject` if a sentence or a fact fails its checksum.

        Only `most` sentences are checked, if that is given.
        """
        for _ in islice(self.scan(), most):
            pass
        self.knowledge.current()

    def close(self) -> None:
        self.database.close(self._tidy)

    def _tidy(self) -> None:
        # Sweeping only frees space, so a project that cannot be written is closed without it.
        with suppress(WorkbenchError):
            if self.query(journal.DEAD):
                with self.transaction() as db:
                    journal.sweep(db)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[Connection]:
        return self.database.transaction()

    def query(self, sql: str, parameters: database.Parameters = ()) -> list[Any]:
        return self.database.query(sql, parameters)

    def query_list(self, sql: str, parameters: database.Parameters = ()) -> list[Any]:
        """Run a `SELECT json_group_array(…)`, and return the list that it makes.

        Fetching one row is much quicker than fetching many, for the reason given at `rows.FETCH`.
        """
        return json.loads(self.query(sql, parameters)[0][0])

    def get(self, key: str, default: Any = None) -> Any:
        return self.database.get(key, default)

    def put(self, key: str, value: Any) -> None:
        self.database.put(key, value)

    def _listed(self, column: str, filter: Filter) -> list[int]:
        condition, parameters = rows.where(filter)
        return self.query_list(
            f"SELECT json_group_array({column}) FROM"
            f" (SELECT {column} FROM corpus WHERE {condition} ORDER BY anchor, rank)",
            parameters,
        )

    def fetch(self, versions: Sequence[int]) -> Iterator[rows.Stored]:
        """Give the versions that have these ids, in the same order."""
        for start in range(0, len(versions), _SENTENCES_PER_READ):
            wanted = json.dumps(versions[start : start + _SENTENCES_PER_READ])
            try:
                stored = rows.unpack(*self.query(rows.FETCH, (wanted,))[0])
            except (ValueError, TypeError, OperationalError):
                raise database.DamagedProject(self.path) from None
            yield from stored

    def ids(self, filter: Filter = EVERYTHING) -> list[int]:
        """Return the ids of the sentences that pass the filter, in corpus order."""
        return self._listed("id", filter)

    def versions(self, filter: Filter = EVERYTHING) -> list[int]:
        """Return the ids of these sentences' present versions. No edit ever reuses such an id."""
        return self._listed("version", filter)

    def scan(self, filter: Filter = EVERYTHING) -> Iterator[rows.Stored]:
        """Give the same sentences as `entries`, but unparsed, which is many times quicker."""
        return self.fetch(self.versions(filter))

    def entries(self, filter: Filter = EVERYTHING) -> Iterator[Entry]:
        """Give the entries in corpus order, as they are at this call, whatever changes later."""
        return map(rows.Stored.entry, self.scan(filter))

    def columns(self, filter: Filter = EVERYTHING) -> tuple[str, ...]:
        """Return the CoNLL-U columns that one file needs in order to hold all these entries."""
        layouts = self.query(
            "SELECT DISTINCT columns FROM json_each(?) AS wanted"
            " CROSS JOIN versions ON versions.id = wanted.value",
            (json.dumps(self.versions(filter)),),
        )
        return conllu.common_columns(rows.columns_of(layout) for (layout,) in layouts)

    def entry(self, id: int) -> Entry:
        for entry in self.entries(Filter(ids=[id])):
            return entry
        raise journal.missing(id)

    def counts(self, words: bool = False) -> Counter[tuple[Split, Status]]:
        """Count the sentences, or the `words`, that each set has in each status."""
        measure = "sum(words)" if words else "count(*)"
        found = self.query(f"SELECT split, status, {measure} FROM corpus GROUP BY split, status")
        return Counter({(Split(split), Status(status)): count for split, status, count in found})

    def commit(
        self,
        label: str,
        changed: Iterable[Entry] = (),
        added: Iterable[tuple[int | None, Entry]] = (),
        removed: Iterable[int] = (),
        corrections: int = 0,
        aside: bool = False,
        author: str | None = None,
        kind: journal.StepKind = journal.StepKind.ORDINARY,
        stated: Sequence[Fact] = (),
        withdrawn: Sequence[Fact] = (),
        prompted_by: int | None = None,
    ) -> Change:
        """Make one undoable step, which is on the disk when this returns.

        Each `added` entry comes with the id that it follows, or None for the end of the corpus.
        A pool sentence that becomes accepted moves to train, unless it repeats dev or test.
        A document or paragraph that began at a removed sentence now begins at the next one.

        `corrections` is how many arcs the user corrected in the first changed entry, which a run
        reports. Undo and redo pass over a step made `aside`, such as a run's
        proposals. `author` credits the step to someone other than the user.

        The step also adds the `stated` facts to the project's knowledge, and takes the `withdrawn`
        ones out. `prompted_by` is the sentence that the user had in front of her, if any.
        """
        edits = [(int(entry.id), rows.encode_edited(entry)) for entry in changed]
        additions = [(after, rows.encode_edited(entry)) for after, entry in added]
        removals = list(dict.fromkeys(map(int, removed)))
        if not (edits or additions or removals or stated or withdrawn):
            return Change(label, [], structural=False)
        with self.transaction() as db:
            step = journal.begin(
                db,
                label,
                is_import=False,
                corrections=corrections,
                author=author or self.author,
                kind=kind,
            )
            for id, row in edits:
                journal.replace(db, step, id, row)
            new: list[int] = []
            # Several entries may follow one id. Each goes after the last of them, to keep their
            # order.
            latest: dict[int, int] = {}
            for after, row in additions:
                if after is None:
                    new += journal.append(db, step, [row])
                else:
                    latest[after] = journal.insert(db, step, latest.get(after, after), row)
                    new.append(latest[after])
            mended = journal.remove_all(db, step, removals)
            knowledge.record(db, step, stated, withdrawn, prompted_by)
            if aside:
                journal.finish_aside(db, step)
            else:
                journal.finish(db, step)
            ids = [id for id, _ in edits] + new + removals + mended
            return self.announce(Change(label, ids, structural=bool(new or removals), added=new))

    def extend(
        self,
        label: str,
        entries: Iterable[Entry],
        update: Callable[[Connection, int], list[int]] = lambda db, step: [],
        source: str = "",
        kind: journal.StepKind = journal.StepKind.ORDINARY,
    ) -> Change:
        """Add any number of sentences that were read from a file, as one undoable step.

        They are written in short transactions, so that edits go on meanwhile, and appear
        together at the end. If `entries` raises, none appears. `update` may then change other
        sentences in the same step, and gives their ids. `source` is the path of the file.
        """
        step = None
        ids: list[int] = []
        for batch, last in _batches(map(rows.encode, entries)):
            with self.transaction() as db:
                step = step or journal.begin(
                    db, label, is_import=True, author=self.author, source=source, kind=kind
                )
                ids += journal.append(db, step, batch)
                if last:
                    changed = update(db, step)
                    journal.finish(db, step)
                    return self.announce(Change(label, ids + changed, structural=True, added=ids))
        return Change(label, [], structural=False)

    def undo(self) -> Change | None:
        return self._travel(back=True)

    def redo(self) -> Change | None:
        return self._travel(back=False)

    def _travel(self, *, back: bool) -> Change | None:
        with self.transaction() as db:
            change = journal.travel(db, back=back)
            return self.announce(change) if change else None

    @property
    def undo_label(self) -> str | None:
        return next((label for _, label in self.query(journal.LAST_DONE)), None)

    @property
    def redo_label(self) -> str | None:
        return next((label for _, label in self.query(journal.FIRST_UNDONE)), None)

    @property
    def revision(self) -> int:
        """Return a number that changes whenever the corpus or the knowledge does.

        Undoing back to an earlier state gives that state's number again. The low 32 bits are the
        last step that can be undone, and the rest are the last step made aside.
        """
        done = next((int(step) for step, _ in self.query(journal.LAST_DONE)), 0)
        return done + (int(self.query(journal.LAST_ASIDE)[0][0]) << 32)

    @property
    def sentences_revision(self) -> int:
        """Return a number like `revision`, for which a step of facts alone does not count."""
        ((done, aside),) = self.query(journal.LAST_OF_SENTENCES)
        return int(done) + (int(aside) << 32)

    def history(self, id: int) -> list[Version]:
        """Return a sentence's versions, oldest first, so that the last is the present one."""
        found = self.query(
            "SELECT versions.id, label, time FROM versions CROSS JOIN steps ON steps.id = step"
            " WHERE sentence = ? AND state IN ('done', 'settled') ORDER BY versions.id",
            (id,),
        )
        stored = self.fetch([version for version, _, _ in found])
        return [
            Version(label, datetime.fromtimestamp(time), each.entry())
            for (_, label, time), each in zip(found, stored, strict=True)
        ]

    def acceptances(self) -> list[Acceptance]:
        """Return when each tree was first accepted in this project, in the order of accepting."""
        listed = self.query_list(
            f"""SELECT json_group_array(json_array(sentence, time, is_own))
            FROM (SELECT new.sentence, time, kind != ? AND source = '' AS is_own FROM steps
                  CROSS JOIN versions AS new ON new.step = steps.id
                  CROSS JOIN versions AS old ON old.id = new.previous
                  WHERE {journal.MADE} AND NOT is_import
                  AND new.status = 'accepted' AND old.status != 'accepted'
                  ORDER BY place, new.id)""",
            (journal.StepKind.FROM_COLLEAGUE,),
        )
        first: dict[int, Acceptance] = {}
        for id, time, is_own in listed:
            first.setdefault(id, Acceptance(id, datetime.fromtimestamp(time), bool(is_own)))
        return list(first.values())

    def corrections(self, ids: Iterable[int], since: int = 0) -> int:
        """Count the corrections made to these sentences, accepted or not, after step `since`."""
        ((count,),) = self.query(
            f"""SELECT total(corrections) FROM steps WHERE {journal.MADE} AND id > ? AND corrections
            AND (SELECT sentence FROM versions WHERE step = steps.id ORDER BY id LIMIT 1)
                IN (SELECT value FROM json_each(?))""",
            (since, json.dumps([*ids])),
        )
        return int(count)

    def listen(self, callback: Callable[[Change], None]) -> None:
        """Call `callback` after every step, undo and redo, in the thread that made it."""
        self._listeners.append(callback)

    def announce(self, change: Change) -> Change:
        """Tell the listeners of a change, once the transaction under way is on the disk."""

        def tell() -> None:
            for listener in self._listeners:
                listener(change)

        self.database.after_commit(tell)
        return change


def _batches(encoded: Iterable[rows.Row]) -> Iterator[tuple[list[rows.Row], bool]]:
    """Give the rows in lists of a size for one write, each with whether it is the last list."""
    batch: list[rows.Row] = []
    words = 0
    for row in encoded:
        if words >= _WORDS_PER_WRITE:
            yield batch, False
            batch, words = [], 0
        batch.append(row)
        words += row.words
    if batch:
        yield batch, True
