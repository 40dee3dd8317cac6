"""A `Lineage` says which rows of an edited sentence came from which rows of the old one."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word


def node_rows(sentence: Sentence) -> list[tuple[str, Word]]:
    """Return the words and the empty nodes in their order, each with its ID."""
    return [(name, row) for name, row in conllu.rows_of(sentence) if "-" not in name]


@dataclass(frozen=True)
class Lineage:
    """Rows are words and empty nodes, and are known here by their places, counted from 0."""

    old: Sequence[Word]
    old_ids: Sequence[str]
    new: Sequence[Word]
    new_ids: Sequence[str]
    #: This has the old places of each new row. A merged word has two, of which the first gave its
    #: tags. The parts of a split word have the same one, and an inserted word has none.
    origins: Sequence[Sequence[int]]
    #: These old places are now in another sentence.
    elsewhere: Collection[int] = ()

    def heir(self, old: int) -> int | None:
        """Return the new row that has an old row's annotation, or None if it is not here."""
        return self._heirs.get(old)

    @cached_property
    def _heirs(self) -> dict[int, int]:
        return {old: new for new in reversed(range(len(self.new))) for old in self.origins[new]}

    def nearest(self, old: int) -> Word:
        """Return an old row's heir, or else the word that now stands where it stood."""
        for place in (*range(old, len(self.old)), *reversed(range(old))):
            heir = self.heir(place)
            if heir is not None and "." not in self.new_ids[heir]:
                return self.new[heir]
        return self.new[0]

    def covering(self, old: Iterable[int]) -> list[int]:
        """Return the new rows that these old ones became, and any inserted between two of them."""
        wanted = set(old)
        found: list[int] = []
        inserted: list[int] = []
        is_inside = False
        for new, origins in enumerate(self.origins):
            if not origins:
                inserted.append(new)
                continue
            was_inside, is_inside = is_inside, not wanted.isdisjoint(origins)
            if is_inside:
                found += [*inserted, new] if was_inside else [new]
            inserted = []
        return found

    def is_cut(self, old: Iterable[int]) -> bool:
        """Say whether any of these old rows went to another sentence."""
        return any(place in self.elsewhere for place in old)


def runs(places: Sequence[int]) -> list[list[int]]:
    """Divide places, which are in order, into stretches without a gap."""
    found: list[list[int]] = []
    for place in places:
        if found and found[-1][-1] == place - 1:
            found[-1].append(place)
        else:
            found.append([place])
    return found
