"""A folder's CoNLL-U files as blocks of bytes, so that what is not changed is not touched."""

import codecs
import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from workbench.errors import Fault, FileFaults
from workbench.files import cannot_be
from workbench.project.entry import Split
from workbench.project.exchange.sync.matching import as_sentence, as_text
from workbench.treebank import gold
from workbench.treebank.io import conllu, conllx
from workbench.treebank.sentence import COLUMNS, Sentence

_SET = re.compile(r"(?<![a-z])(train|dev|test|pool)(?:ing|elopment|set)?(?![a-z])", re.IGNORECASE)
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:_[^-]*)?-s?ud-")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#\s*global\.columns\s*=(.*)\n\s*)?")
_GAP = re.compile(rb"\n(?:[ \t\r]*\n)+")
_ROW = re.compile(rb"^[^#\s]", re.MULTILINE)
_SENT_ID = re.compile(rb"^#[ \t]*sent_id[ \t]*=(.*)", re.MULTILINE)


def set_named(file: str) -> Split | None:
    """The last set that a file's path names."""
    found = _SET.findall(file)
    return Split(found[-1].lower()) if found else None


def set_for(sentence: Sentence) -> Split:
    """In a file whose name gives none."""
    return Split.TRAIN if gold.usable(sentence, gold.Use.IMPORT) else Split.POOL


def sibling(file: str, split: Split) -> str:
    """The name that a file like this one would have in another set."""
    *_, last = _SET.finditer(file)
    return file[: last.start()] + split + file[last.end() :]


def language_named(file: str) -> str:
    """As in `ur_tweets-ud-train.conllu`."""
    found = _LANGUAGE.match(PurePosixPath(file).name)
    return found[1] if found else ""


def digest_of(data: bytes) -> str:
    """The same under any line endings."""
    return hashlib.sha1(data.replace(b"\r", b"").strip(), usedforsecurity=False).hexdigest()[:16]


@dataclass(frozen=True)
class Dispute:
    """A sentence on which git's two sides disagree. A side that lacks it has no text."""

    base: str
    left: str
    right: str


@dataclass(eq=False, slots=True)
class Block:
    """A sentence's bytes, with the blank lines after it."""

    source: "TreeFile"
    data: bytes
    digest: str
    dispute: Dispute | None = None
    #: The id of the project's sentence, once known.
    sentence: int | None = None

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def name(self) -> str | None:
        found = _SENT_ID.search(self.data)
        return (found[1].decode(errors="replace").strip() or None) if found else None

    @property
    def text(self) -> str:
        return (self.dispute.left or self.dispute.right) if self.dispute else as_text(self.read())

    def read(self) -> Sentence:
        try:
            lines = [line.rstrip("\r").removeprefix("\ufeff") for line in self.lines]
            return conllx.read_mark(as_sentence("\n".join(lines), self.source.columns))
        except (ValueError, FileFaults):
            raise self.source.faults(self) from None

    @property
    def lines(self) -> list[str]:
        return self.data.decode().split("\n")


class TreeFile:
    def __init__(self, folder: Path, name: str, data: bytes) -> None:
        self.path, self.name, self.split = folder / name, name, set_named(name)
        header = _HEADER.match(data)
        assert header
        self.header = header[0]
        self.columns = tuple((header[1] or b"").decode(errors="replace").upper().split()) or COLUMNS
        self.newline = "\r\n" if data[: data.find(b"\n")].endswith(b"\r") else "\n"
        self.blocks = [Block(self, part, digest_of(part)) for part in _parts(data, header.end())]
        #: Whether `blocks` differ from what is on the disk.
        self.changed = False
        #: What `stamp` gave when it was read.
        self.read_as: tuple[int, ...] | None = None

    def block(self, sentence: Sentence, old: Block | None = None) -> Block:
        """The sentence as this file would hold it. Lines that `old` has keep their bytes."""
        sentence = sentence.copy()
        sentence.set_comment(conllu.DECLARATION, None)
        kept = {line.rstrip(): line + "\n" for line in old.lines[:-1]} if old else {}
        lines = conllu.dump(sentence, self.columns).removesuffix("\n\n").split("\n")
        data = "".join(kept.get(line.rstrip(), line + self.newline) for line in lines).encode()
        if old and not old.dispute:
            ending = old.data[len(old.data.rstrip()) :]
            data = data.rstrip() + ending
        else:
            data += self.newline.encode()
        return Block(self, data, digest_of(data))

    def parts(self) -> Iterator[bytes]:
        yield self.header
        for block in self.blocks[:-1]:
            yield block.data
            # The last sentence of a file may have lacked its blank line.
            ended = block.data[len(block.data.rstrip()) :].count(b"\n")
            yield self.newline.encode() * (2 - ended)
        if self.blocks:
            yield self.blocks[-1].data

    def faults(self, block: Block) -> FileFaults:
        """What the usual reader says of the file, given a block that is not one sentence."""
        try:
            for _ in conllu.stream(self.path):
                pass
        except FileFaults as error:
            return error
        before = [each.data for each in self.blocks[: self.blocks.index(block)]]
        line = 1 + b"".join([self.header, *before]).count(b"\n")
        cause = "several sentences follow; put a blank line after each"
        return FileFaults([Fault(str(self.path), line, cause)])


def _parts(data: bytes, start: int) -> Iterator[bytes]:
    for gap in _GAP.finditer(data, start):
        # Comments with a blank line under them belong to the next sentence.
        if _ROW.search(part := data[start : gap.end()]):
            yield part
            start = gap.end()
    if data[start:].removeprefix(codecs.BOM_UTF8).strip():
        yield data[start:]


def stamp(path: Path) -> tuple[int, ...] | None:
    """Differs once the file has been written. None if there is no file."""
    with cannot_be("read", path):
        try:
            found = path.stat()
        except FileNotFoundError:
            return None
    return found.st_ino, found.st_size, found.st_mtime_ns
