"""This edit divides a stretch of text into other words and tokens, in one step."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from workbench.treebank.edits.words import group_words, merge_words, split_word, ungroup_words
from workbench.treebank.sentence import Author, Cell, Sentence


class WrittenToken(NamedTuple):
    """This is a word, or a multiword token with its words."""

    form: str
    words: tuple[str, ...]

    @property
    def is_spelt_by_its_words(self) -> bool:
        return "".join(self.words) == self.form and (len(self.words) == 1 or " " not in self.form)


def written_tokens(sentence: Sentence) -> list[WrittenToken]:
    forms = sentence.forms
    tokens = [WrittenToken(form, (form,)) for form in forms]
    for each in reversed(sentence.multiword_tokens):
        places = slice(each.first - 1, each.last)
        tokens[places] = [WrittenToken(each.row.form, forms[places])]
    return tokens


class Division(NamedTuple):
    """These tokens take the place of the others. Both spell the same text, which has no space."""

    first_word: int
    old: tuple[WrittenToken, ...]
    new: tuple[WrittenToken, ...]


def divide(sentence: Sentence, division: Division) -> Sentence:
    """Split, merge and group words as the division says. A word that stays keeps its annotation."""
    first, old, new = division
    # A token that only changes inside keeps its own row, and with it its MISC.
    stays_whole = len(old) == len(new) == 1 and old[0].is_spelt_by_its_words
    if not stays_whole:
        sentence = _as_plain_words(sentence, first, old)
    pieces = [piece for token in new for piece in token.words]
    sentence = _cut(sentence, first, pieces)
    for word in sentence.words[first - 1 : first - 1 + len(pieces)]:
        word.credit([Cell.SPLIT], Author.PERSON)
    for token in new:
        is_grouped = any(each.first == first for each in sentence.multiword_tokens)
        if len(token.words) > 1 and not is_grouped:
            sentence = group_words(sentence, first, first + len(token.words) - 1)
        first += len(token.words)
    return sentence


def _as_plain_words(sentence: Sentence, word: int, tokens: Sequence[WrittenToken]) -> Sentence:
    """Leave plain words that spell these tokens. Merging all of a token's words gives its form."""
    for token in tokens:
        if not token.is_spelt_by_its_words:
            for _ in token.words[1:]:
                sentence = merge_words(sentence, word)
        elif len(token.words) > 1:
            sentence = ungroup_words(sentence, word)
        word += len(token.words) if token.is_spelt_by_its_words else 1
    return sentence


def _cut(sentence: Sentence, first: int, pieces: Sequence[str]) -> Sentence:
    """Make the words from `first` on into these pieces. Splitting first keeps a token in being."""
    sentence = sentence.copy()
    ends = list(accumulate(map(len, pieces)))
    word, start = first, 0
    while start < ends[-1]:
        form = sentence.forms[word - 1]
        cuts = [end - start for end in ends if 0 < end - start < len(form)]
        if cuts:
            parts = [form[a:b] for a, b in pairwise([0, *cuts, len(form)])]
            sentence = split_word(sentence, word, parts)
        word, start = word + len(cuts) + 1, start + len(form)
    for word, piece in enumerate(pieces, first):
        while len(sentence.forms[word - 1]) < len(piece):
            sentence = merge_words(sentence, word)
    return sentence
