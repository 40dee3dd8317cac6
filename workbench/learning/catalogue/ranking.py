"""Which treebanks should help most with a language and a text."""

import math
from dataclasses import dataclass, replace

from workbench.learning.catalogue.coverage import standard_code, usual_script
from workbench.learning.catalogue.families import smallest_shared_group
from workbench.learning.catalogue.traits import TextTraits, script_name
from workbench.learning.catalogue.treebanks import ListedTreebank, listed_treebanks
from workbench.treebank.languages import language_name, macrolanguage

#: The points of a treebank add up. Being in her own language outweighs all the others together.
_OWN_LANGUAGE = 100
#: A relative has this many, less one for each doubling of the smallest group that holds both.
_RELATIVE = 12
_SAME_SCRIPT = 5
#: If her text is of social media, a close treebank of that genre has these, and more if it has no
#: other. In a distant language the genre was found not to help.
_SOME_SOCIAL, _ALL_SOCIAL = 0.5, 2
#: Each doubling of a treebank's words gives it this much.
_DOUBLED_WORDS = 0.7
#: A relative is worth a download if a group of at most so many languages holds both.
_CLOSE_GROUP = 80


@dataclass(frozen=True)
class Suggestion:
    treebank: ListedTreebank
    #: This says how it stands to her language, as in "Same language". It is empty if unrelated.
    relation: str
    points: float
    #: This is true of the one that should be chosen unless she says otherwise, if there is one.
    is_advised: bool


def suggestions(language: str, text: TextTraits) -> list[Suggestion]:
    """Return every treebank of the catalogue, the most helpful first."""
    text = replace(text, script=text.script or usual_script(language))
    ranked = sorted(
        (_suggestion(treebank, language, text) for treebank in listed_treebanks()),
        key=lambda each: -each.points,
    )
    advised = next((each for each in ranked if each.is_advised), None)
    return [replace(each, is_advised=each is advised) for each in ranked]


def _suggestion(treebank: ListedTreebank, language: str, text: TextTraits) -> Suggestion:
    relation, points, is_close = _kinship(language, treebank.language)
    same_script = treebank.script == text.script
    if same_script:
        points += _SAME_SCRIPT
    elif relation and text.script:
        relation += f", {script_name(treebank.script)} script"
    if is_close and text.is_social and "social" in treebank.genres:
        points += _ALL_SOCIAL if len(treebank.genres) == 1 else _SOME_SOCIAL
    points += _DOUBLED_WORDS * math.log2(treebank.words)
    # With no text to go by, her own language is taken to be in its treebank's script.
    is_readable = same_script or (not text.script and points > _OWN_LANGUAGE)
    return Suggestion(treebank, relation, points, is_advised=is_close and is_readable)


def _kinship(language: str, other: str) -> tuple[str, float, bool]:
    """Return how two languages are related, the points for that, and whether they are close."""
    if standard_code(language) == standard_code(other):
        return "Same language", _OWN_LANGUAGE, True
    for wider, variety in ((language, other), (other, language)):
        if wider and wider == macrolanguage(variety):
            return f"Also {language_name(wider)}", _RELATIVE, True
    if group := smallest_shared_group(language, other):
        return f"Also {group.name}", _RELATIVE - math.log2(group.size), group.size <= _CLOSE_GROUP
    return "", 0, False
