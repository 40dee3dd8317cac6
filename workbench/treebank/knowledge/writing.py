"""How a language is written: its marks, its capitals, its look-alike letters and its spaces.

Each setting is stated by a `WritingChoice`. What was seen in the user's text or trees is stated in
the same way, with its source before the setting's name, so it travels as her own choices do.
"""

import enum
import functools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.errors import WorkbenchError
from workbench.treebank.knowledge.facts import Knowledge, WritingChoice
from workbench.treebank.text import orthographies
from workbench.treebank.text.folding import FOLDING, Folding
from workbench.treebank.text.letters import INVISIBLE, LETTERS, TATWEEL, VARIATION_SELECTORS
from workbench.treebank.text.marks import MarkRole, Marks, Place, is_mark, usual_mark


class Topic(enum.StrEnum):
    #: The subject is a mark, and the value is a `MarkRole` or the `Place`s where it is a letter.
    MARK = "mark"
    #: The subject is a letter, and the value is the usual letter that it stands for, or itself.
    LETTER = "letter"
    #: The value is a `Capitals`.
    CASE = "case"
    #: The value is a `Spaces`.
    SPACES = "spaces"


class Capitals(enum.StrEnum):
    USUAL = "usual"
    #: The small letter of I is ı, and that of İ is i.
    DOTLESS = "dotless"
    #: A capital is another letter than the small one.
    DISTINCT = "distinct"


class Spaces(enum.StrEnum):
    #: A word holds a space only where the tokenizer has learnt that from trees.
    LEARNT = "learnt"
    #: So does any form of the dictionary that is written with one.
    YES = "yes"
    NO = "no"


class Source(enum.StrEnum):
    """Where a setting came from. Each source overrules those before it."""

    DEFAULT = "default"
    TEXT = "text"
    LANGUAGE = "language"
    TREES = "trees"
    USER = "user"


class WritingSetting(NamedTuple):
    topic: Topic
    #: This is one character for a mark or a letter, and otherwise empty.
    subject: str
    value: str
    source: Source

    def as_fact(self) -> WritingChoice:
        name = f"{self.topic} {self.subject}".strip()
        if self.source is not Source.USER:
            name = f"{self.source}: {name}"
        return WritingChoice(name, str(self.value))


_FACT_NAME = re.compile(r"(?:(text|trees): )?(?:(mark|letter) (\S)|(case|spaces))")
_VALUES = {
    Topic.MARK: re.compile(rf"{'|'.join(MarkRole)}|(?:(?:{'|'.join(Place)})(?: |$))+"),
    Topic.LETTER: re.compile(r"\S"),
    Topic.CASE: re.compile("|".join(Capitals)),
    Topic.SPACES: re.compile("|".join(Spaces)),
}
# These differ only by keyboard in any language, but which of them is usual depends on the language.
_KEYBOARD_VARIANTS = {"ي": "ی", "ك": "ک", "ه": "ہ", "’": "'", "ʼ": "'"}
# These are ligatures, the shaped letters of Arabic, wide Latin letters and mathematical ones.
_PRESENTATION_FORM = re.compile(
    "[\ufb00-\ufdff\ufe70-\ufefc\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff]"
)
# The joiners are part of the spelling of Persian, of Indic scripts and of emoji.
_JOINERS = "\u200c\u200d"
_DECORATION = "".join(mark for mark in INVISIBLE + TATWEEL if mark not in _JOINERS)
_REMEMBERED = 1 << 16


def setting_of(fact: WritingChoice) -> WritingSetting | None:
    """Return the setting that a fact states, or None if it is not understood."""
    name = _FACT_NAME.fullmatch(fact.setting)
    if name is None:
        return None
    topic = Topic(name[2] or name[4])
    if not _VALUES[topic].fullmatch(fact.value):
        return None
    subject = name[3] or ""
    if topic is Topic.MARK:
        if not is_mark(subject):
            return None
        subject = usual_mark(subject)
    return WritingSetting(topic, subject, fact.value, Source(name[1] or Source.USER))


def typed_setting(topic: Topic, subject: str, value: str) -> WritingSetting:
    """Return the user's setting for a mark or a letter, or say what is wrong with what she typed.

    A letter that is given no value is a letter of its own.
    """
    subject, value = (unicodedata.normalize("NFC", text.strip()) for text in (subject, value))
    if topic is Topic.MARK:
        if not is_mark(subject):
            raise WorkbenchError("Type one punctuation mark or symbol. Letters need no setting.")
        return WritingSetting(topic, usual_mark(subject), value, Source.USER)
    if len(subject) != 1 or len(value) > 1:
        raise WorkbenchError("Type one letter in each box. For whole words, use Spellings.")
    return WritingSetting(topic, subject, value or subject, Source.USER)


class Writing:
    """The settings that are in force, and what follows from them for any text."""

    def __init__(self, settings: Iterable[WritingSetting] = ()) -> None:
        ranks = list(Source)
        given = [
            WritingSetting(Topic.CASE, "", Capitals.USUAL, Source.DEFAULT),
            WritingSetting(Topic.SPACES, "", Spaces.LEARNT, Source.DEFAULT),
            *sorted(settings, key=lambda setting: ranks.index(setting.source)),
        ]
        #: This gives the setting that is in force, by its topic and subject.
        self.settings = {(setting.topic, setting.subject): setting for setting in given}
        self.case = Capitals(self.settings[Topic.CASE, ""].value)
        self.spaces = Spaces(self.settings[Topic.SPACES, ""].value)
        marks = [each for each in self.about(Topic.MARK) if each.value != MarkRole.USUAL]
        self.marks = Marks({each.subject: each.value for each in marks})
        #: What the user has said of these marks outranks what a tokenizer has learnt.
        self.binding_marks = Marks(
            {each.subject: each.value for each in marks if each.source is Source.USER}
        )
        #: This gives the usual letter for each letter that stands for another.
        self.usual_letters = _usual_letters(each for each in given if each.topic is Topic.LETTER)
        self._to_plain = str.maketrans(self.usual_letters | dict.fromkeys(_DECORATION, ""))
        # Where one letter is typed for two, it is the digraph's inside a word, three times in four.
        self._digraphs = [
            (re.compile(rf"(?<=[{digraph.after}]){digraph.either}(?=[^\W\d_])"), digraph)
            for digraph in LETTERS.digraphs
            if self.usual_letters.get(digraph.either) == digraph.plain
        ]
        variants = {
            variant: self.usual_letters.get(usual, usual)
            for variant, usual in _KEYBOARD_VARIANTS.items()
            if (Topic.LETTER, variant) not in self.settings and not self._is_apart(usual)
        }
        self._to_key = str.maketrans(variants | dict.fromkeys(_JOINERS + VARIATION_SELECTORS, ""))
        self._remembered_key = functools.lru_cache(_REMEMBERED)(self._key)

    def about(self, topic: Topic) -> list[WritingSetting]:
        return [setting for setting in self.settings.values() if setting.topic is topic]

    def _is_apart(self, letter: str) -> bool:
        """Say whether the letter is said to be unlike any other."""
        setting = self.settings.get((Topic.LETTER, letter))
        return setting is not None and setting.value == letter

    def lower(self, text: str) -> str:
        """Return the text in small letters, which is as long as the text."""
        if self.case is Capitals.DISTINCT:
            return text
        if self.case is Capitals.DOTLESS:
            text = text.replace("I", "ı")
        return text.replace("İ", "i").lower()

    def upper(self, text: str) -> str:
        if self.case is Capitals.DISTINCT:
            return text
        if self.case is Capitals.DOTLESS:
            text = text.replace("i", "İ")
        return text.upper()

    def plain(self, text: str) -> str:
        """Return the text in the language's usual letters, as a lemma should be written."""
        if text.isascii() and not self.usual_letters:
            return text
        unshaped = unicodedata.normalize("NFC", _PRESENTATION_FORM.sub(_unshaped, text))
        for in_digraph, digraph in self._digraphs:
            if digraph.either in unshaped:
                pieces = unshaped.split(digraph.either)
                unshaped = digraph.either.join(piece.translate(self._to_plain) for piece in pieces)
                unshaped = in_digraph.sub(digraph.letter, unshaped)
        return unshaped.translate(self._to_plain) or text

    def key(self, text: str) -> str:
        """Return what two spellings share if they count as one word. It is not for showing."""
        return self._remembered_key(text)

    def _key(self, text: str) -> str:
        return self.lower(self.plain(text)).translate(self._to_key) or text

    def readings(self, text: str) -> tuple[str, ...]:
        """Return what a search compares, which is looser than `key`.

        Until it is known how case folds, a capital I is read both as i and as ı.
        """
        if self.usual_letters:
            text = self.plain(text)
        if self.case is Capitals.DISTINCT:
            return (self._folding.without_variants(text),)
        if self.settings[Topic.CASE, ""].source is not Source.DEFAULT:
            text = self.lower(unicodedata.normalize("NFC", text))
        return self._folding.readings(text)

    @functools.cached_property
    def _folding(self) -> Folding:
        apart = [each.subject for each in self.about(Topic.LETTER) if self._is_apart(each.subject)]
        return Folding(LETTERS.without(apart)) if apart else FOLDING


def _unshaped(found: re.Match[str]) -> str:
    """A sign that stands for a whole phrase stays, as does a vowel point that stands alone."""
    letters = unicodedata.normalize("NFKC", found[0])
    return found[0] if " " in letters else letters


def _usual_letters(settings: Iterable[WritingSetting]) -> dict[str, str]:
    """A later setting overrules an earlier one that says the opposite, so no letters go round."""
    usual: dict[str, str] = {}
    for setting in settings:
        variant, letter = setting.subject, setting.value
        usual.pop(variant, None)
        if usual.get(letter) == variant:
            del usual[letter]
        letter = usual.get(letter, letter)
        if letter != variant:
            usual = {old: letter if new == variant else new for old, new in usual.items()}
            usual[variant] = letter
    capitals = {
        variant.upper(): letter.upper()
        for variant, letter in usual.items()
        if variant.islower() and len(variant.upper()) == 1 and variant.upper() != letter.upper()
    }
    return capitals | usual


def _of_language(language: str) -> Iterator[WritingSetting]:
    if language in orthographies.DOTLESS_I:
        yield WritingSetting(Topic.CASE, "", Capitals.DOTLESS, Source.LANGUAGE)
    if language in orthographies.SPACED_WORDS:
        yield WritingSetting(Topic.SPACES, "", Spaces.YES, Source.LANGUAGE)
    for mark, places in orthographies.MARKS.get(language, {}).items():
        yield WritingSetting(Topic.MARK, mark, places, Source.LANGUAGE)
    for variant, usual in orthographies.USUAL_LETTERS.get(language, {}).items():
        yield WritingSetting(Topic.LETTER, variant, usual, Source.LANGUAGE)


def _writing(facts: Iterable[WritingChoice], language: str) -> Writing:
    stated = [setting for setting in map(setting_of, facts) if setting]
    return Writing([*_of_language(language), *stated])


def writing_of(knowledge: Knowledge) -> Writing:
    """Return the same object for as long as the language and the facts about writing stand."""
    return knowledge.writing.derived(_writing, knowledge.language)


def superseded(knowledge: Knowledge, settings: Iterable[WritingSetting]) -> list[WritingChoice]:
    """Return the facts that these settings replace: those of the same source about the same."""
    replaced = {(each.topic, each.subject, each.source): each.as_fact() for each in settings}
    found = []
    for fact in knowledge.writing:
        if old := setting_of(fact):
            new = replaced.get((old.topic, old.subject, old.source))
            if new is not None and new != fact:
                found.append(fact)
    return found


#: This is the writing of a language of which nothing is known.
USUAL_WRITING = Writing()
