"""After an edit, spans that have a label on every word, as in `NER=B-PER`, are labelled afresh.

B begins a span, I goes on with it, and O is outside any. Some files also end a span with E or L,
and give a span of one word S or U.
"""

from collections.abc import Sequence
from typing import NamedTuple

from workbench.treebank.edits.misc.lineage import Lineage
from workbench.treebank.edits.misc.reminders import remind
from workbench.treebank.edits.values import items, misc_value, put_misc
from workbench.treebank.sentence import Word
from workbench.treebank.spans import LABEL

_OUTSIDE = "O"


class _LabelledSpan(NamedTuple):
    label: str
    #: This is the letter of its first word, which is I in files that keep B for touching spans.
    letter: str
    places: list[int]


def label_keys(rows: Sequence[Word]) -> list[str]:
    """Return the keys under which any of these rows has such a label."""
    found = (LABEL.fullmatch(item) for row in rows for item in items(row.misc))
    return list(dict.fromkeys(each[1] for each in found if each))


def follow_labels(lineage: Lineage) -> None:
    """Write, in place, the new words' labels."""
    for key in label_keys(lineage.old):
        values = {
            place: misc_value(row, key) or ""
            for place, row in enumerate(lineage.old)
            if "." not in lineage.old_ids[place]
        }
        if all(LABEL.fullmatch(f"{key}={value}") for value in values.values() if value):
            _relabel(lineage, key, values)


def _spans(values: dict[int, str]) -> list[_LabelledSpan]:
    found: list[_LabelledSpan] = []
    is_open = False
    for place, value in values.items():
        letter, _, label = value.partition("-")
        if label and is_open and letter in "IEL" and found[-1].label == label:
            found[-1].places.append(place)
        elif label:
            found.append(_LabelledSpan(label, letter, [place]))
        is_open = letter in ("B", "I")
    return found


def _relabel(lineage: Lineage, key: str, values: dict[int, str]) -> None:
    spans, letters = _spans(values), {value[:1] for value in values.values()}
    labelled = {place for span in spans for place in span.places}
    new: dict[int, str] = {}
    for span in spans:
        covered = [n for n in lineage.covering(span.places) if "." not in lineage.new_ids[n]]
        # A word that was merged from two spans belongs to that of the word that gave its tags.
        owners = [next((o for o in lineage.origins[n] if o in labelled), None) for n in covered]
        own = [n for n, old in zip(covered, owners, strict=True) if old in (None, *span.places)]
        is_cut = lineage.is_cut(span.places)
        if own != covered or (covered and is_cut) or not (covered or is_cut):
            row = lineage.new[covered[0]] if covered else lineage.nearest(span.places[0])
            remind(row, key, span.label)
        touches = bool(own) and new.get(own[0] - 1, "").partition("-")[2] == span.label
        first = "I" if span.letter == "I" and not touches else "B"
        for place, letter in zip(own, _letters(len(own), first, letters), strict=True):
            new[place] = f"{letter}-{span.label}"
    for place, row in enumerate(lineage.new):
        if "." in lineage.new_ids[place]:
            continue
        was = [values[old] for old in lineage.origins[place]] or values.values()
        put_misc(row, key, new.get(place, _OUTSIDE if _OUTSIDE in was else None))


def _letters(count: int, first: str, in_use: set[str]) -> list[str]:
    """Return the letters for a span of so many words, in the scheme that the sentence uses."""
    for last, only in ("ES", "LU"):
        if count and in_use & {last, only}:
            return [only] if count == 1 else ["B", *["I"] * (count - 2), last]
    return [first, *["I"] * count][:count]
