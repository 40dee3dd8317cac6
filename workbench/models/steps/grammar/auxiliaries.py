"""This module reads UD's lists of each language's auxiliaries and copulas.

It reads the validator's own file, but not through the validator, which takes long to load.
"""

import functools
import importlib.util
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from workbench.treebank import language_data

_FILE = "data.json"


class AuxiliaryLists(NamedTuple):
    """The lemmas that may be tagged AUX, and those that may have the relation `cop`."""

    auxiliaries: frozenset[str]
    copulas: frozenset[str]


def lists_by_language() -> dict[str, AuxiliaryLists]:
    """Return the lists of every language that has any, by its code."""
    path = (language_data.loaded_folder() or _validators_folder()) / _FILE
    return _read(path, path.stat().st_mtime_ns)


def joined_lists(languages: Iterable[str]) -> AuxiliaryLists | None:
    """Return what any of these languages allows, or None if none of them has a list."""
    codes = list(languages)
    known = lists_by_language() if codes else {}
    found = [known[code] for code in codes if code in known]
    if not found:
        return None
    return AuxiliaryLists(
        auxiliaries=frozenset().union(*(each.auxiliaries for each in found)),
        copulas=frozenset().union(*(each.copulas for each in found)),
    )


@functools.cache
def _validators_folder() -> Path:
    package = importlib.util.find_spec("udtools")
    assert package and package.origin
    return Path(package.origin).with_name("data")


@functools.lru_cache(1)
def _read(path: Path, modified: int) -> dict[str, AuxiliaryLists]:
    """`modified` is there only so that a newer file is read again."""
    found = {}
    for language, lemmas in json.loads(path.read_bytes())["auxiliaries"].items():
        uses = [
            (lemma, use["function"])
            for lemma, entry in lemmas.items()
            for use in entry["functions"]
        ]
        if uses:
            found[language] = AuxiliaryLists(
                auxiliaries=frozenset(lemma for lemma, use in uses if use != "cop.PRON"),
                copulas=frozenset(lemma for lemma, use in uses if use.startswith("cop.")),
            )
    return found
