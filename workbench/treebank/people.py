"""These functions find whom a sentence names, in handles, comments and items of MISC."""

import functools
import re
from collections.abc import Iterator

import regex

from workbench.treebank.sentence import Sentence, Word
from workbench.treebank.text.addresses import PATTERN
from workbench.treebank.text.stand_ins import STAND_IN
from workbench.treebank.text.tokens import MENTION_SIGNS

ADDRESS = regex.compile(PATTERN)
_ROLES = (
    "user|author|account|handle|screen|speaker|addressee|participant|interviewer|interviewee"
    "|informant|consultant"
)
#: This matches keys like that of `# author = sana`, whose value is a name even without an @.
_NAMES_A_USER = regex.compile(rf"(?i)(?:\b|_)(?:{_ROLES})(?:[_ .\-]?(?:name|id))?\s*$")
#: This matches a handle that was typed or split with a space after its @.
_SPACED_HANDLE = regex.compile(rf"[{MENTION_SIGNS}] ([a-zA-Z0-9]++(?:_++[a-zA-Z0-9]++)+)")
_RECORDING_KEY = regex.compile(r"(?i)(?:\b|_)(?:sound|audio|video|recording)")
#: This matches a plain link to a file of sound or video, or an archive's lasting link to one.
RECORDING = regex.compile(
    r"""(?xi) (?<start> https?:// ) (?:
        (?<place> [^\s@?]+ ) (?<end> \. (?: wav|mp3|flac|ogg|opus|m4a|aiff?|mp4|mov|mpe?g|webm )
                                     (?: \#t=[\d.,]+ )? )
      | (?<place> (?: doi\.org | hdl\.handle\.net ) / [^\s@?]+ ) (?<end>) )"""
)
#: This matches a key, its sign and its value. Only a comment may have a colon for its sign.
_ITEM = regex.compile(r"(?s)([\w .\-\[\]]{1,80}?)(\s*(?:=|:(?!//|\d|[^=\s]*\s*=))\s*)(.*)")
_ID = regex.compile(r"(?i)(?:\b|_)(?:id|newdoc|newpar|source|file)\s*$")
#: A name begins and ends where a run of letters, or of digits, does.
RUN = regex.compile(r"[a-zA-Z]+|\d+|[\w--[\da-zA-Z_]]+", regex.VERSION1)
#: This matches a time, as in "see you @7pm", which is not a name.
_TIME = re.compile(r"\d\d?[ap]m")
_SHORTEST_NAME, _SHORTEST_NUMBER = 3, 6
#: This matches a handle in Latin letters, at the start of a word that runs on in another script.
_LATIN_START = regex.compile(r"[a-zA-Z0-9_]{3,}(?=[\p{L}--\p{Latin}])", regex.VERSION1)
#: This is a quick test. It finds something in the CoNLL-U of every sentence that has a name or a
#: link to be numbered.
NAME_HINT = re.compile(
    rf"[{MENTION_SIGNS}]|://|www\.|= ?[\w\-]{{1,63}}\.\w|URL[0-9]|EMAIL[0-9]|(?i:{_ROLES})"
)


def user_names(text: str) -> list[str]:
    """Return the names that follow an @ in a text, spelt as `as_name` gives them."""
    # No address holds a space, and trying the pattern on every other word would be slow.
    pieces = [piece for piece in text.split() if "@" in piece or "＠" in piece]
    if not pieces:
        return []
    names = [name for piece in pieces for name in _handles_in(piece)]
    return list(filter(None, names + [as_name(name) for name in _SPACED_HANDLE.findall(text)]))


@functools.lru_cache(maxsize=4096)
def _handles_in(piece: str) -> tuple[str, ...]:
    return tuple(handle_name(found[0]) for found in ADDRESS.finditer(piece) if found["user"])


@functools.lru_cache(maxsize=4096)
def parts_of(item: str) -> tuple[str, str, str]:
    """Return the key, sign and value of a comment or MISC item. Free text is all value."""
    found = _ITEM.fullmatch(item)
    return (found[1], found[2], found[3]) if found else ("", "", item)


@functools.lru_cache(maxsize=4096)
def names_a_user(key: str) -> bool:
    return _NAMES_A_USER.search(key) is not None


@functools.lru_cache(maxsize=4096)
def is_id(key: str) -> bool:
    """Say whether the values of this key tell sentences, documents or their sources apart."""
    return _ID.search(key) is not None


def is_recording(key: str, value: str) -> bool:
    """Say whether it is a link to a recording, such as `sound_url`, which spoken data needs."""
    return "://" in value and bool(_RECORDING_KEY.search(key) and RECORDING.fullmatch(value))


def items_of(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Give the key and value of each comment and MISC item. A free comment has an empty key."""
    for key, _, value in map(parts_of, dict.fromkeys(_items(sentence))):
        yield key.strip(), value


def _items(sentence: Sentence) -> list[str]:
    in_misc = (
        item for row in all_rows(sentence) if "=" in row.misc for item in row.misc.split("|")
    )
    comments = [line[1:] for line in sentence.comments]
    return comments + [item for item in in_misc if item != "SpaceAfter=No"]


def handle_name(written: str) -> str:
    """Do as `as_name` does, for a name that is written with its @."""
    if STAND_IN.match(written):
        return ""
    latin = _LATIN_START.match(written, 1)
    return as_name(latin[0] if latin else written)


def as_name(written: str) -> str:
    """Return the one spelling by which a name is known, or "" for a stand-in or no name."""
    runs = list(RUN.finditer(written))
    name = written[runs[0].start() : runs[-1].end()] if runs else ""
    return "" if STAND_IN.fullmatch(name) or name.casefold() == "user" else name.casefold()


def is_distinct(name: str) -> bool:
    """Say whether a name is long enough to be sought in other text, as a speaker "A" is not."""
    if _TIME.fullmatch(name):
        return False
    return len(name) >= (_SHORTEST_NAME if any(map(str.isalpha, name)) else _SHORTEST_NUMBER)


def repeats_form(row: Word) -> bool:
    """Say whether the lemma is only the form again, perhaps in small letters."""
    return row.lemma.casefold() == row.form.casefold()


def names_in(sentence: Sentence) -> Iterator[str]:
    """Give the people whom a sentence mentions with an @, or names as its author or speaker."""
    rows, items = list(all_rows(sentence)), dict.fromkeys(_items(sentence))
    for key, _, value in map(parts_of, items):
        if names_a_user(key) and (name := as_name(value)):
            yield name
    cells = [row.form for row in rows] + [row.lemma for row in rows if not repeats_form(row)]
    for text in [*cells, sentence.spelled, *items]:
        if "@" in text or "＠" in text:
            yield from user_names(text)


def all_rows(sentence: Sentence) -> Iterator[Word]:
    yield from sentence.words
    yield from (token.row for token in sentence.multiword_tokens)
    yield from (node.row for node in sentence.empty_nodes)
