"""These checks are of MISC: UD's checks of coreference, and what edits have left to redo.

UD checks coreference only in CorefUD's format. GUM's format and bare labels such as `(ORG)` are
valid UD too, so of those only the pairing of the brackets is checked.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from workbench.treebank.edits.misc.brackets import BrokenBrackets, links_at, read_mentions
from workbench.treebank.edits.misc.lineage import node_rows
from workbench.treebank.edits.misc.references import listed
from workbench.treebank.edits.misc.reminders import (
    LOST_TAGS,
    reminders_of,
    sentence_reminders,
)
from workbench.treebank.edits.misc.words import DOCUMENT_WIDE
from workbench.treebank.edits.values import misc_value
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, Sentence, Word
from workbench.treebank.spans import BRACKET, CONSTRUCTION, ELEMENT, ENTITY, heads_field
from workbench.treebank.text.direction import is_rtl, isolate

#: This is the code of a reminder's problem.
TO_REDO = "to-redo"
_DECLARATION = "global.Entity"
_COREFUD_FIELDS = ("eid", "etype", "head", "other")
#: A value without a field or a digit is a bare label, which names a kind and no entity.
_NAMES_AN_ENTITY = re.compile(r"[()].*[-0-9]|[-0-9].*[()]")


class MiscWarning(NamedTuple):
    #: This is the ID of its row, or "" if it is about the whole sentence.
    row: str
    code: str
    #: This is its wording, or "" if the code has a standing explanation.
    message: str = ""


class CoreferenceCheck:
    """This runs UD's checks on sentences in turn, remembering their entities and their format."""

    def __init__(self, *, forced: bool | None = None, is_excerpt: bool = False) -> None:
        """`forced` turns the checks on or off whatever the format. An excerpt need declare none."""
        from udtools.state import State

        self._state = State()
        self._forced, self._is_excerpt = forced, is_excerpt
        self._declared: str | None = None

    def incidents(self, sentence: Sentence, validator: Any) -> list[Any] | None:
        """Return what UD's validator finds, or None if the sentence is not in CorefUD's format."""
        rows = [row for _, row in conllu.rows_of(sentence)]
        self._declared = sentence.comment(_DECLARATION) or self._declared
        if self._forced is False:
            return None
        if self._is_excerpt and not self._declared:
            if not (presumed := _presumed_declaration(rows)):
                return None
            self._run(validator, [f"# {_DECLARATION} = {presumed}"], [], first_line=1)
        elif not (self._forced or self._is_corefud(rows)):
            return None
        lines = conllu.dump(sentence, COLUMNS).split("\n")
        comments = [line for line in lines if line.startswith("#")]
        table = [line.split("\t") for line in lines[len(comments) :] if line]
        first_row = max(sentence.line, 1) + len(sentence.comments)
        return self._run(validator, comments, table, first_line=first_row - len(comments))

    def _is_corefud(self, rows: list[Word]) -> bool:
        if self._declared:
            return "GRP" not in self._declared.split("-")
        return any(
            links_at(r) or _NAMES_AN_ENTITY.search(misc_value(r, ENTITY) or "") for r in rows
        )

    def _run(
        self, validator: Any, comments: list[str], table: list[list[str]], first_line: int
    ) -> list[Any]:
        # The check is called by itself, since it needs no tree and the other checks do.
        state = self._state
        state.current_lines, state.current_token_node_table = comments, table
        state.comment_start_line, state.sentence_line = first_line, first_line + len(comments)
        state.current_line = state.sentence_line + len(table)
        state.error_tracker = []
        try:
            validator.check_misc_entity(state)
        except IndexError:
            # It stumbles over a declaration or a bracket with too few fields, once it has reported
            # the declaration.
            state.open_entity_mentions = []
        return list(state.error_tracker)


def _presumed_declaration(rows: list[Word]) -> str | None:
    """Return a declaration that fits these rows, if a bracket has its head where CorefUD does."""
    brackets = (b for row in rows for b in BRACKET.finditer(misc_value(row, ENTITY) or ""))
    openings = [bracket["opens"].split("-") for bracket in brackets if bracket["opens"]]
    if not any(heads_field(fields) == _COREFUD_FIELDS.index("head") for fields in openings):
        return None
    # The names of further fields are not known, and need only differ.
    more = ["x" * length for length in range(1, max(map(len, openings)))]
    return "-".join([*_COREFUD_FIELDS, *more])


def bracket_warnings(sentence: Sentence) -> Iterator[MiscWarning]:
    """Give the first bracket of `Entity` that has no partner."""
    rows = node_rows(sentence)
    try:
        read_mentions([row for _, row in rows])
    except BrokenBrackets as broken:
        yield MiscWarning(rows[broken.place][0], "unpaired-bracket")


def misc_warnings(sentence: Sentence) -> Iterator[MiscWarning]:
    """Give the reminders, and the elements whose construction is not at the word that they name."""
    rows = dict(conllu.rows_of(sentence))
    for name, row in rows.items():
        if reminder := describe_reminders(row):
            yield MiscWarning(name, TO_REDO, reminder)
        numbers = [element.partition(":")[0] for element in listed(row, ELEMENT)]
        if not all(n in rows and misc_value(rows[n], CONSTRUCTION) for n in numbers):
            yield MiscWarning(name, "element-without-construction")
    if reminder := describe_sentence_reminders(sentence):
        yield MiscWarning("", TO_REDO, reminder)


def describe_reminders(row: Word) -> str:
    """Tell the user what to redo for a row, or return "" if there is nothing."""
    waiting, said = reminders_of(row), []
    tags = waiting.pop(LOST_TAGS, None)
    if waiting:
        old = ", ".join(f"{key} (it was {_quoted(value)})" for key, value in waiting.items())
        said.append(f"After an edit, redo in the MISC of {_quoted(row.form)}: {old}.")
    if tags:
        said.append(
            f"{_quoted(row.form)} took in a word that was {tags}. "
            "Give it any of these features that still apply."
        )
    return " ".join(said)


def describe_sentence_reminders(sentence: Sentence) -> str:
    waiting, said = sentence_reminders(sentence), []
    if comments := [name for name in waiting if name not in DOCUMENT_WIDE]:
        said.append(f"After an edit, redo in Comments: {', '.join(comments)}.")
    if layers := [name for name in waiting if name in DOCUMENT_WIDE]:
        said.append(
            f"The word numbers in {' and '.join(layers)} count from the start of the document, "
            "and have not followed an edit of this sentence."
        )
    return " ".join(said)


def _quoted(text: str) -> str:
    return f"“{isolate(text) if is_rtl(text) else text}”"
