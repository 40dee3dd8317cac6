"""How closely two languages are related, by Glottolog's family trees."""

import functools
from dataclasses import dataclass

from workbench.assets import asset
from workbench.files import read_lines

#: The table has this in a cell with no value.
_NONE = "-"


@dataclass(frozen=True)
class LanguageGroup:
    """A family of languages, or a branch of one."""

    name: str
    #: It has so many languages. The fewer, the closer they usually are.
    size: int


def smallest_shared_group(language: str, other: str) -> LanguageGroup | None:
    lineages = _lineages()
    theirs = lineages.get(other, [])
    return next((group for group in lineages.get(language, []) if group in theirs), None)


@functools.cache
def _lineages() -> dict[str, list[LanguageGroup]]:
    """Map each language's code to the groups that it is in, the smallest first.

    The table has only the groups that have a treebank, each after the one that it is within.
    """
    of_group: dict[str, list[LanguageGroup]] = {_NONE: []}
    of_language: dict[str, list[LanguageGroup]] = {}
    _, *rows = read_lines(asset("resources/catalogue/families.tsv"))
    for row in rows:
        name, within, size, codes = row.split("\t")
        of_group[name] = [LanguageGroup(name, int(size)), *of_group[within]]
        of_language |= dict.fromkeys(codes.split(), of_group[name])
    return of_language
