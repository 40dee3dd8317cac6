"""What an entry becomes when the file that it came from has changed."""

from collections.abc import Collection
from dataclasses import replace

from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.arrival import as_entry
from workbench.project.exchange.sync.matching import as_text
from workbench.treebank import gold, provenance
from workbench.treebank.merging import Clash, merge
from workbench.treebank.sentence import FIELDS, OPEN, Author, Sentence

_MARKED = Clash("", "the tree", "accepted", "marked as a model's")
_BARE = Clash("", "the tree", "accepted", "missing")


def unmarked(sentence: Sentence) -> Sentence:
    bare = sentence.copy()
    gold.unmark(bare)
    return bare


def has_own_work(entry: Entry, base: Sentence | None) -> bool:
    """Whether it holds anything of the user's that `base` lacks. A model's guesses are not."""
    if base is None:
        return True
    accepted = entry.status == Status.ACCEPTED
    ours, old = unmarked(entry.sentence), unmarked(base)
    if accepted:
        return gold.is_marked(base) or as_text(ours) != as_text(old)
    if ours.forms != old.forms:
        return any(Author.PERSON in word.authors for word in ours.words)
    for word, was in zip(ours.words, old.words, strict=True):
        for field, author in zip(FIELDS, word.authors, strict=True):
            if author in OPEN:
                setattr(word, field, getattr(was, field))
    return as_text(ours) != as_text(old)


def _in_place_of_gold(theirs: Sentence) -> Clash | None:
    """The output of a parser or a tokenizer is no newer version of an accepted tree."""
    if gold.is_marked(theirs):
        return _MARKED
    return _BARE if set(theirs.heads) == {None} else None


def reconcile(
    entry: Entry, base: Sentence | None, theirs: Sentence, chosen: Collection[Clash] = ()
) -> tuple[Entry, list[Clash]]:
    """The entry with the changes from `base` to `theirs`, and where they clash with its own."""
    arrived = as_entry(theirs.copy(), entry.split)
    taken = replace(entry, sentence=arrived.sentence, status=arrived.status)
    accepted = entry.status == Status.ACCEPTED
    if base and as_text(base) == as_text(theirs):
        return entry, []
    if accepted and (clash := _in_place_of_gold(theirs)):
        return (taken if clash in chosen else entry), [clash]
    if not has_own_work(entry, base):
        was_gold = base and gold.usable(base, gold.Use.IMPORT) and entry.split != Split.POOL
        if entry.status == Status.SKIPPED or (was_gold and entry.status == Status.IN_PROGRESS):
            taken.status = entry.status
        return taken, []
    old = base and unmarked(base)
    merged = merge(old, unmarked(entry.sentence), unmarked(arrived.sentence), chosen)
    if not accepted and as_text(merged.sentence) == as_text(theirs) and not merged.clashes:
        return taken, []
    status = entry.status
    if accepted and gold.usable(merged.sentence, gold.Use.IMPORT):
        provenance.vouch(merged.sentence)
    elif accepted or (status == Status.RAW and set(merged.sentence.heads) != {None}):
        status = Status.IN_PROGRESS
    return replace(entry, sentence=merged.sentence, status=status), merged.clashes
