"""Files in which git has left conflict markers.

The sentences that hold markers are merged again, from the three versions that git keeps. They
cannot be rebuilt from the markers, since the lines around those may have either side's numbering.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from workbench.errors import FileFaults
from workbench.project.exchange.sync import sides
from workbench.project.exchange.sync.files import Block, TreeFile, digest_of
from workbench.project.exchange.sync.git import INDEX, Repository
from workbench.project.exchange.sync.sides import ThreeWay
from workbench.treebank.merging import interleaved

_HUNK = re.compile(
    rb"^<{7}[^\n]*\n(?P<left>.*?)(?:^\|{7}[^\n]*\n(?P<base>.*?))?^={7,}\r?\n(?P<right>.*?)"
    rb"^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)
_MARKER = re.compile(rb"<{7}|\|{7}|={7}|>{7}")
_BLANK_LINES = re.compile(rb"^(?:[ \t\r]*\n)+", re.MULTILINE)
_ENDS_A_SENTENCE = re.compile(rb"(?:\A|\n)[ \t\r]*\n\Z")
_UNREADABLE = (
    "git has marked a conflict here, but no longer has the versions that it merged; "
    "repair the sentence by hand, or merge again"
)


class _Stretch(NamedTuple):
    """Whole sentences of a file. In a `marked` stretch, each holds a marker or lies between two."""

    data: bytes
    line: int
    marked: bool

    @property
    def lines(self) -> set[bytes]:
        found = (line.rstrip().removeprefix(codecs.BOM_UTF8) for line in self.data.split(b"\n"))
        return {line for line in found if line and not _MARKER.match(line)}


def has_markers(data: bytes) -> bool:
    return data.startswith(b"<<<<<<<") or b"\n<<<<<<<" in data


def marked_versions(data: bytes) -> tuple[bytes, bytes, bytes | None]:
    """Return the whole text as each side has it, and their base if the markers show it."""
    left, right = (_HUNK.sub(rb"\g<%b>" % name, data) for name in (b"left", b"right"))
    has_base = all(hunk["base"] is not None for hunk in _HUNK.finditer(data))
    return left, right, _HUNK.sub(rb"\g<base>", data) if has_base else None


def merged_file(folder: Path, name: str, data: bytes, repository: Repository) -> TreeFile:
    """Read a file that has markers, with its two sides merged sentence by sentence.

    A sentence that truly conflicts gets a `dispute`.
    """
    file = TreeFile(folder, name, data)
    stretches = list(_stretches(data[len(file.header) :], 1 + file.header.count(b"\n")))
    marked = {line for each in stretches if each.marked for line in each.lines}
    versions, merged, foreign = _from_git(file, repository, marked)
    blocks: list[Block] = []
    resolved: list[Block] = []
    for stretch in stretches:
        if not stretch.marked:
            blocks += file.blocks_in(stretch.data, stretch.line)
        elif stretch.lines & foreign:
            resolved += (found := _from_markers(file, stretch))
            blocks += found
    present = sides.earlier_versions(list(merged), blocks)
    missing = merged.keys() - present.values()
    wanted = {each for each in missing if _lies_among(versions[merged[each]], marked)}
    places = {present.get(block, block): block for block in blocks}
    order = interleaved(places, (each for each in merged if each in wanted or each in places))
    file.blocks = [places.get(each, each) for each in order]
    # If every marked sentence is a true conflict, the file need not be rewritten.
    is_open = [bool(block.dispute or block.cause) for block in (*wanted, *resolved)]
    file.changed = not (is_open and all(is_open))
    return file


def _from_git(
    file: TreeFile, repository: Repository, marked: set[bytes]
) -> tuple[list[ThreeWay], dict[Block, int], set[bytes]]:
    """Find the merge that left the `marked` lines, among those that git knows.

    Returns its sentences in three versions, each merged block with its index in that list, and
    the marked lines that no version has. Somebody has typed those since the merge.
    """
    best: tuple[list[ThreeWay], dict[Block, int], set[bytes]] = [], {}, marked
    for revisions in chain([INDEX], repository.merges(since=None)):
        versions = sides.from_git(file, repository, revisions)
        merged = {}
        for place, each in enumerate(versions):
            if block := _merged_or_faulty(file, each):
                merged[block] = place
        known = chain(merged, (block for each in versions for block in each if block))
        foreign = marked.difference(_lines_in(known))
        if len(foreign) < len(best[2]):
            best = versions, merged, foreign
        if not foreign or (versions and revisions == INDEX):
            break
    return best


def _merged_or_faulty(file: TreeFile, versions: ThreeWay) -> Block | None:
    try:
        return sides.merged_block(file, versions)
    except FileFaults as error:
        written = b"".join(block.data for block in versions[1:] if block)
        cause = f"a side of git's merge has a fault in this sentence: {error.faults[0].cause}"
        line = next(block.line for block in versions[1:] if block)
        return Block(file, written, digest_of(written), line, cause=cause)


def _lines_in(blocks: Iterable[Block]) -> Iterator[bytes]:
    distinct = {block.digest: block for block in blocks}
    return (line.rstrip() for block in distinct.values() for line in block.data.split(b"\n"))


def _lies_among(versions: ThreeWay, marked: set[bytes]) -> bool:
    """Return whether a third or more of a sentence's lines are in the marked part of the file.

    A sentence that git merged, but that is nowhere in the file, was deleted after the merge.
    """
    written = [sides.lines_of(block) for block in versions[1:] if block]
    return any(3 * len(lines & marked) >= len(lines) for lines in written)


def _from_markers(file: TreeFile, stretch: _Stretch) -> list[Block]:
    """Rebuild the two sides of a stretch from its markers, when git has no record of them.

    That is safe only if no word was renumbered. Otherwise the stretch is reported as a fault.
    """

    def side(name: str) -> list[Block]:
        return file.blocks_in(_HUNK.sub(lambda hunk: hunk[name], stretch.data), stretch.line)

    hunks = list(_HUNK.finditer(stretch.data))
    left, right = side("left"), side("right")
    if all(hunk["base"] is not None for hunk in hunks):
        versions = sides.three_ways(side("base"), left, right)
    else:
        twins = sides.earlier_versions(left, right)
        rights = {twins.get(block, block): block for block in right}
        versions = [
            ThreeWay(None, key if key in left else None, rights.get(key))
            for key in interleaved(left, rights)
        ]
    if hunks and all(map(_is_numbered_alike, versions)):
        return [block for each in versions if (block := sides.merged_block(file, each))]
    line = stretch.line + stretch.data.count(b"\n", 0, stretch.data.find(b"<<<<<<<"))
    return [Block(file, stretch.data, digest_of(stretch.data), line, cause=_UNREADABLE)]


def _is_numbered_alike(versions: ThreeWay) -> bool:
    blocks = [block for block in versions if block]
    if any(block.fault for block in blocks):
        return False
    return len({len(block.read().words) for block in blocks}) == 1


def _stretches(data: bytes, line: int) -> Iterator[_Stretch]:
    """Yield the text in pieces, cut before and after each run of sentences that hold markers."""
    start = 0
    for first, last in _marked_spans(data):
        for part, marked in ((data[start:first], False), (data[first:last], True)):
            yield _Stretch(part, line, marked)
            line += part.count(b"\n")
        start = last
    yield _Stretch(data[start:], line, has_markers(data[start:]))


def _marked_spans(data: bytes) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    hunks = list(_HUNK.finditer(data))
    for hunk, following in zip_longest(hunks, hunks[1:]):
        last_end = spans[-1][1] if spans else 0
        breaks = [gap.end() for gap in _BLANK_LINES.finditer(data, last_end, hunk.start())]
        start = breaks[-1] if breaks else last_end
        if spans and not breaks and not _ends_a_sentence(data, spans[-1]):
            start = spans.pop()[0]
        end, limit = hunk.end(), following.start() if following else len(data)
        gap = _BLANK_LINES.search(data, end, limit)
        if not _ends_a_sentence(data, (start, end)) or (gap and gap.start() == end):
            end = gap.end() if gap else limit
        spans.append((start, end))
    return spans


def _ends_a_sentence(data: bytes, span: tuple[int, int]) -> bool:
    """Return whether each of git's two versions of this span is empty or ends in a blank line."""
    text = data[span[0] : span[1]]
    for name in ("left", "right"):
        side = _HUNK.sub(rb"\g<%b>" % name.encode(), text)
        if side and not _ENDS_A_SENTENCE.search(side[-100:]):
            return False
    return True
