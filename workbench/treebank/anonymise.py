"""Replaces user names, addresses, links and phone numbers wherever sentences hold them."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, takewhile

import regex

from workbench.treebank.people import (
    ADDRESS,
    RECORDING,
    RUN,
    all_rows,
    as_name,
    handle_name,
    is_distinct,
    is_id,
    is_recording,
    names_a_user,
    names_in,
    parts_of,
    repeats_form,
    user_names,
)
from workbench.treebank.sentence import EMPTY, POST_ID, Sentence, Word
from workbench.treebank.spans import tie_in
from workbench.treebank.text.addresses import HINT, PRIVATE_PATTERN, STAND_INS, may_hold_private
from workbench.treebank.text.stand_ins import (
    STAND_IN,
    USER,
    Numbering,
    numbers_in,
    without_numbers,
)
from workbench.treebank.text.tokens import MENTION_SIGNS

PRIVATE = regex.compile(PRIVATE_PATTERN)
#: No ordinary word holds one of these characters, so a name that does is safe to replace.
_NO_WORD = re.compile(r"[\d_]")
#: A name is sought across at most so many runs of letters or digits.
_MOST_RUNS = 8
#: A word with any other tag is an ordinary word, even if a user took it for a name.
NAME_TAGS = ("PROPN", "X", "SYM", EMPTY)
_SPACING = ("SpaceAfter", "SpacesAfter", "SpacesBefore")
_LETTERS_AND_DIGITS = regex.compile(r"\+?[^\W_](?:.*[^\W_])?")
_TEXT_PIECE = regex.compile(rf"\s+|[{MENTION_SIGNS}]?\w+|.", regex.DOTALL)
#: In a table of single words, so many digits may be what is left of a private number.
_LONE_DIGITS = regex.compile(r"\d{7,13}(?<!000)")
#: Cut into words, as "@" + "8" + "pm", this is no user's name.
_TIME_OF_DAY = regex.compile(r"(?i)@\d\d?(?:\.\d\d)?[ap]m")


class Anonymiser:
    """Knows the user names of a corpus, and so finds one again where it has no @."""

    def __init__(self, corpus: Iterable[Sentence] = (), numbers: Numbering | None = None) -> None:
        self.numbers = numbers or Numbering()
        #: These names were met since the anonymiser was made. `numbers` may know others.
        self.names: set[str] = set()
        self.learn(corpus)

    def learn(self, corpus: Iterable[Sentence]) -> None:
        """Number the people of these sentences, avoiding the stand-ins that they already hold."""
        names: dict[str, None] = {}
        comments: dict[str, None] = {}
        for sentence in corpus:
            self.numbers.reserve(_all_text(sentence))
            names.update(dict.fromkeys(names_in(sentence)))
            comments.update(dict.fromkeys(filter(HINT.search, sentence.comments)))
        self.meet(names)
        # The links that comments hold have numbers too.
        for line in comments:
            if not line.startswith("# text ="):
                self._hide_in_item(line[1:], ())

    def meet(self, names: Iterable[str]) -> None:
        for name in names:
            self.names.add(name)
            self.numbers.add(name)

    def __call__(self, sentence: Sentence) -> Sentence:
        """A copy with the same tree, in which `# text` still agrees with the forms."""
        self.numbers.reserve(_all_text(sentence))
        own = dict.fromkeys(names_in(sentence))
        self.meet(own)
        hidden = sentence.copy()
        hidden.set_comment(POST_ID, None)  # It leads straight to the post's author.
        _hide_split_names(hidden, self._stand_in)
        for row in all_rows(hidden):
            self._hide_in_row(row, own if row.upos in NAME_TAGS else ())
        # A text that the forms spell is made again from the hidden forms.
        spelt = f"# text = {sentence.text}" if _spells_text(sentence) else None
        hidden.comments = [
            line if line == spelt else "#" + self._hide_in_item(line[1:], own)
            for line in hidden.comments
        ]
        if spelt:
            _respell(hidden, sentence)
        return hidden

    def hide(self, text: str, own: Collection[str] = ()) -> str:
        """The text with stand-ins for whatever is private in it.

        A name that could be a word is replaced only if it is one of the sentence's `own` names.
        """
        if len(text) < 2 or (text.isalpha() and not own):
            return text
        if may_hold_private(text):
            text = PRIVATE.sub(self._stand_in, text)
        if not (_NO_WORD.search(text) or any(map(text.casefold().__contains__, own))):
            return text

        def is_name(name: str, before: str, after: str) -> bool:
            is_no_word = name in own or _NO_WORD.search(name) is not None
            return is_no_word and _stands_whole(before, after)

        return self._replace_names(text, is_name)

    def hide_alone(self, text: str) -> str:
        """Hide a label or a table's cell, which may be a sentence, one word of it, or its id."""
        if _LONE_DIGITS.fullmatch(text):
            return STAND_INS["phone"]
        hidden = self.hide(text, set(user_names(text)))
        is_like_id = " " not in text and _NO_WORD.search(text)
        return self._replace_names(hidden, lambda *_: True) if is_like_id else hidden

    def knows(self, name: str) -> bool:
        """Whether someone has this name, which is in small letters."""
        return is_distinct(name) and name in self.numbers

    def hide_in_id(self, id: str) -> str:
        """Hide the names and addresses in an id. Ids that differed in one still differ."""
        numbered = self._replace_names(id, lambda *_: True)
        numbered = regex.sub(rf"[{MENTION_SIGNS}](?={USER}\d)", "", numbered)
        return ADDRESS.sub(self._numbered_address, numbered)

    def _stand_in(self, found: regex.Match[str]) -> str:
        if found.lastgroup != "user":
            return STAND_INS[str(found.lastgroup)]
        if STAND_IN.match(found[0]):
            return found[0]
        name = handle_name(found[0])
        return f"@{USER}{self.numbers[name]}" if name else f"@{USER}"

    def _numbered_address(self, found: regex.Match[str]) -> str:
        if found["user"]:
            return self._stand_in(found)
        return f"{self._stand_in(found)}{self.numbers[found[0]]}"

    def _replace_names(self, text: str, is_name: Callable[[str, str, str], bool]) -> str:
        """Replace the known names that `is_name` accepts.

        It is given each possible name, and the characters on either side of it.
        """
        if not self.numbers.known or STAND_IN.fullmatch(text):
            return text
        runs = [found.span() for found in RUN.finditer(text)]
        hidden = {place for found in STAND_IN.finditer(text) for place in range(*found.span())}
        parts, done = [], 0
        for place, (start, _) in enumerate(runs):
            if start < done or start in hidden:
                continue
            for _, end in reversed(runs[place : place + _MOST_RUNS]):
                name, after = text[start:end].casefold(), text[end : end + 1]
                if is_name(name, text[start - 1 : start], after) and self.knows(name):
                    parts += [text[done:start], f"{USER}{self.numbers[name]}"]
                    if after.isdigit():
                        parts.append("-")
                    done = end
                    break
        return "".join([*parts, text[done:]])

    def _hide_in_item(self, item: str, own: Collection[str]) -> str:
        """Hide what is private in a comment or in an item of MISC."""
        key, sign, value = parts_of(item)
        if not sign:
            return self.hide(item, own)
        if key.lstrip().startswith("workbench_"):
            return item
        if names_a_user(key):
            if name := as_name(value):
                value = f"{USER}{self.numbers[name]}"
        elif is_recording(key, value) and (link := RECORDING.fullmatch(value)):
            place = self._replace_names(link["place"], lambda *_: True)
            value = link["start"] + place + link["end"]
        elif is_id(key):
            value = self.hide_in_id(value)
        elif key.strip() != "text" and (link := _whole_link(value)):
            value = self._numbered_address(link)
        else:
            value = self.hide(value, own)
        return self.hide(key, own if ":" in sign else ()) + sign + value

    def _hide_in_row(self, row: Word, own: Collection[str]) -> None:
        if (form := self.hide(row.form, own)) != row.form:
            _replace(row, form)
            return
        if not repeats_form(row):
            row.lemma = self.hide(row.lemma, own)
        if row.misc not in (EMPTY, "SpaceAfter=No"):
            row.misc = "|".join(self._hide_in_item(item, own) for item in row.misc.split("|"))
        row.extra = tuple(self.hide(cell, own) for cell in row.extra)


def anonymise(sentence: Sentence) -> Sentence:
    """Anonymise a sentence without knowing the names in the rest of its corpus."""
    return Anonymiser()(sentence)


def _whole_link(value: str) -> regex.Match[str] | None:
    found = ADDRESS.fullmatch(value) if HINT.search(value) else None
    return found if found and found["url"] else None


def _stands_whole(before: str, after: str) -> bool:
    """Whether a name between these two characters is not part of a longer Latin word."""
    return not any(side.isascii() and side.isalnum() for side in (before, after))


def _spells_text(sentence: Sentence) -> bool:
    """Whether it has a `# text` that agrees with its forms."""
    text = sentence.comment("text")
    return text is not None and text.split() == sentence.spelled.split()


def _respell(hidden: Sentence, original: Sentence) -> None:
    """Make `# text` agree with the hidden forms. If none is hidden, it stays as it was typed."""
    if hidden.spelled != original.spelled:
        hidden.set_comment("text", hidden.spelled)
    elif hidden.comment("text") != original.comment("text"):
        hidden.set_comment("text", original.comment("text"))


def _all_text(sentence: Sentence) -> str:
    cells = (cell for row in all_rows(sentence) for cell in (row.form, row.lemma, row.misc))
    return "\n".join([*sentence.comments, *cells])


def _replace(row: Word, form: str) -> None:
    """Give the row this form, and clear the cells that may spell the name in some other way."""
    row.form = form
    row.lemma = EMPTY if row.lemma == EMPTY else form
    kept = (item if item.startswith(_SPACING) else tie_in(item) for item in row.misc.split("|"))
    row.misc = "|".join(filter(None, kept)) or EMPTY
    row.extra = (EMPTY,) * len(row.extra)


def _replace_stretch(row: Word, start: int, end: int, stand_in: str) -> None:
    """Replace this part of a form, less the punctuation at its ends."""
    if found := _LETTERS_AND_DIGITS.search(row.form, start, end):
        _replace(row, row.form[: found.start()] + stand_in + row.form[found.end() :])


def _hide_split_names(sentence: Sentence, stand_in: Callable[[regex.Match[str]], str]) -> None:
    """Hide the pieces of names and addresses that are cut into words, such as "@" + "sana"."""
    text = sentence.spelled
    if not may_hold_private(text):
        return
    tokens = sentence.tokens
    starts = [0, *accumulate(len(token.form) + int(token.space_after) for token in tokens)]
    parts = {id(t.row): sentence.words[t.first - 1 : t.last] for t in sentence.multiword_tokens}
    # Going backwards, replacing the second number in a token does not move the first.
    for found in reversed(list(PRIVATE.finditer(text))):
        if found["user"] and (STAND_IN.match(found[0]) or _TIME_OF_DAY.fullmatch(found[0])):
            continue
        places = range(bisect(starts, found.start()) - 1, bisect(starts, found.end() - 1))
        first, *rest = (tokens[place] for place in places)
        pieces = [part for part in parts.get(id(first), []) if part.form in found[0]]
        if found.lastgroup in ("phone", "number", "mistyped"):
            for piece in pieces:
                _replace_stretch(piece, 0, len(piece.form), stand_in(found))
            for place in places:
                start, end = max(found.start() - starts[place], 0), found.end() - starts[place]
                _replace_stretch(tokens[place], start, end, stand_in(found))
            continue
        if not ADDRESS.search(first.form):
            pieces += [first, *rest]
        elif found["url"]:
            # Hide the rest of the link, but not a word of another script typed straight after it.
            pieces += takewhile(lambda token: token.form.isascii(), rest)
        for piece in pieces:
            if not ADDRESS.search(piece.form) and any(map(str.isalnum, piece.form)):
                _replace(piece, stand_in(found).removeprefix("@"))


def has_stand_ins(sentence: Sentence) -> bool:
    """Whether it holds a stand-in, such as @USER, @USER3, URL or PHONE."""
    return text_has_stand_ins(_all_text(sentence))


def text_has_stand_ins(text: str) -> bool:
    """Whether any text, such as a whole file of CoNLL-U, holds a stand-in."""
    if not any(name in text for name in (USER, *STAND_INS.values())):
        return False
    return STAND_IN.search(text) is not None


def with_stand_ins_of(original: Sentence, other: Sentence) -> Sentence | None:
    """A copy of `original` that hides what `other` hides, in the same way, or None if that is
    nothing. Whatever else was edited in `other` is left as `original` has it.
    """
    hidden = original.copy()
    if other.comment(POST_ID) is None:
        hidden.set_comment(POST_ID, None)
    if has_stand_ins(other):
        for row, theirs in _matching_rows(hidden, other):
            _hide_row_like(row, theirs)
        hidden.comments = _items_like(hidden.comments, other.comments)
        if _spells_text(original) and _spells_text(other):
            _respell(hidden, original)
    return None if hidden == original else hidden


def numbers_given(original: Sentence, other: Sentence) -> Iterator[tuple[str, int]]:
    """The number that `other` gives to each person of `original`, by the digest of the name."""
    probe = Anonymiser()
    ours, theirs = probe(original), with_stand_ins_of(original, other)
    if theirs is None:
        return
    digests = {n: key for key, n in probe.numbers.known.items() if not key.startswith(USER)}
    texts = [(a.form, b.form) for a, b in zip(all_rows(ours), all_rows(theirs), strict=True)]
    texts += [(a.misc, b.misc) for a, b in zip(all_rows(ours), all_rows(theirs), strict=True)]
    their_comments = _by_key(theirs.comments)
    for key, lines in _by_key(ours.comments).items():
        texts += zip(lines, their_comments[key], strict=False)
    for mine, given in texts:
        if without_numbers(mine) == without_numbers(given):
            for own, number in zip(numbers_in(mine), numbers_in(given), strict=False):
                if own in digests and number is not None:
                    yield digests[own], number


def _matching_rows(sentence: Sentence, other: Sentence) -> Iterator[tuple[Word, Word]]:
    """The rows that are the same word in both, though `other` may have words more or fewer."""
    rows, theirs = list(all_rows(sentence)), list(all_rows(other))
    shown = {row.form for row in theirs}
    expected = [
        without_numbers(row.form if row.form in shown else hidden.form)
        for row, hidden in zip(rows, all_rows(anonymise(sentence)), strict=True)
    ]
    found = [without_numbers(row.form) for row in theirs]
    matcher = SequenceMatcher(None, expected, found, autojunk=False)
    for _, start, end, their_start, their_end in matcher.get_opcodes():
        own_rows, their_rows = rows[start:end], theirs[their_start:their_end]
        if len(own_rows) == len(their_rows):
            yield from zip(own_rows, their_rows, strict=True)
        else:
            # Beside an edit, a name that only the rest of the corpus shows is told by its spelling.
            names = [row for row in own_rows if _NO_WORD.search(row.form)]
            stand_ins = [row for row in their_rows if STAND_IN.search(row.form)]
            yield from zip(names, stand_ins, strict=False)


def _hide_row_like(row: Word, theirs: Word) -> None:
    items, their_items = row.misc.split("|"), theirs.misc.split("|")
    if (form := _text_like(row.form, theirs.form)) != row.form:
        kept = {_key(item) or item for item in their_items}
        items = [
            tie_in(item) or item
            for item in items
            if item.startswith(_SPACING) or (_key(item) or item) in kept
        ]
        if row.lemma not in (EMPTY, theirs.lemma):
            row.lemma = theirs.lemma if STAND_IN.search(theirs.lemma) else form
        row.form, row.extra = form, (EMPTY,) * len(row.extra)
    elif row.lemma != EMPTY:
        row.lemma = _text_like(row.lemma, theirs.lemma)
    row.misc = "|".join(_items_like(items, their_items)) or EMPTY
    if len(row.extra) == len(theirs.extra):
        row.extra = tuple(map(_text_like, row.extra, theirs.extra))


def _key(item: str) -> str:
    key, sign, _ = parts_of(item.removeprefix("#"))
    return key.strip() if "=" in sign else ""


def _by_key(items: Iterable[str]) -> defaultdict[str, list[str]]:
    grouped = defaultdict(list)
    for item in items:
        grouped[_key(item)].append(item)
    return grouped


def _items_like(items: Sequence[str], theirs: Sequence[str]) -> list[str]:
    """Comments or items of MISC, each hidden like the one of `theirs` that has its key."""
    changed = _by_key(item for item in theirs if item not in items and STAND_IN.search(item))
    hidden = []
    for item in items:
        fitting = changed[_key(item)] if item not in theirs and item != EMPTY else []
        hidden.append(_text_like(item, fitting.pop(0)) if fitting else item)
    return hidden


def _text_like(text: str, theirs: str) -> str:
    """The text with the stand-ins that `theirs` has, and without its other differences."""
    # A stand-in hides no other stand-in: changing one is an edit like any other.
    if not STAND_IN.search(theirs) or without_numbers(text) == without_numbers(theirs):
        return text
    if STAND_IN.fullmatch(text):
        return text
    if _differs_only_in_stand_ins(text, theirs):
        return theirs
    # Each address is one piece, so that a stand-in takes the place of all of it.
    pieces, done = [], 0
    for found in PRIVATE.finditer(text):
        pieces += [*_TEXT_PIECE.findall(text[done : found.start()]), found[0]]
        done = found.end()
    pieces += _TEXT_PIECE.findall(text[done:])
    their_pieces = _TEXT_PIECE.findall(theirs)
    matcher = SequenceMatcher(None, pieces, their_pieces, autojunk=False)
    for kind, start, end, their_start, their_end in matcher.get_opcodes():
        stand_ins = [
            piece for piece in their_pieces[their_start:their_end] if STAND_IN.search(piece)
        ]
        if kind == "replace" and stand_ins:
            private = [place for place in range(start, end) if PRIVATE.search(pieces[place])]
            for place, stand_in in zip(private or range(start, end), stand_ins, strict=False):
                pieces[place] = stand_in
    return "".join(pieces)


def _differs_only_in_stand_ins(text: str, theirs: str) -> bool:
    """Whether `theirs` is the text with some stretches replaced by stand-ins."""
    first, *middle, last = STAND_IN.sub("\0", theirs).split("\0")
    # In an id, a hyphen is put between a stand-in and a digit that follows it.
    last, *middle = (regex.sub(r"^-(?=\d)", "", part) for part in (last, *middle))
    if not (text.startswith(first) and text.endswith(last)):
        return False
    done, stretches = len(first), []
    for part in middle:
        if (place := text.find(part, done + 1)) < 0:
            return False
        stretches.append(text[done:place])
        done = place + len(part)
    stretches.append(text[done : len(text) - len(last)])
    # A stretch with a space in it may hold a word that was deleted beside the stand-in.
    is_name = names_a_user(parts_of(text.removeprefix("#"))[0])
    return all(each and (is_name or " " not in PRIVATE.sub("", each)) for each in stretches)
