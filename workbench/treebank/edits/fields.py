"""These edits put typed text into columns and comments."""

from workbench.errors import WorkbenchError
from workbench.treebank.edits import arcs
from workbench.treebank.edits.comments import dismiss_rewritten
from workbench.treebank.edits.draft import Draft, finished
from workbench.treebank.edits.enhanced import follow_markers
from workbench.treebank.edits.misc.reminders import dismiss_redone
from workbench.treebank.edits.nodes import check_edge
from workbench.treebank.edits.typos import (
    adopt_marks,
    correct_form,
    forget_spelling,
    has_typo,
    misc_marks,
)
from workbench.treebank.edits.values import (
    cell,
    deps_of,
    edges,
    items,
    joined,
    one_line,
    row_named,
    set_space,
    sorted_features,
)
from workbench.treebank.io import conllu
from workbench.treebank.sentence import COLUMNS, EMPTY, FIELDS, Author, Cell, Sentence, Word, pairs


def set_field(sentence: Sentence, row: int | str, column: str, text: str) -> Sentence:
    """Type into one column ("FORM", "UPOS", …, or a CoNLL-U Plus one) of any row."""
    name = str(row)
    edited = sentence.copy()
    target = row_named(edited, name)
    value = cell(column, text)
    if column in sentence.extra_columns:
        values = dict(zip(sentence.extra_columns, target.extra, strict=True))
        target.extra = tuple((values | {column: value}).values())
    elif not is_editable(name, column):
        raise WorkbenchError(f"Row {name} has no {column} that can be changed.")
    elif column == "HEAD":
        return _set_head(sentence, int(name), value)
    elif column == "DEPREL":
        return arcs.relabel(sentence, int(name), value)
    elif column == "DEPS":
        for head, relation in edges(value):
            check_edge(sentence, name, head, relation)
        target.deps = deps_of(edges(value))
    elif column == "FEATS":
        target.feats = _features(value)
    else:
        setattr(target, column.lower(), value)
    if name.isdecimal() and column in COLUMNS and column.lower() in FIELDS:
        target.credit([Cell(FIELDS.index(column.lower()))], Author.PERSON)
        follow_markers(sentence, edited, zip(sentence.words, edited.words, strict=True))
    dismiss_redone(row_named(sentence, name), target)
    if name.isdecimal():
        _follow_marks(sentence.words[int(name) - 1], target)
    return finished(sentence, edited)


def _follow_marks(old: Word, new: Word) -> None:
    """Note, in place, that a typo's marks were typed in or out, or that its form was retyped."""
    lost_typo = has_typo(old) and not has_typo(new)
    lost_misc = misc_marks(old) and not misc_marks(new)
    if old.form != new.form:
        new.drop_proposed_marks()
        if correct_form(new) == new.form:
            forget_spelling(new)
    elif (has_typo(old), misc_marks(old)) != (has_typo(new), misc_marks(new)):
        # To remove a part of what an entry proposed is to say that this is no typo.
        if lost_typo or lost_misc:
            new.drop_proposed_marks()
        adopt_marks(new)


def is_editable(row: str, column: str) -> bool:
    """Say whether CoNLL-U lets this kind of row have a value in a standard column."""
    if "-" in row:
        return column in ("FORM", "FEATS", "MISC")
    return column in COLUMNS[1:] and not ("." in row and column in ("HEAD", "DEPREL"))


def _set_head(sentence: Sentence, word: int, value: str) -> Sentence:
    if value == EMPTY:
        return arcs.detach(sentence, word)
    if not value.isdecimal() or len(value) > 6:
        raise WorkbenchError("HEAD is the number of a word, or 0 for the root.")
    return arcs.attach(sentence, word, int(value))


def _features(value: str) -> str:
    if not all(pairs(item) for item in items(value)):
        raise WorkbenchError("Write features as Name=Value, with | between them.")
    return sorted_features(value)


def set_feature(sentence: Sentence, row: int | str, name: str, value: str | None) -> Sentence:
    """Set one feature, or remove it with None."""
    kept = [i for i in items(row_named(sentence, row).feats) if i.partition("=")[0] != name]
    return set_field(sentence, row, "FEATS", joined([*kept, f"{name}={value}"] if value else kept))


def toggle_space(sentence: Sentence, word: int) -> Sentence:
    """Add or remove the space after the token that this word is written in."""
    draft = Draft(sentence)
    written = draft.node(word).written
    set_space(written, space=not written.space_after)
    return draft.sentence()


def set_comments(sentence: Sentence, text: str) -> Sentence:
    """Replace the comments by these lines. The declaration of the columns is not typed."""
    edited = sentence.copy()
    edited.comments = [line for line in sentence.comments if _declares(line)]
    for typed in text.split("\n"):
        line = typed if typed in sentence.comments else one_line(typed)
        line = line if line.startswith("#") or not line else f"# {line}"
        if line and not _declares(line):
            edited.comments.append(line)
    dismiss_rewritten(sentence, edited)
    return finished(sentence, edited)


def _declares(comment: str) -> bool:
    return comment[1:].partition("=")[0].strip() == conllu.DECLARATION
