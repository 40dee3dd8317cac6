"""What looks private and is left after anonymising, since only a person can tell if it is."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

import regex

from workbench.treebank import people
from workbench.treebank.anonymise import NAME_TAGS, Anonymiser
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text.stand_ins import STAND_IN, USER
from workbench.wording import counted


class LeftoverKind(StrEnum):
    NUMBER = "Long number"
    ADDRESS = "Possible address"
    NAME = "Name of a user or speaker"
    DETAIL = "Personal detail"
    POST = "Id that may lead to the author"
    RECORDING = "Link to recordings"


@dataclass(frozen=True)
class Leftover:
    kind: LeftoverKind
    text: str


_NAMES_STAY = "Ordinary names of people and places are not replaced."
_MOST_NAMED = 20
_FEWEST_DIGITS = 7
_NUMBER = regex.compile(r"\d++(?:(?:[\-–—‐‑−_./()]{1,2}| ?- ?| )\d++)*+")
_YEAR = r"(?:1\d|20)\d\d"
#: Dates, times, spans of years, round amounts and amounts in groups of three are not private.
_HARMLESS_NUMBER = regex.compile(
    rf"""(?x) (?: {_YEAR} | \d\d? ) (?: \D{{1,3}} (?: {_YEAR} | \d\d? ) ){{1,3}}
    | {_YEAR} (?: \D+ {_YEAR} )+ | [1-9].*000 | [1-9]\d{{0,2}} (?: \.\d{{3}} )+ | \d{{1,3}}\.\d+"""
)
#: These may be addresses, though the anonymiser does not take them for any: a name with a short
#: ending such as `sana.co`, a word after a lone @, and `sana [at] mail`.
_ADDRESS = regex.compile(
    r"""(?x) (?<! [\w\-] ) [a-zA-Z0-9][a-zA-Z0-9\-]{2,62}+ \.
        (?! pdf | doc | xls | ppt | txt | htm | jpg | png | gif | zip ) [a-z]{2,3} \b
    | [@＠] \ (?! USER | URL ) [a-zA-Z]\w{2,}+
    | \b \w{1,64}+ \ ? (?i: [(\[] at [)\]] | \ at\ \w{1,63}+\ dot\ ) \ ? \w+"""
)
#: Comments and MISC items with these keys may tell who wrote or spoke.
_DETAIL = regex.compile(
    r"(?i)(?:\b|_)(?:(?:full|display|real|first|last|sur)?name|location|address|geo|coordinates"
    r"|birth\w*|bio|phone|e?mail)$"
)
_POST_KEY = regex.compile(r"(?i)(?:\b|_)(?:(?:tweet|status|message|conversation)_?id|id_str)")
#: The values of these keys are offsets, times or links between words.
_TECHNICAL = regex.compile(
    r"(?i)workbench_|global\.|.*(?:align|time|date|created|begin|start|end$|offset|range|entity)"
)
#: The values of these keys hold pieces of words with stops between them, such as `go.pst`.
_ANALYSIS = regex.compile(r"(?i).*(?:gloss|seg|morph|translit|phon)|^(?:ge|rx)$")
#: In an id, so many digits may be the number of a post or of a phone.
_POST_NUMBER = regex.compile(r"\d{10,}")
_NAME_PART = regex.compile(r"\p{L}{3,}")


def looks_private(text: str) -> Iterator[Leftover]:
    """The numbers and addresses in a text that has been anonymised."""
    for number in _NUMBER.findall(text):
        is_long = sum(map(str.isdigit, number)) >= _FEWEST_DIGITS
        if is_long and not _HARMLESS_NUMBER.fullmatch(_in_ascii(number)):
            yield Leftover(LeftoverKind.NUMBER, number)
    if any(sign in text for sign in (".", "@", "＠", "at]", "at)", " dot ")):
        for address in _ADDRESS.findall(text):
            yield Leftover(LeftoverKind.ADDRESS, address)


def leftovers(original: Sentence, hidden: Sentence, hider: Anonymiser) -> list[Leftover]:
    """What is worth a look in `hidden`, which `hider` made of `original`. Each is given once."""
    spelled = hidden.spelled
    found = [*looks_private(spelled), *_names_left(original, hidden, hider)]
    for key, value in people.items_of(hidden):
        if (key, value) != ("text", spelled):
            found += _in_item(key, value)
    return list(dict.fromkeys(found))


class PrivacyReview:
    """Hides sentences, and keeps a list of what is left in them."""

    HEADERS = ("Kind", "Left as it is", "Sentences", "First in No.")

    def __init__(self, hider: Anonymiser) -> None:
        self._hider = hider
        #: So many sentences had something replaced.
        self.changed = 0
        #: This gives the ids of the sentences that hold each leftover.
        self.left: dict[Leftover, list[int]] = {}

    def hide(self, sentence: Sentence, id: int = 0) -> Sentence:
        hidden = self._hider(sentence)
        if hidden != sentence:
            self.changed += 1
        for each in leftovers(sentence, hidden, self._hider):
            self.left.setdefault(each, []).append(id)
        return hidden

    @property
    def rows(self) -> list[tuple[str, str, int, int]]:
        return [(each.kind.value, each.text, len(ids), ids[0]) for each, ids in self.left.items()]

    @property
    def summary(self) -> str:
        left = f"{counted(len(self.left), 'thing')} that may be private would be left."
        return (
            f"Stand-ins change {counted(self.changed)}. "
            f"{left if self.left else 'Nothing else looks private.'} {_NAMES_STAY}"
        )

    @property
    def notes(self) -> list[str]:
        """What to tell whoever has just written these sentences to a file."""
        notes = [f"Stand-ins changed {counted(self.changed)}. {_NAMES_STAY}"]
        if self.left:
            named = [each.text for each in self.left]
            more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
            notes.append(
                f"Left as it is, but may be private: {', '.join(named[:_MOST_NAMED])}{more}. "
                "File ▸ Privacy, or the command `privacy`, lists the sentences."
            )
        return notes


@functools.lru_cache(maxsize=4096)
def _in_item(key: str, value: str) -> tuple[Leftover, ...]:
    if value in ("", EMPTY) or STAND_IN.fullmatch(value) or _TECHNICAL.match(key):
        return ()
    if people.is_recording(key, value):
        return (Leftover(LeftoverKind.RECORDING, value.rpartition("/")[0] + "/…"),)
    if _DETAIL.search(key):
        return (Leftover(LeftoverKind.DETAIL, f"{key} = {value}"),)
    if _POST_KEY.search(key) or (people.is_id(key) and _POST_NUMBER.search(value)):
        return (Leftover(LeftoverKind.POST, f"{key} = …"),)
    if people.is_id(key) or _ANALYSIS.match(key):
        return ()
    return tuple(looks_private(value))


def _names_left(original: Sentence, hidden: Sentence, hider: Anonymiser) -> Iterator[Leftover]:
    """Words that are someone's whole name, or part of the name of someone in this sentence."""
    if not hider.numbers.known:
        return
    words = [w for w in hidden.words if w.upos in NAME_TAGS and USER not in w.form]
    names = people.names_in(original) if words else ()
    parts = {part for name in names for part in _NAME_PART.findall(name)}
    for word in words:
        name = word.form.casefold().lstrip("#")
        if name in parts or hider.knows(name):
            yield Leftover(LeftoverKind.NAME, word.form)


def _in_ascii(number: str) -> str:
    return "".join(str(int(sign)) if sign.isdecimal() else sign for sign in number)
