"""Merging the two sides of a file sentence by sentence. Git compares lines; here, cells."""

from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from workbench.errors import FileFaults
from workbench.project.exchange.sync.files import Block, Dispute, TreeFile, digest_of
from workbench.project.exchange.sync.git import GitMerge, Repository
from workbench.project.exchange.sync.texts import as_sentence
from workbench.treebank.identity import Pairing
from workbench.treebank.merging import interleaved, merge


class ThreeWay(NamedTuple):
    """One sentence before a merge and on its two sides. A version may lack it."""

    base: Block | None
    left: Block | None
    right: Block | None


def version_of(file: TreeFile, repository: Repository, revision: str) -> list[Block] | None:
    """Return the file's blocks in that git revision, with the line endings that it has now."""
    data = repository.file(revision, file.name)
    if data is None:
        return None
    data = data.replace(b"\r\n", b"\n").replace(b"\n", file.newline.encode())
    return TreeFile(file.folder, file.name, data).blocks


def from_git(file: TreeFile, repository: Repository, merged: GitMerge) -> list[ThreeWay]:
    """Read a file's three versions from git. The list is empty unless both sides have the file."""
    left = version_of(file, repository, merged.left)
    right = version_of(file, repository, merged.right) if left is not None else None
    if left is None or right is None:
        return []
    return three_ways(version_of(file, repository, merged.base) or [], left, right)


def three_ways(
    base: Sequence[Block], left: Sequence[Block], right: Sequence[Block]
) -> list[ThreeWay]:
    """Return the base, left and right version of every sentence, in the merged file's order."""
    left_keys, right_keys = earlier_versions(base, left), earlier_versions(base, right)
    # Two sentences that were added under one id are one only if they have the same words.
    added = Pairing(
        (block for block in left if block not in left_keys),
        (block for block in right if block not in right_keys),
    )
    added.by_copy(lambda block: block.digest)
    added.by_id_and_words()
    right_keys |= {other: one for one, other in added.pairs}
    lefts = {left_keys.get(block, block): block for block in left}
    rights = {right_keys.get(block, block): block for block in right}
    in_base = set(base)
    found = [
        ThreeWay(key if key in in_base else None, lefts.get(key), rights.get(key))
        for key in interleaved(lefts, rights)
    ]
    return [each for _, run in groupby(found, _is_added) for each in _documents_last(list(run))]


def _is_added(versions: ThreeWay) -> bool:
    return versions.base is None and not (versions.left and versions.right)


def _documents_last(run: list[ThreeWay]) -> list[ThreeWay]:
    """Order what both sides added in one place, so that none falls into the other's document."""
    first = run[0].right
    if _is_added(run[0]) and first and b"newdoc" in first.data:
        return sorted(run, key=lambda each: each.left is None)
    return run


def earlier_versions(old: Sequence[Block], new: Sequence[Block]) -> dict[Block, Block]:
    """Map each new block to the old block of the same sentence, where there is one."""
    pairing = Pairing(old, new)
    pairing.by_copy(lambda block: block.digest)
    pairing.as_versions()
    return {after: before for before, after in pairing.pairs}


def merged_block(file: TreeFile, versions: ThreeWay) -> Block | None:
    """Merge one sentence. The result is None if it was deleted.

    A true conflict has a `dispute`, and git's markers in its bytes.
    """
    base, left, right = versions
    old, first, second = (block.digest if block else None for block in versions)
    if second in (old, first):
        return left and Block(file, left.data, left.digest)
    if first == old:
        return right and Block(file, right.data, right.digest)
    if left and right:
        before, ours, theirs = base.read() if base else None, left.read(), right.read()
        merged = merge(before, ours, theirs)
        left = file.block(merged.sentence, left)
        if not merged.clashes:
            return left
        right = file.block(merge(before, ours, theirs, merged.clashes).sentence, right)
    dispute = Dispute(*(block.text if block else "" for block in (base, left, right)))
    ours_lines, their_lines = (b.data.rstrip().splitlines() if b else [] for b in (left, right))
    if left and right:
        lines = [*_marked(ours_lines, their_lines), b""]
    else:
        lines = _hunk(*([*side, b""] if side else [] for side in (ours_lines, their_lines)))
    data = b"".join(line + file.newline.encode() for line in lines)
    digest = digest_of(b"\n".join([*ours_lines, b"=", *their_lines]))
    return Block(file, data, digest, dispute=dispute)


def follow_moves(files: Collection[TreeFile]) -> None:
    """Carry an edit, in place, to the file into which git's other side has moved its sentence.

    To git, that is a conflict between deleting the sentence and changing it.
    """
    blocks = [block for file in files for block in file.blocks]
    half_deleted = [b for b in blocks if b.dispute and not (b.dispute.left and b.dispute.right)]
    names = {block.name for block in half_deleted}
    if not half_deleted:
        return
    pairing = Pairing(half_deleted, (b for b in blocks if b.name in names and not b.dispute))
    pairing.by_id_and_words()
    pairing.by_id_and_edit()
    for edited, moved in pairing.pairs:
        assert edited.dispute
        file = moved.source
        if file is edited.source or moved.fault or not edited.dispute.base:
            continue
        merged = merge(as_sentence(edited.dispute.base), moved.read(), edited.read())
        if not merged.clashes:
            file.blocks[file.blocks.index(moved)] = file.block(merged.sentence, moved)
            edited.source.blocks.remove(edited)
            file.changed = edited.source.changed = True


def mend(suspects: Sequence[Block], versions: Sequence[ThreeWay]) -> None:
    """Say, in place, what was meant by each block that git made by merging lines.

    Git takes a line from each side without a conflict, even if one side has renumbered the words
    that the other's line refers to. A block that anybody has changed since is left alone.
    """
    by_lines = {lines_of(block): block for block in suspects}
    for each in versions:
        base, left, right = each
        if not (base and left and right and len({base.digest, left.digest, right.digest}) == 3):
            continue
        old, first, second = map(lines_of, (base, left, right))
        block = by_lines.get((first & second) | (first - old) | (second - old))
        if block is None or block.dispute or block.meant:
            continue
        try:
            merged = merged_block(block.source, each)
        except FileFaults:
            continue
        assert merged
        if merged.dispute:
            block.dispute = merged.dispute
        elif merged.text != block.written_text:
            block.meant = merged.text


def lines_of(block: Block) -> frozenset[bytes]:
    return frozenset(line.rstrip() for line in block.data.split(b"\n")) - {b""}


def _marked(left: list[bytes], right: list[bytes]) -> Iterator[bytes]:
    for kind, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        yield from left[a:b] if kind == "equal" else _hunk(left[a:b], right[c:d])


def _hunk(left: list[bytes], right: list[bytes]) -> list[bytes]:
    return [b"<<<<<<< ours", *left, b"=======", *right, b">>>>>>> theirs"]
