"""This module works out what to erase of each sentence, and what that leaves of its text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from sqlite3 import Connection
from typing import NamedTuple

from workbench.project.binning.listing import ERASED, Binned, state_of
from workbench.project.db import journal, rows
from workbench.project.db.rows import Row, Stored
from workbench.treebank.io.conllu import DECLARATION
from workbench.treebank.sentence import COLUMNS, EMPTY

#: This mark takes the place of a word that was erased.
BLOT = "■"
#: These columns hold nothing of the text.
_ANNOTATION = ("UPOS", "XPOS", "FEATS", "HEAD", "DEPREL")
_DECLARATION = re.compile(rf"#\s*{re.escape(DECLARATION)}\s*=(.*)")
_ROW_ID = re.compile(r"^[0-9][^\t]*", re.MULTILINE)
_BLANK_ROW = "\t".join(["", BLOT, *[EMPTY] * 8]) + "\n"
_VERSIONS = f"""SELECT id, step, previous IS NULL, sentence, split, status, flagged, note, checked,
    provenance, columns, {rows.TEXT} FROM versions ORDER BY id"""

#: A fragment is a column's name with a cell's value, or "#" with a comment, or "note" with a note.
Fragment = tuple[str, str]


class Written(NamedTuple):
    """This is a row of `versions`, with its wording in `letters`."""

    id: int
    step: int
    is_first: bool
    stored: Stored
    letters: str


def histories(db: Connection) -> dict[int, list[Written]]:
    """Return each sentence's versions, oldest first."""
    found = defaultdict(list)
    for id, step, is_first, *values in db.execute(_VERSIONS):
        stored = Stored(*values)
        found[stored.id].append(Written(id, step, is_first, stored, stored.letters))
    return found


def _lines(text: str, columns: Sequence[str]) -> Iterator[tuple[str, list[Fragment] | None]]:
    """Give each line with its fragments, or with None if it is empty or names the columns."""
    for line in text.split("\n"):
        if declared := _DECLARATION.match(line):
            columns = declared[1].split()
        if declared or not line:
            yield line, None
        elif line.startswith("#"):
            yield line, [("#", line)]
        else:
            yield line, list(zip(columns, line.split("\t"), strict=False))


def fragments(text: str, columns: Sequence[str] = COLUMNS) -> set[Fragment]:
    """Return the cells and comments of a text that may tell what was said, or by whom."""
    return {
        (name, value)
        for _, cells in _lines(text, columns)
        for name, value in cells or ()
        if name != "ID" and name not in _ANNOTATION and value != EMPTY
    }


def _fragments_of(versions: Iterable[Stored]) -> frozenset[Fragment]:
    found: set[Fragment] = set()
    for each in versions:
        found |= fragments(each.text, each.columns)
        if each.note:
            found.add(("note", each.note))
    return frozenset(found)


def tree_in(text: str) -> str:
    """Return a CoNLL-U text without its comments."""
    return "\n".join(line for line in text.split("\n") if not line.startswith("#"))


@dataclass(frozen=True)
class Redaction:
    """A redaction lists the states of one sentence that are `erased`, and those `staying`.

    A state stays if the corpus or the bin will still have it. A fragment is destroyed only if no
    staying state has it too.
    """

    erased: Sequence[Stored]
    staying: Sequence[Stored]
    #: These are all the wordings that the sentence has had, by which it is recognised in backups.
    wordings: frozenset[str]
    #: This is its present version, or None if it is not in the corpus.
    present: Row | None = None

    @cached_property
    def kept(self) -> frozenset[Fragment]:
        return _fragments_of(self.staying)

    @cached_property
    def secrets(self) -> frozenset[Fragment]:
        return _fragments_of(self.erased) - self.kept

    @property
    def loses_words(self) -> bool:
        return not self.staying or any(name == "FORM" for name, _ in self.secrets)

    def reveals_words(self, text: str) -> bool:
        """Say whether a text of this sentence has words that are to be erased."""
        return not self.staying or any(name == "FORM" for name, _ in fragments(text) & self.secrets)

    def is_erased_tree(self, text: str) -> bool:
        return not self.staying or tree_in(text) in [tree_in(each.text) for each in self.erased]

    def touches(self, version: Stored) -> bool:
        """Say whether erasing must change this version."""
        if not self.staying:
            return True
        if version.note and ("note", version.note) in self.secrets:
            return True
        if state_of(version) in map(state_of, self.staying):
            return False
        return self.is_erased_tree(version.text) or not self.secrets.isdisjoint(
            fragments(version.text, version.columns)
        )

    def blotted(self, text: str, columns: Sequence[str] = COLUMNS, *, bare: bool = False) -> str:
        """Return the text with a blot for each erased word, and if `bare` with no annotation."""
        if bare and not self.staying and columns == COLUMNS and DECLARATION not in text:
            # This is by far the most usual case, and one pattern does it many times faster.
            return "".join([f"{id}{_BLANK_ROW}" for id in _ROW_ID.findall(text)]) + "\n"

        def left_of(name: str, value: str) -> str:
            if name in _ANNOTATION or name == "DEPS":
                return EMPTY if bare or name == "DEPS" else value
            if name == "ID" or (name, value) in self.kept:
                return value
            return BLOT if name == "FORM" else EMPTY

        lines = []
        for line, cells in _lines(text, columns):
            if cells is None or (cells[0] in self.kept and line.startswith("#")):
                lines.append(line)
            elif not line.startswith("#"):
                lines.append("\t".join(left_of(name, value) for name, value in cells))
        return "\n".join(lines)

    def cleaned(self, text: str) -> str:
        """Return a copy that is kept outside `versions`, with as little taken out as possible."""
        if self.reveals_words(text):
            return self.blotted(text)
        return "\n".join(line for line in text.split("\n") if ("#", line) not in self.secrets)


class Redactions:
    """This holds the redactions that erase `items`, where `held` is everything in the bin."""

    def __init__(self, db: Connection, items: Sequence[Binned], held: Sequence[Binned]) -> None:
        self._histories = every = histories(db)
        present = dict(db.execute("SELECT id, version FROM corpus"))
        numbers = {item.number for item in items}
        survivors = {*present.values(), *(item.number for item in held)} - numbers
        staying = {
            id: [each for each in history if each.id in survivors] for id, history in every.items()
        }
        order = [id for (id,) in db.execute("SELECT id FROM sentences ORDER BY anchor, rank")]
        places = {id: place for place, id in enumerate(order)}
        erased: dict[int, list[Stored]] = defaultdict(list)
        for item in items:
            for id in self._family(order, places[item.sentence_id]):
                erased[id].append(item.stored)
        # A sentence that is in neither the project nor the bin may be an earlier copy of one.
        worded = {item.stored.letters: item.stored for item in items}
        for id, history in every.items():
            if not staying[id]:
                erased[id] += [worded[each.letters] for each in history if each.letters in worded]
        self.by_id = {
            id: Redaction(
                erased=states,
                staying=[each.stored for each in staying[id]],
                wordings=frozenset(
                    each.letters for each in every[id] if not is_erased(each.stored)
                ),
                present=journal.row_of(db, present[id]) if id in present else None,
            )
            for id, states in erased.items()
            if states
        }
        alive = {each.letters for id in every if staying[id] for each in every[id]}
        #: This finds the redaction for a text that is stored without its sentence's id. It leaves
        #: out a wording that another sentence still has.
        self.by_wording = {
            wording: redaction
            for redaction in self.by_id.values()
            for wording in redaction.wordings
            if redaction.staying or wording not in alive
        }
        wordings = {each.letters for versions in staying.values() for each in versions}
        #: This counts the erased sentences whose wording another sentence keeps.
        self.twins = len(
            {
                item.sentence_id
                for item in items
                if not staying[item.sentence_id] and item.stored.letters in wordings
            }
        )

    def of(self, id: int, wordings: Iterable[str]) -> Redaction | None:
        """Return the redaction for a sentence with this id and these wordings, if it has one.

        The id alone is not enough, since a backup of another copy may use it for another sentence.
        """
        own = self.by_id.get(id)
        found = None
        for wording in wordings:
            if own and wording in own.wordings:
                return own
            if (other := self.by_wording.get(wording)) and not other.staying:
                found = other
        return found

    def _family(self, order: Sequence[int], place: int) -> list[int]:
        """Return a sentence's id, with those of the neighbours it was split from or joined with."""
        family = [order[place]]
        for direction in (-1, 1):
            near = place + direction
            while 0 <= near < len(order):
                history = self._histories[order[near]]
                if any(_are_kin(history, self._histories[id]) for id in family):
                    family.append(order[near])
                elif abs(near - place) > len(family) + _STRANGERS_BETWEEN:
                    break
                near += direction
        return family


#: This many unrelated sentences, mostly deleted ones, may lie between the parts of a split one.
_STRANGERS_BETWEEN = 3


def _are_kin(one: Sequence[Written], other: Sequence[Written]) -> bool:
    """Say whether one step changed both sentences, and either once held all the other's words."""
    firsts = {each.step: each.is_first for each in one}
    if not any(each.step in firsts and not (each.is_first and firsts[each.step]) for each in other):
        return False
    ours, theirs = ({each.letters for each in history} for history in (one, other))
    return any(
        len(whole) > 1
        and any(part in longer and part != longer for longer in whole for part in parts)
        for whole, parts in ((ours, theirs), (theirs, ours))
    )


def is_erased(version: Stored) -> bool:
    return version.text.startswith(ERASED)
