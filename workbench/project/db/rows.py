"""These functions turn entries into rows of `versions` and back, and filters into SQL."""

import json
import re
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

from workbench.errors import FileFaults, WorkbenchError
from workbench.project.db import names
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.treebank import identity, provenance, repeats
from workbench.treebank.io import conllu
from workbench.treebank.sentence import AS_READ, COLUMNS, EMPTY, UNRATED, Cell, Sentence
from workbench.treebank.text import frozen
from workbench.treebank.text.folding import DOTTED_I, FOLDING

# This finds the HEAD column of each word in CoNLL-U text that has the standard columns.
_HEAD = re.compile(r"\n[0-9]+\t" + r"[^\t]*\t" * 5 + r"([^\t]*)")

# Models give confidences in thousandths, each of which is stored as two digits of base 32.
_DIGITS = "0123456789abcdefghijklmnopqrstuv"
_CODES = [high + low for high in _DIGITS for low in _DIGITS][:1001]
_CONFIDENCES = {code: number / 1000 for number, code in enumerate(_CODES)}
_UNRATED = "--"
_CODE = re.compile("..")
# In the JSON of `marks_of`, only the confidences have names in capitals.
_RATED = re.compile(',"[A-Z]')


class Row(NamedTuple):
    """A row holds the columns of `versions` that describe the sentence (see `schema.py`)."""

    split: str
    status: str
    flagged: bool
    words: int
    text_key: int | None
    opening_key: int | None
    word_key: int | None
    checksum: int
    note: str
    checked: str
    provenance: str | None
    #: This is the layout: the names of the CoNLL-U columns, or empty for the standard ten.
    columns: str
    #: This is the text that filters search, without differences of case or spelling.
    folded: str
    conllu: str


def columns_of(layout: str) -> tuple[str, ...]:
    return tuple(layout.split()) or COLUMNS


class Stored(NamedTuple):
    """This is an entry as it comes from the database, before its CoNLL-U `text` is parsed."""

    id: int
    split: str
    status: str
    flagged: int
    note: str
    checked: str
    provenance: str | None
    layout: str
    text: str

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_of(self.layout)

    @property
    def heads(self) -> list[int | None]:
        """Return each word's head, without parsing the sentence if its columns are standard."""
        if self.layout:
            return self.entry().sentence.heads
        return [None if head == EMPTY else int(head) for head in _HEAD.findall("\n" + self.text)]

    @property
    def letters(self) -> str:
        """Return the sentence's wording, in the form that `identity.letters_of` gives."""
        if self.layout:
            return identity.letters_of(self.entry().sentence)
        return identity.letters_in(self.text)

    @property
    def is_rated(self) -> bool:
        """Say whether a model has recorded how sure it is of any cell."""
        return _RATED.search(self.provenance or "") is not None

    def entry(self) -> Entry:
        (sentence,) = conllu.loads(self.text, self.columns, f"sentence {self.id} of the project")
        if self.provenance:
            _restore(sentence, json.loads(self.provenance))
        split, status = Split(self.split), Status(self.status)
        return Entry(self.id, sentence, split, status, self.note, bool(self.flagged))


def stored_of(id: int, row: Row) -> Stored:
    return Stored(
        id=id,
        split=row.split,
        status=row.status,
        flagged=row.flagged,
        note=row.note,
        checked=row.checked,
        provenance=row.provenance,
        layout=row.columns,
        text=row.conllu,
    )


#: This gives the CoNLL-U of a row of `versions`, following `same_as` if an earlier row holds it.
TEXT = """coalesce(
    (SELECT conllu FROM versions AS same WHERE same.id = versions.same_as), versions.conllu)"""
# This returns many versions as a single row, which `unpack` takes apart. Python's sqlite3 lets
# other threads run after every row, and while a job is busy it would wait some milliseconds for its
# turn each time.
FETCH = f"""SELECT json_group_array(json_array(
        sentence, split, status, flagged, note, checked, provenance, columns, checksum
    )), CAST(group_concat({TEXT}, '') AS BLOB)
    FROM json_each(?) AS wanted CROSS JOIN versions ON versions.id = wanted.value"""


def checksum(text: bytes, *marks: str | None) -> int:
    return zlib.crc32(text, zlib.crc32("".join(filter(None, marks)).encode(errors="replace")))


def unpack(marks: str, texts: bytes | None) -> list[Stored]:
    """Turn the result of `FETCH` into versions.

    This raises ValueError for damage inside a row, which SQLite's own checks do not see.
    """
    stored = []
    blocks = (texts or b"").split(b"\n\n")[:-1]
    for (*values, written), block in zip(json.loads(marks), blocks, strict=True):
        text = block + b"\n\n"
        each = Stored._make([*values, text.decode()])
        # The checksum does not cover the set, so this checks that it is a known one.
        Split(each.split)
        if written != checksum(
            text, each.status, each.note, each.checked, each.provenance, each.layout
        ):
            raise ValueError(f"sentence {each.id} is not as it was written")
        stored.append(each)
    return stored


def marks_of(sentence: Sentence) -> tuple[str, str | None]:
    """Return the values of the columns `checked` and `provenance` for a sentence."""
    words = sentence.words
    if all(word.authors == AS_READ and word.confidences == UNRATED for word in words):
        return "0" * len(words), None
    record = {"authors": provenance.dump_authors(sentence)}
    for cell, rated in zip(Cell, zip(*[w.confidences for w in words], strict=True), strict=True):
        if rated.count(None) < len(words):
            record[cell.name] = "".join(
                [_UNRATED if c is None else _CODES[round(c * 1000)] for c in rated]
            )
    if any(word.passed for word in words):
        record["passed"] = " ".join(["".join(map(str, word.passed)) for word in words])
    checked = "".join(["1" if word.checked else "0" for word in words])
    return checked, json.dumps(record, separators=(",", ":"))


def _restore(sentence: Sentence, record: dict[str, Any]) -> None:
    """Give the words the authors, confidences and passing that `marks_of` recorded."""
    provenance.load_authors(sentence, record["authors"])
    if "passed" in record:
        for word, passed in zip(sentence.words, record["passed"].split(" "), strict=True):
            word.passed = tuple([Cell(int(cell)) for cell in passed])
    if len(record) > 1:
        unrated = _UNRATED * len(sentence.words)
        codes = [_CODE.findall(record.get(cell.name, unrated)) for cell in Cell]
        rated = zip(*[map(_CONFIDENCES.get, each) for each in codes], strict=True)
        for word, confidences in zip(sentence.words, rated, strict=True):
            word.confidences = confidences


def folded(sentence: Sentence, note: str) -> str:
    """Return the text that a filter searches: the sentence, its sent_id and its note."""
    return frozen.fold_loosely("\n".join([sentence.text, sentence.comment("sent_id") or "", note]))


def encode(entry: Entry) -> Row:
    sentence, words = entry.sentence, entry.sentence.words
    columns = conllu.own_columns(sentence)
    declares = sentence.comment(conllu.DECLARATION) is not None
    text = conllu.dumps([sentence]) if declares else conllu.dump(sentence, columns)
    checked, record = marks_of(sentence)
    layout = "" if columns == COLUMNS else " ".join(columns)
    status = entry.status
    if status == Status.ACCEPTED and provenance.is_made_up(sentence):
        # An edit had to make up a cell, such as the head of a new word, and nobody has checked that
        # cell. The rule is applied here so that no command can forget it.
        status = Status.IN_PROGRESS
    keys = repeats.key_columns(sentence)
    data = text.encode(errors="replace")
    return Row(
        split=entry.split,
        status=status,
        flagged=entry.flagged,
        words=len(words),
        text_key=keys.text,
        opening_key=keys.opening,
        word_key=keys.words,
        checksum=checksum(data, status, entry.note, checked, record, layout),
        note=entry.note,
        checked=checked,
        provenance=record,
        columns=layout,
        folded=folded(sentence, entry.note),
        conllu=text,
    )


def encode_edited(entry: Entry) -> Row:
    """Do as `encode` does, but refuse what could not be read back, such as a tab in a form."""
    row = encode(entry)
    try:
        (row.conllu + row.note).encode()  # This fails on half of a surrogate pair.
        read = conllu.loads(row.conllu, conllu.own_columns(entry.sentence))
        if row.conllu.count("\n\n") == 1 and [len(s.words) for s in read] == [row.words]:
            return row
        cause = "it has no words, or a line break where none can be"
    except FileFaults as error:
        cause = error.faults[0].cause
    except UnicodeError:
        cause = "it holds half of a character"
    raise WorkbenchError(f"This sentence cannot be saved: {cause}.")


#: For a row of `corpus`, this gives the author of the step that last accepted its tree. It is NULL
#: if the tree is not accepted, or was imported as accepted.
ANNOTATOR = """iif(corpus.status = 'accepted', (SELECT iif(is_import, NULL, author)
    FROM versions AS new CROSS JOIN steps ON steps.id = new.step
    LEFT JOIN versions AS old ON old.id = new.previous
    WHERE new.sentence = corpus.id AND +state IN ('done', 'settled')
    AND new.status = 'accepted' AND old.status IS NOT 'accepted'
    ORDER BY new.id DESC LIMIT 1), NULL)"""
# This matches a name exactly if any sentence has it, and otherwise as a part of longer names.
_NAMED = """iif(EXISTS (SELECT 1 FROM corpus WHERE {0} = ?), {0} = ?,
    instr(lower({0}), lower(?)))"""


def _folded_like(text: str) -> str:
    """Return SQL for the stored text, with variant letters replaced by those of `text`.

    The stored text was folded by frozen rules, which know fewer variants than a search does.
    """
    # The stored text has i for a capital I, which may have been Turkish ı, so all count as i.
    sql = f"replace(replace(folded, '{DOTTED_I}', 'i'), 'ı', 'i')"
    for variant, usual in FOLDING.sought_as.items():
        if usual in text and frozen.fold_loosely(variant) == variant:
            sql = f"replace({sql}, char({ord(variant)}), char({ord(usual)}))"
    return sql


def where(wanted: Filter) -> tuple[str, Sequence[Any]]:
    """Return the filter as an SQL condition on `corpus`, and that condition's parameters."""
    conditions: dict[str, Any] = {}
    for column, values in (("split", wanted.split), ("status", wanted.status)):
        if values is not None:
            listed = [values] if isinstance(values, str) else list(values)
            conditions[f"+{column} IN (SELECT value FROM json_each(?))"] = json.dumps(listed)
    if wanted.ids is not None:
        conditions["id IN (SELECT value FROM json_each(?))"] = json.dumps([*map(int, wanted.ids)])
    elif wanted.split is None:
        conditions["+split != ?"] = Split.BORROWED
    if wanted.flagged is not None:
        conditions["flagged = ?"] = wanted.flagged
    if text := FOLDING.fold_loosely(wanted.text).strip():
        text = text.replace(DOTTED_I, "i").replace("ı", "i")
        conditions[f"instr({_folded_like(text)}, ?)"] = text
    for column, name in (("sent_id", wanted.sent_id), ("document", wanted.document)):
        if name := name.strip():
            conditions[_NAMED.format(column)] = name
    if comment := names.comparable(wanted.comment):
        conditions["instr(comments, ?)"] = comment
    if wanted.annotator:
        # A tree that colleagues agreed on has all their names.
        conditions[f"instr(', ' || {ANNOTATOR} || ', ', ?)"] = f", {wanted.annotator}, "
    parameters = [value for sql, value in conditions.items() for _ in range(sql.count("?"))]
    return " AND ".join(conditions), parameters
