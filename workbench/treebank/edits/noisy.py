"""These edits mark typos, wrong spaces and other languages as UD prescribes.

The text itself stays as it was written.
"""

import unicodedata
from collections.abc import Iterable

from workbench.errors import WorkbenchError
from workbench.treebank import provenance
from workbench.treebank.edits.draft import Draft, Node, finished
from workbench.treebank.edits.typos import GOES_WITH, blank_piece, set_typo
from workbench.treebank.edits.values import cell, set_misc, word_at
from workbench.treebank.edits.words import split_word
from workbench.treebank.sentence import ARC, EMPTY, TAGS, Author, Cell, Sentence, Word, pairs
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
    set_misc(row, "CorrectSpaceAfter", None if marked else wanted)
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
        node.row.credit(Cell, Author.PERSON)
    set_misc(head.row, "CorrectForm", None)
    _misspelt(head.row, "".join(node.row.form for node in nodes))
    return draft.sentence()


def _pass_dependents(node: Node, rest: list[Node], head: Node) -> None:
    if node.head in rest:
        node.head = None if node is head else head
    moved = [(head if source in rest else source, name) for source, name in node.edges]
    node.edges = [edge for edge in moved if edge[0] is not node]


def _misspelt(row: Word, lemma: str | None) -> None:
    """Mark a row as a typo, and have the tags that came from its spelling predicted again."""
    set_typo(row, typo=True)
    row.credit([Cell.SPLIT], Author.PERSON)
    row.credit([each for each in TAGS if row.authors[each] == Author.MODEL], Author.EDIT)
    if lemma and row.lemma != EMPTY:
        row.lemma = lemma
        row.credit([Cell.LEMMA], Author.EDIT)


def mark_typo(sentence: Sentence, word: int, spelling: str) -> Sentence:
    """Give a word's right spelling. Its own, or none, removes the mark.

    Where only spaces were missing, the word is split, and they are marked as missing.
    """
    span, edited = pieces(sentence, word), sentence.copy()
    row = word_at(edited, span[0])
    written = "".join(sentence.forms[span[0] - 1 : span[-1]])
    right = cell("FORM", spelling.strip() or written)
    if "|" in right:
        raise WorkbenchError("MISC cannot hold a spelling with a | in it.")
    token = next((t for t in edited.multiword_tokens if t.first <= word <= t.last), None)
    if " " in right and right.replace(" ", "") == row.form and not token:
        edited = split_word(mark_typo(sentence, word, ""), span[0], right.split())
        for part in edited.words[span[0] - 1 :][: right.count(" ")]:
            set_misc(part, "CorrectSpaceAfter", "Yes")
        return edited
    set_misc(row, "CorrectForm", None if right == written else right)
    if right == written:
        set_typo(row, typo=len(span) > 1)
    elif not (token and "Typo" in token.row.features):
        copied = row.lemma.casefold() in (written.casefold(), intended(sentence, word).casefold())
        _misspelt(row, right if copied else None)
    return finished(sentence, edited)


def mark_language(sentence: Sentence, words: Iterable[int], code: str | None) -> Sentence:
    """Give code-switched words their language, or with None take the mark away."""
    edited = sentence.copy()
    for word in words:
        set_misc(word_at(edited, word), "Lang", code)
    return finished(sentence, edited)
