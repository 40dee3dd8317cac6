"""Three versions of a sentence in one numbering, so that their cells can be compared.

Either side may have deleted, inserted, split or joined words. The frame has the rows that both
sides' edits leave, and every HEAD and DEPS is rewritten in the frame's own IDs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from workbench.treebank.edits.values import deps_of, edges
from workbench.treebank.io import conllu
from workbench.treebank.lineup import Gap, Lineup
from workbench.treebank.sentence import ROOT, EmptyNode, MultiwordToken, Sentence, Word


class WordsDiffer(Exception):
    """The two sides' edits of the words cannot both hold."""


class _Key(NamedTuple):
    """Names a row in all versions: the base's places that it stands for, and which piece it is."""

    start: int
    stop: int
    #: 0 for a word of the base itself. The words of a gap are counted from 1.
    piece: int


class Cells(NamedTuple):
    """One version of a row: its ID in that version, and a copy in the frame's numbering."""

    id: str
    row: Word


@dataclass
class Slot:
    """One row in the base, in our version and in theirs. A version may lack it."""

    #: Its ID in the frame, or None if either side's edit took it away.
    id: str | None
    base: Cells | None
    ours: Cells | None
    theirs: Cells | None


class Frame:
    """A frame lines up the rows of three versions of a sentence, under one numbering.

    It raises `WordsDiffer` if both sides edited the same words, in different ways.
    """

    def __init__(self, base: Sentence, ours: Sentence, theirs: Sentence) -> None:
        lineups = Lineup(base, ours), Lineup(base, theirs)
        #: Whether we, and whether they, changed which words there are.
        self.reworded = bool(lineups[0].gaps), bool(lineups[1].gaps)
        base_keys = {name: _own_key(place) for place, (name, _) in enumerate(lineups[0].old)}
        keys = [base_keys, *map(_keys_of, lineups)]
        self._ids = _numbered(_merged_order(lineups), keys)
        self._heirs = _heirs(lineups[0]) | _heirs(lineups[1])
        #: The IDs in the frame of words that might be taken for one another.
        self.unsure = {self._id(_own_key(place)) for each in lineups for place in each.unsure}
        versions = [
            self._renumbered(sentence, own_keys)
            for sentence, own_keys in zip((base, ours, theirs), keys, strict=True)
        ]
        every_key = dict.fromkeys([*self._ids, *(key for rows in versions for key in rows)])
        self.slots = [
            Slot(self._slot_id(key, versions), *(rows.get(key) for rows in versions))
            for key in every_key
        ]

    def _id(self, key: _Key) -> str:
        """Return a word's merged ID. It is negative if the word is gone (see `is_dangling`)."""
        return self._ids.get(key) or self._ids.get(self._heirs.get(key, key), str(-1 - key.start))

    def _renumbered(self, sentence: Sentence, keys: Mapping[str, _Key]) -> dict[object, Cells]:
        """Return the sentence's rows by key, with their heads changed to the merged IDs.

        The key of a multiword token is the tuple of its words' keys.
        """
        ids = {name: self._id(key) for name, key in keys.items()} | {str(ROOT): str(ROOT)}
        found: dict[object, Cells] = {}
        for name, written in conllu.rows_of(sentence):
            row = written.copy()
            if any(self.reworded):
                row.head = None if row.head is None else int(ids[str(row.head)])
                moved = [(ids.get(head, head), relation) for head, relation in edges(row.deps)]
                if moved != edges(row.deps):
                    row.deps = deps_of(moved)
            if "-" in name:
                first, last = map(int, name.split("-"))
                found[tuple(keys[str(id)] for id in range(first, last + 1))] = Cells(name, row)
            else:
                found[keys[name]] = Cells(name, row)
        return found

    def _slot_id(self, key: object, versions: list[dict[object, Cells]]) -> str | None:
        if isinstance(key, _Key):
            return self._ids.get(key)
        assert isinstance(key, tuple)
        in_base, in_ours, in_theirs = (key in rows for rows in versions)
        if in_base and not (in_ours and in_theirs):
            return None
        ids = [int(self._ids.get(member, 0)) for member in key]
        if 0 in ids or ids[-1] - ids[0] != len(ids) - 1:
            raise WordsDiffer
        return f"{ids[0]}-{ids[-1]}"


def assembled(rows: Mapping[str, Word], like: Sentence) -> Sentence:
    """Build a sentence from these rows, with the comments and columns of the sentence `like`."""
    sentence = Sentence([], list(like.comments), columns=like.columns, line=like.line)
    for id, row in rows.items():
        if "-" in id:
            first, last = map(int, id.split("-"))
            sentence.multiword_tokens.append(MultiwordToken(first, last, row))
        elif "." in id:
            after, number = map(int, id.split("."))
            sentence.empty_nodes.append(EmptyNode(after, number, row))
        else:
            sentence.words.append(row)
    sentence.multiword_tokens.sort(key=lambda token: token.first)
    if any(one.last >= other.first for one, other in pairwise(sentence.multiword_tokens)):
        raise WordsDiffer
    return sentence


def is_dangling(row: Word) -> bool:
    """Return whether a row of a frame refers to a word that is gone."""
    return (row.head or 0) < 0 or any(head.startswith("-") for head, _ in edges(row.deps))


def _own_key(place: int) -> _Key:
    return _Key(place, place + 1, 0)


def _gap_keys(gap: Gap) -> list[_Key]:
    return [_Key(gap.old.start, gap.old.stop, piece) for piece in range(1, len(gap.new) + 1)]


def _keys_of(lineup: Lineup) -> dict[str, _Key]:
    """Return the key of each row of the edited version, by the row's ID."""
    keys = {new: _own_key(old) for old, new in lineup.places.items()}
    for gap in lineup.gaps:
        keys |= dict(zip(gap.new, _gap_keys(gap), strict=True))
    return {name: keys[place] for place, (name, _) in enumerate(lineup.new)}


def _merged_order(lineups: tuple[Lineup, Lineup]) -> list[_Key]:
    ours, theirs = lineups
    for one in ours.gaps:
        for other in theirs.gaps:
            if (one.old.start, one.old.stop) == (other.old.start, other.old.stop):
                if _spelt(ours, one) != _spelt(theirs, other):
                    raise WordsDiffer
            elif one.old.start < other.old.stop and other.old.start < one.old.stop:
                raise WordsDiffer
    kept = [_own_key(place) for place in ours.places if place in theirs.places]
    new = {key for gap in ours.gaps + theirs.gaps for key in _gap_keys(gap)}
    return sorted([*kept, *new])


def _spelt(lineup: Lineup, gap: Gap) -> list[tuple[bool, str]]:
    return [("." in lineup.new[place][0], lineup.new[place][1].form) for place in gap.new]


def _numbered(order: list[_Key], keys: list[dict[str, _Key]]) -> dict[_Key, str]:
    empty_nodes = {key for each in keys for name, key in each.items() if "." in name}
    ids, words, nodes = {}, 0, 0
    for key in order:
        if key in empty_nodes:
            nodes += 1
            ids[key] = f"{words}.{nodes}"
        else:
            words, nodes = words + 1, 0
            ids[key] = str(words)
    return ids


def _heirs(lineup: Lineup) -> dict[_Key, _Key]:
    """Map each word that was split or joined to the new word that takes over its dependents.

    That is the only one of the new words whose head lies outside them.
    """
    heirs: dict[_Key, _Key] = {}
    for gap in lineup.gaps:
        olds, news = [lineup.old[n] for n in gap.old], [lineup.new[n] for n in gap.new]
        if any("." in name for name, _ in olds + news) or _letters(olds) != _letters(news):
            continue
        inside = {name for name, _ in news}
        tops = [
            key
            for key, (_, row) in zip(_gap_keys(gap), news, strict=True)
            if str(row.head) not in inside
        ]
        if len(tops) == 1:
            heirs |= {_own_key(place): tops[0] for place in gap.old}
    return heirs


def _letters(nodes: list[tuple[str, Word]]) -> str:
    return "".join(row.form for _, row in nodes).replace(" ", "")
