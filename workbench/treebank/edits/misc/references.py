"""After an edit, the items of MISC that name words by their numbers name the same words."""

from workbench.treebank.edits.misc.lineage import Lineage, runs
from workbench.treebank.edits.misc.reminders import remind
from workbench.treebank.edits.values import misc_value, put_misc
from workbench.treebank.sentence import Word
from workbench.treebank.spans import CONSTRUCTION, COPY, ELEMENT, MENTION_SPAN

KEYS = (CONSTRUCTION, ELEMENT, COPY, MENTION_SPAN)


def listed(row: Word, key: str) -> list[str]:
    return [each for each in (misc_value(row, key) or "").split(",") if each]


def follow_references(lineage: Lineage) -> None:
    """Write, in place, the new rows' items of `KEYS`."""
    if not any(key in row.misc for row in lineage.old for key in KEYS):
        return
    places = {name: place for place, name in enumerate(lineage.old_ids)}
    found: dict[tuple[int, str], list[str]] = {}
    for place, row in enumerate(lineage.old):
        if place in lineage.elsewhere:
            continue
        heir = lineage.heir(place)
        for key in KEYS:
            for value in listed(row, key):
                moved = _moved(key, value, places, lineage)
                if heir is not None and moved:
                    found.setdefault((heir, key), []).append(moved)
                elif key != COPY:
                    # The number would soon point at another word, so the reminder is without it.
                    kept = value.partition(":")[2] if key == ELEMENT else value
                    remind(lineage.nearest(place), key, kept or value)
    for place, row in enumerate(lineage.new):
        for key in KEYS:
            put_misc(row, key, ",".join(dict.fromkeys(found.get((place, key), ()))) or None)


def _moved(key: str, value: str, places: dict[str, int], lineage: Lineage) -> str | None:
    """Return one listed value with its new numbers, or None if its words are gone.

    A number that named no word stays as it is.
    """
    if key == MENTION_SPAN:
        ends = value.split("-")
        if not all(end in places for end in ends):
            return value
        stretches = runs(lineage.covering(range(places[ends[0]], places[ends[-1]] + 1)))
        names = [dict.fromkeys(lineage.new_ids[n] for n in (r[0], r[-1])) for r in stretches]
        return ",".join(map("-".join, names)) or None
    number, colon, rest = value.partition(":")
    if key == CONSTRUCTION or number not in places:
        return value
    if (heir := lineage.heir(places[number])) is not None:
        return lineage.new_ids[heir] + colon + rest
    return "-1" if key == COPY else None
