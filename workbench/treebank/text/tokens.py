"""What a link, an e-mail address, a mention, a hashtag, a number or an emoji is.

The patterns are for the `regex` package, with the flags VERBOSE and VERSION1. The tokenizer and
the anonymiser build on them to find such tokens in running text, and `token_class` to judge a
token that has been cut out. Whatever either of them finds has its class here.
"""

import functools
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import regex

#: A name with one of these endings is a link even without http:// or a path, as dawn.com is.
GENERIC_DOMAINS = ("com", "org", "net", "edu", "gov", "info")
#: So is a name with one of these. They count only in small letters, and endings that are common
#: words, such as "in" and "it", are left out, since writers omit the space after a full stop.
COUNTRY_DOMAINS = ("io", "tv", "uk", "pk", "ie", "eu")
#: A form in small letters that begins so can be nothing but a link, whatever follows.
WEB_OPENINGS = ("http:", "https:", "www.")
MENTION_SIGNS = "@＠"
HASHTAG_SIGNS = "#＃"
#: These emoticons are not made of eyes and a mouth in the usual order.
DRAWN_FACES = (
    *("o.o", "o.O", "O.o", "O.O", "\\o/", "\\m/", "¯\\_(ツ)_/¯"),
    *("(:", "(;", "(-:", "(-;"),
)

SCHEME = r"(?: https? | ftp ) :"
#: One part of a site's name, with the full stop after it. The bound keeps a scan linear.
HOST_PART = r"(?: [a-zA-Z0-9\-]{1,63}+ \. )"
#: Any ending of this shape makes a link if a path follows it, as in bit.ly/abc.
ANY_DOMAIN = r"[a-z]{2,6}"
#: What may stand between the digits of one number, date or time.
NUMBER_SEPARATOR = r"[.,:/\u066b\u066c]"
#: An emoji begins with such a character, or is a `KEYCAP`.
PICTOGRAPH = r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"
KEYCAP = r"[\#*0-9] \ufe0f? \u20e3"
#: Unicode counts these among the pictographs, but they are written as ordinary signs.
TEXT_SIGNS = "©®™‼⁉"
#: The parts of an emoticon that lies on its side, such as :-) or ;P.
EYES_AND_NOSE = r">? [:;=] ['\-^]?"
SIGN_MOUTH = r"[\]\[*|/\\@$]"
LETTER_MOUTH = r"[DPpOoSsXx3]"
#: An eye of an upright emoticon, such as ^_^.
UPRIGHT_EYE = r"[\^\-><*;@]"

# A longer form is judged by so many of its first characters.
_LONGEST = 300
_REMEMBERED = 1 << 16


def one_of(texts: Sequence[str]) -> str:
    """A pattern for any of these texts. If there are none, it matches nothing."""
    return f"(?:{'|'.join(map(re.escape, texts)) or '(?!)'})"


class UsualAnnotation(NamedTuple):
    """What UD's guidelines and its treebanks of social media give a token of some class."""

    upos: str
    relation: str


#: The classes by name. E-mail addresses are links.
CLASSES = {
    "link": UsualAnnotation("SYM", "parataxis"),
    "emoticon": UsualAnnotation("SYM", "discourse"),
    "emoji": UsualAnnotation("SYM", "discourse"),
    "mention": UsualAnnotation("PROPN", "vocative"),
    "hashtag": UsualAnnotation("X", "parataxis"),
    "number": UsualAnnotation("NUM", "nummod"),
    "punctuation": UsualAnnotation("PUNCT", "punct"),
    "symbol": UsualAnnotation("SYM", "dep"),
}


class TokenClasses:
    """Tells the class of a token. A model stores the lists with which it was trained."""

    def __init__(self, domains: Sequence[str], faces: Sequence[str]) -> None:
        self.domains = tuple(domains)
        self.faces = tuple(faces)
        self.of = functools.lru_cache(_REMEMBERED)(self._of)

    def _of(self, form: str) -> str:
        """The name of the form's class, or "" for an ordinary word."""
        if form.isalpha():
            return ""
        # Keeping the GIL is quicker than waiting to get it back beside a busy thread.
        visible = _invisible().sub("", form[:_LONGEST], concurrent=False)
        found = self._pattern.fullmatch(visible, concurrent=False)
        if found is None:
            return ""
        return str(found.lastgroup)

    @functools.cached_property
    def _pattern(self) -> "regex.Pattern[str]":
        """A form belongs to the first class that matches all of it."""
        import regex

        pattern = rf"""
              (?<link> (?i: {SCHEME} | www\. ) .+
                | [\w.+\-]+ @ [\w\-]+ \. [\w.\-]+
                | {HOST_PART}+ (?: {ANY_DOMAIN} / .* | {one_of(self.domains)} ) )
            | (?<emoticon> {EYES_AND_NOSE} (?: \)+ | \(+ | {SIGN_MOUTH} | {LETTER_MOUTH}+ )
                | </?3+ | {UPRIGHT_EYE} [_.]+ {UPRIGHT_EYE} | \^\^ | {one_of(self.faces)} )
            | (?<emoji> (?: [[{PICTOGRAPH}\p{{Emoji_Modifier}}]--[{TEXT_SIGNS}]]
                | {KEYCAP} | \p{{M}} )+ )
            | (?<mention> [{MENTION_SIGNS}] \w+ )
            | (?<hashtag> {one_of(HASHTAG_SIGNS)} \w+ )
            | (?<number> \d+ (?: {NUMBER_SEPARATOR} \d+ )* )
            | (?<punctuation> [[\p{{P}}`‼⁉]--[%‰٪％&\#@§_]]+ )
            | (?<symbol> [\p{{S}}\p{{P}}\p{{M}}]+ )
        """
        return regex.compile(pattern, regex.VERBOSE | regex.VERSION1)


@functools.cache
def _invisible() -> "regex.Pattern[str]":
    # The package is imported at first use, so that commands that never need it start sooner.
    import regex

    return regex.compile(r"\p{Cf}")


TOKEN_CLASSES = TokenClasses(
    domains=[
        *GENERIC_DOMAINS,
        *map(str.upper, GENERIC_DOMAINS),
        *map(str.title, GENERIC_DOMAINS),
        *COUNTRY_DOMAINS,
    ],
    faces=DRAWN_FACES,
)


def token_class(form: str) -> str:
    """The name of the form's class, or "" for an ordinary word.

    A trained model asks its own `Spelling.token_class`, so that longer lists do not change it.
    """
    return TOKEN_CLASSES.of(form)
