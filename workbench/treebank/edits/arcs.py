"""These edits change heads and relations. None of them adds a cycle or a second root."""

from collections.abc import Iterable
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.treebank import provenance
from workbench.treebank.edits.enhanced import follow_markers, is_enhanced, keep_connected, move_arc
from workbench.treebank.edits.typos import is_piece, take_tags
from workbench.treebank.edits.values import cell, word_at
from workbench.treebank.provenance import UNSPECIFIED
from workbench.treebank.sentence import ARC, EMPTY, ROOT, Author, Cell, Sentence, Word
from workbench.treebank.tree import heads_above


def attach(sentence: Sentence, word: int, head: int, relation: str | None = None) -> Sentence:
    """Give a word a head, and lock its arc.

    If the head hung below the word, it takes the word's old place. A new root takes the old root as
    its dependent. The arcs of the words that make way like this count as made up.
    """
    if head == word:
        raise WorkbenchError("A word cannot be its own head.")
    edited = sentence.copy()
    dependent = word_at(edited, word)
    if head == ROOT:
        for other in edited.words:
            if other.head == ROOT and other is not dependent:
                _make_way(edited, other, word, UNSPECIFIED)
    elif word_at(edited, head) and word in heads_above(sentence.heads, head):
        if word in heads_above(sentence.heads, word):
            _make_way(edited, edited.words[head - 1], None, EMPTY)
        else:
            _make_way(edited, edited.words[head - 1], dependent.head, dependent.deprel)
    named = cell("DEPREL", relation or _likely_relation(sentence, word, head))
    move_arc(dependent, head, named, enhanced=is_enhanced(sentence))
    dependent.credit(ARC, Author.PERSON)
    if named == UNSPECIFIED and not relation and sentence.words[word - 1].deprel != named:
        dependent.credit([Cell.DEPREL], Author.EDIT)
    return _followed(sentence, edited)


def _likely_relation(sentence: Sentence, word: int, head: int) -> str:
    if head == ROOT:
        return root_relation(sentence)
    old = sentence.words[word - 1]
    return UNSPECIFIED if old.head == ROOT or old.deprel == EMPTY else old.deprel


def root_relation(sentence: Sentence) -> str:
    """Return what this sentence's scheme calls the root's relation."""
    return next((w.deprel for w in sentence.words if w.head == ROOT and w.deprel != EMPTY), "root")


def relabel(sentence: Sentence, word: int, relation: str) -> Sentence:
    """Give a word's arc a relation, and lock it."""
    edited = sentence.copy()
    dependent = word_at(edited, word)
    move_arc(dependent, dependent.head, cell("DEPREL", relation), enhanced=is_enhanced(sentence))
    dependent.credit(ARC, Author.PERSON if _has_arc(dependent) else Author.TOOL)
    return _followed(sentence, edited)


def detach(sentence: Sentence, word: int) -> Sentence:
    edited = sentence.copy()
    _make_way(edited, word_at(edited, word), None, EMPTY)
    return _followed(sentence, edited)


def confirm(sentence: Sentence, words: Iterable[int]) -> Sentence:
    """Lock these words' arcs as they stand. A word with no arc has nothing to lock."""
    edited = sentence.copy()
    for word in words:
        if _has_arc(dependent := word_at(edited, word)):
            dependent.checked = True
    return edited


def unlock(sentence: Sentence, words: Iterable[int]) -> Sentence:
    """Hand these words' arcs to the model, be they a person's, another tool's or just passed."""
    edited = sentence.copy()
    for word in words:
        if (dependent := word_at(edited, word)).head is not None:
            dependent.passed = ()
            held = (Author.PERSON, Author.TOOL)
            if cells := [each for each in ARC if dependent.authors[each] in held]:
                dependent.credit(cells, Author.MODEL)
    return edited


def with_arcs(sentence: Sentence, parsed: Sentence) -> Sentence:
    """Return the sentence with a model's parse in the cells that a model may change."""
    edited, enhanced = sentence.copy(), is_enhanced(sentence)
    for word, guess in zip(edited.words, parsed.words, strict=True):
        take_tags(guess, word)
        if not provenance.is_held(word):
            if guess.head and is_piece(piece := sentence.words[guess.head - 1]) and piece.head:
                guess = replace(guess, head=piece.head)
            move_arc(word, guess.head, guess.deprel, enhanced=enhanced)
            provenance.copy_cells(guess, word, ARC)
    return _followed(sentence, edited)


def _followed(before: Sentence, after: Sentence) -> Sentence:
    follow_markers(before, after, zip(before.words, after.words, strict=True))
    keep_connected(before, after)
    return after


def _has_arc(word: Word) -> bool:
    return word.head is not None and word.deprel != EMPTY


def _make_way(sentence: Sentence, word: Word, head: int | None, relation: str) -> None:
    move_arc(word, head, relation, enhanced=is_enhanced(sentence))
    word.credit(ARC, Author.TOOL if head is None else Author.EDIT)
