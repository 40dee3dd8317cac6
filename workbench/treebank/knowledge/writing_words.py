"""The words in which the user reads a setting of how her language is written."""

import unicodedata

from workbench.treebank.knowledge.writing import Capitals, Spaces, Topic, WritingSetting
from workbench.treebank.text.direction import isolate
from workbench.treebank.text.marks import MarkRole, Place

#: Every value that a mark may have, with what it says.
MARK_VALUES: dict[str, str] = {
    "inside": "is a letter inside a word",
    "first inside": "is a letter inside or at the start of a word",
    "inside last": "is a letter inside or at the end of a word",
    "first inside last": "is a letter anywhere in a word",
    "first": "is a letter at the start of a word",
    "last": "is a letter at the end of a word",
    "first last": "is a letter at the start or the end of a word",
    MarkRole.OPENS: "begins a new word",
    MarkRole.CLOSES: "ends its word",
    MarkRole.APART: "is never part of a word",
    MarkRole.USUAL: "follows the usual rules",
}
CASE_VALUES: dict[str, str] = {
    Capitals.USUAL: "are the same letters as the small ones",
    Capitals.DOTLESS: "pair I with ı and İ with i, as in Turkish",
    Capitals.DISTINCT: "are other letters than the small ones",
}
SPACES_VALUES: dict[str, str] = {
    Spaces.LEARNT: "occur only where your trees have taught it",
    Spaces.YES: "occur, so dictionary forms with spaces stay whole",
    Spaces.NO: "never occur",
}


def character_name(character: str) -> str:
    """Name a character, since look-alikes cannot be told apart by sight."""
    name = unicodedata.name(character, f"U+{ord(character):04X}").lower()
    return f"{isolate(character)} ({name.rpartition(' letter ')[2]})"


def subject_of(setting: WritingSetting) -> str:
    if setting.topic is Topic.CASE:
        return "Capitals"
    if setting.topic is Topic.SPACES:
        return "Spaces inside words"
    return character_name(setting.subject)


def predicate_of(setting: WritingSetting) -> str:
    value = setting.value
    if setting.topic is Topic.CASE:
        return CASE_VALUES[value]
    if setting.topic is Topic.SPACES:
        return SPACES_VALUES[value]
    if setting.topic is Topic.LETTER:
        if value == setting.subject:
            return "is a letter of its own"
        return f"stands for {character_name(value)}"
    return MARK_VALUES[" ".join(place for place in Place if place in value.split()) or value]


def statement_of(setting: WritingSetting) -> str:
    return f"{subject_of(setting)} {predicate_of(setting)}"
