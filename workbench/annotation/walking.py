"""Where the selection goes next in a sentence, and which words the user passes on the way."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from workbench.treebank.doubt import is_passed, least_sure, sureness
from workbench.treebank.passing import Passing
from workbench.treebank.sentence import Cell, Sentence

#: The selection stops at a word that is less likely than this to be right. On the suites' dev
#: trees, anything from 0.5 to 0.7 costs much the same number of keys.
_WORTH_A_STOP = 0.6
#: After a fix it stays on a word that is still less likely than this to be right.
_WORTH_STAYING = 0.5


@dataclass
class Walk:
    """She reads a sentence in order, unless she asks to be led from doubt to doubt."""

    #: Only these cells are on show, and so only they are doubted or passed.
    cells: Collection[Cell] = tuple(Cell)
    #: She was led to this word as the least sure one, and has not chosen another. Otherwise 0.
    led_to: int = 0
    #: The selection has just gone on by itself from this word. Otherwise 0.
    came_from: int = 0

    def arrive(self, word: int) -> None:
        self.came_from = 0
        if word != self.led_to:
            self.led_to = 0

    def passed_by_fixing(self, span: range, *, is_led: bool = False) -> Passing:
        """Return the selected words, and if she is reading in order all those before them."""
        return Passing(span if is_led or self.led_to in span else range(1, span.stop), self.cells)

    def passed_by_leaving(self, word: int) -> Passing:
        return Passing([word], self.cells)

    def to_least_sure(self, sentence: Sentence, word: int, asked: Sequence[int] = ()) -> int | None:
        """Lead her to the least sure word that she has not passed, and then round all of them.

        If a run has `asked` about some words, she goes round those.
        """
        ranked = asked or least_sure(sentence, self.cells)
        if not ranked:
            return None
        goes_round = self.led_to == word and word in ranked
        if goes_round and not asked and is_passed(sentence.words[word - 1], self.cells):
            goes_round = is_passed(sentence.words[ranked[0] - 1], self.cells)
        self.led_to = ranked[(ranked.index(word) + 1) % len(ranked) if goes_round else 0]
        return self.led_to

    def onwards(self, sentence: Sentence, word: int) -> int:
        """Return the word to check once she is done with this one, or this one if none is left."""
        words = enumerate(sentence.words, 1)
        left = {id: row for id, row in words if id != word and not is_passed(row, self.cells)}
        if self.led_to == word:
            self.led_to = next((id for id in least_sure(sentence, self.cells) if id in left), word)
            return self.led_to
        ahead = {id: sureness(row, self.cells) for id, row in left.items() if id > word}
        doubtful = (id for id, sure in ahead.items() if sure < _WORTH_A_STOP)
        return next(doubtful, min(ahead, key=ahead.__getitem__, default=word))

    def after_fix(self, sentence: Sentence, span: range) -> int:
        """Go onwards from these words, unless something of theirs is still likely to be wrong."""
        if any(sureness(sentence.words[word - 1], self.cells) < _WORTH_STAYING for word in span):
            return span[-1]
        return self.onwards(sentence, span[-1])
