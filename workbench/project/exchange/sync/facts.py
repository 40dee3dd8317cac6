"""Merging the project's facts about the language with the folder's, as sets, three ways.

The project remembers a link for each fact that the folder had at the last sync. It maps the digest
of the project's fact to that of the file's, which differs where it has stand-ins. So the base of
the merge holds no words, and erasing need not know of it.
"""

import hashlib
import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from workbench.errors import WorkbenchError
from workbench.project import privacy
from workbench.project.db import journal
from workbench.project.entry import Change
from workbench.project.exchange.facts import take_in
from workbench.project.exchange.offered import is_stated
from workbench.project.exchange.sync.fact_files import FactsFile
from workbench.project.project import Project
from workbench.project.stored import offers
from workbench.project.stored.offers import FactOffer
from workbench.treebank.knowledge.facts import KINDS, Fact, Facts, Knowledge, kind_of

_LINKS = "synced facts/"
#: A loss of more facts than this at once looks like an accident.
_MOST_LOST = 10
#: A fact that cannot be written, being only about private words, is linked to this.
_UNSENT = ""
_NAMES = "SELECT json_group_array(json_array(sentence, name)) FROM synced WHERE name NOT NULL"


@dataclass
class SyncedFacts:
    """This lists the facts that a sync took in, sent out or left waiting."""

    come: list[Fact] = field(default_factory=list)
    binned: list[Fact] = field(default_factory=list)
    added: list[Fact] = field(default_factory=list)
    removed: list[Fact] = field(default_factory=list)
    waiting: list[FactOffer] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def _digest(fact: Fact) -> str:
    return hashlib.blake2b(json.dumps(fact).encode(), digest_size=8).hexdigest()


def _by_digest(facts: Iterable[Fact]) -> dict[str, Fact]:
    return {_digest(fact): fact for fact in facts}


def _to_sync(facts: Facts[Any]) -> dict[str, Fact]:
    return _by_digest(filter(is_stated, facts))


def has_unsaved_facts(project: Project) -> bool:
    """Return whether the folder may lack a change to the user's facts. It reads no file."""
    known = project.knowledge.current()
    declined = "SELECT 1 FROM fact_offers WHERE declined AND source = ? LIMIT 1"
    return bool(project.query(declined, (journal.FOLDER,))) or any(
        known.of_kind(kind).derived(_to_sync).keys() != project.get(_LINKS + kind, {}).keys()
        for kind in KINDS
    )


class FactsSync:
    """The files are read first. `merge` is called inside the sync's transaction, then `write`."""

    def __init__(self, project: Project, folder: Path) -> None:
        self._project = project
        self.report = SyncedFacts()
        self._files: dict[str, FactsFile] = {}
        self._merges: list[_KindMerge] = []
        known = project.knowledge.current()
        tags = {*project.get("tags", ()), *(entry.upos for entry in known.dictionary)}
        for kind in KINDS:
            try:
                self._files[kind] = FactsFile(folder, kind, known.of_kind(kind), tags)
            except WorkbenchError as error:
                cause = str(error).splitlines()[0].removesuffix(".")
                self.report.notes.append(f"Not synced until it is repaired: {cause}.")

    def merge(self, db: Connection) -> None:
        """Take in what is safe, store what must wait, and work out what the files lack."""
        project, report = self._project, self.report
        known, history = project.knowledge.current(), _History(project)
        earlier = [each for each in offers.listed(project) if each.source == journal.FOLDER]
        earlier = [each for each in earlier if kind_of(each.fact) in self._files]
        stated: list[tuple[Fact, str]] = []
        for kind, file in self._files.items():
            merge = _KindMerge(project, known, kind, file, history)
            merge.plan([each for each in earlier if each.declined and kind_of(each.fact) == kind])
            self._merges.append(merge)
            stated += [(fact, file.facts[fact]) for fact in merge.come]
            stated += [(fact, "") for fact in merge.adopted]
            report.come += merge.come
            report.binned += merge.binned
            report.waiting += merge.waiting
            report.added += merge.added
            report.removed += merge.removed
        if stated or report.binned:
            ids = {name: id for id, name in project.query_list(_NAMES)}
            prompted = [(fact, ids.get(name)) for fact, name in stated]
            label = "Changes from the folder"
            take_in(project, db, label, journal.FOLDER, prompted, report.binned, undoable=False)
        if [each._replace(id=0) for each in earlier] != report.waiting:
            offers.drop(db, earlier)
            offers.add(db, report.waiting)
            project.announce(Change("Offer", [], structural=False))

    @property
    def due(self) -> list[FactsFile]:
        """Return the files that lack something."""
        return [merge.file for merge in self._merges if merge.is_due]

    def write(self, write_file: Callable[[FactsFile], None]) -> None:
        """Write the files that are due.

        A fact is linked only once it is in its file. After a kill in between, the next sync finds
        the same fact on both sides.
        """
        names = dict(self._project.query_list(_NAMES)) if self.due else {}
        for merge in self._merges:
            if merge.is_due:
                merge.change_file(names)
                write_file(merge.file)
                merge.confirm()


class _History:
    """This says who stated or withdrew each fact. It is read only if there is a change to judge."""

    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _sets(self) -> tuple[set[Fact], set[Fact], set[Fact]]:
        query = "SELECT json_group_array(id) FROM steps WHERE source = ?"
        folders_steps = set(self._project.query_list(query, (journal.FOLDER,)))
        own: set[Fact] = set()
        folders: set[Fact] = set()
        deleted: set[Fact] = set()
        for row in self._project.knowledge.rows():
            own.difference_update(row.removed)
            folders.difference_update(row.removed)
            if row.step in folders_steps:
                folders.update(row.added)
            else:
                deleted.update(row.removed)
                own.update(row.added)
            deleted.difference_update(row.added)
        return own, folders, deleted

    def is_hers(self, fact: Fact) -> bool:
        return fact in self._sets[0]

    def came_from_folder(self, fact: Fact) -> bool:
        return fact in self._sets[1]

    @property
    def deleted_here(self) -> set[Fact]:
        return self._sets[2]


class _KindMerge:
    """This merges one kind of fact with its file."""

    def __init__(
        self, project: Project, known: Knowledge, kind: str, file: FactsFile, history: _History
    ) -> None:
        self._project, self._known, self._kind, self._history = project, known, kind, history
        self.file = file
        self._ours: dict[str, Fact] = known.of_kind(kind).derived(_to_sync)
        self._theirs = _by_digest(filter(is_stated, file.facts))
        self._links: dict[str, str] = project.get(_LINKS + kind, {})
        self.come: list[Fact] = []
        #: These are the project's facts that the folder turns out to have too.
        self.adopted: list[Fact] = []
        self.binned: list[Fact] = []
        self.waiting: list[FactOffer] = []
        #: Each fact that the file lacks maps to the project's fact that it stands for.
        self.added: dict[Fact, Fact] = {}
        self.removed: list[Fact] = []
        self._expected: dict[str, str] = {}

    @property
    def is_due(self) -> bool:
        return bool(self.file.changed or self.added or self.removed)

    def plan(self, declined: Collection[FactOffer]) -> None:
        stored = dict(self._links)
        self._keep_her_side(declined)
        lost = self._lost()
        self._link_ours()
        linked = set(self._links.values())
        new = [fact for digest, fact in self._theirs.items() if digest not in linked]
        self._judge(new, lost)
        held = {theirs for ours, theirs in self._links.items() if ours in self._ours}
        held.update(map(_digest, self.come))
        self.removed = [self._theirs[each] for each in linked - held if each in self._theirs]
        # The link of a fact that the project no longer has serves only to take it out of the file.
        self._links = {
            ours: theirs
            for ours, theirs in self._links.items()
            if ours in self._ours or theirs not in held
        }
        self._links |= {digest: digest for digest in map(_digest, self.come)}
        if self._links != stored:
            self._project.put(_LINKS + self._kind, self._links)

    def _keep_her_side(self, declined: Collection[FactOffer]) -> None:
        """Make the links say that the folder's side of each declined offer is out of date."""
        for each in declined:
            digest = _digest(each.fact)
            if each.removes:
                kept = [each.fact]
            else:
                kept = self._known.rivals_of(each.fact)
                self._links.setdefault(digest, digest)
            for fact in kept:
                if self._links.get(_digest(fact)) not in self._theirs:
                    self._links.pop(_digest(fact), None)

    def _lost(self) -> list[Fact]:
        """Return the project's facts that have left the file, and forget those that both lack."""
        lost = []
        for ours, theirs in list(self._links.items()):
            if theirs in self._theirs:
                continue
            if ours not in self._ours or theirs == _UNSENT or ours in self._theirs:
                del self._links[ours]
            else:
                lost.append(self._ours[ours])
        return lost

    def _link_ours(self) -> None:
        """Link each of the project's new facts to the file's, or else plan to write it."""
        new = {digest: fact for digest, fact in self._ours.items() if digest not in self._links}
        unfiled = [fact for digest, fact in new.items() if digest not in self._theirs]
        filed = dict(zip(unfiled, self._as_filed(unfiled), strict=True))
        linked = set(self._links.values())
        for digest, fact in new.items():
            outgoing = filed.get(fact, fact)
            theirs = _digest(outgoing) if outgoing else _UNSENT
            if outgoing and theirs not in self._theirs:
                self.added[outgoing] = fact
                self._expected[digest] = theirs
                continue
            self._links[digest] = theirs
            # Stating it again from the folder keeps an undo from deleting a colleague's fact there.
            if outgoing and theirs not in linked and not self._history.came_from_folder(fact):
                self.adopted.append(fact)

    def _as_filed(self, facts: list[Fact]) -> list[Fact | None]:
        hidden: list[Fact | None] = list(facts)
        if facts and privacy.is_private(self._project):
            hidden = list(map(privacy.fact_hider(self._project, facts).hide, facts))
        return [fact and self.file.as_filed(fact) for fact in hidden]

    def _judge(self, new: list[Fact], lost: list[Fact]) -> None:
        """Let a change in if it takes away nothing of hers, and otherwise make it wait."""
        is_accident = len(lost) > _MOST_LOST or (bool(lost) and not self._theirs)
        self.binned = [] if is_accident else [f for f in lost if not self._history.is_hers(f)]
        going = set(self.binned)
        deleted = self._deleted_here() if new else set()
        contested: set[Fact] = set()
        for fact in new:
            rivals = [each for each in self._known.rivals_of(fact) if each not in going]
            if rivals or fact in deleted:
                self.waiting.append(FactOffer(journal.FOLDER, fact))
                contested.update(rivals)
            else:
                self.come.append(fact)
        for fact in lost:
            if fact in going:
                del self._links[_digest(fact)]
            elif fact not in contested:
                self.waiting.append(FactOffer(journal.FOLDER, fact, removes=True))
        # While she has not chosen between two versions, neither side gets the other's.
        for outgoing, fact in list(self.added.items()):
            if fact in contested:
                del self.added[outgoing]
                self._expected.pop(_digest(fact))

    def _deleted_here(self) -> set[Fact | None]:
        deleted = [fact for fact in self._history.deleted_here if kind_of(fact) == self._kind]
        return {*deleted, *self._as_filed(deleted)}

    def change_file(self, names: dict[int, str]) -> None:
        """`names` has the sent_id under which the folder holds each sentence."""
        prompted_by = self._known.of_kind(self._kind).prompted_by
        added = {
            outgoing: names.get(prompted_by.get(fact, 0), "")
            for outgoing, fact in self.added.items()
        }
        self.file.change(set(self.removed), added)

    def confirm(self) -> None:
        gone = set(map(_digest, self.removed))
        links = {ours: theirs for ours, theirs in self._links.items() if theirs not in gone}
        self._project.put(_LINKS + self._kind, links | self._expected)
