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
    """Say whether an edit changes no value, and only makes cells of another layer a person's."""
    if before.forms != edited.forms:
        return False
    pairs = list(zip(before.words, edited.words, strict=True))
    if any(getattr(old, name) != getattr(new, name) for old, new in pairs for name in FIELDS):
        return False
    hidden = set(Cell) - {Cell.SPLIT, *layer.cells}
    return any(
        new.authors[cell] == Author.PERSON != old.authors[cell]
        for old, new in pairs
        for cell in hidden
    )
