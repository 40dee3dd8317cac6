"""Keeping one side's other edits, when the two sides' words cannot be merged."""

from collections.abc import Collection

from workbench.treebank.edits.enhanced import is_enhanced, move_arc
from workbench.treebank.edits.values import SPACING, set_misc
from workbench.treebank.lineup import Lineup
from workbench.treebank.provenance import copy_cells
from workbench.treebank.sentence import ARC, FIELDS, OPEN, ROOT, TAGS, Cell, Sentence, Word, pairs
from workbench.treebank.spans import NUMBERED_ITEMS
from workbench.treebank.tree import tree_fault


def salvaged(
    base: Sentence, kept: Sentence, other: Sentence, held: Collection[tuple[str, str]] = ()
) -> Sentence:
    """Return `kept`, with those of `other`'s edits to `base` that concern words that both have.

    A cell that `kept` has changed too, or that is `held` (by its ID and column), stays as it is.
    """
    result = kept.copy()
    in_kept, in_other = _ids(base, kept), _ids(base, other)
    from_other = {new: old for old, new in in_other.items()}
    for id in sorted(in_kept.keys() & in_other.keys() - {ROOT}):
        was, theirs = base.words[id - 1], other.words[in_other[id] - 1]
        word = result.words[in_kept[id] - 1]
        fixed = {column for row, column in held if row == str(in_kept[id])}
        for cell in TAGS:
            if _may_take(cell, was, word, theirs) and cell.name not in fixed:
                copy_cells(theirs, word, [cell])
        _take_misc(was, word, theirs, fixed)
        # An arc is taken only if its old and its new head are words that both sides have.
        old_head, new_head = was.head, from_other.get(-1 if theirs.head is None else theirs.head)
        is_placed = old_head in in_other and old_head in in_kept and new_head in in_kept
        if not is_placed or fixed & {"HEAD", "DEPREL"} or theirs.authors[Cell.HEAD] in OPEN:
            continue
        assert old_head is not None and new_head is not None
        is_free = (word.head, word.deprel) == (in_kept[old_head], was.deprel)
        heads = result.heads
        heads[in_kept[id] - 1] = in_kept[new_head]
        if (
            is_free
            and (new_head, theirs.deprel) != (old_head, was.deprel)
            and not tree_fault(heads)
        ):
            move_arc(word, in_kept[new_head], theirs.deprel, is_enhanced(result))
            word.authors = word.authors[: -len(ARC)] + theirs.authors[-len(ARC) :]
    return result


def _ids(base: Sentence, edited: Sentence) -> dict[int, int]:
    """Map old IDs to new ones, for the root and each word of `base` that is surely still there."""
    lineup = Lineup(base, edited)
    sure = lineup.places.keys() - lineup.unsure - set(lineup.replaced)
    names = ((lineup.old[old][0], lineup.new[lineup.places[old]][0]) for old in sure)
    return {ROOT: ROOT} | {int(old): int(new) for old, new in names if "." not in old}


def _may_take(cell: Cell, was: Word, word: Word, theirs: Word) -> bool:
    before, own, value = (getattr(row, FIELDS[cell]) for row in (was, word, theirs))
    is_free = own == before or word.authors[cell] in OPEN
    return is_free and value != before and theirs.authors[cell] not in OPEN


def _take_misc(was: Word, word: Word, theirs: Word, fixed: Collection[str]) -> None:
    """Spacing and references follow from the other side's words, so they are left behind."""
    before, own, new = (pairs(row.misc) for row in (was, word, theirs))
    for key in before | new:
        is_free = own.get(key) == before.get(key) and f"MISC {key}" not in fixed
        if is_free and new.get(key) != before.get(key) and key not in (*SPACING, *NUMBERED_ITEMS):
            set_misc(word, key, new.get(key))
