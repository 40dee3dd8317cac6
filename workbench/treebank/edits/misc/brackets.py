"""These functions read and write the brackets of `Entity`, with `Bridge` and `SplitAnte`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from workbench.treebank.edits.misc.lineage import runs
from workbench.treebank.edits.values import misc_value
from workbench.treebank.sentence import Word
from workbench.treebank.spans import BRACKET, ENTITY, LINKS, PART, heads_field, id_field


class BrokenBrackets(Exception):
    """The brackets cannot be read, or do not pair up, at the row with this place."""

    def __init__(self, place: int) -> None:
        self.place = place


@dataclass
class Mention:
    #: These are the fields of its opening bracket.
    fields: list[str]
    #: These are the places of its rows, in order. It is discontinuous if they have a gap.
    places: list[int]
    #: These are the places of its head, or of the words of its minimal span.
    heads: list[int] = field(default_factory=list)
    #: These are its items of `LINKS`, each as the key and one link.
    links: list[tuple[str, str]] = field(default_factory=list)

    @property
    def entity(self) -> str:
        return self.fields[id_field(self.fields)]

    def opening(self, part: str = "") -> str:
        """Return the text of its opening bracket. `part` is like "[1/2]"."""
        fields = list(self.fields)
        if self.heads and (heads_at := heads_field(fields)) is not None:
            fields[heads_at] = ",".join(str(self.places.index(head) + 1) for head in self.heads)
        fields[id_field(fields)] += part
        return "(" + "-".join(fields)


def has_brackets(row: Word) -> bool:
    value = misc_value(row, ENTITY) or ""
    return "(" in value or ")" in value


def read_mentions(rows: Sequence[Word]) -> list[Mention]:
    """Return the mentions of a sentence's words and empty nodes, or raise BrokenBrackets."""
    mentions: list[Mention] = []
    unfinished: defaultdict[tuple[str, str], list[Mention]] = defaultdict(list)
    for stretch in _stretches(rows):
        at = id_field(stretch.fields)
        part = PART.search(stretch.fields[at])
        if not part:
            mentions.append(stretch)
            continue
        stretch.fields[at] = stretch.fields[at][: part.start()]
        waiting = unfinished[stretch.entity, part[2]]
        if part[1] == "1":
            mentions.append(stretch)
            waiting.append(stretch)
        elif waiting:
            waiting[-1].places = sorted({*waiting[-1].places, *stretch.places})
        else:
            raise BrokenBrackets(stretch.places[0])
        if part[1] == part[2]:
            waiting.pop()
    for waiting in unfinished.values():
        if waiting:
            raise BrokenBrackets(waiting[0].places[0])
    for mention in mentions:
        _read_heads(mention)
    _read_links(rows, mentions)
    return mentions


def _stretches(rows: Sequence[Word]) -> list[Mention]:
    """Pair the brackets. Each part of a discontinuous mention is a stretch of its own here."""
    found: list[Mention] = []
    still_open: list[Mention] = []
    for place, row in enumerate(rows):
        if not has_brackets(row):
            continue
        value = misc_value(row, ENTITY) or ""
        if BRACKET.sub("", value):
            raise BrokenBrackets(place)
        for bracket in BRACKET.finditer(value):
            if bracket["opens"]:
                found.append(Mention(bracket["opens"].split("-"), [place]))
                if not bracket["also_closes"]:
                    still_open.append(found[-1])
                continue
            matching = [n for n, each in enumerate(still_open) if each.entity == bracket["closes"]]
            if not matching:
                raise BrokenBrackets(place)
            closed = still_open.pop(matching[-1])
            closed.places = list(range(closed.places[0], place + 1))
    if still_open:
        raise BrokenBrackets(still_open[0].places[0])
    return found


def _read_heads(mention: Mention) -> None:
    """A number that points outside the mention is not taken for a head, and so stays as it is."""
    if (at := heads_field(mention.fields)) is not None:
        numbers = [int(number) for number in mention.fields[at].split(",")]
        if all(1 <= number <= len(mention.places) for number in numbers):
            mention.heads = [mention.places[number - 1] for number in numbers]


def links_at(row: Word) -> list[tuple[str, str]]:
    return [
        (key, link) for key in LINKS for link in (misc_value(row, key) or "").split(",") if link
    ]


def _read_links(rows: Sequence[Word], mentions: Sequence[Mention]) -> None:
    for place, row in enumerate(rows):
        for key, link in links_at(row):
            target = link.partition("<")[2].partition(":")[0]
            owners = [m for m in mentions if m.entity == target and m.places[0] == place]
            if owners:
                owners[0].links.append((key, link))


def written_brackets(mentions: Sequence[Mention]) -> dict[int, str]:
    """Return the value of `Entity` at each place that has one, in the order that UD asks for."""
    stretches = []
    for mention in mentions:
        parts = runs(mention.places)
        for number, places in enumerate(parts, 1):
            part = f"[{number}/{len(parts)}]" if len(parts) > 1 else ""
            stretches.append((places[0], places[-1], mention.opening(part), mention.entity + part))
    # What opens first closes last, so the longer of two that begin together comes first.
    stretches.sort(key=lambda stretch: (stretch[0], -stretch[1]))
    opens, singles, closes = (defaultdict[int, str](str) for _ in range(3))
    for first, last, opening, name in stretches:
        if first == last:
            singles[first] += f"{opening})"
        else:
            opens[first] += opening
            closes[last] = f"{name}){closes[last]}"
    return {
        place: closes[place] + opens[place] + singles[place]
        if opens[place]
        else singles[place] + closes[place]
        for place in sorted({*opens, *singles, *closes})
    }
