"""Running text as the chunks between which a sentence may end."""

import zlib
from collections import Counter
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

import regex

from workbench.treebank.sentence import Sentence
from workbench.treebank.text import frozen
from workbench.treebank.text.sentences import rule_ends

#: A longer stretch without a space or punctuation is cut, though that may be inside a word.
LONGEST_CHUNK = 400

# A chunk ends at a space, or after the punctuation of a script that writes no spaces.
_CHUNK = regex.compile(
    rf"""(?: (?! [，、；：。！？] ) (?=\S) \X ){{1,{LONGEST_CHUNK}}}+
         (?: [，、；：。！？] [，、；：。！？\p{{Pe}}\p{{Pf}}]{{0,9}}+ )?
       | [，、；：。！？] [，、；：。！？\p{{Pe}}\p{{Pf}}]{{0,9}}+""",
    regex.VERBOSE,
)
_PARTS = regex.compile(r"(\W*+)(.*?)((?:(?!\p{M})\W)*)", regex.DOTALL)
#: These marks end abbreviations as well as sentences.
_STOPS = (".", "۔")
_LONGEST_ABBREVIATION = 8
#: An abbreviation has its stop at least this often.
_WITH_STOP = 0.8


class Chunks(NamedTuple):
    """The chunks of a tidy text. Each list has a value for each chunk."""

    texts: list[str]
    starts: list[int]
    #: By the rules, a sentence begins at the chunk with this probability.
    by_rules: list[float]

    @classmethod
    def of(cls, text: str, also_at: Collection[int] = ()) -> "Chunks":
        """A chunk also begins wherever the rules let a sentence begin, and at `also_at`."""
        ends = rule_ends(text)
        found = (chunk.start() for chunk in _CHUNK.finditer(text, concurrent=False))
        starts = sorted({*found, *ends, *also_at})
        return cls(
            texts=[text[start:end].rstrip() for start, end in pairwise([*starts, len(text)])],
            starts=starts,
            by_rules=[ends.get(start, 0.0) for start in starts],
        )


def parts_of(chunk: str) -> tuple[str, str, str]:
    """The punctuation before a chunk's word, the word, and the punctuation after it."""
    if chunk.isalnum():
        return "", chunk, ""
    found = _PARTS.fullmatch(chunk, concurrent=False)
    assert found
    before, word, after = found.groups()
    return (before, word, after) if word else ("", "", before)


def stopped_word(chunk: str) -> str:
    """The word of a chunk such as "Fig.", or "" if it can be no abbreviation.

    All numbers of one length count as one word, so that "14." stands for any day of a month.
    """
    if not chunk.endswith(_STOPS):
        return ""
    _, word, after = parts_of(chunk)
    return _zeroed(word) if after in _STOPS and len(word) <= _LONGEST_ABBREVIATION else ""


def plain(word: str) -> str:
    return frozen.fold(_zeroed(word))


def _zeroed(word: str) -> str:
    return "0" * len(word) if word.isdecimal() else word


def digest(word: str) -> int:
    """Models know a stopped word by this, so that they hold no one's name."""
    return zlib.crc32(plain(word).encode(errors="replace"))


def always_stopped(words: Collection[str], chunks: Iterable[str]) -> set[str]:
    """Those of these stopped words that seldom stand without their stop among the chunks.

    As in Kiss and Strunk (2006), that tells an abbreviation from a word that ended a sentence.
    """
    uses: Counter[str] = Counter()
    stopped: Counter[str] = Counter()
    for chunk, count in Counter(chunks).items():
        _, word, after = parts_of(chunk)
        if (word := _zeroed(word)) in words:
            uses[word] += count
            stopped[word] += count * after.startswith(_STOPS)
    # A number is seen without a stop whether or not the language writes its ordinals with one.
    return {w for w in words if w.isdecimal() or stopped[w] >= _WITH_STOP * uses[w]}


def as_running_text(tree: Sentence, text: str | None = None) -> str:
    """A tree's text with a space after it. Only punctuation can part two sentences without one."""
    last = tree.tokens[-1]
    is_spaced = last.space_after or not parts_of(last.form)[2]
    return (tree.spelled if text is None else text) + " " * is_spaced
