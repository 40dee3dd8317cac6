"""These edits mark typos, wrong spaces and other languages as UD prescribes.

The text itself stays as it was written.
"""

import unicodedata
from collections.abc import Iterable, Sequence

from workbench.errors import WorkbenchError
from workbench.treebank import provenance
from workbench.treebank.edits.alignment import WrittenWord, aligned
from workbench.treebank.edits.draft import Draft, Node, finished
from workbench.treebank.edits.typos import (
    GOES_WITH,
    adopt_marks,
    blank_piece,
    set_typo,
)
from workbench.treebank.edits.values import cell, set_misc, word_at
from workbench.treebank.edits.words import split_word
from workbench.treebank.sentence import (
    ARC,
    CORRECT_FORM,
    CORRECT_SPACE,
    EMPTY,
    TAGS,
    Author,
    Cell,
    Sentence,
    Word,
    pairs,
)
from workbench.treebank.tree import heads_above


def is_punctuation(form: str) -> bool:
    return all(unicodedata.category(letter).startswith("P") for letter in form)


def pieces(sentence: Sentence, word: int) -> range:
    """Return the IDs of this word and of those that `goeswith` joins it to."""
    row, words = word_at(sentence, word), sentence.words
    first = last = row.head if row.deprel == GOES_WITH and row.head and row.head < word else word
    while last < len(words) and (words[last].head, words[last].deprel) == (first, GOES_WITH):
        last += 1
    return range(first, last + 1) if word <= last else range(word, word + 1)


def intended(sentence: Sentence, word: int) -> str:
    """Return how the word should have been written, as far as that is marked."""
    rows = [sentence.words[each - 1] for each in pieces(sentence, word)]
    return pairs(rows[0].misc).get("CorrectForm") or "".join(row.form for row in rows)


def mark_space(sentence: Sentence, first: int, last: int) -> Sentence:
    """Say that the spacing between these words is wrong; for one word, that after it.

    Pieces of a word are joined by `goeswith`. A missing space, or a stray one beside punctuation,
    gets `CorrectSpaceAfter`, or loses it if it had it.
    """
    if last == first:
        first = pieces(sentence, first)[-1]
        last = first + 1
    if last > len(sentence.words):
        raise WorkbenchError("This is the last word. Select the word before the wrong space.")
    draft = Draft(sentence)
    left, right = draft.node(first), draft.node(last)
    beside_punctuation = is_punctuation(left.row.form) or is_punctuation(right.row.form)
    if last > first + 1 or (left.written.space_after and not beside_punctuation):
        return join_pieces(sentence, first, last)
    if left.token and left.token is right.token:
        raise WorkbenchError("These words are written as one multiword token.")
    row = left.written
    wanted = "No" if row.space_after else "Yes"
    marked = pairs(row.misc).get("CorrectSpaceAfter") == wanted
    set_misc(row, CORRECT_SPACE, None if marked else wanted)
    left.row.credit([Cell.SPLIT], Author.PERSON)
    if marked and left.row.marked_by == Author.MODEL:
        adopt_marks(left.row)
    return draft.sentence()


def join_pieces(sentence: Sentence, first: int, last: int) -> Sentence:
    """Make words one word that stray spaces broke up. The first piece stands for the whole.

    It takes the arc and the tags of the piece nearest the root, and all their dependents.
    """
    span = range(pieces(sentence, first)[0], pieces(sentence, last)[-1] + 1)
    draft = Draft(sentence)
    head, *rest = nodes = [draft.node(word) for word in span]
    if any(node.token for node in nodes) or not all(n.row.space_after for n in nodes[:-1]):
        raise WorkbenchError("Only whole tokens with spaces between them can be pieces of a word.")
    top = draft.node(min(span, key=lambda word: len(heads_above(sentence.heads, word))))
    if top is not head:
        provenance.copy_cells(top.row, head.row, [*TAGS, *ARC])
        head.head, head.edges = top.head, top.edges
    for node in draft.nodes:
        _pass_dependents(node, rest, head)
    for node in rest:
        node.head, node.row.deprel = head, GOES_WITH
        if node.edges:
            node.edges = [(head, GOES_WITH)]
        blank_piece(node.row, TAGS)
        node.row.drop_proposed_marks()
        node.row.credit(Cell, Author.PERSON)
    set_misc(head.row, CORRECT_FORM, None)
    _misspelt(head.row, "".join(node.row.form for node in nodes))
    return draft.sentence()


def _pass_dependents(node: Node, rest: list[Node], head: Node) -> None:
    if node.head in rest:
        node.head = None if node is head else head
    moved = [(head if source in rest else source, name) for source, name in node.edges]
    node.edges = [edge for edge in moved if edge[0] is not node]


def _misspelt(row: Word, lemma: str | None) -> None:
    """Mark a row as a typo, and have the tags that came from its spelling predicted again."""
    if Cell.FEATS in provenance.open_tags(row):
        # The mark must not make the other features look as if they had been given.
        row.credit([Cell.FEATS], Author.EDIT)
    set_typo(row, typo=True)
    _reopen_guesses(row)
    if lemma and row.lemma != EMPTY:
        row.lemma = lemma
        row.credit([Cell.LEMMA], Author.EDIT)


def mark_typo(sentence: Sentence, word: int, spelling: str) -> Sentence:
    """Give a word's right spelling. Its own, or none, says that it is no typo here.

    Where the right spelling is several words, the word is split, and the spaces are marked as
    missing.
    """
    span, edited = pieces(sentence, word), sentence.copy()
    row = word_at(edited, span[0])
    written = "".join(sentence.forms[span[0] - 1 : span[-1]])
    right = cell("FORM", spelling.strip() or written)
    if "|" in right:
        raise WorkbenchError("MISC cannot hold a spelling with a | in it.")
    if row.marked_by == Author.MODEL and not spelling.strip():
        return _without_proposed_marks(edited, span)
    token = next((t for t in edited.multiword_tokens if t.first <= word <= t.last), None)
    can_split = len(span) == 1 and not token and " " not in written
    if can_split and len(parts := aligned(written, right)) > 1:
        return _split_as(mark_typo(sentence, word, written), word, parts)
    for piece in edited.words[span[0] : span[-1]]:
        if piece.marked_by == Author.MODEL:
            piece.checked = True
    set_misc(row, CORRECT_FORM, None if right == written else right)
    if right != written:
        if token and "Typo" in token.row.features:
            adopt_marks(row)
        else:
            spellings = (written.casefold(), intended(sentence, word).casefold())
            _misspelt(row, right if row.lemma.casefold() in spellings else None)
    else:
        set_typo(row, typo=len(span) > 1)
        if edited != sentence:
            _reopen_guesses(row)
    return finished(sentence, edited)


def _reopen_guesses(row: Word) -> None:
    """Make the word's marks the user's, and have the tags that followed from them guessed again."""
    adopt_marks(row)
    row.credit([each for each in TAGS if row.authors[each] == Author.MODEL], Author.EDIT)


def _without_proposed_marks(sentence: Sentence, span: range) -> Sentence:
    """Undo, in place, what an entry made of a word, and keep entries away from it."""
    for row in sentence.words[span[0] - 1 : span[-1]]:
        if row.deprel == GOES_WITH:
            row.deprel = provenance.UNSPECIFIED
            row.credit(ARC, Author.EDIT)
        row.drop_proposed_marks()
        _reopen_guesses(row)
    return sentence


def _split_as(sentence: Sentence, word: int, parts: Sequence[WrittenWord]) -> Sentence:
    """Split words that were run together, and mark the spaces and letters that are wrong."""
    edited = split_word(sentence, word, [part.pieces[0] for part in parts])
    for row, part in zip(edited.words[word - 1 :], parts, strict=False):
        if part.correct != row.form:
            set_misc(row, CORRECT_FORM, part.correct)
            _misspelt(row, part.correct)
        if part.lacks_space:
            set_misc(row, CORRECT_SPACE, "Yes")
    return edited


def mark_language(sentence: Sentence, words: Iterable[int], code: str | None) -> Sentence:
    """Give code-switched words their language, or with None take the mark away."""
    edited = sentence.copy()
    for word in words:
        set_misc(word_at(edited, word), "Lang", code)
    return finished(sentence, edited)
