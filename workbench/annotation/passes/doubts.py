"""An active run asks about the first layer of a sentence that is in doubt.

An arc that is checked over wrong words or tags teaches little, and often has to be done again.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from workbench.annotation.queue import still_asked
from workbench.treebank.doubt import doubtful_cells
from workbench.treebank.layers import Layer
from workbench.treebank.sentence import Cell, Sentence


class LayerInDoubt(NamedTuple):
    layer: Layer
    words: list[int]


def doubtful_in(sentence: Sentence, layer: Layer, unannotated: Collection[Cell] = ()) -> list[int]:
    """Return the words in which the model doubts a cell of this layer."""
    cells = set(layer.cells).difference(unannotated)
    numbered = enumerate(sentence.words, 1)
    return [number for number, word in numbered if not cells.isdisjoint(doubtful_cells(word))]


def layer_in_doubt(
    sentence: Sentence, asked: Sequence[int], unannotated: Collection[Cell] = ()
) -> LayerInDoubt:
    """Return what to ask now, in a sentence for which a run wants the arcs of the `asked` words."""
    if arcs := still_asked(sentence, asked):
        for layer in (Layer.WORDS, Layer.TAGS):
            if words := doubtful_in(sentence, layer, unannotated):
                return LayerInDoubt(layer, words)
    return LayerInDoubt(Layer.ARCS, arcs)
