"""Counts that can be taken back, as when a tree is edited or removed."""

from collections.abc import Hashable, Mapping
from typing import Any

_NOTHING: Mapping[Any, int] = {}


class Tally:
    """Counts of values under keys. A value whose count falls to 0 is forgotten."""

    def __init__(self) -> None:
        self._counts: dict[Hashable, dict[Any, int]] = {}

    def add(self, key: Hashable, value: Hashable, times: int) -> None:
        counts = self._counts.setdefault(key, {})
        counts[value] = counts.get(value, 0) + times
        if not counts[value]:
            del counts[value]

    def __getitem__(self, key: Hashable) -> Mapping[Any, int]:
        """Return the counts under a key, in the order in which the values were first used."""
        return self._counts.get(key, _NOTHING)
