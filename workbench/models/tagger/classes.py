"""The classes of token that show in their form: punctuation, emoji, links and the like."""

import functools
from typing import NamedTuple

import regex


class TokenClass(NamedTuple):
    pattern: str
    #: What UD's guidelines and its treebanks of social media give such a token by itself.
    upos: str
    relation: str


_FACE = (
    r">?[:;=]['\-^]?(?:\)+|\(+|[\]\[*|/\\@$]|[DPpOoSsXx3]+)|</?3+|[\^\-><*;@][_.]+[\^\-><*;@]|\^\^"
)
_PICTURE = r"[[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]--[©®™‼⁉]]"

#: A form belongs to the first class whose pattern it matches.
CLASSES = {
    "link": TokenClass(
        r"(?i:https?:|ftp:|www\.).+|[\w.+\-]+@[\w\-]+\.[\w.\-]+"
        r"|(?:[a-zA-Z0-9\-]+\.)+(?:[a-z]{2,6}/.*|com|org|net|edu|gov|info)",
        "SYM",
        "parataxis",
    ),
    "emoticon": TokenClass(_FACE, "SYM", "discourse"),
    "emoji": TokenClass(rf"(?:{_PICTURE}|[\#*0-9]\ufe0f?\u20e3|\p{{M}})+", "SYM", "discourse"),
    "mention": TokenClass(r"[@＠]\w+", "PROPN", "vocative"),
    "hashtag": TokenClass(r"[\#＃]\w+", "X", "parataxis"),
    "number": TokenClass(r"\d+(?:[.,:/\u066b\u066c]\d+)*", "NUM", "nummod"),
    "punctuation": TokenClass(r"[[\p{P}`‼⁉]--[%‰٪％&\#@§_]]+", "PUNCT", "punct"),
    "symbol": TokenClass(r"[\p{S}\p{P}\p{M}]+", "SYM", "dep"),
}
_ANY = regex.compile(
    "|".join(f"(?<{name}>{each.pattern})" for name, each in CLASSES.items()), regex.VERSION1
)
_INVISIBLE = regex.compile(r"\p{Cf}")
_LONGEST = 300


@functools.lru_cache(1 << 16)
def token_class(form: str) -> str:
    """The name of the form's class, or "" for an ordinary word."""
    if form.isalpha():
        return ""
    found = _ANY.fullmatch(_INVISIBLE.sub("", form[:_LONGEST], concurrent=False), concurrent=False)
    return (found and found.lastgroup) or ""
