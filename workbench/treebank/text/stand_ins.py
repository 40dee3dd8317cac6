"""The stand-ins that anonymising leaves, and the numbers that keep people apart in them."""

import functools
import hashlib
import re
from collections.abc import Mapping

USER = "USER"
#: This finds the stand-ins of every release. In an id, one may run on from other letters.
STAND_IN = re.compile(
    r"[@＠]?(?<![A-Z])(?:USER|URL|EMAIL|PHONE|IDNUMBER)([0-9]*)(?![A-Z])|@USER([0-9]*)"
)
_NUMBERED = re.compile(r"(?:USER|URL|EMAIL)([0-9]{1,17})(?![0-9])")


@functools.lru_cache(maxsize=2**16)
def digest(name: str) -> str:
    """What is stored in the place of a name, so that erasing a post leaves no name behind."""
    return hashlib.blake2b(name.encode(errors="replace"), digest_size=10).hexdigest()


def numbers_in(text: str) -> list[int | None]:
    """The number of each stand-in in a text, or None for one that has none."""
    written = (found[1] or found[2] for found in STAND_IN.finditer(text))
    # SQLite could not store a longer number, and none that long is ever given out.
    return [int(digits) if digits and len(digits) < 18 else None for digits in written]


def without_numbers(text: str) -> str:
    return STAND_IN.sub(lambda found: found[0].rstrip("0123456789"), text)


class Numbering:
    """Gives each name a number of its own, and never changes it unless told to."""

    def __init__(self, known: Mapping[str, int] | None = None) -> None:
        #: This gives the number for each name's `digest`.
        self.known = dict(known or {})
        self._used = set(self.known.values())
        self._lowest_free = 1

    def __contains__(self, name: str) -> bool:
        return digest(name) in self.known

    def __getitem__(self, name: str) -> int:
        self.add(name)
        return self.known[digest(name)]

    def add(self, name: str) -> None:
        if name not in self:
            self.known[digest(name)] = self._take_free()

    def _take_free(self) -> int:
        while self._lowest_free in self._used:
            self._lowest_free += 1
        self._used.add(self._lowest_free)
        return self._lowest_free

    def reserve(self, text: str) -> None:
        """Keep the numbers of the stand-ins in this text from being given to anyone else."""
        for number in map(int, _NUMBERED.findall(text)):
            if number not in self._used:
                self._used.add(number)
                self.known[f"{USER}{number}"] = number

    def adopt(self, numbers: Mapping[str, int]) -> None:
        """Give these digests these numbers. Anyone else who had one of them gets a new one."""
        taken = set(numbers.values())
        displaced = [key for key, n in self.known.items() if n in taken and key not in numbers]
        self.known.update(numbers)
        self._used |= taken
        for key in displaced:
            if key.startswith(USER):
                del self.known[key]
            else:
                self.known[key] = self._take_free()
