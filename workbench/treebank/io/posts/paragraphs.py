"""This module reads running text, whose lines and paragraphs may be of any length."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import regex

from workbench.files import read_blocks
from workbench.treebank.io.posts.columns import Post

#: This takes a paragraph in pieces, and gives its sentences, each with any space that follows it.
Divide = Callable[[Iterable[str]], Iterator[str]]

# These are the scripts that write no spaces, and their punctuation.
_UNSPACED = r"[[\p{lb=ID}\p{lb=CJ}\p{lb=SA}\p{ea=W}\p{ea=F}]--[\p{Hangul}\p{S}]]"
# In Thai and its like, a space before the line break is meant: it parts phrases.
_WRAPPED = regex.compile(
    rf"(?<={_UNSPACED})(?:(?<!\p{{lb=SA}})[ \t]++)?\n[ \t]*+(?={_UNSPACED})", regex.VERSION1
)
_BLANK_LINES = regex.compile(r"(\n(?:[^\S\n]*+\n)++)")
# A block can be cut here without cutting a word, a line break, or what stands around one.
_LAST_SPACE = regex.compile(r"(?r)(?<=\S )(?=\S)")
_LAST_LETTER = regex.compile(r"(?r)(?<=\S)(?=[^\s\p{M}])")
#: Blanks beyond so many characters are not kept waiting for the text that follows them.
_MOST_HELD = 1 << 20


def sentences(paragraphs: Iterable[tuple[int, str]], divide: Divide) -> Iterator[Post]:
    """Give the sentences of these pieces, each of which has the first line of its paragraph."""
    for line, pieces in groupby(paragraphs, itemgetter(0)):
        previous = None
        for sentence in divide(text for _, text in pieces):
            if previous is not None:
                yield Post(line, previous, runs_on=not previous[-1:].isspace())
            previous = sentence
        if previous is not None:
            yield Post(line, previous)


def unwrapped(text: str) -> str:
    """Take out the line breaks that fall inside the words of a script without spaces."""
    return _WRAPPED.sub("", text, concurrent=False) if "\n" in text else text


def pieces_of(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Give the text in pieces of bounded size, each with the first line of its paragraph."""
    line, first = 1, 0
    for block in _whole_words(read_blocks(path, encoding, lone_cr=True)):
        for place, part in enumerate(_BLANK_LINES.split(block, concurrent=False)):
            if place % 2:
                first = 0
            elif text := part.lstrip():
                first = first or line + part.count("\n", 0, len(part) - len(text))
                yield first, unwrapped(part)
            line += part.count("\n")


def _whole_words(blocks: Iterable[str]) -> Iterator[str]:
    held = ""
    for block in blocks:
        # Joining files leaves byte-order marks inside them.
        held += block.replace("\ufeff", "")
        found = _LAST_SPACE.search(held) or _LAST_LETTER.search(held)
        if found or len(held) > _MOST_HELD:
            end = found.start() if found else len(held)
            yield held[:end]
            held = held[end:]
    yield held
