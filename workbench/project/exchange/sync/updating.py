"""Importing a newer version of a file: its changes are merged into the sentences it gave."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from pathlib import Path, PurePath
from sqlite3 import Connection

from workbench.project.db import journal
from workbench.project.entry import Change, Entry, Filter, Split, Status
from workbench.project.exchange.sync import links, texts
from workbench.project.exchange.sync.conflicts import Conflict, Reason, by_reason
from workbench.project.exchange.sync.files import digest_of
from workbench.project.exchange.sync.hiding import pair_hidden
from workbench.project.exchange.sync.ownership import OwnWork, own_work
from workbench.project.exchange.sync.plan import ChangePlan, judge, replaces_a_word
from workbench.project.project import Project
from workbench.treebank import identity
from workbench.treebank.anonymise import has_stand_ins
from workbench.treebank.identity import Pairing, Seen
from workbench.treebank.sentence import Sentence
from workbench.wording import remarks

# This lists the imported sentences of the set that is being imported into, since other sets may use
# the same ids. Deleted sentences are listed too, so that they are not added again.
_EARLIER = """SELECT json_group_array(json_array(id, source)) FROM (
    SELECT sentences.id, source FROM sentences CROSS JOIN steps ON steps.id = origin
    CROSS JOIN versions AS first
        ON first.id = (SELECT min(id) FROM versions WHERE sentence = sentences.id)
    WHERE is_import AND state IN ('done', 'settled') AND first.split != 'borrowed'
        AND coalesce(:split IN (first.split, sentences.split), 1)
        AND sentences.id BETWEEN :first AND :last ORDER BY sentences.id)"""
_REIMPORTED = """SELECT sentence, base, source FROM reimported CROSS JOIN steps ON steps.id = step
    WHERE sentence IN (SELECT value FROM json_each(?)) AND state IN ('done', 'settled')
    ORDER BY step"""
#: If this many sentences have the same numbers and words, two files are taken to be related.
_CONVINCING = 10
_MOST_NAMED = 10
#: Saving an edit waits for the statement that is being read, so each reads only so many.
_IDS_PER_READ = 1000

#: It pairs sentences of the project, given by id, with sentences of the file, given by place.
_Pairing = Pairing[Seen[int], Seen[int]]


class Update:
    """Finds the sentences of a file that an earlier import gave, and plans their changes."""

    def __init__(self, project: Project, path: Path, split: Split | None) -> None:
        self._project, self._path = project, path
        #: What the steps of this import record as their source.
        self.source = str(path.resolve())
        self._split = split
        #: A digest of each earlier sentence as last imported. The texts may be too many to hold.
        self._digests: dict[int, str] = {}
        #: The id of the sentence at each place of the file that the project has already.
        self._ids: dict[int, int] = {}
        self._unsure: set[int] = set()
        self._changes: list[tuple[int, Sentence]] = []
        self._missing: list[int] = []
        self.plan = ChangePlan()

    @property
    def known(self) -> int:
        return len(self._ids)

    @property
    def is_due(self) -> bool:
        return bool(self._changes)

    def find(self, read: Callable[[], Iterable[Sentence]]) -> None:
        """Go through the file once, if any earlier import might have given its sentences."""
        if not (earlier := self._earlier()):
            return
        hidden: dict[int, str] = {}
        new: dict[int, Seen[int]] = {}
        by_name: dict[str | None, list[int]] = defaultdict(list)
        for place, sentence in enumerate(read()):
            new[place] = Seen(
                place, sentence.comment("sent_id") or None, identity.letters_of(sentence)
            )
            by_name[new[place].name].append(place)
            if has_stand_ins(sentence):
                hidden[place] = texts.as_text(sentence)
        for source, old in earlier.items():
            names = {each.name for each in old}
            if not self._has_same_name(source):
                names.discard(None)
            places = sorted(
                p for name in names for p in by_name.get(name, ()) if p not in self._ids
            )
            pairing = Pairing(old, (new[place] for place in places))
            pairing.by_id_and_words()
            pair_hidden(
                pairing,
                lambda each: texts.as_sentence(self._bases([each.item])[each.item][0]),
                lambda each: texts.as_sentence(hidden[each.item]) if each.item in hidden else None,
            )
            self._claim(source, pairing)

    def _earlier(self) -> dict[str, list[Seen[int]]]:
        """Group the earlier sentences by source. This file comes first, then files of its name."""
        found = defaultdict(list)
        ((last,),) = self._project.query("SELECT coalesce(max(id), 0) FROM sentences")
        for first in range(1, last + 1, _IDS_PER_READ):
            wanted = {"split": self._split, "first": first, "last": first + _IDS_PER_READ - 1}
            origins = dict(self._project.query_list(_EARLIER, wanted))
            for id, (text, last_source) in self._bases(origins).items():
                self._digests[id] = digest_of(text.encode())
                source = self.source if last_source == self.source else origins[id]
                found[source].append(Seen(id, texts.name_in(text), texts.letters(text)))
        order = sorted(found, key=lambda each: (each != self.source, not self._has_same_name(each)))
        return {source: found[source] for source in order}

    def _bases(self, ids: Collection[int]) -> dict[int, tuple[str, str | None]]:
        """Give each sentence as it was last imported, with the source of any later import."""
        firsts = links.first_texts(self._project, ids)
        later = self._project.query(_REIMPORTED, (json.dumps(list(ids)),))
        found: dict[int, tuple[str, str | None]] = {id: (text, None) for id, text in firsts.items()}
        return found | {id: (text, source) for id, text, source in later}

    def _has_same_name(self, source: str) -> bool:
        return PurePath(source).name == self._path.name

    def _claim(self, source: str, pairing: _Pairing) -> None:
        """Take the pairs if the file is a version of that source, not just numbered like it."""
        same_words, is_one_source = len(pairing.pairs), pairing.is_one_source()
        pairing.by_id_and_edit()
        pairing.by_place()
        is_named = all(identity.names_its_source(new.name) for _, new in pairing.pairs)
        is_sure = is_named or self._has_same_name(source)
        if not is_one_source and not (is_named and source == self.source):
            return
        if not is_sure and same_words < min(len(pairing.pairs), _CONVINCING):
            return
        self._ids |= {new.item: old.item for old, new in pairing.pairs}
        if not is_sure:
            self._unsure.update(old.item for old, _ in pairing.pairs)
        if self._has_same_name(source):
            self._missing += [each.item for each in pairing.old]

    def claims(self, place: int, sentence: Sentence) -> bool:
        """Return whether the project already has the sentence that is at this place in the file.

        If it has, and the file's version has changed, note the change for `apply`.
        """
        if place not in self._ids:
            return False
        id, text = self._ids[place], texts.as_text(sentence)
        if digest_of(text.encode()) != self._digests[id]:
            self._changes.append((id, texts.as_sentence(text)))
        return True

    def apply(self, db: Connection, step: int) -> list[int]:
        """Plan and merge, as part of the import's step. Returns the ids that changed."""
        ids = [id for id, _ in self._changes]
        entries = {entry.id: entry for entry in self._project.entries(Filter(ids=ids))}
        own, bases = own_work(self._project, ids, for_import=True), self._bases(ids)
        for id, theirs in self._changes:
            if not (entry := entries.get(id)):
                continue
            base, text = texts.as_sentence(bases[id][0]), texts.as_text(theirs)
            merged, reason = judge(entry, base, theirs, own.get(id, OwnWork()))
            name = theirs.comment("sent_id")
            is_numbered = not identity.names_its_source(name)
            has_other_word = is_numbered and replaces_a_word(entry, base, theirs)
            if has_other_word or (id in self._unsure and _could_be_a_loss(entry, merged)):
                reason = Reason.UNSURE
            if reason is not None:
                conflict = Conflict(id, self._path.name, name, bases[id][0], text, reason=reason)
                self.plan.waiting.append(conflict)
                continue
            db.execute("DELETE FROM conflicts WHERE sentence = ? AND step NOT NULL", (id,))
            db.execute("INSERT INTO reimported VALUES (?, ?, ?)", (id, step, text))
            if merged != entry:
                self.plan.changed.append(merged)
        self.plan.apply(db, step, for_import=True)
        return self.plan.ids

    def commit(self, label: str) -> Change:
        """Run `apply` as an undoable step of its own. This serves a file with no new sentence."""
        with self._project.transaction() as db:
            step = journal.begin(
                db, label, is_import=True, author=self._project.author, source=self.source
            )
            changed = self.apply(db, step)
            journal.finish(db, step)
            return self._project.announce(Change(label, changed, structural=False))

    @property
    def notes(self) -> list[str]:
        waiting = self.plan.waiting
        left = self._project.ids(Filter(ids=self._missing))
        unchanged = self.known - len(self.plan.changed) - len(waiting)
        notes = remarks(
            ("In the project already, so not added again", unchanged),
            ("No longer in the file, but kept in the project", len(left)),
        )
        if waiting:
            names = ", ".join(conflict.title for conflict in waiting[:_MOST_NAMED])
            more = ", …" if len(waiting) > _MOST_NAMED else ""
            notes.append(
                f"Left as conflicts to settle ({names}{more}). {' '.join(by_reason(waiting))}"
            )
        return notes


def _could_be_a_loss(entry: Entry, merged: Entry) -> bool:
    """Return whether the change could lose anything. Giving a raw sentence a tree cannot."""
    old, new = entry.sentence, merged.sentence
    has_same_words = identity.letters_of(old) == identity.letters_of(new)
    if entry.status == Status.RAW and has_same_words and set(old.comments) <= set(new.comments):
        return False
    return merged != entry
