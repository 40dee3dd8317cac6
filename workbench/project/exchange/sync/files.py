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
from workbench.project.exchange.sync.texts import as_sentence, as_text
from workbench.treebank import identity
from workbench.treebank.io import conllu, conllx
from workbench.treebank.sentence import COLUMNS, EMPTY, Sentence

#: A block gets this in place of a sentence's id if it stays in its file but is never taken in.
LEFT_OUT = 0

_SET = re.compile(r"(?<![a-z])(train|dev|test|pool)(?:ing|elopment|set)?(?![a-z])", re.IGNORECASE)
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:_[^-]*)?-s?ud-")
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:#\s*global\.columns\s*=(.*)\n\s*)?")
_GAP = re.compile(rb"\n(?:[ \t\r]*\n)+")
_ROW = re.compile(rb"^[^#\s]", re.MULTILINE)
_SENT_ID = re.compile(rb"^#[ \t]*sent_id[ \t]*=(.*)", re.MULTILINE)
_EMPTY_CELL = re.compile(rb"\t[\t\r\n]")
#: An empty cell in one of these columns may be a slip of the hand, so it is not read as `_`.
_NEVER_EMPTY = ("ID", "FORM", "HEAD")


def set_named(file: str) -> Split | None:
    """Return the set, such as train, that a file's path names. Of several, the last counts."""
    found = _SET.findall(file)
    return Split(found[-1].lower()) if found else None


def sibling(file: str, split: Split) -> str:
    """Return the name that a file like this one would have in another set."""
    *_, last = _SET.finditer(file)
    return file[: last.start()] + split + file[last.end() :]


def language_named(file: str) -> str:
    """Return the language code in a name such as `ur_tweets-ud-train.conllu`, or nothing."""
    found = _LANGUAGE.match(PurePosixPath(file).name)
    return found[1] if found else ""


def digest_of(data: bytes) -> str:
    """Return a fingerprint of a sentence's bytes, which is the same under any line endings."""
    return hashlib.sha1(data.replace(b"\r", b"").strip(), usedforsecurity=False).hexdigest()[:16]


@dataclass(frozen=True)
class Dispute:
    """A sentence on which git's two sides disagree. A side that lacks it has no text."""

    base: str
    left: str
    right: str


@dataclass(eq=False, slots=True)
class Block:
    """One sentence as it lies in a file: its bytes, with the blank lines after it."""

    source: "TreeFile"
    data: bytes
    digest: str
    #: The number of its first line in the file as it was read.
    line: int = 1
    dispute: Dispute | None = None
    #: The right CoNLL-U, if git merged this sentence's lines and left heads with stale numbers.
    meant: str | None = None
    #: Why the block cannot be read, if that was already found while merging git's markers.
    cause: str = ""
    #: The id of the project's sentence, once known.
    sentence: int | None = None
    _letters: str | None = None

    @property
    def file(self) -> str:
        return self.source.name

    @property
    def name(self) -> str | None:
        found = _SENT_ID.search(self.data)
        return (found[1].decode(errors="replace").strip() or None) if found else None

    @property
    def letters(self) -> str:
        """Return the block's words as `identity.letters_of` joins them, even if it has a fault."""
        if self._letters is None:
            is_plain = self.source.columns == COLUMNS and not (self.dispute or self.meant)
            if is_plain or self.fault:
                self._letters = identity.letters_in(self.data.decode(errors="replace"))
            else:
                self._letters = identity.letters_of(self.read())
        return self._letters

    @property
    def text(self) -> str:
        return as_text(self.read())

    @property
    def written_text(self) -> str | None:
        """Return the CoNLL-U in the block's own bytes, or None if they cannot be read.

        Any correction of git's merge, which is kept in `meant`, is ignored.
        """
        try:
            return as_text(self._read_bytes())
        except FileFaults:
            return None

    @property
    def fault(self) -> Fault | None:
        try:
            self.read()
        except FileFaults as error:
            return error.faults[0]
        return None

    @property
    def is_cut_off(self) -> bool:
        """Return whether the file ends here, without the blank line that closes a sentence."""
        ending = self.data[len(self.data.rstrip()) :]
        return self is self.source.blocks[-1] and ending.count(b"\n") < 2

    @property
    def lines(self) -> list[str]:
        return self.data.decode(errors="replace").split("\n")

    def read(self) -> Sentence:
        """Parse the block, or raise `FileFaults`. Of a disputed block, it gives one side."""
        if self.dispute:
            return as_sentence(self.dispute.left or self.dispute.right)
        return as_sentence(self.meant) if self.meant else self._read_bytes()

    def filled(self) -> bytes:
        """Return the block's bytes, with `_` in each cell that was left empty."""
        if not _EMPTY_CELL.search(self.data):
            return self.data
        return b"\n".join(_filled(line, self.source.columns) for line in self.data.split(b"\n"))

    def _read_bytes(self) -> Sentence:
        offset, cause = 0, self.cause
        try:
            if not cause:
                lines = self.filled().decode().split("\n")
                text = "\n".join(conllu.trimmed(line.strip("\r\ufeff")) for line in lines)
                return conllx.read_mark(as_sentence(text, self.source.columns))
        except FileFaults as error:
            offset, cause = error.faults[0].line - 1, error.faults[0].cause
        except UnicodeDecodeError as error:
            offset = self.data.count(b"\n", 0, error.start)
            cause = "this is not UTF-8 text; save the file as UTF-8"
        except ValueError:
            cause = "several sentences follow; put a blank line after each"
        raise FileFaults([Fault(str(self.source.path), self.line + offset, cause)])


def _filled(line: bytes, columns: tuple[str, ...]) -> bytes:
    row = line.removesuffix(b"\r")
    cells = row.split(b"\t")
    if row.startswith(b"#") or len(cells) != len(columns) or not row.strip():
        return line
    for place, column in enumerate(columns):
        if not cells[place] and column not in _NEVER_EMPTY:
            cells[place] = EMPTY.encode()
    return b"\t".join(cells) + line[len(row) :]


class TreeFile:
    def __init__(self, folder: Path, name: str, data: bytes) -> None:
        self.folder, self.name, self.split = folder, name, set_named(name)
        self.path = folder / name
        header = _HEADER.match(data)
        assert header
        self.header = header[0]
        self.columns = tuple((header[1] or b"").decode(errors="replace").upper().split()) or COLUMNS
        self.newline = "\r\n" if data[: data.find(b"\n")].endswith(b"\r") else "\n"
        self.blocks = self.blocks_in(data[header.end() :], 1 + self.header.count(b"\n"))
        #: Whether `blocks` differ from what is on the disk.
        self.changed = False
        #: The file's `stamp` when it was read, by which a later change to it is noticed.
        self.read_as: tuple[int, ...] | None = None

    def blocks_in(self, data: bytes, line: int) -> list[Block]:
        """Cut a stretch of this file into blocks. The stretch begins at the given line."""
        blocks = []
        for part in _parts(data):
            blocks.append(Block(self, part, digest_of(part), line))
            line += part.count(b"\n")
        return blocks

    def block(self, sentence: Sentence, old: Block | None = None) -> Block:
        """Return the sentence as a block of this file. Lines that `old` has keep their bytes."""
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
        return Block(self, data, digest_of(data), old.line if old else 1)

    def parts(self) -> Iterator[bytes]:
        yield self.header
        for block in self.blocks[:-1]:
            yield block.data
            # The last sentence of a file may have lacked its blank line.
            ended = block.data[len(block.data.rstrip()) :].count(b"\n")
            if ended < 2 and not block.dispute:
                yield self.newline.encode() * (2 - ended)
        if self.blocks:
            yield self.blocks[-1].data


def _parts(data: bytes) -> Iterator[bytes]:
    start = 0
    for gap in _GAP.finditer(data):
        # Comments with a blank line under them belong to the next sentence.
        if _ROW.search(part := data[start : gap.end()]):
            yield part
            start = gap.end()
    if data[start:].removeprefix(codecs.BOM_UTF8).strip():
        yield data[start:]


def stamp(path: Path) -> tuple[int, ...] | None:
    """Return numbers that change whenever the file is written, or None if there is no file."""
    with cannot_be("read", path):
        try:
            found = path.stat()
        except FileNotFoundError:
            return None
    return found.st_ino, found.st_size, found.st_mtime_ns
