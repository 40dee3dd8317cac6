"""Replaces user names, e-mail addresses and URLs wherever a sentence holds them."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, takewhile

import regex

from workbench.treebank.sentence import EMPTY, Sentence, Word
from workbench.treebank.text.addresses import HINT, PATTERN, STAND_INS

_PRIVATE = regex.compile(PATTERN)
#: Comments and MISC items such as `# author = sana`, whose value is a name even without an @.
_NAMES_A_USER = regex.compile(
    r"(?i)(?:\b|_)(?:user|author|account|handle|screen|speaker)(?:[_ \-]?(?:name|id))?\s*$"
)
_SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")


def anonymise(sentence: Sentence) -> Sentence:
    """A copy with the same tree, in which `# text` still agrees with the forms."""
    hidden = sentence.copy()
    _hide_split_names(hidden)
    for row in _rows(hidden):
        _hide_in_row(row)
    hidden.comments = ["#" + _hide_in_item(line[1:]) for line in hidden.comments]
    if hidden != sentence:
        text = sentence.comment("text")
        if text is not None and text.split() == sentence.spelled.split():
            hidden.set_comment("text", hidden.spelled)
    return hidden


def _rows(sentence: Sentence) -> Iterator[Word]:
    yield from sentence.words
    yield from (token.row for token in sentence.multiword_tokens)
    yield from (node.row for node in sentence.empty_nodes)


def _hide(text: str) -> str:
    if not HINT.search(text):
        return text
    return _PRIVATE.sub(lambda found: STAND_INS[str(found.lastgroup)], text)


def _hide_in_item(item: str) -> str:
    """A comment or an item of MISC."""
    key, equals, value = item.partition("=")
    if equals and _NAMES_A_USER.search(key):
        return f"{key}={' ' * value.startswith(' ')}USER"
    return _hide(item)


def _replace(row: Word, form: str) -> None:
    """The lemma, a transliteration or a gloss may spell the name in some other way."""
    row.form = form
    row.lemma = EMPTY if row.lemma == EMPTY else form
    row.misc = "|".join(item for item in row.misc.split("|") if item.startswith(_SPACING)) or EMPTY
    row.extra = (EMPTY,) * len(row.extra)


def _hide_in_row(row: Word) -> None:
    if (form := _hide(row.form)) != row.form:
        _replace(row, form)
        return
    row.lemma = _hide(row.lemma)
    if row.misc not in (EMPTY, "SpaceAfter=No"):
        row.misc = "|".join(map(_hide_in_item, row.misc.split("|")))
    row.extra = tuple(map(_hide, row.extra))


def _hide_split_names(sentence: Sentence) -> None:
    """Hide the pieces of names and addresses that are cut into words, such as "@" + "sana"."""
    text = sentence.spelled
    if not HINT.search(text):
        return
    tokens = sentence.tokens
    starts = [0, *accumulate(len(token.form) + token.space_after for token in tokens)]
    parts = {id(t.row): sentence.words[t.first - 1 : t.last] for t in sentence.multiword_tokens}
    for found in _PRIVATE.finditer(text):
        first, *rest = tokens[bisect(starts, found.start()) - 1 : bisect(starts, found.end() - 1)]
        pieces = [part for part in parts.get(id(first), []) if part.form in found[0]]
        if not _PRIVATE.search(first.form):
            pieces += [first, *rest]
        elif found["url"]:
            # The rest of an address, not a word typed straight after one.
            pieces += takewhile(lambda token: token.form.isascii(), rest)
        for piece in pieces:
            if not _PRIVATE.search(piece.form) and any(map(str.isalnum, piece.form)):
                _replace(piece, STAND_INS[str(found.lastgroup)].removeprefix("@"))
