"""This module describes UD's tags, relations, features and validation checks in plain words."""

import json
import re
from typing import NamedTuple

from workbench.assets import asset


class Feature(NamedTuple):
    description: str
    #: This maps each value to its description.
    values: dict[str, str]


_ALL = json.loads(asset("resources/descriptions.json").read_bytes())

TAGS: dict[str, str] = _ALL["tags"]
#: These are the 37 universal relations and their commonest subtypes.
RELATIONS: dict[str, str] = _ALL["relations"]
_SHARED = (
    "appos cc clf compound conj det discourse dislocated flat goeswith list orphan parataxis "
    "punct reparandum root vocative"
)
#: These are the relations of Surface-Syntactic UD (SUD): its own, and those that it shares with UD.
SUD_RELATIONS: dict[str, str] = _ALL["sud"] | {name: RELATIONS[name] for name in _SHARED.split()}
FEATURES = {name: Feature(**feature) for name, feature in _ALL["features"].items()}
#: This maps the validator's name for a check to its explanation, in which names in braces are to be
#: filled in.
PROBLEMS: dict[str, str] = _ALL["problems"]


def describe_relation(relation: str) -> str:
    """Describe a relation, or else its main relation. Return "" if neither is known."""
    known = SUD_RELATIONS | RELATIONS
    return known.get(relation) or known.get(main_relation(relation), "")


def main_relation(relation: str) -> str:
    """Return a relation without its subtype, or what SUD adds after @, $ or /."""
    return re.split("[:@$/]", relation)[0]


def is_only_sud(relation: str) -> bool:
    main = main_relation(relation)
    return main in SUD_RELATIONS and (main not in RELATIONS or "@" in relation)
