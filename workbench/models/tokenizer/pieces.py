"""How a tree cuts its text into pieces, and how a piece that is no word is rewritten as words."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.models.tokenizer.rules import SPACING, SPLIT_BY_MODEL, Post, tidy
from workbench.treebank.sentence import UNRATED, Author, Cell, MultiwordToken, Sentence, Word

_SHORT = 4


class Rewrite(NamedTuple):
    """Replaces a piece's ending, in lower case, as "el" in *del*. Tabs part the words."""

    ending: str = ""
    replacement: str = ""

    @classmethod
    def between(cls, piece: str, words: Sequence[str]) -> "Rewrite":
        piece, joined = piece.lower(), "\t".join(words).lower()
        stem = next(n for n in range(len(piece), -1, -1) if joined.startswith(piece[:n]))
        return cls(piece[stem:], joined[stem:])

    def apply(self, piece: str, capitals: bool) -> list[str]:
        """The words, or the piece alone if it lacks the ending."""
        stem = len(piece) - len(self.ending)
        if stem < 0 or piece[stem:].lower() != self.ending:
            return [piece]
        joined = piece[:stem] + (self.replacement.upper() if capitals else self.replacement)
        if piece[0].isupper() and not stem:
            joined = joined[:1].upper() + joined[1:]
        return [word for word in map(str.strip, joined.split("\t")) if word] or [piece]


UNCHANGED = Rewrite()


class Piece(NamedTuple):
    start: int
    form: str
    #: The UPOS of its words.
    tags: str
    #: Whether its multiword token goes on after it.
    joined: bool
    rewrite: Rewrite


class Segmentation(NamedTuple):
    """A value for each piece of some posts."""

    posts: list[int]
    forms: list[str]
    rewrites: list[Rewrite]
    joined: list[bool]
    space_after: list[bool]
    confidences: list[float]


def sentences_of(posts: Sequence[Post], pieces: Segmentation) -> list[Sentence]:
    sentences = [Sentence([], [f"# text = {post.text}"]) for post in posts]
    unrated = UNRATED[1:]
    parts: list[tuple[str, Rewrite, float]] = []
    for post, form, rewrite, joined, space_after, sure in zip(*pieces, strict=True):
        if joined:
            parts.append((form, rewrite, sure))
            continue
        words, misc = sentences[post].words, SPACING[space_after]
        if parts or rewrite != UNCHANGED:
            parts.append((form, rewrite, sure))
            form = "".join([part for part, _, _ in parts])
            inner = [
                Word(word, authors=SPLIT_BY_MODEL, confidences=(confidence, *unrated))
                for part, its_rewrite, confidence in parts
                for word in its_rewrite.apply(part, form.isupper())
            ]
            parts = []
            if len(inner) > 1:
                last = len(words) + len(inner)
                token = MultiwordToken(len(words) + 1, last, Word(form, misc=misc))
                sentences[post].multiword_tokens.append(token)
                words += inner
                continue
        words.append(Word(form, misc=misc, authors=SPLIT_BY_MODEL, confidences=(sure, *unrated)))
    return sentences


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
        if _solid(text) == _solid(spelled):
            return text
    return spelled


def pieces_of(tree: Sentence) -> tuple[str, list[Piece]]:
    """The text of a tree and its pieces, or no pieces if its forms do not spell the text."""
    text, at = _written(tree), 0
    pieces: list[Piece] = []
    for row, words in _tokens(tree):
        form = tidy(row.form)
        at += text.startswith(" ", at)
        if not text.startswith(form, at):
            return text, []
        parts = _parts(form, words) if form else []
        for number, (part, own) in enumerate(parts, 1):
            rewrite = Rewrite.between(part, [w.form for w in own]) if len(words) > 1 else UNCHANGED
            tags = " ".join([word.upos for word in own])
            pieces.append(Piece(at, part, tags, number < len(parts), rewrite))
            at += len(part)
    return text, pieces


def _solid(text: str) -> str:
    return text.replace(" ", "")


def _tokens(sentence: Sentence) -> Iterator[tuple[Word, list[Word]]]:
    multiword = {token.first - 1: token for token in sentence.multiword_tokens}
    at = 0
    while at < len(sentence.words):
        token = multiword.get(at)
        end = token.last if token else at + 1
        yield token.row if token else sentence.words[at], sentence.words[at:end]
        at = end


def _parts(form: str, words: list[Word]) -> list[tuple[str, list[Word]]]:
    """Words that the token spells out are peeled off both ends; the rest stay one piece."""
    if len(words) > 1:
        first, last = len(words[0].form), len(words[-1].form)
        if 0 < last < len(form) and form[-last:].lower() == words[-1].form.lower():
            return [*_parts(form[:-last], words[:-1]), (form[-last:], words[-1:])]
        # The next word's first letter must follow: "al" does not spell out the "a" of "a il".
        opening = (words[0].form + words[1].form[:1]).lower()
        if 0 < first < len(form) and form.lower().startswith(opening):
            return [(form[:first], words[:1]), *_parts(form[first:], words[1:])]
    return [(form, words)]
