"""Finding words again after others have been split, merged, respelt, added or removed."""

from collections.abc import Collection, Sequence
from difflib import SequenceMatcher


def renumber(numbers: Collection[int], old: Sequence[str], new: Sequence[str]) -> list[int]:
    """The numbers, from 1, of the `new` forms that hold the characters of these `old` ones."""
    if old == new:
        return sorted(numbers)
    (before, old_owners), (after, new_owners) = _characters(old), _characters(new)
    found: set[int] = set()
    for kind, start, end, new_start, new_end in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        sources, targets = old_owners[start:end], new_owners[new_start:new_end]
        if kind == "equal":
            found.update(to for of, to in zip(sources, targets, strict=True) if of in numbers)
        elif any(source in numbers for source in sources):
            found.update(targets)
    return sorted(found)


def _characters(forms: Sequence[str]) -> tuple[str, list[int]]:
    """The text without spaces, and the number of each character's word."""
    words = [form.replace(" ", "") for form in forms]
    return "".join(words), [number for number, word in enumerate(words, 1) for _ in word]
