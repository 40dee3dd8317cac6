"""Files in which git has left conflict markers. Git compares lines; here cells are compared."""

import re
import subprocess
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path

from workbench.errors import Fault, FileFaults
from workbench.project.exchange.sync.files import Block, Dispute, TreeFile, digest_of
from workbench.project.exchange.sync.matching import Pairing, as_sentence
from workbench.treebank.merging import interleaved, merge

_HUNK = re.compile(
    rb"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n(.*?))?^={7}\r?\n(.*?)^>{7}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)
_LEFT, _BASE, _RIGHT = 1, 2, 3
_BOM = b"\xef\xbb\xbf"


def has_markers(data: bytes) -> bool:
    return data.startswith(b"<<<<<<<") or b"\n<<<<<<<" in data


def merged_file(folder: Path, name: str, data: bytes) -> TreeFile:
    """Both sides of the file in one. A sentence that truly conflicts has a `dispute`."""

    def side(group: int) -> TreeFile:
        text = _HUNK.sub(lambda hunk: hunk[group], data)
        return TreeFile(folder, name, _BOM * (_BOM in text) + text.replace(_BOM, b""))

    hunks = list(_HUNK.finditer(data))
    try:
        if hunks:
            left, right = side(_LEFT), side(_RIGHT)
            base = TreeFile(folder, name, _common_ancestor(folder / name))
            if not base.blocks and all(hunk[_BASE] is not None for hunk in hunks):
                base = side(_BASE)
            return _merged(base, left, right)
    except FileFaults:
        pass
    line = 1 + data.count(b"\n", 0, data.find(b"<<<<<<<"))
    cause = "git has marked a conflict here, and its sides are not sound CoNLL-U; repair it by hand"
    raise FileFaults([Fault(str(folder / name), line, cause)])


def _common_ancestor(path: Path) -> bytes:
    """What git holds of it during a merge. Nothing where there is no merge, or no git."""
    command = ["git", "-c", "core.fsmonitor=false", "cat-file", "blob", f":1:./{path.name}"]
    try:
        return subprocess.run(command, cwd=path.parent, capture_output=True, timeout=60).stdout
    except (OSError, subprocess.TimeoutExpired):
        return b""


def _paired(old: list[Block], new: list[Block], related: bool) -> dict[Block, Block]:
    """The old block of each new one. Unless `related`, a sent_id alone proves nothing."""
    pairing = Pairing(old, new)
    pairing.by(lambda each: each.digest)
    if related:
        pairing.as_versions()
    else:
        pairing.by_name_and_likeness()
    return {after: before for before, after in pairing.pairs}


def _merged(base: TreeFile, left: TreeFile, right: TreeFile) -> TreeFile:
    keys = _paired(base.blocks, left.blocks, True)
    other_keys = _paired(base.blocks, right.blocks, True)
    added = [block for block in left.blocks if block not in keys]
    other_keys |= _paired(added, [b for b in right.blocks if b not in other_keys], not base.blocks)
    lefts = {keys.get(block, block): block for block in left.blocks}
    rights = {other_keys.get(block, block): block for block in right.blocks}
    blocks = []
    for key in interleaved(lefts, rights):
        block = _one(left, key if key.source is base else None, lefts.get(key), rights.get(key))
        if block:
            block.source = left
            blocks.append(block)
    # Where git's markers stand at nothing but true conflicts, they stay as git wrote them.
    settled = {block.digest for block in blocks if not block.dispute}
    shared = {each.digest for each in left.blocks} & {each.digest for each in right.blocks}
    left.changed = settled != shared or len(settled) == len(blocks)
    left.changed |= not any(block.dispute for block in blocks)
    left.blocks = blocks
    return left


def _one(
    file: TreeFile, base: Block | None, left: Block | None, right: Block | None
) -> Block | None:
    old, first, second = (block.digest if block else None for block in (base, left, right))
    if second in (old, first):
        return left
    if first == old:
        return right
    texts = [block.text if block else "" for block in (base, left, right)]
    if left and right:
        before = as_sentence(texts[0]) if base else None
        ours, theirs = left.read(), right.read()
        merged = merge(before, ours, theirs)
        left = file.block(merged.sentence, left)
        if not merged.clashes:
            return left
        right = file.block(merge(before, ours, theirs, merged.clashes).sentence, right)
    sides = [block.data.rstrip().splitlines() if block else [] for block in (left, right)]
    newline = file.newline.encode()
    lines = _marked(*sides) if left and right else _hunk(*([*s, b""] if s else s for s in sides))
    data = b"".join(line + newline for line in lines) + newline * bool(left and right)
    digest = digest_of(b"\n".join([*sides[0], b"=", *sides[1]]))
    return Block(file, data, digest, Dispute(*texts))


def _marked(left: list[bytes], right: list[bytes]) -> Iterator[bytes]:
    for kind, a, b, c, d in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        yield from left[a:b] if kind == "equal" else _hunk(left[a:b], right[c:d])


def _hunk(left: list[bytes], right: list[bytes]) -> Iterator[bytes]:
    yield from (b"<<<<<<< ours", *left, b"=======", *right, b">>>>>>> theirs")
