"""Checking one layer of the open sentence. It becomes gold with the last of its three."""

from collections.abc import Collection, Sequence

from workbench.annotation.correcting import Correction, why_unfinished
from workbench.annotation.labels import CHECKS
from workbench.errors import WorkbenchError
from workbench.project.entry import Change, Status
from workbench.treebank.layers import Layer, checked_layers, confirmed, without_proposal
from workbench.treebank.sentence import EMPTY, FIELDS, Author, Cell, Sentence


def what_is_missing(
    sentence: Sentence, layer: Layer, words: Collection[int] | None = None
) -> tuple[int | None, str] | None:
    """Return the word to look at and why this layer cannot be checked, or None if it can."""
    if layer is Layer.ARCS:
        return why_unfinished(sentence)
    if layer is Layer.TAGS:
        for number, word in enumerate(sentence.words, 1):
            if word.upos == EMPTY and (words is None or number in words):
                return number, f"word {number} has no tag"
    return None


def check_layer(
    correction: Correction, layer: Layer, words: Sequence[int] | None = None
) -> Change | None:
    """Vouch for one layer as it is shown, in all words or in these, as one undoable step.

    The model's other cells are not stored, so that the newest model proposes them in their turn.
    """
    if correction.is_gold:
        return None
    if missing := what_is_missing(correction.sentence, layer, words):
        raise WorkbenchError(f"The {layer} cannot be checked yet: {missing[1]}.")
    unannotated = correction.project.knowledge.unannotated()
    edited = confirmed(correction.sentence, layer, words)
    if checked_layers(edited, unannotated) == list(Layer) and not correction.unfinished:
        return correction.accept()
    stored, entry = without_proposal(edited), correction.entry
    if (stored, Status.IN_PROGRESS) == (entry.sentence, entry.status):
        return None
    return correction.settle(CHECKS[layer], stored)


def confirms_unseen(before: Sentence, edited: Sentence, layer: Layer) -> bool:
    """Say whether all that an edit does is to make cells a person's that this pass does not show.

    She may still correct an earlier layer, and a change of words may bring tags and arcs with it.
    """
    if before.forms != edited.forms:
        return False
    pairs = list(zip(before.words, edited.words, strict=True))
    if any((old.misc, old.marked_by) != (new.misc, new.marked_by) for old, new in pairs):
        return False
    changed, given = set(), set()
    for old, new in pairs:
        changed |= {c for c in Cell if getattr(old, FIELDS[c]) != getattr(new, FIELDS[c])}
        given |= {c for c in Cell if new.authors[c] == Author.PERSON != old.authors[c]}
    if min(changed, default=len(Cell)) <= max(layer.cells):
        return False
    return bool((changed | given) - {Cell.SPLIT, *layer.cells})
