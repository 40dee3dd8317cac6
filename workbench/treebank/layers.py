"""A tree has three layers, which can be checked one at a time: its words, tags and arcs.

Nothing is stored for a layer but its cells' authors. It is checked once they are all a person's.
"""

from collections.abc import Collection, Iterable
from enum import StrEnum

from workbench.treebank.provenance import copy_cells, open_tags, origins
from workbench.treebank.sentence import ARC, EMPTY, TAGS, Author, Cell, Sentence, Word

_GOES_WITH = "goeswith"


class Layer(StrEnum):
    """The layers are in the order in which they build on each other."""

    #: This is where the words begin and end, and how they should be spelt.
    WORDS = "words"
    #: These are the lemmas, UPOS, XPOS and features.
    TAGS = "tags"
    ARCS = "arcs"

    @property
    def cells(self) -> tuple[Cell, ...]:
        return _CELLS[self]


_CELLS: dict[Layer, tuple[Cell, ...]] = {
    Layer.WORDS: (Cell.SPLIT,),
    Layer.TAGS: TAGS,
    Layer.ARCS: ARC,
}


def checked_layers(sentence: Sentence, unannotated: Collection[Cell] = ()) -> list[Layer]:
    """Return the layers in which a person has given or confirmed every annotated cell."""
    authors = {word.authors for word in sentence.words}
    return [
        layer
        for layer in Layer
        if all(
            each[cell] == Author.PERSON
            for each in authors
            for cell in layer.cells
            if cell not in unannotated
        )
    ]


def has_persons_cell(sentence: Sentence) -> bool:
    return any(Author.PERSON in word.authors for word in sentence.words)


def has_checked_words_or_tags(sentence: Sentence) -> bool:
    return any(Author.PERSON in word.authors[: Cell.HEAD] for word in sentence.words)


def confirmed(
    sentence: Sentence, layer: Layer, words: Iterable[int] | None = None, *, spelling: bool = True
) -> Sentence:
    """Return a copy in which this layer of these words, or of all, is a person's.

    Without `spelling`, confirming words says nothing on whether they are misspelt.
    """
    edited = sentence.copy()
    rows = edited.words if words is None else [edited.words[word - 1] for word in words]
    for row in rows:
        row.credit(layer.cells, Author.PERSON)
        row.passed = tuple(cell for cell in row.passed if cell not in layer.cells)
        if layer is Layer.WORDS and spelling:
            if _joins_pieces(row):
                row.checked = True
            # She has seen the word's spelling too, so no model may mark or unmark it as a typo.
            row.marked_by = Author.PERSON
    return edited


def _joins_pieces(word: Word) -> bool:
    """Say whether its arc only mends a stray space, and so belongs to the layer of words."""
    is_guess = word.authors[Cell.DEPREL] == Author.MODEL and word.marked_by != Author.MODEL
    return word.deprel == _GOES_WITH and word.head is not None and not is_guess


def without_proposal(sentence: Sentence) -> Sentence:
    """Return a copy without the model's tags and arcs, which a later model will propose afresh.

    It is a missing arc that asks for a proposal, so a tree that lacks none keeps its tags too.
    Cells that the user has passed stay as she saw them.
    """
    bare = sentence.copy()
    for word in bare.words:
        # Half an arc is kept whole, and so is one that the enhanced graph repeats.
        if len(_free_guesses(word, ARC)) == len(ARC) and word.deps == EMPTY:
            word.clear(ARC)
    if None in bare.heads:
        for word in bare.words:
            # A proposed typo is marked in the features, and goes only with its other marks.
            kept = Cell.FEATS if word.marked_by == Author.MODEL else None
            word.clear([cell for cell in _free_guesses(word, TAGS) if cell != kept])
    return bare


def _free_guesses(word: Word, cells: Iterable[Cell]) -> list[Cell]:
    return [c for c in cells if word.authors[c] == Author.MODEL and c not in word.passed]


def with_later_guesses(proposal: Sentence, stored: Sentence, shown: Sentence) -> Sentence:
    """Return a tree's first proposal, with what a model has since put in the cells stored empty.

    A layer is compared with what the user was shown for it, which may be from a better model.
    """
    if shown.forms != stored.forms:
        return proposal
    later, places = proposal.copy(), origins(proposal, shown)
    for place, bare, word in zip(places, stored.words, shown.words, strict=True):
        if place is None:
            continue
        if bare.upos == EMPTY:
            copy_cells(word, later.words[place], open_tags(bare))
        if bare.head is None and word.head is not None:
            head_place = places[word.head - 1] if word.head else -1
            if head_place is not None:
                later.words[place].head, later.words[place].deprel = head_place + 1, word.deprel
    return later


def layer_alone(sentence: Sentence, layer: Layer) -> Sentence:
    """Return a copy to show, with the other layers blank.

    Arcs keep the UPOS that a person gave, since they are hard to read without it.
    """
    shown = sentence.copy()
    if layer is not Layer.ARCS:
        shown.drop_enhanced()
    for word in shown.words:
        hidden = {cell for cell in (*TAGS, *ARC) if cell not in layer.cells}
        if layer is Layer.ARCS and word.authors[Cell.UPOS] == Author.PERSON:
            hidden.remove(Cell.UPOS)
        if _joins_pieces(word):
            hidden -= {*ARC}
        word.clear(sorted(hidden))
        if layer is not Layer.WORDS:
            word.confidences = (None, *word.confidences[1:])
    return shown
