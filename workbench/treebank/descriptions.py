"""UD's tags, relations, features and validation checks, in plain words."""

import json
from typing import NamedTuple

from workbench.assets import asset


class Feature(NamedTuple):
    description: str
    #: Each value with its description.
    values: dict[str, str]


_ALL = json.loads(asset("resources/descriptions.json").read_bytes())

TAGS: dict[str, str] = _ALL["tags"]
#: The 37 universal relations and their commonest subtypes.
RELATIONS: dict[str, str] = _ALL["relations"]
FEATURES = {name: Feature(**feature) for name, feature in _ALL["features"].items()}
#: By the validator's name for a check; `{word}`, `{upos}` and `{deprel}` are to be filled in.
PROBLEMS: dict[str, str] = _ALL["problems"]


def describe_relation(relation: str) -> str:
    """An unlisted subtype is described by its main relation; an unknown relation by ""."""
    return RELATIONS.get(relation) or RELATIONS.get(relation.partition(":")[0], "")
