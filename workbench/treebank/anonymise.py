"""Replaces user names, addresses, links and phone numbers wherever sentences hold them."""

from bisect import bisect
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import accumulate, takewhile

import regex

from workbench.treebank.sentence import EMPTY, POST_ID, Sentence, Word
from workbench.treebank.text.addresses import HINT, PATTERN, PHONE, PHONE_HINT, STAND_INS

_ADDRESS = regex.compile(PATTERN)
PRIVATE = regex.compile(f"{PATTERN}|{PHONE}")
#: Comments and MISC items such as `# author = sana`, whose value is a name even without an @.
_NAMES_A_USER = regex.compile(
    r"(?i)(?:\b|_)(?:user|author|account|handle|screen|speaker)(?:[_ .\-]?(?:name|id))?\s*$"
)
#: A key, its sign and its value. Only a comment may have a colon for its sign.
_ITEM = regex.compile(r"(?s)([\w .\-\[\]]{1,80}?)(\s*(?:=|:(?!//|\d|[^=\s]*\s*=))\s*)(.*)")
_ID = regex.compile(r"(?i)(?:\b|_)(?:id|newdoc|newpar|source|file)\s*$")
_RUN = regex.compile(r"[a-zA-Z]+|\d+|[\w--[\da-zA-Z_]]+", regex.VERSION1)
#: No word of a language is spelt so.
_NO_WORD = regex.compile(r"[\d_]")
_SHORTEST_NAME, _SHORTEST_NUMBER, _MOST_RUNS = 3, 6, 8
#: A word with any other tag is an ordinary word, even if a user took it for a name.
_NAME_TAGS = ("PROPN", "X", "SYM", EMPTY)
_SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")
_USER = "USER"


class Anonymiser:
    """Knows the user names of a corpus, and so finds one again where it has no @."""

    def __init__(self, corpus: Iterable[Sentence] = ()) -> None:
        #: Each name with its number, which keeps the ids of different users apart.
        self.names: dict[str, int] = {}
        for sentence in corpus:
            self.meet(_names_in(sentence))

    def meet(self, names: Iterable[str]) -> None:
        for name in names:
            self.names.setdefault(name, len(self.names) + 1)

    def __call__(self, sentence: Sentence) -> Sentence:
        """A copy with the same tree, in which `# text` still agrees with the forms."""
        own = dict.fromkeys(_names_in(sentence))
        self.meet(own)
        hidden = sentence.copy()
        hidden.set_comment(POST_ID, None)  # It leads straight to the post's author.
        _hide_split_names(hidden)
        for row in _rows(hidden):
            self._hide_in_row(row, own if row.upos in _NAME_TAGS else ())
        hidden.comments = ["#" + self._hide_in_item(line[1:], own) for line in hidden.comments]
        text = sentence.comment("text")
        if text is not None and text.split() == sentence.spelled.split():
            if hidden.spelled != sentence.spelled:
                hidden.set_comment("text", hidden.spelled)
            elif hidden.comment("text") != text:
                hidden.set_comment("text", text)
        return hidden

    def hide(self, text: str, own: Collection[str] = ()) -> str:
        """A name that could be a word is replaced only if it is one of the sentence's `own`."""
        if HINT.search(text) or PHONE_HINT.search(text):
            text = PRIVATE.sub(_stand_in, text)
        if not (own or _NO_WORD.search(text)):
            return text

        def stand_in(name: str, before: str, after: str) -> str | None:
            is_whole = not any(side.isascii() and side.isalnum() for side in (before, after))
            return _USER if is_whole and (name in own or _NO_WORD.search(name)) else None

        return self._replace_names(text, stand_in)

    def hide_in_id(self, id: str) -> str:
        """Ids that differ in a name still differ afterwards."""
        numbered = self._replace_names(
            id, lambda name, _, after: f"{_USER}{self.names[name]}{'-' * after.isdigit()}"
        )
        numbered = regex.sub(rf"[@＠](?={_USER}\d)", "", numbered)

        def numbered_address(found: regex.Match[str]) -> str:
            self.meet([found[0]])
            return f"{_stand_in(found)}{self.names[found[0]]}"

        return _ADDRESS.sub(numbered_address, numbered)

    def _replace_names(self, text: str, stand_in: Callable[[str, str, str], str | None]) -> str:
        """`stand_in` is given each known name, and the characters on either side of it."""
        runs = [found.span() for found in _RUN.finditer(text)] if self.names else []
        parts, done = [], 0
        for place, (start, _) in enumerate(runs):
            for _, end in reversed(runs[place : place + _MOST_RUNS] if start >= done else []):
                name = text[start:end].casefold()
                sides = text[start - 1 : start], text[end : end + 1]
                if name in self.names and (new := stand_in(name, *sides)):
                    parts += [text[done:start], new]
                    done = end
                    break
        return "".join([*parts, text[done:]])

    def _hide_in_item(self, item: str, own: Collection[str]) -> str:
        """A comment or an item of MISC."""
        found = _ITEM.fullmatch(item)
        if not found or item.lstrip().startswith("workbench_"):
            return item if found else self.hide(item, own)
        key, sign, value = found.groups()
        if _NAMES_A_USER.search(key):
            value = _USER
        elif _ID.search(key):
            value = self.hide_in_id(value)
        else:
            value = self.hide(value, own)
        return self.hide(key, own if ":" in sign else ()) + sign + value

    def _hide_in_row(self, row: Word, own: Collection[str]) -> None:
        if (form := self.hide(row.form, own)) != row.form:
            _replace(row, form)
            return
        row.lemma = self.hide(row.lemma, own)
        if row.misc not in (EMPTY, "SpaceAfter=No"):
            row.misc = "|".join(self._hide_in_item(item, own) for item in row.misc.split("|"))
        row.extra = tuple(self.hide(cell, own) for cell in row.extra)


def anonymise(sentence: Sentence) -> Sentence:
    """For a sentence that leaves on its own."""
    return Anonymiser()(sentence)


def user_names(text: str) -> Iterator[str]:
    """The names that follow an @ in a text, as `Anonymiser` knows them."""
    if "@" in text or "＠" in text:
        for found in _ADDRESS.finditer(text):
            yield from _as_name(found["user"] or "")


def _as_name(written: str) -> list[str]:
    runs = list(_RUN.finditer(written))
    name = written[runs[0].start() : runs[-1].end()].casefold() if runs else ""
    shortest = _SHORTEST_NAME if any(map(str.isalpha, name)) else _SHORTEST_NUMBER
    return [name] if len(name) >= shortest and not regex.fullmatch(r"user\d*", name) else []


def _names_in(sentence: Sentence) -> Iterator[str]:
    rows = list(_rows(sentence))
    items = [line[1:] for line in sentence.comments]
    items += [item for row in rows if "=" in row.misc for item in row.misc.split("|")]
    for item in items:
        if item not in ("SpaceAfter=No", EMPTY):
            found = _ITEM.fullmatch(item)
            if found and _NAMES_A_USER.search(found[1]):
                yield from _as_name(found[3])
    cells = (cell for row in rows for cell in (row.form, row.lemma))
    yield from user_names(" ".join([*cells, sentence.spelled, *items]))


def _rows(sentence: Sentence) -> Iterator[Word]:
    yield from sentence.words
    yield from (token.row for token in sentence.multiword_tokens)
    yield from (node.row for node in sentence.empty_nodes)


def _stand_in(found: regex.Match[str]) -> str:
    return STAND_INS[str(found.lastgroup)]


def _replace(row: Word, form: str) -> None:
    """The lemma, a transliteration or a gloss may spell the name in some other way."""
    row.form = form
    row.lemma = EMPTY if row.lemma == EMPTY else form
    row.misc = "|".join(item for item in row.misc.split("|") if item.startswith(_SPACING)) or EMPTY
    row.extra = (EMPTY,) * len(row.extra)


def _hide_split_names(sentence: Sentence) -> None:
    """Hide the pieces of names and addresses that are cut into words, such as "@" + "sana"."""
    text = sentence.spelled
    if not (HINT.search(text) or PHONE_HINT.search(text)):
        return
    tokens = sentence.tokens
    starts = [0, *accumulate(len(token.form) + token.space_after for token in tokens)]
    parts = {id(t.row): sentence.words[t.first - 1 : t.last] for t in sentence.multiword_tokens}
    for found in PRIVATE.finditer(text):
        first, *rest = tokens[bisect(starts, found.start()) - 1 : bisect(starts, found.end() - 1)]
        pieces = [part for part in parts.get(id(first), []) if part.form in found[0]]
        if found["phone"]:
            for piece in [*pieces, first, *rest]:
                form = regex.sub(r"\+?\d(?:[\d .\-]*\d)?", _stand_in(found), piece.form)
                if form != piece.form:
                    _replace(piece, form)
            continue
        if not _ADDRESS.search(first.form):
            pieces += [first, *rest]
        elif found["url"]:
            # The rest of an address, not a word typed straight after one.
            pieces += takewhile(lambda token: token.form.isascii(), rest)
        for piece in pieces:
            if not _ADDRESS.search(piece.form) and any(map(str.isalnum, piece.form)):
                _replace(piece, _stand_in(found).removeprefix("@"))
