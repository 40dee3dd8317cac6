"""This module keeps documents and paragraphs whole when sentences are left out or dealt to sets.

A `newdoc` or `newpar` comment holds until the next, so it belongs to more than its own sentence. So
does a header such as `global.Entity`, which holds for the rest of its file.
"""

import random
import re
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from workbench.treebank import repeats
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Sentence

NEWDOC, NEWPAR = "# newdoc", "# newpar"
#: This item of MISC begins a paragraph inside a sentence.
INNER_PARAGRAPH = "NewPar=Yes"
_MARK = re.compile(r"#\s*new(doc|par)(?:\s+id\s*=(.*)|\s+([^\s=]+))?\s*")
#: `global.columns` is not matched, since whatever writes a file declares its columns afresh.
_HEADER = re.compile(r"#\s*(global\.(?!columns\b)[^\s=]+)\s*=.*")
_GLUED = "SpaceAfter=No"

_Set = TypeVar("_Set")


class Opening(NamedTuple):
    """An opening is a sentence's `newdoc` and `newpar` lines, each empty if it has none."""

    newdoc: str = ""
    newpar: str = ""
    #: This is true if a paragraph begins at one of the sentence's words.
    inner: bool = False
    #: These are the sentence's `global.` lines, joined by line breaks.
    headers: str = ""

    @classmethod
    def among(cls, comments: Sequence[str], inner: bool = False) -> "Opening":
        lines = {found[1]: line for line in comments if (found := _MARK.fullmatch(line))}
        return cls(lines.get("doc", ""), lines.get("par", ""), inner, _headers(comments))

    @property
    def name(self) -> str:
        """Return the id of the document that it begins, or "" if there is none."""
        found = _MARK.fullmatch(self.newdoc)
        return (found[2] or found[3] or "").strip() if found else ""

    def after(self, missed: "Opening") -> "Opening":
        """Return this opening together with what began at the sentences left out before it."""
        headers = self.headers
        if missed.headers:
            headers = _headers([*missed.headers.split("\n"), *headers.split("\n")])
        if self.newdoc:
            return Opening(self.newdoc, self.newpar, self.inner, headers)
        return Opening(missed.newdoc, self.newpar or missed.newpar, self.inner, headers)

    def left_out(self, missed: "Opening") -> "Opening":
        """Return what the next sentence must begin, if this one is left out too."""
        owed = self.after(missed)
        return Opening(owed.newdoc, NEWPAR, headers=owed.headers) if self.inner else owed


def _headers(comments: Iterable[str]) -> str:
    """Return the last `global.` line of each name, joined by line breaks."""
    lines = {found[1]: line for line in comments if (found := _HEADER.fullmatch(line))}
    return "\n".join(lines.values())


def begins_paragraph(sentence: Sentence) -> bool:
    opening = Opening.among(sentence.comments)
    return bool(opening.newdoc or opening.newpar)


def set_opening(sentence: Sentence, opening: Opening) -> None:
    """Replace, in place, the sentence's `newdoc`, `newpar` and `global.` lines."""
    comments, present = sentence.comments, Opening.among(sentence.comments)
    # The line that declares the columns must stay first.
    place = 1 if comments and conllu.DECLARATION in comments[0] else 0
    for old, new in (
        (present.newdoc, opening.newdoc),
        (present.headers, opening.headers),
        (present.newpar, opening.newpar),
    ):
        old_lines = old.split("\n") if old else []
        new_lines = new.split("\n") if new else []
        if old_lines:
            place = min(map(comments.index, old_lines))
        if old != new:
            for line in old_lines:
                comments.remove(line)
            comments[place:place] = new_lines
        place += len(new_lines)


def placed_like(sentence: Sentence, present: Sentence) -> Sentence:
    """Return a copy of `sentence` that begins the same document and paragraph as `present`."""
    placed = sentence.copy()
    set_opening(placed, Opening.among(present.comments))
    return placed


class Seam(NamedTuple):
    """A seam is the mending that a sentence needs because its neighbours have changed."""

    opening: Opening | None = None
    #: This is true if a paragraph now ends here, in which case UD forbids `SpaceAfter=No`.
    closes: bool = False

    def mend(self, sentence: Sentence) -> bool:
        """Change the sentence in place, and return whether there was anything to change."""
        if self.opening:
            set_opening(sentence, self.opening)
        last = sentence.tokens[-1]
        if glued := self.closes and not last.space_after:
            last.misc = "|".join(item for item in last.misc.split("|") if item != _GLUED) or EMPTY
        return glued or self.opening is not None


def seams(files: Iterable[Iterable[tuple[int, Opening]]], kept: Container[int]) -> dict[int, Seam]:
    """Return the seams, by id, when the `kept` sentences of these files are written as one.

    No document or paragraph runs on from one file into the next.
    """
    found: dict[int, Seam] = {}
    previous, in_force = None, Opening()
    for file in files:
        missed, apart = Opening(), True
        if in_force.newdoc:
            missed = Opening(NEWDOC)
        elif in_force.newpar:
            missed = Opening(newpar=NEWPAR)
        in_file = Opening()
        for id, own in file:
            in_file = own.after(in_file)
            if id not in kept:
                missed, apart = own.left_out(missed), True
                continue
            if apart:
                opening = own.after(missed)
                if opening != own:
                    found[id] = Seam(opening)
                if previous is not None and (opening.newdoc or opening.newpar):
                    found[previous] = found.get(previous, Seam())._replace(closes=True)
            previous, missed, apart, in_force = id, Opening(), False, in_file
    return found


def selected(sentences: Iterable[tuple[Sentence, bool]]) -> Iterator[Sentence]:
    """Give those of one file's sentences that come with True, with their seams mended in place."""
    previous, missed = None, None
    for sentence, kept in sentences:
        inner = any(INNER_PARAGRAPH in token.misc for token in sentence.tokens)
        own = Opening.among(sentence.comments, inner)
        if not kept:
            missed = own.left_out(missed or Opening())
            continue
        if missed is not None:
            set_opening(sentence, opening := own.after(missed))
            if previous:
                Seam(closes=bool(opening.newdoc or opening.newpar)).mend(previous)
        if previous:
            yield previous
        previous, missed = sentence, None
    if previous:
        yield previous


class Member(NamedTuple):
    """A member is what `deal` needs to know of a sentence."""

    #: This is equal for the sentences of one document, and None outside any. `paragraph` works in
    #: the same way.
    document: Hashable
    paragraph: Hashable
    keys: repeats.Keys
    size: int


def placed(sentences: Iterable[Sentence]) -> Iterator[tuple[Sentence, Hashable, Hashable]]:
    """Give each sentence of one file with its document and paragraph, as `Member` has them."""
    document: Hashable = None
    paragraph: Hashable = None
    for place, sentence in enumerate(sentences):
        opening = Opening.among(sentence.comments)
        if opening.newdoc:
            document, paragraph = opening.name or place, None
        if opening.newpar:
            paragraph = place
        yield sentence, document, paragraph


def members(
    sentences: Iterable[Sentence], size: Callable[[Sentence], int] = lambda _: 1
) -> list[Member]:
    """Return a `Member` for each sentence of one file, in order."""
    return [
        Member(document, paragraph, repeats.key_columns(sentence), size(sentence))
        for sentence, document, paragraph in placed(sentences)
    ]


def groups(every: Sequence[Member]) -> list[list[int]]:
    """Return the members' places, in groups that divide no document, paragraph or repeats."""
    # This is union-find, written out because loading networkx would take longer than most files do.
    leaders = list(range(len(every)))

    def leader(place: int) -> int:
        while leaders[place] != place:
            leaders[place] = leaders[leaders[place]]
            place = leaders[place]
        return place

    ties: dict[Hashable, list[int]] = {}
    for place, member in enumerate(every):
        if member.document is not None or member.paragraph is not None:
            tie = (member.document, member.paragraph if member.document is None else None)
            ties.setdefault(tie, []).append(place)
    for first, *others in (*ties.values(), *repeats.group_keys([each.keys for each in every])):
        for other in others:
            leaders[leader(other)] = leader(first)
    found: dict[int, list[int]] = {}
    for place in range(len(every)):
        found.setdefault(leader(place), []).append(place)
    return list(found.values())


def deal(
    every: Sequence[Member],
    goals: Mapping[_Set, int],
    rest: _Set,
    seed: int = 0,
) -> list[_Set] | None:
    """Choose a set for each member at random, so that each set has about the size in `goals`.

    Repeats stay together. So do documents, unless a set would then get under a quarter of its goal,
    or `rest` under half of what is left. Large documents are then dealt by paragraph, and if need
    be by sentence. The result is None if some set would be empty even so.
    """
    goals = {name: goal for name, goal in goals.items() if goal > 0}
    due = sum(each.size for each in every) - sum(goals.values())
    least = {name: goal / 4 for name, goal in goals.items()} | {rest: due / 2}
    every = list(every)
    for cut in ("document", "paragraph", None):
        grouped = groups(every)
        sizes = [sum(every[place].size for place in group) for group in grouped]
        names = _draw(sizes, goals, rest, seed)
        got = {
            name: sum(s for s, n in zip(sizes, names, strict=True) if n == name) for name in least
        }
        if cut is None or all(got[name] >= max(size, 1) for name, size in least.items()):
            break
        for group, size in zip(grouped, sizes, strict=True):
            if size <= min(goals.values(), default=size):
                continue
            for place in group:
                member = every[place]
                paragraph = member.paragraph if cut == "document" else None
                every[place] = member._replace(document=None, paragraph=paragraph)
    if not all(got.values()):
        return None
    dealt = {place: name for group, name in zip(grouped, names, strict=True) for place in group}
    return [dealt[place] for place in range(len(every))]


def _draw(sizes: Sequence[int], goals: Mapping[_Set, int], rest: _Set, seed: int) -> list[_Set]:
    """Choose a set for each group, passing over any that would take a set further from its goal."""
    order = list(range(len(sizes)))
    random.Random(seed).shuffle(order)
    names = [rest] * len(sizes)
    for name, goal in goals.items():
        wanted, passed = goal, list[int]()
        while order and wanted > 0 and len(order) + len(passed) > 1:
            group = order.pop()
            if sizes[group] <= 2 * wanted:
                names[group], wanted = name, wanted - sizes[group]
            else:
                passed.append(group)
        if passed and len(order) + len(passed) > 1 and wanted > goal / 2:
            smallest = min(passed, key=sizes.__getitem__)
            if wanted == goal or sizes[smallest] <= goal + wanted:
                passed.remove(smallest)
                names[smallest] = name
        order += reversed(passed)
    return names


def parted(every: Sequence[Member], sets: Sequence[Hashable]) -> int:
    """Count the documents that have sentences in more than one of the `sets`."""
    first: dict[Hashable, Hashable] = {}
    return len(
        {
            member.document
            for member, name in zip(every, sets, strict=True)
            if member.document is not None and first.setdefault(member.document, name) != name
        }
    )
