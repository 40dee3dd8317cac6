"""This module matches the sentences that a release's folder has already with the project's.

None of them is removed unless the user asks.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count, takewhile
from typing import Any, TypeVar

from workbench.project import metadata
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.release import sizes
from workbench.project.exchange.release.trees import ReleasedTree, is_made_up_id, is_usable_id
from workbench.project.project import Project
from workbench.treebank import documents, gold, identity
from workbench.treebank.identity import Seen
from workbench.treebank.sentence import Sentence

#: Such a function returns a sentence as it is to leave the project, for example anonymised.
Outward = Callable[[Sentence], Sentence]
_Item = TypeVar("_Item")


class HeldBecause(StrEnum):
    UNFINISHED = "not accepted in the project"
    SKIPPED = "skipped in the project"
    MISSING = "not in the project"


@dataclass(frozen=True)
class HeldSentence:
    """This is a published sentence of which the project has no accepted tree."""

    tree: ReleasedTree
    reason: HeldBecause

    @property
    def name(self) -> str:
        return self.tree.sentence.comment("sent_id") or f"line {self.tree.sentence.line}"

    @property
    def can_be_withdrawn(self) -> bool:
        """Say whether the user has let it go, by skipping or deleting it."""
        return self.reason != HeldBecause.UNFINISHED


@dataclass
class Gathered:
    #: The folder's trees come first, in its order, and then the new ones in the project's order.
    trees: list[ReleasedTree] = field(default_factory=list)
    held: list[HeldSentence] = field(default_factory=list)
    #: This counts the project's sentences that are neither accepted nor published.
    unfinished: int = 0


def _is_gold(entry: Entry) -> bool:
    is_accepted = entry.status == Status.ACCEPTED and entry.split in sizes.SETS
    return is_accepted and gold.usable(entry.sentence, gold.Use.SCORE, accepted=True) is not None


def gather(
    project: Project, published: Mapping[Split, Sequence[Sentence]], outward: Outward
) -> Gathered:
    """Return the `published` sentences as the project has them now, and its other gold trees."""
    entries = list(project.entries(Filter(sizes.SETS)))
    leaving = {entry.id: outward(entry.sentence) for entry in entries}
    folder = [
        ReleasedTree(
            tree,
            split,
            entry=None,
            published=tree,
            published_in=split,
            document=document if isinstance(document, str) else "",
        )
        for split, trees in published.items()
        for tree, document, _ in documents.placed(trees)
    ]
    _pair(project, folder, entries, leaving)
    taken = {tree.entry.id for tree in folder if tree.entry}
    spare = {place: entry for place, entry in enumerate(entries) if entry.id not in taken}
    places = {entry.id: place for place, entry in enumerate(entries)}
    missing = {place: tree for place, tree in enumerate(folder) if not tree.entry}
    found = Gathered()
    joined: set[ReleasedTree] = set()
    for place, tree in enumerate(folder):
        found.trees.append(tree)
        if tree in joined:
            continue
        if tree.entry is None:
            found.held.append(HeldSentence(tree, HeldBecause.MISSING))
            continue
        # A sentence that was split or merged changes only as a whole, so that no words are lost.
        parts = [tree.entry]
        if tree.entry.id in places:
            first, own = places[tree.entry.id] + 1, leaving[tree.entry.id]
            later = (leaving[spare[n].id] for n in takewhile(spare.__contains__, count(first)))
            parts += [spare.pop(first + n) for n in range(_completing(own, later, tree.sentence))]
            later = (missing[n].sentence for n in takewhile(missing.__contains__, count(place + 1)))
            merged = folder[place + 1 : place + 1 + _completing(tree.sentence, later, own)]
            joined.update(merged)
            for each in merged:
                each.is_withdrawn = _is_gold(tree.entry)
        if all(map(_is_gold, parts)):
            tree.sentence = leaving[tree.entry.id]
            found.trees += [
                ReleasedTree(leaving[part.id], tree.split, part, published_in=tree.split)
                for part in parts[1:]
            ]
        elif all(part.status == Status.SKIPPED for part in parts):
            found.held.append(HeldSentence(tree, HeldBecause.SKIPPED))
        else:
            found.held.append(HeldSentence(tree, HeldBecause.UNFINISHED))
    for held in found.held:
        if (hidden := outward(held.tree.sentence)) != held.tree.sentence:
            held.tree.sentence = hidden
    new = list(filter(_is_gold, spare.values()))
    found.trees += [ReleasedTree(leaving[entry.id], entry.split, entry) for entry in new]
    found.unfinished = len(spare) - len(new)
    credits = metadata.credits(project, [tree.entry.id for tree in found.trees if tree.entry])
    for tree in found.trees:
        if tree.entry:
            tree.document = credits[tree.entry.id].document
    return found


def _completing(first: Sentence, later: Iterable[Sentence], whole: Sentence) -> int:
    """Return how many `later` sentences must follow the `first` to make the `whole`, or 0."""
    rest = None
    for number, sentence in enumerate(later, 1):
        if rest is None:
            rest, letters = identity.letters_of(whole), identity.letters_of(first, sentence)
        else:
            letters = identity.letters_of(sentence)
        if not rest.startswith(letters):
            break
        rest = rest.removeprefix(letters)
        if not rest:
            return number
    return 0


def _pair(
    project: Project,
    folder: Sequence[ReleasedTree],
    entries: Sequence[Entry],
    leaving: Mapping[int, Sentence],
) -> None:
    """Give each tree of the folder its `entry`, where the project has that sentence."""
    if not folder:
        return
    left = _pair_with(folder, [(entry, leaving[entry.id]) for entry in entries])
    if left:
        # The folder may have been written without anonymising, and a tree may be in the pool now.
        taken = {tree.entry.id for tree in folder if tree.entry}
        others = [entry for entry in entries if entry.id not in taken]
        others += project.entries(Filter(Split.POOL))
        _pair_with(left, [(entry, entry.sentence) for entry in others])


def _pair_with(
    trees: Sequence[ReleasedTree], versions: Sequence[tuple[Entry, Sentence]]
) -> list[ReleasedTree]:
    """Give each tree its entry among these versions, and return the trees that found none."""
    own = [_seen_as(entry, sentence) for entry, sentence in versions]
    theirs = [_seen_as(tree, tree.sentence) for tree in trees]
    # An earlier release replaced the ids that UD would refuse, so those tell nothing.
    uses, published = Counter(each.name for each in own), Counter(each.name for each in theirs)
    replaced = {name for name in uses if not is_usable_id(name) or uses[name] > published[name] > 0}
    both: list[Seen[Any]] = [*own, *theirs]
    for each in both:
        if each.name in replaced or (each.name not in uses and is_made_up_id(each.name)):
            each.name = None
    pairing = identity.pair(theirs, own)
    for tree, entry in pairing.pairs:
        tree.item.entry = entry.item
    return [each.item for each in pairing.old]


def _seen_as(item: _Item, sentence: Sentence) -> Seen[_Item]:
    seen = identity.seen(sentence)
    return Seen(item, seen.name, seen.letters)
