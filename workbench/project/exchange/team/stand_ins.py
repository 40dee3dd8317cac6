"""This module puts the originals back into trees that a colleague made from stand-ins."""

from collections.abc import Mapping, Sequence

import regex

from workbench.project.exchange.team.differences import comment_key, is_annotation, misc_items
from workbench.treebank.anonymise import with_stand_ins_of
from workbench.treebank.edits.values import SPACING, joined
from workbench.treebank.provenance import origins
from workbench.treebank.sentence import EMPTY, POST_ID, Sentence, Word


def with_originals(
    pieces: Sequence[Sentence], original: Sentence, hidden: Sentence
) -> list[Sentence]:
    """Return copies of the pieces, as if the colleague had had `original` and not `hidden`."""
    restored = [each.copy() for each in pieces]
    whole = Sentence(_rows(*restored))
    # A person may have had another number on the day of dealing.
    renumbered = with_stand_ins_of(original, pieces[0]) if len(pieces) == 1 else None
    sent = renumbered or hidden
    own_rows, sent_rows = _rows(original), _rows(sent)
    meanings: dict[str, set[str]] = {}
    for row, place in zip(whole.words, origins(Sentence(sent_rows), whole), strict=True):
        if place is not None and row.form == sent_rows[place].form:
            if row.form != own_rows[place].form:
                meanings.setdefault(row.form, set()).add(own_rows[place].form)
            _restore_row(row, own_rows[place], sent_rows[place])
    names = {stand_in: min(forms) for stand_in, forms in meanings.items() if len(forms) == 1}
    lines = _original_lines(original, sent)
    for piece, before in zip(restored, pieces, strict=True):
        piece.comments = [
            lines.get(line) or (_named(line, names) if is_annotation(line) else line)
            for line in piece.comments
        ]
        if piece.comment("text") is not None and piece.spelled != before.spelled:
            is_whole = piece.spelled == original.spelled
            piece.set_comment("text", original.text if is_whole else piece.spelled)
    return restored


def _rows(*sentences: Sentence) -> list[Word]:
    """Return the words, and after them the multiword tokens."""
    words = [word for each in sentences for word in each.words]
    return words + [token.row for each in sentences for token in each.multiword_tokens]


def _restore_row(row: Word, own: Word, sent: Word) -> None:
    if row.lemma != own.lemma and row.lemma == sent.lemma != EMPTY:
        row.lemma = own.lemma
    elif sent.form != own.form and row.lemma != EMPTY:
        # Whatever lemma they gave is that of the stand-in.
        row.lemma = own.form
    row.form = own.form
    if row.extra == sent.extra:
        row.extra = own.extra
    if own.misc != sent.misc:
        given, shown = misc_items(row), misc_items(sent)
        for key, each in misc_items(own).items():
            if key not in SPACING and given.get(key) == shown.get(key):
                given[key] = each
        in_order = dict.fromkeys([*misc_items(own), *given])
        row.misc = joined(item for key in in_order for item in given.get(key, []))


def _original_lines(original: Sentence, sent: Sentence) -> dict[str, str]:
    """Map each comment as it was sent to the original that it stands for."""
    keys = {comment_key(line) for line in sent.comments}
    kept = [line for line in original.comments if comment_key(line) != POST_ID or POST_ID in keys]
    return dict(zip(sent.comments, kept, strict=True)) if len(kept) == len(sent.comments) else {}


def _named(line: str, names: Mapping[str, str]) -> str:
    """Return a comment of the colleague's, such as a translation, with the originals in it."""
    if not names:
        return line
    return regex.sub(r"(?<!\w)\L<names>(?!\w)", lambda found: names[found[0]], line, names=[*names])
