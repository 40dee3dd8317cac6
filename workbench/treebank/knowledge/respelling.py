"""Marking a sentence's known misspellings, and showing it to a model as it should be spelt."""

from collections.abc import Sequence

from workbench.treebank import provenance
from workbench.treebank.edits.alignment import WrittenWord
from workbench.treebank.edits.typos import (
    GOES_WITH,
    add_features,
    blank_piece,
    correct_form,
    has_marks,
    is_piece,
    lacks_space,
    misc_marks,
    spelling_features,
    whole_words,
)
from workbench.treebank.edits.values import items, joined, set_misc, set_space, take_misc
from workbench.treebank.knowledge.spellings import FoundSpelling, Spellings
from workbench.treebank.sentence import (
    ARC,
    CORRECT_FORM,
    CORRECT_SPACE,
    EMPTY,
    TAGS,
    TYPO,
    Author,
    Cell,
    MultiwordToken,
    Sentence,
    Word,
)


def propose_marks(sentence: Sentence, spellings: Spellings, usual_features: str = TYPO) -> None:
    """Give, in place, UD's marks to the known misspellings, and take away those of no entry.

    The words stay as they are, and so do the marks that the user or a file gave. Where such a
    word's features are still to be predicted, it gets the `usual_features` of a typo. A word whose
    tags are all given is taken to be right as it is.
    """
    # A word keeps the marks of its entry, even once the user has chosen all its tags.
    were_marked: set[int] = set()
    if has_marks(sentence):
        were_marked = _withdraw_marks(sentence)
        _complete_given_marks(sentence, usual_features)
    if not spellings:
        return
    for found in spellings.found_in(sentence):
        rows = sentence.words[found.places.start : found.places.stop]
        words = _fitted(found.words, rows)
        is_open = all(
            _is_unmarked(row) and (place in were_marked or provenance.open_tags(row))
            for place, row in zip(found.places, rows, strict=True)
        )
        if words and is_open and _can_be_joined(sentence, found, words):
            _mark(sentence, found, words)


def _withdraw_marks(sentence: Sentence) -> set[int]:
    """Take away the marks that came from entries, and return the places of their words."""
    for whole in whole_words(sentence):
        first, *rest = rows = sentence.words[whole.start : whole.stop]
        if first.marked_by == Author.MODEL and any(map(is_piece, rest)):
            # The user has confirmed the arc of a piece, and with it the join.
            for row in rows:
                row.marked_by = Author.PERSON
    places = {n for n, word in enumerate(sentence.words) if word.marked_by == Author.MODEL}
    for place in places:
        word = sentence.words[place]
        if word.deprel == GOES_WITH and not provenance.is_held(word):
            word.clear(ARC)
        word.drop_proposed_marks()
    return places


def _complete_given_marks(sentence: Sentence, usual_features: str) -> None:
    for whole in whole_words(sentence):
        first = sentence.words[whole[0]]
        is_misspelt = len(whole) > 1 or correct_form(first)
        if is_misspelt and Cell.FEATS in provenance.open_tags(first):
            is_hers = first.marked_by == Author.PERSON
            _propose_features(first, TYPO if is_hers else usual_features)


def _propose_features(word: Word, features: str) -> None:
    if Cell.FEATS in provenance.open_tags(word):
        word.credit([Cell.FEATS], Author.MODEL)
    add_features(word, items(features))


def _is_unmarked(word: Word) -> bool:
    """Say whether neither the user nor a file has said anything about the word's spelling."""
    if correct_form(word) or is_piece(word) or word.marked_by == Author.PERSON:
        return False
    return not (misc_marks(word) and word.authors[Cell.SPLIT] == Author.TOOL)


def _fitted(words: Sequence[WrittenWord], rows: Sequence[Word]) -> Sequence[WrittenWord]:
    """Return the right words as these rows write them, which may be split in another way."""
    forms = [row.form for row in rows]
    if [piece for word in words for piece in word.pieces] == forms:
        return words
    if len(rows) == len(words):
        return [
            WrittenWord((row.form,), word.correct, row is not rows[-1] and not row.space_after)
            for row, word in zip(rows, words, strict=True)
        ]
    if len(rows) == 1:
        return [WrittenWord((forms[0],), " ".join(word.correct for word in words))]
    if len(words) == 1 and len(words[0].pieces) == 1:
        return _shared_out(words[0].correct, rows)
    return ()


def _shared_out(correct: str, rows: Sequence[Word]) -> list[WrittenWord]:
    """Give the right spelling of one token to its two words, as "don't" to "do" and "nt"."""
    if len(rows) == 2:
        first, second = (row.form for row in rows)
        if correct.startswith(first) and correct != first:
            return [WrittenWord((first,), first), WrittenWord((second,), correct[len(first) :])]
        if correct.endswith(second) and correct != second:
            return [WrittenWord((first,), correct[: -len(second)]), WrittenWord((second,), second)]
    return []


def _can_be_joined(sentence: Sentence, found: FoundSpelling, words: Sequence[WrittenWord]) -> bool:
    """Say whether the later pieces of each word are free to become mere pieces."""
    later: set[int] = set()
    first = found.places.start + 1
    for word in words:
        later.update(range(first + 1, first + len(word.pieces)))
        first += len(word.pieces)
    if not later:
        return True
    pieces = [sentence.words[piece - 1] for piece in later]
    return (
        later.isdisjoint(sentence.heads)
        and all(row.head is None and Cell.UPOS in provenance.open_tags(row) for row in pieces)
        and not any(_is_in_token(sentence, place) for place in found.places)
    )


def _is_in_token(sentence: Sentence, place: int) -> bool:
    return any(token.first <= place + 1 <= token.last for token in sentence.multiword_tokens)


def _mark(sentence: Sentence, found: FoundSpelling, words: Sequence[WrittenWord]) -> None:
    place = found.places.start
    for word in words:
        first, *rest = rows = sentence.words[place : place + len(word.pieces)]
        is_wrong = "".join(word.pieces) != word.correct
        needs_space = word.lacks_space and not _is_in_token(sentence, place)
        if needs_space:
            set_misc(rows[-1], CORRECT_SPACE, "Yes")
        if is_wrong:
            set_misc(first, CORRECT_FORM, word.correct)
        if is_wrong or rest:
            _propose_features(first, found.features)
        for piece in rest:
            piece.head, piece.deprel = place + 1, GOES_WITH
            piece.credit(ARC, Author.MODEL)
        if is_wrong or rest or needs_space:
            for row in rows:
                row.marked_by = Author.MODEL
        place += len(rows)


class Reading:
    """A copy of a sentence as it should have been written, by its marks, for a model to read.

    Each misspelt word has its right form and no mark, and the pieces of a word are one word.
    """

    def __init__(self, written: Sentence) -> None:
        self._written = written
        #: For each word of the copy, these are the places of its pieces in the written sentence.
        self._wholes = whole_words(written)
        #: This has the copy's ID for each written ID, after a 0 for the root.
        self._ids = [0, *(id for id, whole in enumerate(self._wholes, 1) for _ in whole)]
        tokens = [
            MultiwordToken(self._ids[token.first], self._ids[token.last], token.row)
            for token in written.multiword_tokens
        ]
        self.sentence = Sentence(
            [self._respelt(whole) for whole in self._wholes],
            written.comments,
            [token for token in tokens if token.first < token.last],
            columns=written.columns,
            line=written.line,
        )

    def word_id(self, written_id: int) -> int:
        """Return the ID that a written word has in the copy."""
        return self._ids[written_id]

    def _respelt(self, whole: range) -> Word:
        rows = self._written.words[whole.start : whole.stop]
        word = rows[0].copy()
        if word.head and word.head < len(self._ids):
            word.head = self._ids[word.head]
        if marks := spelling_features(word):
            word.feats = joined(item for item in items(word.feats) if item not in marks)
        correct = correct_form(word)
        if len(rows) > 1:
            word.form = "".join(row.form for row in rows)
        if correct and correct != EMPTY and " " not in correct:
            # A lemma that only copies the misspelling would teach that misspelling.
            if word.lemma == word.form:
                word.lemma = correct
            word.form = correct
        if len(rows) > 1 or "Correct" in word.misc:
            take_misc(word, (CORRECT_FORM, CORRECT_SPACE))
            set_space(word, space=rows[-1].space_after or lacks_space(rows[-1]))
        word.marked_by = Author.TOOL
        return word

    def write_back(self, *, rated: bool) -> None:
        """Give the written sentence what the model has predicted for the copy. Its marks stay."""
        for whole, read in zip(self._wholes, self.sentence.words, strict=True):
            first, *rest = self._written.words[whole.start : whole.stop]
            marks = spelling_features(first) if rest or correct_form(first) else []
            cells = provenance.open_tags(first)
            head = first.head
            provenance.copy_cells(read, first, [*cells, *ARC])
            if Cell.FEATS in cells:
                add_features(first, marks)
            if read.head:
                is_kept = head is not None and self._ids[head] == read.head
                first.head = head if is_kept else self._wholes[read.head - 1].start + 1
            for piece in rest:
                _tag_piece(piece, rated=rated)


def _tag_piece(piece: Word, *, rated: bool) -> None:
    cells = provenance.open_tags(piece)
    blank_piece(piece, cells)
    piece.credit(cells, Author.MODEL)
    if rated:
        piece.confidences = tuple(
            1.0 if cell in (*TAGS, *ARC) and piece.authors[cell] == Author.MODEL else confidence
            for cell, confidence in zip(Cell, piece.confidences, strict=True)
        )


def respelt(sentence: Sentence) -> Sentence:
    """Return the sentence as it should have been written, or itself if nothing is marked."""
    return Reading(sentence).sentence if has_marks(sentence) else sentence
