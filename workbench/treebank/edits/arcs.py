"""Changing heads and relations. No change here adds a cycle or a second root."""

from collections.abc import Iterable

from workbench.errors import WorkbenchError
from workbench.treebank.edits.cells import cell, deps_of, edges, word_at
from workbench.treebank.sentence import EMPTY, ROOT, Sentence, Word

#: The relation of an arc that an edit had to make and nobody has named yet.
UNSPECIFIED = "dep"


def attach(sentence: Sentence, word: int, head: int, relation: str | None = None) -> Sentence:
    """Give a word a head, and lock its arc.

    A head that hangs below the word takes the word's old place; a new root takes the old root
    as its dependent. The words that make way like this are left unlocked.
    """
    if head == word:
        raise WorkbenchError("A word cannot be its own head.")
    edited = sentence.copy()
    dependent = word_at(edited, word)
    if head == ROOT:
        for other in edited.words:
            if other.head == ROOT and other is not dependent:
                _make_way(other, word, UNSPECIFIED)
    elif word_at(edited, head) and word in _ancestors(sentence, head):
        if word in _ancestors(sentence, word):
            _make_way(edited.words[head - 1], None, EMPTY)
        else:
            _make_way(edited.words[head - 1], dependent.head, dependent.deprel)
    named = cell("DEPREL", relation or _likely_relation(sentence, word, head))
    _set_arc(dependent, head, named)
    dependent.checked, dependent.confidence = True, None
    return edited


def _likely_relation(sentence: Sentence, word: int, head: int) -> str:
    if head == ROOT:
        return root_relation(sentence)
    old = sentence.words[word - 1]
    return UNSPECIFIED if old.head == ROOT or old.deprel == EMPTY else old.deprel


def root_relation(sentence: Sentence) -> str:
    """What this sentence's scheme calls the root's relation."""
    return next((w.deprel for w in sentence.words if w.head == ROOT and w.deprel != EMPTY), "root")


def relabel(sentence: Sentence, word: int, relation: str) -> Sentence:
    """Give a word's arc a relation, and lock it."""
    edited = sentence.copy()
    dependent = word_at(edited, word)
    _set_arc(dependent, dependent.head, cell("DEPREL", relation))
    dependent.checked, dependent.confidence = _has_arc(dependent), None
    return edited


def detach(sentence: Sentence, word: int) -> Sentence:
    edited = sentence.copy()
    _make_way(word_at(edited, word), None, EMPTY)
    return edited


def confirm(sentence: Sentence, words: Iterable[int]) -> Sentence:
    """Lock these words' arcs as they stand. A word with no arc has nothing to lock."""
    edited = sentence.copy()
    for word in words:
        dependent = word_at(edited, word)
        dependent.checked = _has_arc(dependent)
    return edited


def unlock(sentence: Sentence, words: Iterable[int]) -> Sentence:
    edited = sentence.copy()
    for word in words:
        word_at(edited, word).checked = False
    return edited


def with_arcs(sentence: Sentence, parsed: Sentence) -> Sentence:
    """The sentence with a parser's arcs for its unlocked words, and tags where it had none."""
    edited = sentence.copy()
    for word, guess in zip(edited.words, parsed.words, strict=True):
        if word.upos == EMPTY:
            word.lemma, word.upos = guess.lemma, guess.upos
            word.xpos, word.feats = guess.xpos, guess.feats
        if not word.checked:
            _set_arc(word, guess.head, guess.deprel)
            word.confidence = guess.confidence
    return edited


def _has_arc(word: Word) -> bool:
    return word.head is not None and word.deprel != EMPTY


def _ancestors(sentence: Sentence, word: int) -> set[int]:
    found: set[int] = set()
    while (head := sentence.words[word - 1].head) and head not in found:
        found.add(word := head)
    return found


def _make_way(word: Word, head: int | None, relation: str) -> None:
    _set_arc(word, head, relation)
    word.checked, word.confidence = False, None


def _set_arc(word: Word, head: int | None, relation: str) -> None:
    """Set the basic arc. An enhanced edge that mirrored the old one follows it."""
    if word.deps != EMPTY and head is not None and (word.head, word.deprel) != (head, relation):
        word.deps = deps_of(
            (str(head), name if relation == word.deprel else relation)
            if source == str(word.head) and f"{name}:".startswith(f"{word.deprel}:")
            else (source, name)
            for source, name in edges(word.deps)
        )
    word.head, word.deprel = head, relation
