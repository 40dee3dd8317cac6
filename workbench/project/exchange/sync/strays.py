"""Copies that lie in a folder beside the files that they were made from."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from workbench.project.entry import Split
from workbench.project.exchange.sync.files import Block, TreeFile, language_named
from workbench.treebank import identity
from workbench.wording import counted

#: The four files that `git mergetool` writes beside the one being merged.
_MERGE_TOOL = re.compile(r"[._](?:BASE|LOCAL|REMOTE|BACKUP)[._]\d+\.\w+$")
_NAMED_AS_A_COPY = re.compile(
    r"conflict|(?<![a-z])(?:copy|kopie|copie|copia|backup|bak|old|orig)(?![a-z])|\(\d+\)", re.I
)
_ARC = re.compile(rb"^[0-9]+\t(?:[^\t]*\t){5}([0-9]+\t[^\t]*)", re.MULTILINE)
#: A file is a copy if this share of its sentences are in other files. The second share holds for a
#: file whose name already suggests a copy.
_SHARE, _SHARE_IF_NAMED = 0.8, 0.5


class Stray(NamedTuple):
    file: str
    #: The file that has most of the same sentences. Empty for the files of a merge tool.
    original: str = ""
    #: How many of its sentences no other file has in just this form.
    differing: int = 0

    @property
    def note(self) -> str:
        if not self.original:
            return f"Left out {self.file}, which git's merge tool made."
        note = f"Left out {self.file}, which repeats {self.original}."
        if self.differing:
            note += f" It differs in {counted(self.differing)}; to take those in, import it."
        return note


def is_merge_tools(name: str) -> bool:
    return _MERGE_TOOL.search(name) is not None


def find_strays(files: Mapping[str, TreeFile], synced: Collection[str] = ()) -> list[Stray]:
    """Find the files that only repeat others. A file that is `synced` already is never one."""
    strays: list[Stray] = []
    if len(files) < 2 or all(name in synced for name in files):
        return strays
    kept = _Kept()
    for name in sorted(files, key=lambda name: (name not in synced, _oddness(name))):
        file = files[name]
        stray = None if name in synced else kept.repeated_by(file, files)
        if stray:
            strays.append(stray)
        else:
            kept.add(file)
    return strays


def repeated_sentences(files: Mapping[str, TreeFile], new: Collection[Block]) -> list[Block]:
    """Return the `new` blocks whose id, words and arcs are in another file too.

    Files that are numbered alike may well share a sentence. There it counts as repeated only if
    the other is in the pool, since an unchecked tree would otherwise come in again as gold.
    """
    if len(files) < 2 or not new:
        return []
    fresh, names = set(new), {block.name for block in new}
    blocks = [block for file in files.values() for block in file.blocks if block.name in names]
    ranks = {name: (file.split == Split.POOL, _oddness(name)) for name, file in files.items()}
    blocks.sort(key=lambda block: (block in fresh, ranks[block.file]))
    counts = Counter(block.name for block in blocks)
    first: dict[tuple[object, ...], Block] = {}
    found = []
    for block in (block for block in blocks if counts[block.name] > 1):
        original = first.setdefault((block.name, block.letters, *_arcs(block)), block)
        is_telling = identity.names_its_source(block.name) or original.source.split == Split.POOL
        if block in fresh and block.file != original.file and is_telling and not block.dispute:
            found.append(block)
    return found


def _arcs(block: Block) -> list[bytes]:
    return _ARC.findall(block.data)


def _oddness(name: str) -> tuple[bool, bool, int, int, str]:
    """Return a sort key by which a file that is named like a copy comes after its original."""
    depth = len(PurePosixPath(name).parts)
    return bool(_NAMED_AS_A_COPY.search(name)), not language_named(name), depth, len(name), name


class _Kept:
    """The sentences of the files that belong to the treebank."""

    def __init__(self) -> None:
        self._by_digest: dict[str, Block] = {}
        self._by_name: dict[str | None, list[Block]] = defaultdict(list)
        #: For the ids that have been asked for, the sentence of each wording.
        self._by_wording: dict[str | None, dict[str, Block]] = {}

    def add(self, file: TreeFile) -> None:
        for block in file.blocks:
            self._by_digest.setdefault(block.digest, block)
            self._by_name[block.name].append(block)

    def repeated_by(self, file: TreeFile, files: Mapping[str, TreeFile]) -> Stray | None:
        originals = [original for block in file.blocks if (original := self._original(block))]
        if not originals:
            return None
        name, shared = Counter(block.file for block in originals).most_common(1)[0]
        if _NAMED_AS_A_COPY.search(file.name):
            # A copy may also hold more than its original now does.
            share = max(len(originals) / len(file.blocks), shared / len(files[name].blocks))
            is_copy = share >= _SHARE_IF_NAMED
        else:
            is_copy = len(originals) >= _SHARE * len(file.blocks)
        differing = sum(block.digest not in self._by_digest for block in file.blocks)
        return Stray(file.name, name, differing) if is_copy else None

    def _original(self, block: Block) -> Block | None:
        if same := self._by_digest.get(block.digest):
            return same
        name = block.name
        wordings = self._by_wording.setdefault(name, {})
        for each in self._by_name.pop(name, ()):
            wordings.setdefault(each.letters, each)
        original = wordings.get(block.letters) if wordings else None
        # A finished tree is no copy of the raw sentence that it was made from.
        if original is None or (_arcs(block) and not _arcs(original)):
            return None
        if not identity.names_its_source(name) and _speakers_differ(block, original):
            return None
        return original


def _speakers_differ(one: Block, other: Block) -> bool:
    """Return whether two blocks name different speakers, who may both have said the same words."""
    first, second = ({line for line in b.lines if "speaker" in line[:12]} for b in (one, other))
    return first != second
