"""The rules that split a post before anything is learnt, in any script that writes spaces."""

import enum
import functools
import unicodedata
from itertools import islice
from typing import NamedTuple

import regex

from workbench.errors import WorkbenchError
from workbench.treebank.sentence import AS_READ, EMPTY, MAX_WORDS, Author, Sentence, Word

#: The authors of a word that has just been split off.
SPLIT_BY_MODEL = Author.MODEL + AS_READ[1:]
#: The MISC of a token, by whether a space follows it.
SPACING = ("SpaceAfter=No", EMPTY)
# Far more letters than the most words hold. The rules alone split a longer post.
_MOST_LETTERS = 50 * MAX_WORDS

# Repeats that can fail after reading ahead are bounded, which keeps the whole scan linear.
_TOKEN = r"""
    (?(DEFINE)
        (?<letter> [[\p{L}\p{N}]--[\u2139]] )
        (?<inner>  [[\p{L}\p{N}\p{M}_\u200c\u200d\u00ad]--[\u2139]] )
        (?<seam>   (?<= [\p{Lo}&&\p{Arabic}] [\p{M}\u200c\u200d]{0,4} ) [\d\p{Latin}]
                 | (?<= [\d\p{Latin}] ) [\p{Lo}&&\p{Arabic}] )
        (?<path>   (?: (?! (?<= [a-zA-Z0-9] ) \p{Lo} )
                       [\p{L}\p{N}\p{M}_/\#@%&=+~*$\-] | \( [\w%\-]{0,80} \)
                     | [.,:;!?']{1,2} (?= [a-zA-Z0-9/_%\-] ) )*+ )
    )
    \p{Cf}*+
    (?: (?<LINK>
          (?i: https?:// | ftp:// | www\. (?=\w) ) (?&path) (?: \.?… )?
        | https? :/? …                                                             # cut short
        | [a-zA-Z0-9] [a-zA-Z0-9._+\-]{0,63}+ @ [a-zA-Z0-9\-]{1,63}+ (?: \.[a-zA-Z0-9\-]++ )++
        | (?: [a-zA-Z0-9\-]{1,63}+ \. ){1,4}                                       # bare address
          (?: [a-z]{2,6} (?= /\w ) | (?: com|org|net|edu|gov|info|io|tv|uk|pk|ie|eu ) \b )
          (?: / (?&path) )? )
      | (?<EMOJI> [\#*0-9] \ufe0f? \u20e3 | (?= [\p{Extended_Pictographic}\p{RI}] ) (?!\p{P}) \X )
      | (?<MENTION> @ (?: [a-zA-Z0-9_]++ (?! \p{Latin} | \p{M} ) | (?&letter) (?&inner)*+ ) )
      | (?<HASHTAG> \# _*+ (?&letter) (?&inner)*+ )
      | \$ [A-Z]{1,6} \b                                                           # share symbol
      | & (?: [a-z]{2,6} | \#[0-9]{2,6} ) ;                                        # HTML entity
      | (?<EMOTICON>
            >? [:;=] ['\-^]? (?: \)++ | \(++ | [\]\[*|/\\@$] (?! [\w/] )
                                | (?<mouth> [DPpOoSsXx3] ) \g<mouth>{0,8}+ \b )
          | </?3++ | [\^\-><*;@] (?: _{1,20} ) [\^\-><*;@] | \^\.?\^ | >\.< | -\.-
          | [oO]\.[oO] \b | \\[om]/ | (?<!\S) \( -? [:;] (?!\S) | ¯\\_\(ツ\)_/¯ )
      | (?: \p{Lu} \. ){2,}+ (?: \p{Lu} \b )? | (?: [a-z] \. ){2,}+ (?! \w )       # initials
      | \p{Lu}{1,3} & \p{Lu}{1,3} \b
      | (?: Mrs? | Ms | Dr | Prof | St | Jr | vs ) \. (?! \. )
      | \d++ (?: [.,:/\u066b\u066c] \d++ )++ (?: [a-zA-Z]++ )?                     # number, time
      | \d{4} - \d\d - \d\d \b
      | (?i: n['’]t | (?<=\w) ['’] (?: s|m|d|re|ve|ll ) ) \b                       # enclitic
      | (?! O['’] | \p{Latin}{1,6}+ ['’] \p{L}{1,20}+ ['’] (?! [sS] \b ) )           # not k'iche'
        \p{Latin}{1,6}+ ['’] (?= (?i: [aeiouhàáâèéêìíîòóôùú] | fh ) )              # elided word
      | (?&letter)
        (?: (?! (?i: n['’]t \b | https?:// ) | (?&seam) ) (?&inner)
          | ['’] (?! (?i: s|m|d|re|ve|ll ) \b ) (?= \p{L} )
          | (?<= \p{L} | \p{M} ) - (?= \p{L} )
        )*+                                                                        # word
      | [!?؟]++ | [.…]++ | ۔++ | <?[\-=]{1,20}+>++ | <-++
      | (?<mark> [\p{P}<>=+~|`] ) \g<mark>*+ \p{M}*+
      | \X                                                                         # symbol
    )
    \p{Cf}*+
"""


@functools.cache
def _token() -> "regex.Pattern[str]":
    """Compiled at first use, which a file of trees never comes to."""
    return regex.compile(_TOKEN, regex.VERBOSE | regex.VERSION1)


# Calls keep the GIL: beside a busy job, getting it back would take milliseconds each time.
_CHUNK = regex.compile(r"[^\s\p{Cc}\p{Cs}]+")
_OPENING_QUOTE = regex.compile(r"(?<!\w)['‘’`]")
_VISIBLE = regex.compile(r"\P{Cf}")
_SPELT = regex.compile(r"\p{L}++ (?: ['’] \p{L}++ )*+", regex.VERBOSE)
_ONE_SCRIPT = regex.compile(r"\p{Arabic}+|\P{Arabic}+")


class Kind(enum.IntEnum):
    """What the rules take a token for. All but plain ones stay whole unless trees split them."""

    PLAIN = 0
    LINK = 1
    MENTION = 2
    HASHTAG = 3
    EMOJI = 4
    EMOTICON = 5


_KINDS: dict[str | None, int] = {kind.name: kind.value for kind in Kind}


class Post(NamedTuple):
    """A text with single spaces, and the start, end and kind of each token that the rules find."""

    text: str
    tokens: list[tuple[int, int, int]]

    @property
    def fits(self) -> bool:
        return 0 < len(self.tokens) <= MAX_WORDS and len(self.text) <= _MOST_LETTERS

    def sentence(self) -> Sentence:
        text = self.text
        words = [
            Word(text[start:end], misc=SPACING[text[end : end + 1] in " "], authors=SPLIT_BY_MODEL)
            for start, end, _ in self.tokens
        ]
        return Sentence(words, [f"# text = {text}"])


def tokenize(text: str) -> Sentence:
    """The words of one post by the rules alone, with `# text` and SpaceAfter."""
    sentence = by_rules(tidy(text)).sentence()
    check_length(sentence)
    return sentence


def check_length(sentence: Sentence) -> None:
    if not sentence.words:
        raise WorkbenchError("the post has no words")
    if len(sentence.words) > MAX_WORDS:
        raise WorkbenchError(f"the post is over the limit of {MAX_WORDS:,} words")


def tidy(text: str) -> str:
    """The text in NFC, with single spaces. Invisible marks stay on the word that they touch."""
    text = unicodedata.normalize("NFC", text)
    if text.isprintable():
        return " ".join(text.split())
    chunks = _CHUNK.findall(text, concurrent=False)
    return " ".join(chunk for chunk in chunks if _VISIBLE.search(chunk, concurrent=False))


def by_rules(text: str) -> Post:
    """Split a tidy text, or no more of it than shows that it has too many words."""
    tokens: list[tuple[int, int, int]] = []
    quotes = _OPENING_QUOTE.search(text, concurrent=False)
    at = 0
    for chunk in text.split(" ", MAX_WORDS + 1)[: MAX_WORDS + 1]:
        if chunk.isalpha() and (chunk.isascii() or _ONE_SCRIPT.fullmatch(chunk, concurrent=False)):
            tokens.append((at, at + len(chunk), 0))
        else:
            before = ""
            for token in _token().finditer(chunk, concurrent=False):
                start, form = at + token.start(), token[0]
                # Where nothing opens a quotation, a final apostrophe is part of the word: po'.
                if form in "'’" and not quotes and _SPELT.fullmatch(before, concurrent=False):
                    start = tokens.pop()[0]
                tokens.append((start, at + token.end(), _KINDS.get(token.lastgroup, 0)))
                if len(tokens) > MAX_WORDS:
                    return Post(text, tokens)
                before = form
        at += len(chunk) + 1
    return Post(text, tokens)


def by_spaces(text: str) -> Post:
    chunks = islice(_CHUNK.finditer(text, concurrent=False), MAX_WORDS + 1)
    return Post(text, [(*chunk.span(), 0) for chunk in chunks])
