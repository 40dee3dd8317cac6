"""These functions find what is in the bin, which has no table and is read from the versions."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from workbench.errors import WorkbenchError
from workbench.project.db import journal, names
from workbench.project.db.journal import StepKind
from workbench.project.db.rows import Stored
from workbench.project.entry import Entry, Status
from workbench.project.project import Project
from workbench.treebank.documents import Opening
from workbench.treebank.sentence import EMPTY, FIELDS, Author
from workbench.treebank.text.direction import isolate
from workbench.wording import counted

#: Every version that erasing has changed begins with this line.
ERASED = "# workbench_erased\n"

_TEXT = re.compile(r"^# text = (.*)", re.MULTILINE)
_MOST_NAMED = 4
# This condition holds for a step that puts another tree in the place of one, as opposed to editing
# it.
_REPLACES = f"""(is_import OR source != ''
    OR kind IN ('{StepKind.FROM_COLLEAGUE}', '{StepKind.PUT_BACK}'))"""
_STANDS = "state IN ('done', 'settled')"
# This gives every version of each sentence that has been removed or replaced, or has undone work.
_VERSIONS = f"""WITH concerned(id) AS (
        SELECT sentence FROM versions CROSS JOIN steps ON steps.id = step
        WHERE previous NOT NULL AND {_STANDS} AND (removed OR {_REPLACES})
        UNION {journal.WITH_UNDONE_WORK})
    SELECT json_group_array(json_array(id, sentence, step, previous, removed, text_key)) FROM (
        SELECT versions.* FROM concerned CROSS JOIN versions ON sentence = concerned.id
        ORDER BY versions.id)"""
_STEPS = f"""SELECT json_group_array(json_array(
        id, label, time, author, source, kind, is_import, {_STANDS}, {_REPLACES}))
    FROM steps WHERE id IN (SELECT value FROM json_each(?))"""
# This gives the first version of each sentence with one of these wordings. Such a sentence may be
# an item of the bin that was imported again.
_ARRIVALS = f"""SELECT json_group_array(json_array(versions.id, step, versions.text_key))
    FROM versions CROSS JOIN steps ON steps.id = step
    WHERE previous IS NULL AND versions.text_key IN (SELECT value FROM json_each(?))
        AND ({_STANDS} OR sentence IN ({journal.WITH_UNDONE_WORK}))"""
_NOTES = """SELECT json_group_array(json_array(sentence, note)) FROM versions WHERE note != ''"""


class Fate(StrEnum):
    DELETED = "deleted"
    REPLACED = "replaced"
    #: This is accepted work that was undone, or that was lost when a plain file was read again.
    UNDONE = "undone"


class StepRow(NamedTuple):
    id: int
    label: str
    time: float
    author: str
    source: str
    kind: str
    is_import: bool
    stands: bool
    replaces: bool

    @property
    def cause(self) -> str:
        """Say who made the change, or which file or folder it came from."""
        if self.source == journal.FOLDER:
            return "the folder"
        if self.source:
            return PurePath(self.source).name
        return f"{self.label}, by {self.author}" if self.author else self.label


@dataclass(frozen=True)
class Binned:
    """An item of the bin is a state of a sentence that the corpus no longer has."""

    #: This is the id of the version that holds it.
    number: int
    fate: Fate
    stored: Stored
    #: This is the step that took it away, or for undone work the step that made it.
    step: StepRow

    @property
    def name(self) -> str:
        """Return the item's name in commands, where a bare number could be taken for a sent_id."""
        return f"bin-{self.number}"

    @property
    def sentence_id(self) -> int:
        return self.stored.id

    @cached_property
    def entry(self) -> Entry:
        return self.stored.entry()

    @property
    def sent_id(self) -> str:
        return names.names_in(self.stored.text).sent_id or ""

    @property
    def text(self) -> str:
        """Return the sentence's text, without keeping its parsed tree in memory as `entry` does."""
        found = _TEXT.search(self.stored.text)
        return found[1] if found else self.stored.entry().sentence.text

    def differences(self, present: Entry) -> str:
        """Say in a few words what putting it back would change in the `present` sentence."""
        old, new = self.entry.sentence, present.sentence
        found = ["the words"]
        if old.forms == new.forms:
            found = [
                f"{column.upper()} of {isolate(word.form)} to {_shown(getattr(word, column))}"
                for word, other in zip(old.words, new.words, strict=True)
                for column in (*FIELDS, "deps", "misc")
                if getattr(word, column) != getattr(other, column)
            ]
        if len(found) > _MOST_NAMED:
            found[_MOST_NAMED:] = [counted(len(found) - _MOST_NAMED, "more cell")]
        if old.comments != new.comments:
            found.append("the comments")
        if self.entry.status != present.status:
            found.append(f"the status to {self.entry.status}")
        return ", ".join(found) or "the note"

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.step.time).astimezone()

    @property
    def cause(self) -> str:
        return self.step.cause


class _Link(NamedTuple):
    """A link is one version in a sentence's history."""

    id: int
    previous: int | None
    removed: bool
    step: StepRow
    stored: Stored


def _shown(cell: str | int | None) -> str:
    """Return a cell as CoNLL-U writes it."""
    return EMPTY if cell is None else isolate(str(cell))


def contents(project: Project) -> list[Binned]:
    """Return what was removed or replaced and has not come back, the latest first."""
    listed = project.query_list(_VERSIONS)
    steps = steps_by_id(project, {step for _, _, step, *_ in listed})
    histories: dict[int, list[_Link]] = defaultdict(list)
    keys = {}
    for row, stored in zip(listed, project.fetch([row[0] for row in listed]), strict=True):
        id, sentence, step, previous, removed, text_key = row
        keys[id] = text_key
        histories[sentence].append(_Link(id, previous, removed, steps[step], stored))
    merges = {step for (step,) in project.query(journal.MERGES)}
    found = [item for history in histories.values() for item in _items(history, merges)]
    found = _not_come_again(project, found, keys)
    return sorted(found, key=lambda item: (-item.step.id, item.sentence_id, -item.number))


def steps_by_id(project: Project, ids: Collection[int]) -> dict[int, StepRow]:
    return {row[0]: StepRow(*row) for row in project.query_list(_STEPS, (json.dumps(list(ids)),))}


def state_of(stored: Stored) -> tuple[str, str]:
    """Return a version's status and text, without its `newdoc` and `newpar` lines.

    Those lines move when a neighbour is removed, which does not make it a different tree.
    """
    text = stored.text
    if "newdoc" in text or "newpar" in text:
        lines = text.split("\n")
        opening = Opening.among(lines)
        marks = {opening.newdoc, opening.newpar} - {""}
        text = "\n".join(line for line in lines if line not in marks)
    return stored.status, text


def _items(history: Sequence[_Link], merges: set[int]) -> Iterator[Binned]:
    """Give the items of the bin that come from one sentence's history.

    The history is read backwards, so a state that the sentence later had again is not listed twice.
    """
    by_id = {link.id: link for link in history}
    standing = [link for link in history if link.step.stands]
    # This maps each state that has been passed, and so came later, to the notes that it had.
    held: dict[tuple[str, str], set[str]] = defaultdict(set)
    for link in reversed(standing):
        if not link.removed:
            held[state_of(link.stored)].add(link.stored.note)
        old = by_id.get(link.previous or 0)
        if not old or old.removed or old.stored.text.startswith(ERASED):
            continue
        notes = held.get(state_of(old.stored), set())
        if notes and (not old.stored.note or old.stored.note in notes):
            continue
        if not link.removed:
            if link.step.replaces and _is_loss(old.stored, link):
                yield Binned(old.id, Fate.REPLACED, old.stored, link.step)
        elif link.step.id not in merges and (link is standing[-1] or _is_work(old.stored)):
            yield Binned(old.id, Fate.DELETED, old.stored, link.step)
    yield from _undone(history, set(held), merges)


def _undone(
    history: Sequence[_Link], held: set[tuple[str, str]], merges: set[int]
) -> Iterator[Binned]:
    """Give the last tree of each stretch of undone work, unless another was accepted since."""
    by_id = {link.id: link for link in history}
    outdated: set[int | None] = set()
    for link in reversed(history):
        step, stored, old = link.step, link.stored, by_id.get(link.previous or 0)
        if link.removed and step.id in merges:
            outdated.add(link.previous)
        if link.removed or step.is_import or stored.status != Status.ACCEPTED:
            continue
        state = state_of(stored)
        if old and state_of(old.stored) == state and old.step.stands:
            continue
        if step.stands:
            if not step.replaces:
                return
            continue
        if not (link.id in outdated or state in held or stored.text.startswith(ERASED)):
            held.add(state)
            yield Binned(link.id, Fate.UNDONE, stored, step)
        outdated.add(link.previous)


def _is_work(stored: Stored) -> bool:
    """Say whether a person put anything into this version: acceptance, a note or a cell."""
    if stored.status == Status.ACCEPTED or stored.note:
        return True
    authors = json.loads(stored.provenance)["authors"] if stored.provenance else ""
    return Author.PERSON in authors


def _is_loss(old: Stored, new: _Link) -> bool:
    """Say whether the new version lacks anything worth keeping from the old one.

    A version that only gained a comment has lost nothing.
    """
    if not (_is_work(old) or new.step.kind == StepKind.PUT_BACK):
        return False
    status, text = state_of(old)
    left_gold = status == Status.ACCEPTED and new.stored.status != Status.ACCEPTED
    lost_note = old.note not in new.stored.note
    lost_line = not set(text.split("\n")) <= set(new.stored.text.split("\n"))
    return left_gold or lost_note or lost_line or _rows(text) != _rows(new.stored.text)


def _rows(text: str) -> int:
    return sum(not line.startswith("#") for line in text.split("\n"))


def _not_come_again(
    project: Project, items: list[Binned], keys: dict[int, int | None]
) -> list[Binned]:
    """Return the items, except those that have since been imported again as new sentences."""
    earliest: dict[int | None, int] = {}
    for item in items:
        key = keys[item.number]
        earliest[key] = min(earliest.get(key, item.step.id), item.step.id)
    arrivals = project.query_list(_ARRIVALS, (json.dumps(list(earliest)),)) if items else []
    later = [(version, step) for version, step, key in arrivals if step >= earliest[key]]
    if not later:
        return items
    notes = defaultdict(list)
    for sentence, note in project.query_list(_NOTES):
        notes[sentence].append(note)
    latest: dict[tuple[str, ...], tuple[int, int]] = {}
    for (_, step), stored in zip(later, project.fetch([each for each, _ in later]), strict=True):
        for note in ("", *notes[stored.id]):
            state = (*state_of(stored), note)
            latest[state] = max(latest.get(state, (0, 0)), (step, stored.id))

    def has_come_again(item: Binned) -> bool:
        step, sentence = latest.get((*state_of(item.stored), item.stored.note), (0, 0))
        return step >= item.step.id and sentence > item.sentence_id

    return [item for item in items if not has_come_again(item)]


def named(items: list[Binned], names: list[str]) -> list[Binned]:
    """Return the items with these names or sent_ids, or all of them if no name is given."""
    if not names:
        return items
    by_number = {item.name: [item] for item in items}
    by_sent_id: dict[str, list[Binned]] = {}
    for item in items:
        by_sent_id.setdefault(item.sent_id, []).append(item)
    chosen: dict[int, Binned] = {}
    for name in names:
        found = by_number.get(name) or by_sent_id.get(name)
        if not found:
            raise WorkbenchError(f"The bin has no item {name}. `workbench bin` lists its items.")
        chosen |= {item.number: item for item in found}
    return list(chosen.values())


def item_as_json(item: Binned) -> dict[str, Any]:
    return {
        "item": item.name,
        "fate": item.fate,
        "time": item.time.isoformat(timespec="seconds"),
        "step": item.step.label,
        "author": item.step.author,
        "source": item.step.source,
        "sentence": item.sentence_id,
        "sent_id": item.sent_id,
        "set": item.stored.split,
        "status": item.stored.status,
        "note": item.stored.note,
        "text": item.text,
        "conllu": item.stored.text,
    }
