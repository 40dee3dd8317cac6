"""These functions check what is typed into a cell, and handle the lists in DEPS and MISC."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EMPTY, Sentence, Word

MAX_CELL = 5_000
#: An edge is an enhanced dependency, given as the ID of its head and its relation.
Edge = tuple[str, str]
#: These items of MISC say what follows a token.
SPACING = ("SpaceAfter", "SpacesAfter", "CorrectSpaceAfter")

_BREAKS = re.compile(r"[\x00-\x20\x7f-\x9f\u2028\u2029]+")
_DISPLAY_ONLY = re.compile(r"[\u2066-\u2069\ufeff\ud800-\udfff]")
_ID = re.compile(r"[0-9]+(\.[0-9]+)?")


def one_line(text: str) -> str:
    """Return typed or pasted text with nothing in it that would end a cell or a line."""
    return unicodedata.normalize("NFC", _BREAKS.sub(" ", _DISPLAY_ONLY.sub("", text))).strip()


def cell(column: str, text: str) -> str:
    """Return typed text as the value of a column, or refuse it if the column cannot hold it."""
    value = one_line(text)
    if len(value) > MAX_CELL:
        raise WorkbenchError(f"{column} is longer than the limit of {MAX_CELL:,} characters.")
    if column == "FORM" and not value:
        raise WorkbenchError("A word cannot be empty. To remove it, use Delete word.")
    if column in ("UPOS", "XPOS", "FEATS", "DEPREL", "DEPS") and len(value.split()) > 1:
        raise WorkbenchError(f"{column} cannot hold a space.")
    if column == "DEPREL" and "|" in value:
        raise WorkbenchError("A relation cannot hold a |.")
    return value or EMPTY


def items(column: str) -> list[str]:
    return [] if column == EMPTY else column.split("|")


def joined(parts: Iterable[str]) -> str:
    return "|".join(parts) or EMPTY


def edges(deps: str) -> list[Edge]:
    return [(head, relation) for head, _, relation in (i.partition(":") for i in items(deps))]


def deps_of(found: Iterable[Edge]) -> str:
    """Return the DEPS column for these edges, in UD's order."""

    def order(edge: Edge) -> tuple[list[int], str]:
        return [int(n) for n in edge[0].split(".")] if _ID.fullmatch(edge[0]) else [], edge[1]

    unique = sorted(dict.fromkeys(found), key=order)
    return joined(f"{head}:{relation}" if relation else head for head, relation in unique)


def set_space(row: Word, space: bool) -> None:
    if row.space_after != space:
        take_misc(row, SPACING)
        set_misc(row, "SpaceAfter", None if space else "No")


def set_misc(row: Word, key: str, value: str | None) -> None:
    """Set one item of MISC, or remove it with None."""
    new, old = f"{key}={value}", items(row.misc)
    if value is None or new not in old:
        kept = [item for item in old if item.partition("=")[0] != key]
        row.misc = joined(kept if value is None else [*kept, new])


def misc_value(row: Word, key: str) -> str | None:
    """Return the value of an item of MISC exactly as it is written, or None if there is none."""
    if key not in row.misc:
        return None
    start = f"{key}="
    return next((i.removeprefix(start) for i in items(row.misc) if i.startswith(start)), None)


def put_misc(row: Word, key: str, value: str | None) -> None:
    """Set or remove an item as `set_misc` does, but leave an item that changes where it stands."""
    old = misc_value(row, key)
    if old is not None and value is not None:
        row.misc = joined(f"{key}={value}" if i == f"{key}={old}" else i for i in items(row.misc))
    elif old != value:
        set_misc(row, key, value)


def take_misc(row: Word, keys: Collection[str]) -> list[str]:
    """Remove these items from MISC, and return them."""
    taken = [item for item in items(row.misc) if item.partition("=")[0] in keys]
    row.misc = joined(item for item in items(row.misc) if item not in taken)
    return taken


def move_misc(source: Word, target: Word, keys: Collection[str]) -> None:
    """Give `target` these items of `source` in place of its own."""
    if source is not target:
        take_misc(target, keys)
        target.misc = joined(items(target.misc) + take_misc(source, keys))


def sorted_features(feats: str) -> str:
    """Return FEATS with its names and values in UD's order, each once."""
    values: dict[str, set[str]] = {}
    for name, _, value in (item.partition("=") for item in items(feats)):
        values.setdefault(name, set()).update(filter(None, value.split(",")))
    written = (
        f"{name}={','.join(sorted(each, key=str.lower))}" if each else name
        for name, each in values.items()
    )
    return joined(sorted(written, key=str.lower))


def blank_row(sentence: Sentence, form: str) -> Word:
    return Word(form, extra=(EMPTY,) * len(sentence.extra_columns))


def word_at(sentence: Sentence, word: int) -> Word:
    if not 1 <= word <= len(sentence.words):
        raise WorkbenchError(f"The sentence has no word {word}.")
    return sentence.words[word - 1]


def row_named(sentence: Sentence, name: int | str) -> Word:
    row = dict(conllu.rows_of(sentence)).get(str(name))
    if row is None:
        raise WorkbenchError(f"The sentence has no row {name}.")
    return row
