"""How a tree cuts its text into pieces, and how a piece that is no word is rewritten as words."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.models.tokenizer.rules import SPACING, SPLIT_BY_MODEL, SplitPost, tidy
from workbench.treebank.sentence import (
    CORRECT_SPACE,
    UNRATED,
    Author,
    Cell,
    MultiwordToken,
    Sentence,
    Word,
)

# A stretch between spaces is short if it has at most so many tokens.
_SHORT = 4
_MISSING_SPACE = f"{CORRECT_SPACE}=Yes"


#: A stretch of text is known by the letters before its start and before its end, spaces aside. It
#: has the probability that it is a piece, and that it is one whose multiword token goes on.
PieceOdds = dict[tuple[int, int], tuple[float, float]]


class Rewrite(NamedTuple):
    """Turns a piece into words by replacing its ending, as *del* becomes *di* and *il*.

    Its opening may be replaced too, as the Tamil vowel sign of -ும் becomes the letter of உம். All
    the texts are in small letters, and in the replacement a tab stands between two words.
    """

    ending: str = ""
    replacement: str = ""
    opening: str = ""
    new_opening: str = ""

    @classmethod
    def between(cls, piece: str, words: Sequence[str]) -> "Rewrite":
        """The shortest rewrite that turns this piece into these words."""
        piece, joined = piece.lower(), "\t".join(words).lower()
        opening = new_opening = ""
        if _is_mark(piece[0]) and joined[0].isalpha():
            opening, new_opening = piece[0], joined[0]
            piece = new_opening + piece[1:]
        stem = next(n for n in range(len(piece), -1, -1) if joined.startswith(piece[:n]))
        return cls(piece[stem:], joined[stem:], opening, new_opening)

    @property
    def of_ending(self) -> "Rewrite":
        return Rewrite(self.ending, self.replacement)

    def apply(self, piece: str, capitals: bool) -> list[str]:
        """The words, or the piece alone if it lacks the ending."""
        if self.opening and piece.startswith(self.opening):
            piece = self.new_opening + piece[len(self.opening) :]
        stem = len(piece) - len(self.ending)
        if stem < 0 or piece[stem:].lower() != self.ending:
            return [piece]
        joined = piece[:stem] + (self.replacement.upper() if capitals else self.replacement)
        if piece[0].isupper() and not stem:
            joined = joined[:1].upper() + joined[1:]
        return [word for word in map(str.strip, joined.split("\t")) if word] or [piece]


UNCHANGED = Rewrite()


class TreePiece(NamedTuple):
    """A stretch of a tree's text that is one word, or that is rewritten as several."""

    #: It begins at this place in the text.
    start: int
    form: str
    #: These are the UPOS of its words, with spaces between them.
    tags: str
    #: This says whether its multiword token goes on after it.
    joined: bool
    rewrite: Rewrite
    #: This says whether the tree marks a space after it as missing.
    lacks_space: bool


class Segmentation(NamedTuple):
    """The pieces that were found in some posts. They are numbered through all the posts."""

    #: Each post has this first piece. The last value is the number of pieces.
    starts: list[int]
    #: These three lists have a value for each piece.
    forms: list[str]
    space_after: list[bool]
    confidences: list[float]
    #: After each of these pieces, its multiword token goes on.
    joined: set[int]
    #: This gives the rewrite of each piece that has one.
    rewrites: dict[int, Rewrite]
    #: After each of these pieces, the writer left out a space.
    lacking_space: list[int]


def sentences_of(posts: Sequence[SplitPost], pieces: Segmentation) -> list[Sentence]:
    """A sentence for each post, with the words and multiword tokens that its pieces make."""
    # Words that are equally sure share one tuple, which saves making one for each.
    rated = {sure: (sure, *UNRATED[1:]) for sure in set(pieces.confidences)}
    words = [
        Word(form, misc=SPACING[space_after], authors=SPLIT_BY_MODEL, confidences=rated[sure])
        for form, space_after, sure in zip(
            pieces.forms, pieces.space_after, pieces.confidences, strict=True
        )
    ]
    for piece in pieces.lacking_space:
        words[piece].misc = f"{_MISSING_SPACE}|{SPACING[False]}"
    in_multiword_tokens = pieces.joined | pieces.rewrites.keys()
    sentences = []
    for post, (first, end) in zip(posts, pairwise(pieces.starts), strict=True):
        sentence = Sentence([], [f"# text = {post.text}"])
        if in_multiword_tokens and not in_multiword_tokens.isdisjoint(range(first, end)):
            token = []
            for piece in range(first, end):
                token.append((words[piece], pieces.rewrites.get(piece, UNCHANGED)))
                if piece not in pieces.joined:
                    _add_token(sentence, token)
                    token = []
        else:
            sentence.words = words[first:end]
        sentences.append(sentence)
    return sentences


def _add_token(sentence: Sentence, pieces: list[tuple[Word, Rewrite]]) -> None:
    """Add the words of one token, given each of its pieces as a word with its rewrite."""
    last, last_rewrite = pieces[-1]
    if len(pieces) == 1 and last_rewrite == UNCHANGED:
        sentence.words.append(last)
        return
    form = "".join([piece.form for piece, _ in pieces])
    inner = [
        Word(word, authors=SPLIT_BY_MODEL, confidences=piece.confidences)
        for piece, rewrite in pieces
        for word in rewrite.apply(piece.form, capitals=form.isupper())
    ]
    if len(inner) == 1:
        sentence.words.append(last)
        return
    before = len(sentence.words)
    row = Word(form, misc=last.misc)
    sentence.multiword_tokens.append(MultiwordToken(before + 1, before + len(inner), row))
    sentence.words += inner


def is_decided(tree: Sentence) -> bool:
    """Whether none of its splits is a model's guess."""
    return not any(word.authors[Cell.SPLIT] == Author.MODEL for word in tree.words)


def decided_parts(tree: Sentence) -> list[Sentence]:
    """The tree, or if a model split some of it, just the stretches that the user has split again.

    A short stretch between spaces is taken whole, since the user has seen all of it.
    """
    if is_decided(tree):
        return [tree]
    tokens, first = list(_tokens(tree)), 0
    decided = [any(w.authors[Cell.SPLIT] == Author.PERSON for w in words) for _, words in tokens]
    for end, (row, _) in enumerate(tokens, 1):
        if row.space_after or end == len(tokens):
            if end - first <= _SHORT and any(decided[first:end]):
                decided[first:end] = [True] * (end - first)
            first = end
    parts: list[Sentence] = []
    for place, (row, words) in enumerate(tokens):
        if decided[place]:
            if not place or not decided[place - 1]:
                parts.append(Sentence([]))
            if len(words) > 1:
                at = len(parts[-1].words)
                parts[-1].multiword_tokens.append(MultiwordToken(at + 1, at + len(words), row))
            parts[-1].words += words
    return parts


def _written(tree: Sentence) -> str:
    """The tidy text of a tree. Files from other tools may have kept it but lost SpaceAfter."""
    spelled = tidy(tree.spelled)
    if all(row.space_after for row in tree.tokens):
        text = tidy(tree.text)
        if _without_spaces(text) == _without_spaces(spelled):
            return text
    return spelled


def pieces_of(tree: Sentence) -> tuple[str, list[TreePiece]]:
    """The text of a tree and its pieces, or no pieces if its forms do not spell the text."""
    text, at = _written(tree), 0
    pieces: list[TreePiece] = []
    for row, words in _tokens(tree):
        form = tidy(row.form)
        if text.startswith(" ", at):
            at += 1
        if not text.startswith(form, at):
            return text, []
        parts = _parts(form, words) if form else []
        for number, (part, own) in enumerate(parts, 1):
            rewrite = Rewrite.between(part, [w.form for w in own]) if len(words) > 1 else UNCHANGED
            tags = " ".join([word.upos for word in own])
            is_joined = number < len(parts)
            pieces.append(
                TreePiece(
                    start=at,
                    form=part,
                    tags=tags,
                    joined=is_joined,
                    rewrite=rewrite,
                    lacks_space=not is_joined and _MISSING_SPACE in row.misc,
                )
            )
            at += len(part)
    return text, pieces


def _without_spaces(text: str) -> str:
    return text.replace(" ", "")


def _tokens(sentence: Sentence) -> Iterator[tuple[Word, list[Word]]]:
    """The row of each written token, with the words that it stands for."""
    multiword = {token.first - 1: token for token in sentence.multiword_tokens}
    at = 0
    while at < len(sentence.words):
        token = multiword.get(at)
        end = token.last if token else at + 1
        yield token.row if token else sentence.words[at], sentence.words[at:end]
        at = end


def _parts(form: str, words: list[Word]) -> list[tuple[str, list[Word]]]:
    """A token's pieces, each with its words.

    Words that the token spells out are peeled off both ends, and the rest stay one piece.
    """
    if len(words) > 1:
        first, last = len(words[0].form), len(words[-1].form)
        if 0 < last < len(form) and _is_written_as(words[-1].form, form[-last:]):
            return [*_parts(form[:-last], words[:-1]), (form[-last:], words[-1:])]
        # The next word's first letter must follow: "al" does not spell out the "a" of "a il".
        opening = (words[0].form + words[1].form[:1]).lower()
        if 0 < first < len(form) and form.lower().startswith(opening):
            return [(form[:first], words[:1]), *_parts(form[first:], words[1:])]
    return [(form, words)]


def _is_written_as(word: str, written: str) -> bool:
    # In the scripts of South Asia, a word's first vowel becomes a sign on the letter before it.
    begins_as_sign = written[1:] == word[1:] and _is_mark(written[0]) and word[0].isalpha()
    return begins_as_sign or written.lower() == word.lower()


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")
