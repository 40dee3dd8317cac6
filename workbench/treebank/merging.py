"""The three-way merge of one sentence: by cell, by item of MISC, and by comment."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from workbench.treebank.edits.values import items, joined
from workbench.treebank.frame import Cells, Frame, Slot, WordsDiffer, assembled, is_dangling
from workbench.treebank.salvage import salvaged
from workbench.treebank.sentence import EMPTY, FIELDS, OPEN, Author, Cell, Sentence, Word
from workbench.treebank.spans import NUMBERED_ITEMS
from workbench.treebank.tree import tree_fault

K = TypeVar("K", bound=Hashable)
#: A row's ID and a column's name, as a `Clash` has them.
Place = tuple[str, str]
#: A line of comment or an item of MISC is known by its key and by how many such came before it.
_Keyed = dict[tuple[str, int], str]

#: What stands for the row's ID in the place of a comment.
COMMENT = "#"
#: The column of the clash in which one whole sentence has to be chosen.
WORDS = "the words"
_WHOLE_FIELDS = (*FIELDS, "deps", "extra")
_NUMBERED_ITEMS = [f"MISC {key}" for key in NUMBERED_ITEMS]


@dataclass(frozen=True)
class Clash:
    """A cell to which the two sides gave different values."""

    #: A row's ID in our version, "#" for a comment, or empty for the whole sentence.
    row: str
    column: str
    ours: str
    theirs: str

    @property
    def place(self) -> str:
        if self.row == COMMENT:
            return f"the comment {self.column}"
        return f"{self.column} of word {self.row}" if self.row else self.column


@dataclass(frozen=True)
class Merged:
    #: At each clash it has our value, unless theirs was chosen.
    sentence: Sentence
    clashes: list[Clash]


class CellChanges(NamedTuple):
    """What an edit did to a sentence."""

    #: The new ID of each row that is still there.
    ids: dict[str, str]
    #: The cells and comments that have another value, or are new, under their new IDs.
    places: set[Place]
    #: The forms of the words that were deleted, split or joined.
    lost_forms: set[str]


def merge(
    base: Sentence | None,
    ours: Sentence,
    theirs: Sentence,
    chosen: Collection[Clash] = (),
    held: Collection[Place] = (),
) -> Merged:
    """Both sides' changes to `base`. Of the `chosen` clashes, theirs is taken.

    Our cells that a model or an edit guessed give way. With no base, only empty cells do.
    Our `held` cells never give way: changing one is a clash even if `base` has our value.
    """
    try:
        return _Merge(base, ours, theirs, chosen, held).result()
    except WordsDiffer:
        return choose_words(base, ours, theirs, chosen, held)


def choose_words(
    base: Sentence | None,
    ours: Sentence,
    theirs: Sentence,
    chosen: Collection[Clash] = (),
    held: Collection[Place] = (),
) -> Merged:
    """Merge with one clash, over whose words to keep. The other side's unrelated edits are kept."""
    clash = Clash("", WORDS, *differing_words(ours, theirs))
    kept, other = (theirs, ours) if clash in chosen else (ours, theirs)
    if base is None or ours.extra_columns != theirs.extra_columns:
        return Merged(kept.copy(), [clash])
    fixed = held if kept is ours else ()
    merged = salvaged(base, kept, other, fixed)
    old, own, new = map(_keyed_comments, (base, kept, other))
    merged.comments = []
    for key in interleaved(own, new):
        is_free = own.get(key) == old.get(key) and (COMMENT, key[0]) not in fixed
        if line := (new if is_free and key[0] != "text" else own).get(key):
            merged.comments.append(line)
    return Merged(merged, [clash])


def differing_words(ours: Sentence, theirs: Sentence) -> tuple[str, str]:
    """Return each side's text where the two differ, with a word of context at either end."""
    places = differing_places(ours, theirs)
    shown = []
    for sentence, ids in zip((ours, theirs), places, strict=True):
        first, last = min(ids, default=1), max(ids, default=len(sentence.words))
        words = list(sentence.forms[max(first - 2, 0) : last + 1])
        if first > 2:
            words.insert(0, "…")
        if last + 1 < len(sentence.words):
            words.append("…")
        shown.append(" ".join(words))
    return shown[0], shown[1]


def differing_places(ours: Sentence, theirs: Sentence) -> tuple[set[int], set[int]]:
    """On each side, the IDs of the words that the other lacks, or of those around a deletion."""
    own: set[int] = set()
    other: set[int] = set()
    matcher = SequenceMatcher(None, ours.forms, theirs.forms, autojunk=False)
    for kind, a, b, c, d in matcher.get_opcodes():
        if kind != "equal":
            own.update(range(a + 1, b + 1) or (max(a, 1), min(a + 1, len(ours.words))))
            other.update(range(c + 1, d + 1) or (max(c, 1), min(c + 1, len(theirs.words))))
    return own, other


def cell_changes(before: Sentence, after: Sentence) -> CellChanges:
    """Find what changed between two versions of a sentence.

    A head that only has another number, because words came or went, has not changed.
    """
    found = CellChanges({}, set(), set())
    for slot in Frame(before, before, after).slots:
        if slot.base and slot.theirs:
            found.ids[slot.base.id] = slot.theirs.id
        if slot.theirs:
            was = slot.base.row if slot.base else Word(EMPTY)
            found.places.update((slot.theirs.id, name) for name in _changed(was, slot.theirs.row))
        elif slot.base and "-" not in slot.base.id:
            found.lost_forms.add(slot.base.row.form)
    old, new = _keyed_comments(before), _keyed_comments(after)
    found.places.update((COMMENT, key[0]) for key in old | new if old.get(key) != new.get(key))
    return found


class _Merge:
    """This merges our version of a sentence with theirs, cell by cell.

    It raises `WordsDiffer` if that cannot be done, so that one whole version has to be chosen.
    """

    def __init__(
        self,
        base: Sentence | None,
        ours: Sentence,
        theirs: Sentence,
        chosen: Collection[Clash],
        held: Collection[Place],
    ) -> None:
        if ours.extra_columns != theirs.extra_columns:
            raise WordsDiffer
        self._base, self._ours, self._theirs = base, ours, theirs
        self._chosen, self._held = chosen, held
        self._frame = Frame(base or ours, ours, theirs)
        self._clashes: list[Clash] = []
        if base is None:
            self._forget_base()

    def _forget_base(self) -> None:
        for slot in self._frame.slots:
            if not (slot.ours and slot.theirs):
                raise WordsDiffer
            slot.base = None

    def result(self) -> Merged:
        rows = {}
        for slot in self._frame.slots:
            self._check_edits_have_a_place(slot)
            if slot.id:
                rows[slot.id] = self._merged_row(slot)
        if any(map(is_dangling, rows.values())):
            raise WordsDiffer
        merged = assembled(rows, self._ours)
        if not merged.words:
            raise WordsDiffer
        if not (tree_fault(self._ours.heads) or tree_fault(self._theirs.heads)):
            self._keep_a_tree(rows)
        merged.comments = self._merged_comments(merged)
        return Merged(merged, self._clashes)

    def _check_edits_have_a_place(self, slot: Slot) -> None:
        """Raise `WordsDiffer` if one side edited a word that cannot be traced on the other side."""
        if not slot.base:
            return
        we_reworded, they_reworded = self._frame.reworded
        unsure = self._frame.unsure
        for side, other_reworded in ((slot.ours, they_reworded), (slot.theirs, we_reworded)):
            if not side:
                continue
            changed = _changed(slot.base.row, side.row)
            if side is slot.ours:
                changed = {name for name in changed if not _is_guess(side.row, name.lower())}
            if changed and slot.id is None:
                raise WordsDiffer
            if other_reworded and (
                (changed and slot.id in unsure)
                or ("HEAD" in changed and str(side.row.head) in unsure)
                or changed.intersection(_NUMBERED_ITEMS)
            ):
                raise WordsDiffer
        if slot.ours and slot.id is None and any(id == slot.ours.id for id, _ in self._held):
            raise WordsDiffer

    def _merged_row(self, slot: Slot) -> Word:
        if not (slot.ours and slot.theirs):
            only = slot.ours or slot.theirs
            assert only
            return only.row
        was = slot.base.row if slot.base else Word(EMPTY)
        own, other = slot.ours.row, slot.theirs.row
        merged = own.copy()
        for field in _WHOLE_FIELDS:
            before, mine, value = (getattr(row, field) for row in (was, own, other))
            if _is_guess(own, field) and is_dangling(own) and field == "head":
                _take(merged, other, field)
            elif value not in (before, mine):
                is_ours = mine != before and not _is_guess(own, field)
                if self._gives_way(_clash(slot.ours, slot.theirs, field), is_ours):
                    _take(merged, other, field)
        if other.misc not in (was.misc, own.misc):
            merged.misc = self._merged_misc(slot.ours.id, was.misc, own.misc, other.misc)
        return merged

    def _gives_way(self, clash: Clash, is_ours: bool) -> bool:
        """Return whether to take their new value, and record a clash if the user must be asked.

        `is_ours` says that we changed the cell too.
        """
        if not (is_ours or (clash.row, clash.column) in self._held):
            return True
        self._clashes.append(clash)
        return clash in self._chosen

    def _merged_misc(self, id: str, base: str, ours: str, theirs: str) -> str:
        old, own, other = map(_keyed_items, (base, ours, theirs))
        kept = []
        for key in interleaved(other, own):
            before, mine, value = old.get(key), own.get(key), other.get(key)
            if value not in (before, mine):
                clash = Clash(id, _misc_column(key[0]), _value(mine), _value(value))
                if self._gives_way(clash, is_ours=mine != before):
                    mine = value
            if mine is not None:
                kept.append(mine)
        return joined(kept)

    def _keep_a_tree(self, rows: dict[str, Word]) -> None:
        """If each side's heads make a tree, but not together, all that differ are in question."""
        words = [slot for slot in self._frame.slots if slot.id and slot.id.isdecimal()]
        # The test settles every clash our way, so that the clashes do not depend on the choices.
        heads = [self._head_without_choices(slot) for slot in words]
        if any(self._frame.reworded):
            if any((head or 0) < 0 for head in heads) or tree_fault(heads):
                raise WordsDiffer
        elif tree_fault(heads):
            for slot in words:
                assert slot.id and slot.ours and slot.theirs
                if slot.ours.row.head != slot.theirs.row.head:
                    clash = _clash(slot.ours, slot.theirs, "head")
                    if clash not in self._clashes:
                        self._clashes.append(clash)
                    is_taken = clash in self._chosen or _is_guess(slot.ours.row, "head")
                    _take(rows[slot.id], (slot.theirs if is_taken else slot.ours).row, "head")

    def _head_without_choices(self, slot: Slot) -> int | None:
        if slot.ours and slot.theirs:
            own, before = slot.ours.row, slot.base.row.head if slot.base else None
            is_free = own.head == before and (slot.ours.id, "HEAD") not in self._held
            if _is_guess(own, "head") and is_dangling(own):
                return slot.theirs.row.head
            if slot.theirs.row.head != before and (is_free or _is_guess(own, "head")):
                return slot.theirs.row.head
        only = slot.ours or slot.theirs
        assert only
        return only.row.head

    def _merged_comments(self, merged: Sentence) -> list[str]:
        old, own, other = map(_keyed_comments, (self._base, self._ours, self._theirs))
        lines = []
        for key in interleaved(other, own):
            before, mine, value = old.get(key), own.get(key), other.get(key)
            if key[0] == "text" and mine and value and self._texts_follow_the_words():
                mine = _text_line(merged, [value, mine] if mine == before else [mine, value])
            elif value not in (before, mine):
                clash = Clash(COMMENT, key[0], _value(mine), _value(value))
                if mine and value and clash.ours == clash.theirs:
                    mine = value if mine == before else mine  # They differ in spacing alone.
                elif self._gives_way(clash, is_ours=mine != before):
                    mine = value
            if mine is not None:
                lines.append(mine)
        return lines

    def _texts_follow_the_words(self) -> bool:
        sides = (self._ours, self._theirs)
        return all(each.text.split() == each.spelled.split() for each in sides)


def _text_line(merged: Sentence, lines: list[str]) -> str:
    """Return the first of these `# text` lines that spells the merged words, or else a new one."""
    fitting = (line for line in lines if _value(line).split() == merged.spelled.split())
    return next(fitting, f"# text = {merged.spelled}")


def _changed(before: Word, after: Word) -> set[str]:
    """Return the names of the columns that differ. Each item of MISC is a column."""
    names = {
        field.upper() for field in _WHOLE_FIELDS if getattr(before, field) != getattr(after, field)
    }
    if before.misc != after.misc:
        old, new = _keyed_items(before.misc), _keyed_items(after.misc)
        names |= {_misc_column(key[0]) for key in old | new if old.get(key) != new.get(key)}
    return names


def _is_guess(row: Word, field: str) -> bool:
    return field in FIELDS and row.authors[FIELDS.index(field)] in OPEN


def _take(row: Word, source: Word, field: str) -> None:
    setattr(row, field, getattr(source, field))
    if field in FIELDS:
        cell = Cell(FIELDS.index(field))
        row.credit([cell], Author(source.authors[cell]))


def _clash(ours: Cells, theirs: Cells, field: str) -> Clash:
    def shown(row: Word) -> str:
        value = getattr(row, field)
        if field == "extra":
            return " ".join(value)
        return EMPTY if value is None else str(value)

    return Clash(ours.id, field.upper(), shown(ours.row), shown(theirs.row))


def _misc_column(key: str) -> str:
    return f"MISC {key}".strip()


def _value(line: str | None) -> str:
    """Return what follows the `=` of a comment or a MISC item, or all of it if it has no `=`."""
    whole, equals, value = (line or "").partition("=")
    return (value if equals else whole.removeprefix(COMMENT)).strip()


def _keyed_comments(sentence: Sentence | None) -> _Keyed:
    """Return the comments by key. The key of a comment with no `=` is its whole text."""
    lines = sentence.comments if sentence else []
    return _keyed((line[1:].partition("=")[0].strip(), line) for line in lines)


def _keyed_items(misc: str) -> _Keyed:
    return _keyed((item.partition("=")[0] if "=" in item else "", item) for item in items(misc))


def _keyed(lines: Iterable[tuple[str, str]]) -> _Keyed:
    seen: Counter[str] = Counter()
    keyed = {}
    for key, line in lines:
        keyed[key, seen[key]] = line
        seen[key] += 1
    return keyed


def interleaved(first: Collection[K], second: Iterable[K]) -> list[K]:
    """Merge two orderings into one, which keeps the order of `first`.

    An item that only `second` has goes after the item that it follows there. So [a, c] and [a, b]
    give [a, b, c].
    """
    known = set(first)
    after: dict[K | None, list[K]] = {}
    last = None
    for item in second:
        if item in known:
            last = item
        else:
            after.setdefault(last, []).append(item)
    return after.get(None, []) + [each for item in first for each in (item, *after.get(item, ()))]
