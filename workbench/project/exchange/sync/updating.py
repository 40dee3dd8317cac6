"""Importing a newer version of a file: its changes are merged into the sentences it gave."""

from collections import defaultdict
from sqlite3 import Connection

from workbench.project.db import journal, rows
from workbench.project.entry import Change, Filter, Split
from workbench.project.exchange.sync import links
from workbench.project.exchange.sync.conflicts import Conflict, record
from workbench.project.exchange.sync.matching import are_alike, as_sentence, as_text, letters
from workbench.project.exchange.sync.reconciling import reconcile
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence
from workbench.wording import remarks

# Deleted sentences too, which stay deleted. Ids repeat between sets, so the set must fit.
_EARLIER = """SELECT sentences.id, sent_id, label = :label FROM sentences
    CROSS JOIN steps ON steps.id = origin
    CROSS JOIN versions AS first
        ON first.id = (SELECT min(id) FROM versions WHERE sentence = sentences.id)
    WHERE is_import AND state IN ('done', 'settled') AND first.split != 'borrowed'
        AND coalesce(:split IN (first.split, sentences.split), 1) ORDER BY sentences.id"""
_LAST_IMPORTED = """SELECT base FROM reimported CROSS JOIN steps ON steps.id = step
    WHERE sentence = ? AND state IN ('done', 'settled') ORDER BY step DESC LIMIT 1"""


class Update:
    """Sets aside the sentences of a file that an earlier import gave, and then merges them."""

    def __init__(self, project: Project, file: str, label: str, split: Split | None) -> None:
        self._project, self._file = project, file
        self._named: dict[str, list[int]] = defaultdict(list)
        self._worded: dict[str, list[int]] = defaultdict(list)
        self._of_this_file: set[int] = set()
        self._changes: list[tuple[int, str, Sentence]] = []
        self.conflicts: list[Conflict] = []
        self.known = self.updated = 0
        for id, name, same_file in project.query(_EARLIER, {"label": label, "split": split}):
            if name:
                self._named[name].append(id)
            elif same_file:
                self._worded[letters(self._base(id))].append(id)
            if same_file:
                self._of_this_file.add(id)

    def _base(self, id: int) -> str:
        found = self._project.query(_LAST_IMPORTED, (id,))
        return found[0][0] if found else links.first_text(self._project, id)

    def claims(self, sentence: Sentence) -> bool:
        """Whether the project has it already: by its sent_id and like words, or else its words."""
        name = sentence.comment("sent_id")
        candidates = self._named.get(name) if name else self._worded.get("".join(sentence.forms))
        text = as_text(sentence) if candidates else ""
        for id in candidates or ():
            if (base := self._base(id)) == text or are_alike(base, text):
                assert candidates
                candidates.remove(id)
                self._of_this_file.discard(id)
                self.known += 1
                if base != text:
                    self._changes.append((id, base, as_sentence(text)))
                return True
        return False

    def apply(self, db: Connection, step: int) -> list[int]:
        """Merge, as part of the import's step. Returns the ids of the sentences that changed."""
        changed = []
        for id, base, theirs in self._changes:
            if not (entry := next(self._project.entries(Filter(ids=[id])), None)):
                continue
            merged, clashes = reconcile(entry, as_sentence(base), theirs)
            text, name = as_text(theirs), theirs.comment("sent_id")
            if clashes:
                self.conflicts.append(Conflict(id, self._file, name, base, text, step=step))
                record(db, self.conflicts[-1])
                continue
            db.execute("DELETE FROM conflicts WHERE sentence = ? AND step NOT NULL", (id,))
            db.execute("INSERT INTO reimported VALUES (?, ?, ?)", (id, step, text))
            if merged != entry:
                journal.replace(db, step, id, rows.encode_edited(merged))
                changed.append(id)
        self.updated = len(changed)
        return changed

    def commit(self, label: str) -> Change:
        """`apply` as a step of its own, for a file with no new sentence."""
        with self._project.transaction() as db:
            step = journal.begin(db, label, True, author=self._project.author)
            changed = self.apply(db, step)
            journal.finish(db, step)
            return self._project.announce(Change(label, changed, False))

    @property
    def is_due(self) -> bool:
        return bool(self._changes)

    @property
    def notes(self) -> list[str]:
        names = ", ".join(conflict.title for conflict in self.conflicts)
        left = self._project.ids(Filter(ids=self._of_this_file)) if self.known else ()
        return remarks(
            ("In the project already, so not added again", self.known - self.updated),
            ("No longer in the file, but kept in the project", len(left)),
            (f"In conflict with your edits ({names}), so left to settle", len(self.conflicts)),
        )
