"""These functions share out a word's own items of MISC when it is split, merged or deleted."""

from collections.abc import Sequence

from workbench.treebank.edits.misc import brackets, glosses, references
from workbench.treebank.edits.misc.labels import follow_labels, label_keys
from workbench.treebank.edits.misc.lineage import Lineage
from workbench.treebank.edits.misc.mentions import follow_mentions
from workbench.treebank.edits.misc.references import follow_references
from workbench.treebank.edits.misc.reminders import (
    LOST_TAGS,
    SUFFIX,
    is_reminder,
    remind,
    reminders_of,
)
from workbench.treebank.edits.values import (
    SPACING,
    items,
    joined,
    misc_value,
    move_misc,
    put_misc,
    take_misc,
)
from workbench.treebank.sentence import EMPTY, OPEN, Cell, Word
from workbench.treebank.spans import ENTITY, LINKS

#: These items are about where a word begins, and where it ends.
BEGINNING = ("AlignBegin", "SpacesBefore", "NewPar")
ENDING = ("AlignEnd", *SPACING)
#: What these items say of a word is true of each of its parts.
_OF_EVERY_PART = ("Lang", "OrigLang", "NamedEntity", "Proper")
#: These items number words from the start of the document, which no edit of a sentence can follow.
DOCUMENT_WIDE = ("Discourse", "PDTB")
#: These items stand on one word, but are about a longer stretch of text.
_OF_A_STRETCH = (*DOCUMENT_WIDE, "XML")


def follow_spans(lineage: Lineage) -> None:
    """Bring up to date, in place, whatever in MISC ties several words together."""
    follow_mentions(lineage)
    follow_labels(lineage)
    follow_references(lineage)
    for place, row in enumerate(lineage.old):
        if row.misc == EMPTY or place in lineage.elsewhere or lineage.heir(place) is not None:
            continue
        # A deleted word takes its own gloss with it, but not what concerns its neighbours too.
        for key, value in reminders_of(row).items():
            if key not in (*glosses.KEYS, LOST_TAGS):
                remind(lineage.nearest(place), key, value)
        for key in _OF_A_STRETCH:
            if stretch := misc_value(row, key):
                remind(lineage.nearest(place), key, stretch)


def span_keys(*rows: Word) -> list[str]:
    """Return the keys of the items of these rows that `follow_spans` looks after."""
    entity = [ENTITY] if any(map(brackets.has_brackets, rows)) else []
    return [*entity, *LINKS, *references.KEYS, *label_keys(rows)]


def divide_misc(whole: Word, parts: Sequence[Word], others: Sequence[Word]) -> None:
    """Share out, in place, the MISC that the first part has from the `whole` word."""
    move_misc(parts[0], parts[-1], ENDING)
    copied = (*_OF_EVERY_PART, *(key + SUFFIX for key in glosses.KEYS))
    for part in parts[1:]:
        for key in copied:
            put_misc(part, key, misc_value(whole, key))
    glosses.divide_glosses(whole, parts, others)


def merged_misc(first: Word, second: Word, *, first_is_kept: bool, gap: str) -> str:
    """Return the MISC of two words that become one. Where they differ, the kept word's holds."""
    left, right = first.copy(), second.copy()
    take_misc(left, ENDING)
    take_misc(right, BEGINNING)
    kept, lost = (left, right) if first_is_kept else (right, left)
    sign, followed = glosses.bond(first, second), span_keys(first, second)
    for item in items(lost.misc):
        key, _, value = item.partition("=")
        own = misc_value(kept, key)
        if key in (*followed, *glosses.KEYS) or item in items(kept.misc):
            continue
        if is_reminder(key):
            remind(kept, key.removesuffix(SUFFIX), value)
        elif own is None:
            kept.misc = joined([*items(kept.misc), item])
        else:
            before, after = (own, value) if first_is_kept else (value, own)
            # A value with the clitic's sign is another line of the interlinear text.
            if sign and (before.endswith(sign) or after.startswith(sign)):
                put_misc(kept, key, glosses.bound(before, sign, after))
            else:
                remind(kept, key, value)
    for key, whole in glosses.joined_glosses(first, second, gap).items():
        put_misc(kept, key, whole)
        if whole is None:
            remind(kept, key, " + ".join(misc_value(row, key) or "…" for row in (first, second)))
    if sign and lost.feats != EMPTY and lost.authors[Cell.FEATS] not in OPEN:
        remind(kept, LOST_TAGS, " ".join([lost.upos, *items(lost.feats)]))
    return kept.misc


def inherit_from_token(token: Word, words: Sequence[Word]) -> None:
    """Give, in place, the MISC of a multiword token that is removed to its words."""
    for item in items(token.misc):
        key, _, value = item.partition("=")
        if key in (*BEGINNING, *ENDING):
            edge = words[0] if key in BEGINNING else words[-1]
            if key in SPACING or misc_value(edge, key) is None:
                put_misc(edge, key, value)
        elif key in _OF_EVERY_PART:
            for word in words:
                put_misc(word, key, misc_value(word, key) or value)
        elif len(words) == 1 and words[0].form == token.form and key == glosses.TRANSLIT:
            put_misc(words[0], key, value)
            put_misc(words[0], key + SUFFIX, None)
        elif value and any(misc_value(word, key) is None for word in words):
            remind(words[0], key.removesuffix(SUFFIX), value)
