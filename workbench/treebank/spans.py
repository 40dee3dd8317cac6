"""This module knows how MISC writes what ties several words together.

`Entity=(e1-person-2` opens a mention and `Entity=e1)` closes it; `(e1[1/2]-…` opens the first of
two parts. The order of the fields is declared once in a file, far from most sentences, so it is
told from their shape. That covers CorefUD's order, GUM's, and bare labels such as `(ORG)`.
"""

import re
from collections.abc import Sequence

ENTITY = "Entity"
#: Each of these lists links such as `e1<e5`, at the first word of a mention of the second entity.
LINKS = ("Bridge", "SplitAnte")
#: `Cxn=Ditransitive` names a construction at its main word, and `CxnElt=3:Ditransitive.Theme` makes
#: a word an element of the construction at word 3. Either may list several, with commas.
CONSTRUCTION, ELEMENT = "Cxn", "CxnElt"
#: `CopyOf=4` names the word that an empty node repeats, and -1 says that it is not in the sentence.
COPY = "CopyOf"
#: `MentionSpan=1-3,6` gives a mention's words, in files from before `Entity`.
MENTION_SPAN = "MentionSpan"
#: These items count or number words, and so are true only of the words that they were written for.
NUMBERED_ITEMS = (ENTITY, ELEMENT, COPY, MENTION_SPAN)

BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<also_closes>\))?|(?P<closes>[^()]+)\)")
PART = re.compile(r"\[([1-9][0-9]{0,3})/([1-9][0-9]{0,3})\]$")
#: This matches an item such as `NER=B-PER`, and captures its key.
LABEL = re.compile(
    r"((?i:(?:\w+_)?(?:ner?|name|namedentity|entity|bio|iob|chunk)(?:_\w+|\d)?))=(?:O|[BIESLU]-.+)"
)
_NUMBERS = re.compile(r"[0-9]{1,9}(,[0-9]{1,9})*")


def id_field(fields: Sequence[str]) -> int:
    """Find the entity's id in a bracket. It comes first, except in files that have `place-7`."""
    is_second = len(fields) > 1 and fields[0].isalpha() and PART.sub("", fields[1]).isdecimal()
    return 1 if is_second else 0


def heads_field(fields: Sequence[str]) -> int | None:
    """Find the field that counts words inside the mention: the first number after the id."""
    later = range(id_field(fields) + 1, len(fields))
    return next((place for place in later if _NUMBERS.fullmatch(fields[place])), None)


def tie_in(item: str) -> str | None:
    """Return what of an item ties its word to others, without anything that could be a name.

    A word whose MISC is emptied must keep this, or the other words' annotation would break.
    """
    key, _, value = item.partition("=")
    if key == ENTITY and BRACKET.match(value):
        return f"{key}={''.join(map(_without_description, BRACKET.finditer(value)))}"
    is_tie = key in (*LINKS, CONSTRUCTION, ELEMENT, COPY, MENTION_SPAN) or LABEL.fullmatch(item)
    return item if is_tie else None


def _without_description(bracket: re.Match[str]) -> str:
    """Cut an opening bracket after its id, its type and its head."""
    if not bracket["opens"]:
        return bracket[0]
    fields = bracket["opens"].split("-")
    return "(" + "-".join(fields[: (heads_field(fields) or 1) + 1]) + (bracket["also_closes"] or "")
