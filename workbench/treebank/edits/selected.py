"""These rules say what an edit does to each of several words that are selected together."""

from collections.abc import Sequence

from workbench.treebank import edits
from workbench.treebank.edits.noisy import intended
from workbench.treebank.sentence import OPEN, ROOT, TAGS, Cell, Sentence
from workbench.treebank.text.folding import fold


def relabel(sentence: Sentence, word: int, relation: str, *, is_for_root: bool) -> Sentence:
    """Give a word another relation to the head that it has.

    A relation that was chosen for the root goes to no other word, and the root takes no other.
    """
    head = sentence.words[word - 1].head
    if head is None or (head == ROOT) != is_for_root:
        return sentence
    return edits.attach(sentence, word, head, relation)


def choose_value(sentence: Sentence, word: int, *, column: str, value: str) -> Sentence:
    """Put a value in a word's column. Choosing a guess again makes it the user's own."""
    row = sentence.words[word - 1]
    is_guess = column in Cell.__members__ and row.authors[Cell[column]] in OPEN
    if value == getattr(row, column.lower()) and not is_guess:
        return sentence
    return edits.set_field(sentence, word, column, value)


def cells_of_analysis(sentence: Sentence, word: int, analysed_form: str) -> list[Cell]:
    """List the cells that a word takes from another form's analysis.

    A word that is spelt otherwise keeps its own lemma. A typo counts by its right spelling.
    """
    if fold(intended(sentence, word)) == fold(analysed_form):
        return list(TAGS)
    return [cell for cell in TAGS if cell != Cell.LEMMA]


def toggle_space(sentence: Sentence, word: int, selected: Sequence[int]) -> Sentence:
    """Add or remove the space after a word, but only once for the words of a multiword token."""
    follows_in_token = any(token.first < word <= token.last for token in sentence.multiword_tokens)
    if follows_in_token and word - 1 in selected:
        return sentence
    return edits.toggle_space(sentence, word)
