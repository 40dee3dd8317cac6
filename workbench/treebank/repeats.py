"""The one rule for repeats: the same wording, retweeted, respelt or split into other words.

Projects and models store the keys, so a change to any of them needs a migration. That is why
they take their letters and addresses from `text/frozen.py` alone.
"""

import functools
import hashlib
import re
import unicodedata
from collections.abc import Container, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workbench.treebank.sentence import Sentence
from workbench.treebank.text import frozen
from workbench.treebank.text.frozen import INNER_BARREE, fold

if TYPE_CHECKING:
    import regex

#: A post that was cut off is known by so many of its first letters.
_OPENING = 40
#: With fewer letters before them, closing hashtags are the point of a post: "I love #Paris".
_BEFORE_HASHTAGS = 20

# Anonymising leaves these, here and in published corpora (URL217). HTML's escapes go with them.
_LEFTOVERS = r"\b(?:URL|EMAIL|USER)[0-9]*\b|&(?:amp|lt|gt|quot);"
_RETWEET = re.compile(r"\W{0,9}rt\W{0,9}?[@＠] ?\w+:?", re.IGNORECASE)
# Nothing that retweeting adds can begin in these words. Passing over them only saves time.
_PASSED_OVER = r"(?:(?!(?i:rt|via)\b|URL|EMAIL|USER)\p{L}*+[,.!?:]*+ )++(*SKIP)(*FAIL)|"
# What follows the @ of an email address is no user's name.
_MENTION = re.compile(r"(?!(?<=\w)@[\w\-]{1,63}\.[a-zA-Z]{2})@(\w{3,40})", re.ASCII)
_MAILBOX = re.compile(f"@ ?{frozen.MAILBOXES}", re.IGNORECASE)
_BARE_NAME = re.compile(r"(?<![#\w])[a-zA-Z0-9]++(?:_++[a-zA-Z0-9]++)+")


class Keys(NamedTuple):
    """Signed 64-bit digests, as a project stores them."""

    #: This is made of the text's letters, without what retweeting and anonymising add or change.
    text: int | None
    #: This is made of the first of those letters, if there are many. It is an odd number if the
    #: text is cut off.
    opening: int | None
    #: This is made of the letters of the words. If anonymising would change the wording, as it
    #: does a phone number, it is made of the text that anonymising leaves.
    words: int | None

    @property
    def known_by(self) -> frozenset[int]:
        return frozenset(key for key in self if key is not None)

    @property
    def sought(self) -> list[int]:
        """The keys that this repeats. Two whole sentences may open alike and be different."""
        whole = [key for key in (self.text, self.words) if key is not None]
        return whole if self.opening is None else [*whole, self.opening | 1, self.opening ^ 1]


class _KeyLetters(dict[int, str]):
    """A table for `str.translate` that leaves letters, digits, currencies and spaces."""

    def __missing__(self, code: int) -> str:
        self[code] = letter = _letter(chr(code))
        return letter


def _letter(character: str) -> str:
    kind, name = unicodedata.category(character), unicodedata.name(character, "")
    if kind == "Nd":
        return str(unicodedata.decimal(character))
    if kind == "Me" or (kind == "Mn" and name.startswith(frozen.OPTIONAL_MARKS)):
        return ""
    if (kind[0] not in "LMN" and kind != "Sc") or "APOSTROPHE" in name:
        return " "
    if name.startswith("ARABIC"):
        return unicodedata.normalize("NFD", character)[0].translate(frozen.KEY_LOOK_ALIKES)
    return character


_LETTERS = _KeyLetters()
_ASCII_LETTERS = "".join(_letter(fold(chr(code))) for code in range(128)).encode().ljust(256)


@functools.cache
def _additions() -> "regex.Pattern[str]":
    import regex

    # Not trying the alternatives in the middle of a word makes it quicker.
    start = r"(?:(?<![a-zA-Z0-9])|(?=[@＠&]|http))"
    retweet = r"\b(?i:rt|via)\W{0,9}?(?=[@＠])"
    return regex.compile(f"{_PASSED_OVER}{start}(?:{retweet}|{frozen.ADDRESS}|{_LEFTOVERS})")


def _without_additions(text: str) -> str:
    """The text without what retweeting and anonymising add or change."""
    if frozen.ADDRESS_HINT.search(text) or any(
        map(text.__contains__, ("URL", "EMAIL", "USER", "&"))
    ):
        return _additions().sub(" ", text, concurrent=False)
    return text


@functools.cache
def _numbers() -> "regex.Pattern[str]":
    import regex

    return regex.compile(f"{frozen.PHONE}|{frozen.MORE_NUMBERS}|PHONE|IDNUMBER")


@functools.cache
def _mistyped_emails() -> "regex.Pattern[str]":
    import regex

    return regex.compile(frozen.MISTYPED_EMAIL)


def _without_private(text: str, wording: str) -> str:
    """The wording without private numbers, mistyped addresses, and user names that have no @."""
    if "@" in text and _MAILBOX.search(text):
        wording = _without_additions(_mistyped_emails().sub(" ", text, concurrent=False))
        if "#" in wording:
            wording = _without_closing_hashtags(wording)
    if "PHONE" in wording or "IDNUMBER" in wording or frozen.NUMBER_HINT.search(wording):
        wording = _numbers().sub(" ", wording, concurrent=False)
    if "_" in wording:
        wording = _BARE_NAME.sub(" ", wording)
    if "@" in text:
        lower = wording.lower()
        for name in {name.lower() for name in _MENTION.findall(text)}:
            if name in lower and name != "user":
                wording = re.sub(rf"(?ai)(?<![^\W_]){name}(?![^\W_])", " ", wording)
    return wording


def _spaced_letters(text: str) -> str:
    if text.isascii():
        return text.encode().translate(_ASCII_LETTERS).decode()
    return fold(text).translate(_LETTERS)


def _without_closing_hashtags(text: str) -> str:
    pieces = text.split()
    while pieces and ("#" in pieces[-1][:2] or not _spaced_letters(pieces[-1]).strip()):
        pieces.pop()
    rest = " ".join(pieces)
    return rest if sum(map(str.isalnum, rest)) >= _BEFORE_HASHTAGS else text


def _digest(letters: str) -> int | None:
    digest = hashlib.blake2b(letters.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True) if letters else None


def _verbatim(text: str) -> int | None:
    """The key of a post with no wording, which only its names, links and emoji tell apart."""
    retweet = _RETWEET.match(text)
    rest = text[retweet.end() :].strip() if retweet else ""
    return _digest("".join(fold(rest or text).split()))


def key_columns(sentence: Sentence) -> Keys:
    text, words = sentence.text, "".join(sentence.forms)
    bare = _without_additions(text)
    wording = _without_closing_hashtags(bare) if "#" in bare else bare
    spaced = _spaced_letters(wording)
    letters = INNER_BARREE.sub("ی", spaced).replace(" ", "")
    if not letters:
        return Keys(text=_verbatim(text), opening=None, words=_verbatim(" ".join(sentence.forms)))
    opening = _digest(letters[:_OPENING]) if len(letters) >= _OPENING else None
    if opening is not None:
        # The lowest bit says whether the text is cut off.
        opening &= ~1
        if bare.rstrip().endswith(("…", "...")):
            opening |= 1
    public = _without_private(text, wording)
    if public != wording and _spaced_letters(public).strip():
        spaced = INNER_BARREE.sub("ی", _spaced_letters(public))
    elif wording.replace(" ", "") != words:
        spaced = _spaced_letters(words)
    whole, of_words = _digest(letters), spaced.replace(" ", "")
    words_key = whole if of_words == letters else _digest(of_words)
    return Keys(text=whole, opening=opening, words=words_key)


def plain_words(text: str) -> list[str]:
    """The runs of letters in a text, without the differences that repeats may have."""
    bare = _without_additions(text)
    wording = _without_closing_hashtags(bare) if "#" in bare else bare
    return INNER_BARREE.sub("ی", _spaced_letters(wording)).split()


def keys(sentence: Sentence) -> frozenset[int]:
    """What to remember of a sentence, so that `is_repeat` knows it again."""
    return key_columns(sentence).known_by


def is_repeat(sentence: Sentence, known: Container[int]) -> bool:
    """Whether it repeats one of the sentences whose `keys` are `known`."""
    return any(key in known for key in key_columns(sentence).sought)


def unseen(sentences: Iterable[Sentence], held_out: Iterable[Sentence]) -> list[Sentence]:
    """The sentences that repeat none of those held out."""
    held = {key for sentence in held_out for key in keys(sentence)}
    return [each for each in sentences if not (held and is_repeat(each, held))]


def groups(sentences: Iterable[Sentence]) -> list[list[int]]:
    """The sentences' places, in groups such that none repeats a sentence of another group."""
    return group_keys(list(map(key_columns, sentences)))


def group_keys(every: Sequence[Keys]) -> list[list[int]]:
    """As `groups`, given each sentence's keys."""
    holders: dict[int, list[int]] = {}
    for place, each in enumerate(every):
        for key in each.known_by:
            holders.setdefault(key, []).append(place)
    found: list[list[int]] = []
    grouped: set[int] = set()
    for first in range(len(every)):
        if first in grouped:
            continue
        group = [first]
        grouped.add(first)
        for place in group:
            for key in every[place].sought:
                joining = [other for other in holders.pop(key, ()) if other not in grouped]
                grouped.update(joining)
                group += joining
        found.append(sorted(group))
    return found
