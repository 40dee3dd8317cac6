"""Entries as rows of `versions`, and filters as SQL."""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.errors import FileFaults, WorkbenchError
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.treebank import conllu, repeats
from workbench.treebank.folding import fold
from workbench.treebank.sentence import COLUMNS, EMPTY

_HEAD = re.compile(r"\n[0-9]+\t" + r"[^\t]*\t" * 5 + r"([^\t]*)")


class Row(NamedTuple):
    split: str
    status: str
    flagged: bool
    words: int
    text_key: int | None
    token_key: int | None
    word_key: int | None
    checksum: int
    note: str
    checked: str
    confidence: str | None
    #: Empty for the ten standard ones.
    columns: str
    folded: str
    conllu: str


def columns_of(layout: str) -> tuple[str, ...]:
    return tuple(layout.split()) or COLUMNS


class Stored(NamedTuple):
    """An entry whose CoNLL-U `text` has not been read yet."""

    id: int
    split: str
    status: str
    flagged: int
    note: str
    checked: str
    confidence: str | None
    layout: str
    text: str

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_of(self.layout)

    @property
    def heads(self) -> list[int | None]:
        if self.layout:
            return self.entry().sentence.heads
        return [None if head == EMPTY else int(head) for head in _HEAD.findall("\n" + self.text)]

    def entry(self) -> Entry:
        (sentence,) = conllu.loads(self.text, self.columns, f"sentence {self.id} of the project")
        if "1" in self.checked:
            for word, checked in zip(sentence.words, self.checked, strict=True):
                word.checked = checked == "1"
        if self.confidence:
            for word, confidence in zip(sentence.words, json.loads(self.confidence), strict=True):
                word.confidence = confidence
        split, status = Split(self.split), Status(self.status)
        return Entry(self.id, sentence, split, status, self.note, bool(self.flagged))


# Many versions come back as one row. Python's sqlite3 gives up the GIL at every row, and
# beside a busy job would wait some milliseconds to get it back each time.
FETCH = """SELECT json_group_array(json_array(
        sentence, split, status, flagged, note, checked, confidence, columns, checksum
    )), CAST(group_concat(conllu, '') AS BLOB)
    FROM json_each(?) AS wanted CROSS JOIN versions ON versions.id = wanted.value"""


def _checksum(text: bytes, *marks: str | None) -> int:
    return zlib.crc32(text, zlib.crc32("".join(filter(None, marks)).encode(errors="replace")))


def unpack(marks: str, texts: bytes | None) -> list[Stored]:
    """Raises ValueError for damage inside a row, which SQLite's own checks do not see."""
    stored = []
    blocks = (texts or b"").split(b"\n\n")[:-1]
    for (*values, checksum), block in zip(json.loads(marks), blocks, strict=True):
        text = block + b"\n\n"
        each = Stored._make([*values, text.decode()])
        Split(each.split)
        if checksum != _checksum(
            text, each.status, each.note, each.checked, each.confidence, each.layout
        ):
            raise ValueError(f"sentence {each.id} is not as it was written")
        stored.append(each)
    return stored


def encode(entry: Entry) -> Row:
    sentence, words = entry.sentence, entry.sentence.words
    columns = conllu.own_columns(sentence)
    declares = sentence.comment(conllu.DECLARATION) is not None
    text = conllu.dumps([sentence]) if declares else conllu.dump(sentence, columns)
    confidence = [None if word.confidence is None else float(word.confidence) for word in words]
    marks = (
        entry.note,
        "".join(["1" if word.checked else "0" for word in words]),
        json.dumps(confidence) if confidence.count(None) < len(words) else None,
        "" if columns == COLUMNS else " ".join(columns),
    )
    text_key, token_key, word_key = repeats.key_columns(sentence)
    return Row(
        entry.split,
        entry.status,
        entry.flagged,
        len(words),
        text_key,
        token_key,
        word_key,
        _checksum(text.encode(errors="replace"), entry.status, *marks),
        *marks,
        fold("\n".join([sentence.text, sentence.comment("sent_id") or "", entry.note])),
        text,
    )


def encode_edited(entry: Entry) -> Row:
    """Like `encode`, but refuses what could not be read again, such as a tab in a form."""
    row = encode(entry)
    try:
        (row.conllu + row.note).encode()
        read = conllu.loads(row.conllu, conllu.own_columns(entry.sentence))
        if row.conllu.count("\n\n") == 1 and [len(s.words) for s in read] == [row.words]:
            return row
        cause = "it has no words, or a line break where none can be"
    except FileFaults as error:
        cause = error.faults[0].cause
    except UnicodeError:
        cause = "it holds half of a character"
    raise WorkbenchError(f"This sentence cannot be saved: {cause}.")


def where(wanted: Filter) -> tuple[str, Sequence[Any]]:
    """The condition on `corpus` and its parameters."""
    conditions: dict[str, Any] = {}
    for column, values in (("split", wanted.split), ("status", wanted.status)):
        if values is not None:
            listed = [values] if isinstance(values, str) else list(values)
            conditions[f"+{column} IN (SELECT value FROM json_each(?))"] = json.dumps(listed)
    if wanted.ids is not None:
        conditions["id IN (SELECT value FROM json_each(?))"] = json.dumps([*map(int, wanted.ids)])
    if wanted.flagged is not None:
        conditions["flagged = ?"] = wanted.flagged
    if text := fold(wanted.text).strip():
        conditions["instr(folded, ?)"] = text
    return " AND ".join(conditions) or "1", list(conditions.values())
