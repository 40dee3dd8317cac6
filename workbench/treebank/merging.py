"""The three-way merge of one sentence, cell by cell and comment by comment."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TypeVar

from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, FIELDS, OPEN, ROOT, Author, Cell, Sentence, Word
from workbench.treebank.tree import tree_fault

K = TypeVar("K", bound=Hashable)
_FIELDS = (*FIELDS, "deps", "misc", "extra")
_COMMENT = "#"


@dataclass(frozen=True)
class Clash:
    """A cell to which the two sides gave different values."""

    #: A row's ID, "#" for a comment, or empty for the whole sentence.
    row: str
    column: str
    ours: str
    theirs: str

    @property
    def place(self) -> str:
        if self.row == _COMMENT:
            return f"the comment {self.column}"
        return f"{self.column} of word {self.row}" if self.row else self.column


@dataclass(frozen=True)
class Merged:
    #: At each clash it has our value, unless theirs was chosen.
    sentence: Sentence
    clashes: list[Clash]


def merge(
    base: Sentence | None, ours: Sentence, theirs: Sentence, chosen: Collection[Clash] = ()
) -> Merged:
    """Both sides' changes to `base`. Of the `chosen` clashes, theirs is taken.

    Our cells that a model or an edit guessed give way. With no base, only empty cells do.
    """
    framed = _in_one_frame(base, ours, theirs)
    if framed is None:
        clash = Clash("", "the words", " ".join(ours.forms), " ".join(theirs.forms))
        return Merged((theirs if clash in chosen else ours).copy(), [clash])
    old, merged, _ = framed
    clashes: list[Clash] = []
    arcs: list[tuple[Clash, Word, Word, Word]] = []
    rows = zip(*map(conllu.rows_of, framed), strict=True)
    for (name, was), (_, own), (_, other) in rows:
        if own.head != other.head:
            arcs.append((_clash(name, "head", own, other), own, own.copy(), other))
        for field in _FIELDS:
            before, mine, value = (getattr(row, field) for row in (was, own, other))
            if value in (before, mine):
                continue
            if mine != before and not _is_guess(own, field):
                clashes.append(_clash(name, field, own, other))
                if clashes[-1] not in chosen:
                    continue
            _take(own, other, field)
    sound = not (tree_fault(ours.heads) or tree_fault(theirs.heads))
    if sound and _is_broken(old, ours, theirs, merged):
        # Each side's heads make a tree, but not together: all that differ are in question.
        for clash, own, mine, other in arcs:
            clashes += [clash] * (clash not in clashes)
            own.head = mine.head
            if clash in chosen or _is_guess(mine, "head"):
                _take(own, other, "head")
    _merge_comments(base, ours, theirs, merged, clashes, chosen)
    return Merged(merged, clashes)


def _is_broken(old: Sentence, ours: Sentence, theirs: Sentence, merged: Sentence) -> bool:
    """Whether the heads make no tree, with every clash settled our way. Choices play no part."""
    if not len(ours.words) == len(theirs.words) == len(old.words):
        return tree_fault(merged.heads) is not None
    heads = [
        other.head if own.head == was.head or _is_guess(own, "head") else own.head
        for was, own, other in zip(old.words, ours.words, theirs.words, strict=True)
    ]
    return tree_fault(heads) is not None


def _is_guess(row: Word, field: str) -> bool:
    return field in FIELDS and row.authors[FIELDS.index(field)] in OPEN


def _take(row: Word, source: Word, field: str) -> None:
    setattr(row, field, getattr(source, field))
    if field in FIELDS:
        cell = Cell(FIELDS.index(field))
        row.credit([cell], Author(source.authors[cell]))


def _clash(name: str, field: str, own: Word, other: Word) -> Clash:
    def shown(row: Word) -> str:
        value = getattr(row, field)
        return " ".join(value) if field == "extra" else EMPTY if value is None else str(value)

    return Clash(name, field.upper(), shown(own), shown(other))


def _in_one_frame(
    base: Sentence | None, ours: Sentence, theirs: Sentence
) -> tuple[Sentence, Sentence, Sentence] | None:
    """The three with the same rows, ours as a copy. None if their words cannot be lined up."""
    if ours.extra_columns != theirs.extra_columns:
        return None
    ours_kept, theirs_kept = (bool(base and _has_rows_of(base, each)) for each in (ours, theirs))
    if base and ours_kept and theirs_kept:
        return base, ours.copy(), theirs
    if base and (ours_kept or theirs_kept):
        frame, edited = (theirs, ours) if ours_kept else (ours, theirs)
        old, moved = _carried(base, base, frame), _carried(base, edited, frame)
        if not (old and moved):
            return None
        return (old, moved, theirs) if ours_kept else (old, ours.copy(), moved)
    if not _has_rows_of(ours, theirs):
        return None
    blank = ours.copy()
    for _, row in conllu.rows_of(blank):
        for field in _FIELDS:
            setattr(row, field, getattr(Word(EMPTY), field))
    return blank, ours.copy(), theirs


def _places(before: Sentence, after: Sentence) -> dict[int, int]:
    """The new ID of the root and of each word that is still there."""
    runs = SequenceMatcher(None, before.forms, after.forms, autojunk=False).get_matching_blocks()
    return {ROOT: ROOT} | {a + n: b + n for a, b, size in runs for n in range(1, size + 1)}


def _has_rows_of(first: Sentence, second: Sentence) -> bool:
    """Whether they have the same rows, some perhaps respelt."""
    names = [[name for name, _ in conllu.rows_of(each)] for each in (first, second)]
    if names[0] != names[1]:
        return False
    same = sum(a == b for a, b in zip(first.forms, second.forms, strict=True))
    return same == len(first.words) or same >= len(_places(first, second)) - 1


def _carried(base: Sentence, edited: Sentence, frame: Sentence) -> Sentence | None:
    """`edited`, which has the rows of `base`, in those of `frame`. None if an edit has no place."""
    if _other_rows(base) != _other_rows(edited):
        return None
    places, carried = _places(base, frame), frame.copy()
    for id, (was, word) in enumerate(zip(base.words, edited.words, strict=True), 1):
        changed = {
            field
            for field in _FIELDS
            if getattr(was, field) != getattr(word, field) and not _is_guess(word, field)
        }
        has_head = word.head is None or word.head in places
        if "deps" in changed or (changed and id not in places):
            return None
        if "head" in changed and not has_head:
            return None
        if id in places:
            there = carried.words[places[id] - 1]
            carried.words[places[id] - 1] = row = word.copy()
            row.deps = there.deps
            if word.head is not None:
                row.head = places.get(word.head, there.head)
    return carried


def _other_rows(sentence: Sentence) -> list[list[object]]:
    rows = [each.row for each in sentence.multiword_tokens]
    rows += [each.row for each in sentence.empty_nodes]
    return [[getattr(row, field) for field in _FIELDS] for row in rows]


def _merge_comments(
    base: Sentence | None,
    ours: Sentence,
    theirs: Sentence,
    merged: Sentence,
    clashes: list[Clash],
    chosen: Collection[Clash],
) -> None:
    old, own, other = (_keyed(each.comments if each else ()) for each in (base, ours, theirs))
    lines = []
    for key in interleaved(other, own):
        before, mine, value = old.get(key), own.get(key), other.get(key)
        if mine == before:
            mine = value
        elif value not in (before, mine):
            if key[0] == "text" and all(each.text == each.spelled for each in (ours, theirs)):
                mine = f"# text = {merged.spelled}"
            else:
                values = [(line or "").partition("=")[2].strip() for line in (mine, value)]
                if values[0] != values[1]:
                    clashes.append(Clash(_COMMENT, key[0], *values))
                    mine = value if clashes[-1] in chosen else mine
        if mine is not None:
            lines.append(mine)
    merged.comments = lines


def _keyed(comments: Iterable[str]) -> dict[tuple[str, int], str]:
    """Each line by its key, or all its text, and by how many such came before."""
    seen: Counter[str] = Counter()
    keyed = {}
    for line in comments:
        key = line[1:].partition("=")[0].strip()
        keyed[key, seen[key]] = line
        seen[key] += 1
    return keyed


def interleaved(first: Collection[K], second: Iterable[K]) -> list[K]:
    """`first`, with each item that only `second` has after the one that it follows there."""
    known = set(first)
    after: dict[K | None, list[K]] = {}
    last = None
    for item in second:
        if item in known:
            last = item
        else:
            after.setdefault(last, []).append(item)
    return after.get(None, []) + [each for item in first for each in (item, *after.get(item, ()))]
