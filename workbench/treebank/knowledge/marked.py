"""What the typo marks of a tree say about spellings in general."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from workbench.treebank.edits.typos import (
    correct_form,
    has_marks,
    lacks_space,
    spelling_features,
    whole_words,
)
from workbench.treebank.edits.values import joined
from workbench.treebank.knowledge.facts import Misspelling
from workbench.treebank.knowledge.spellings import (
    RightSpelling,
    fault_of,
    in_plain_letters,
    plain_letters,
)
from workbench.treebank.sentence import EMPTY, TYPO, Author, Cell, Sentence, Word


class MarkedSpelling(NamedTuple):
    """A misspelling that a sentence marks, at the words with these places, counted from 0."""

    places: range
    spelling: RightSpelling

    @property
    def entry(self) -> Misspelling:
        return Misspelling(self.spelling.form, self.spelling.correct)


def marked_in(sentence: Sentence) -> Iterator[MarkedSpelling]:
    """Yield each misspelling whose right spelling is marked.

    Words that were run together make one, so the first part of کیلیے says nothing about کی.
    """
    words = sentence.words
    if not has_marks(sentence):
        return
    run: list[range] = []
    for whole in whole_words(sentence):
        run.append(whole)
        last = whole[-1]
        if not (lacks_space(words[last]) and are_letters(words[last : last + 2])):
            if marked := _spelling_of(words, run):
                yield marked
            run = []


def are_letters(neighbours: list[Word]) -> bool:
    """Say whether there are two words, and neither is punctuation or another sign."""
    return len(neighbours) == 2 and all(word.form[0].isalnum() for word in neighbours)


def _spelling_of(words: list[Word], run: list[range]) -> MarkedSpelling | None:
    written, right, features = "", [], []
    for whole in run:
        pieces = [words[place].form for place in whole]
        written += " ".join(pieces)
        correct = correct_form(words[whole[0]]) or "".join(pieces)
        right.append(correct)
        if [correct] != pieces:
            features = spelling_features(words[whole[0]])
    entry = Misspelling(written, " ".join(right))
    # UD gives the right spelling "_" to a word that should not be there at all.
    if entry.form == entry.correct or EMPTY in right or fault_of(entry):
        return None
    places = range(run[0].start, run[-1].stop)
    return MarkedSpelling(places, RightSpelling(*entry, joined(features)))


def _digest(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def right_digests(trees: Iterable[Sentence]) -> set[int]:
    """Return a digest of each form, lemma and pair of neighbours that the trees have as right."""
    texts: set[str] = set()
    for tree in trees:
        wrong: set[int] = set()
        for marked in marked_in(tree):
            wrong.update(marked.places)
            texts.update(marked.spelling.correct.split())
            texts.add(marked.spelling.correct)
        is_complete = tree.is_complete
        rows = [
            word if place not in wrong and _is_vouched_right(word, is_complete) else None
            for place, word in enumerate(tree.words)
        ]
        texts.update(text for row in rows if row for text in (row.form, row.lemma))
        for left, right in pairwise(rows):
            if left and right:
                texts.add(left.form + (" " if left.space_after else "") + right.form)
    return {_digest(each) for text in texts for each in (text, plain_letters(text))}


def _is_vouched_right(word: Word, is_complete: bool) -> bool:
    """An unfinished tree may simply not have been marked yet, unless the user said so there."""
    if TYPO in word.feats:
        return False
    is_reviewed = is_complete and word.authors[Cell.SPLIT] != Author.MODEL
    return is_reviewed or word.marked_by == Author.PERSON


def is_seen_right(form: str, digests: Container[int]) -> bool:
    """Say whether the trees of these `right_digests` have the form as a right word, or words."""
    parts = form.split(" ")
    texts = [f"{left} {right}" for left, right in pairwise(parts)] or parts
    return all(_digest(text) in digests for text in texts)


def is_proposed(sentence: Sentence, places: range) -> bool:
    """Say whether an entry or a tokenizer made the marks of these words, and nobody vouched."""
    rows = sentence.words[places.start : places.stop]
    if any(row.marked_by == Author.PERSON for row in rows):
        return False
    is_models_split = len(rows) > 1 and rows[0].authors[Cell.SPLIT] == Author.MODEL
    return is_models_split or all(row.marked_by == Author.MODEL for row in rows)


def commonest_spellings(trees: Iterable[Sentence]) -> list[RightSpelling]:
    """Return, for each form that the trees mark, what they most often say it is written for."""
    counts: dict[str, Counter[RightSpelling]] = defaultdict(Counter)
    for tree in trees:
        for marked in marked_in(tree):
            form, correct = in_plain_letters(marked.entry)
            # A capital that is wrong here may be right at the start of a sentence.
            is_capital = form == correct[0].upper() + correct[1:]
            is_word = any(map(str.isalnum, form))
            if is_word and not is_capital and not is_proposed(tree, marked.places):
                counts[form][RightSpelling(form, correct, marked.spelling.features)] += 1
    return [seen.most_common(1)[0][0] for seen in counts.values()]
