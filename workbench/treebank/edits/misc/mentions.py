"""After an edit, each mention of an entity covers the words that its old words became."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.treebank.edits.misc.brackets import (
    BrokenBrackets,
    Mention,
    has_brackets,
    links_at,
    read_mentions,
    written_brackets,
)
from workbench.treebank.edits.misc.lineage import Lineage
from workbench.treebank.edits.misc.reminders import remind
from workbench.treebank.edits.values import misc_value, put_misc
from workbench.treebank.sentence import Word
from workbench.treebank.spans import ENTITY, LINKS

KEYS = (ENTITY, *LINKS)


def follow_mentions(lineage: Lineage) -> None:
    """Write, in place, the new rows' `Entity`, `Bridge` and `SplitAnte`."""
    if not any(has_brackets(row) or links_at(row) for row in lineage.old):
        return
    try:
        old = read_mentions(lineage.old)
    except BrokenBrackets:
        _carry_as_written(lineage)
        return
    kept: list[tuple[Mention, Mention]] = []
    # Where two mentions fall together, the one that was longer is the one that stays.
    for mention in sorted(old, key=lambda each: -len(each.places)):
        anchor = (mention.heads or mention.places)[0]
        if anchor in lineage.elsewhere:
            continue
        moved = _moved(mention, lineage)
        if not moved.places or any(_newly_clash(mention, moved, *other) for other in kept):
            _set_aside(mention, lineage.nearest(anchor))
            continue
        if lineage.is_cut(mention.places):
            remind(lineage.nearest(anchor), ENTITY, f"{mention.opening()})")
        kept.append((mention, moved))
    _write(lineage, old, kept)


def _moved(mention: Mention, lineage: Lineage) -> Mention:
    places = lineage.covering(mention.places)
    heads = sorted({heir for heir in map(lineage.heir, mention.heads) if heir is not None})
    if mention.heads and places and not heads:
        heads = [_top(places, lineage)]
    return replace(mention, places=places, heads=heads)


def _top(places: Sequence[int], lineage: Lineage) -> int:
    """Choose a new head for a mention: its first word that hangs from a word outside it."""
    inside = {lineage.new_ids[place] for place in places}

    def unfitness(place: int) -> tuple[bool, bool, bool]:
        row = lineage.new[place]
        return row.upos == "PUNCT", row.head is None, str(row.head) in inside

    return min(places, key=unfitness)


def _newly_clash(old: Mention, new: Mention, other_old: Mention, other_new: Mention) -> bool:
    return _clash(new, other_new) and not _clash(old, other_old)


def _clash(one: Mention, other: Mention) -> bool:
    """UD allows no two mentions with one span, and no two of one entity that cross."""
    first, second = set(one.places), set(other.places)
    cross = bool(first & second and first - second and second - first)
    return first == second or (cross and one.entity == other.entity)


def _set_aside(mention: Mention, row: Word) -> None:
    remind(row, ENTITY, f"{mention.opening()})")
    for key, link in mention.links:
        remind(row, key, link)


def _write(lineage: Lineage, old: list[Mention], kept: list[tuple[Mention, Mention]]) -> None:
    before, after = written_brackets(old), written_brackets([new for _, new in kept])
    # If no bracket has to change, they keep the order and the parts that their author gave them.
    as_they_were = {lineage.heir(place): value for place, value in before.items()}
    if len(as_they_were) == len(before) and as_they_were == after:
        after = {
            heir: misc_value(lineage.old[place], ENTITY) or ""
            for place in before
            if (heir := lineage.heir(place)) is not None
        }
    links: dict[int, list[tuple[str, str]]] = {}
    for place, row in enumerate(lineage.old):
        for link in links_at(row):
            owners = [each for each in old if each.places[0] == place and link in each.links]
            starts = [new.places[0] for was, new in kept if any(was is each for each in owners)]
            if not owners and (heir := lineage.heir(place)) is not None:
                starts = [heir]
            elif not owners and place not in lineage.elsewhere:
                remind(lineage.nearest(place), *link)
            for start in starts:
                links.setdefault(start, []).append(link)
    for place, row in enumerate(lineage.new):
        if place in after or has_brackets(row):
            put_misc(row, ENTITY, after.get(place))
        _put_links(row, links.get(place, ()))


def _put_links(row: Word, links: Iterable[tuple[str, str]]) -> None:
    unique = dict.fromkeys(links)
    for key in LINKS:
        put_misc(row, key, ",".join(link for name, link in unique if name == key) or None)


def _carry_as_written(lineage: Lineage) -> None:
    """Leave brackets that were broken already on their words, or else in a reminder."""
    for place, row in enumerate(lineage.old):
        heir = lineage.heir(place)
        for key in KEYS:
            value = misc_value(row, key)
            if not value or place in lineage.elsewhere:
                continue
            if heir is None or misc_value(lineage.new[heir], key) not in (None, value):
                remind(lineage.nearest(place), key, value)
            else:
                put_misc(lineage.new[heir], key, value)
