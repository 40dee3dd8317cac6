"""What the user has had before her eyes, so that nothing becomes gold unseen."""

from collections.abc import Collection, Iterable

from workbench.treebank.edits.typos import misc_marks
from workbench.treebank.provenance import origins
from workbench.treebank.sentence import FIELDS, Cell, Sentence, Word


class Sight:
    """The cells of one sentence that have been on the screen with the values that they have now."""

    def __init__(self, sentence: Sentence) -> None:
        self._sentence = sentence
        self._seen: list[set[Cell]] = [set() for _ in sentence.words]

    def follow(self, sentence: Sentence) -> None:
        """Go on to a later state of the sentence. A cell that has changed must be seen again."""
        before, places = self._sentence, origins(self._sentence, sentence)
        numbers = {old + 1: new for new, old in enumerate(places, 1) if old is not None}
        seen: list[set[Cell]] = []
        for word, old in zip(sentence.words, places, strict=True):
            if old is None:
                seen.append(set())
                continue
            was = before.words[old].copy()
            was.head = was.head and numbers.get(was.head)
            seen.append(
                {cell for cell in self._seen[old] if _value(was, cell) == _value(word, cell)}
            )
        self._sentence, self._seen = sentence, seen

    def see(self, words: Iterable[int], cells: Collection[Cell]) -> None:
        for word in words:
            self._seen[word - 1].update(cells)

    def unseen(self, cells: Collection[Cell]) -> dict[int, set[Cell]]:
        """Return each word that has not shown all of these cells, with those that it has not."""
        left = enumerate((set(cells) - seen for seen in self._seen), 1)
        return {word: unseen for word, unseen in left if unseen}


def _value(word: Word, cell: Cell) -> object:
    return (word.form, misc_marks(word)) if cell is Cell.SPLIT else getattr(word, FIELDS[cell])
