"""The rules that split a post before anything is learnt, in any script that writes spaces.

Stored tokenizers have learnt where trees depart from these rules, so a change here changes them.
Every call of the `regex` package keeps the GIL (`concurrent=False`), because beside a busy job it
would take milliseconds to get it back each time.
"""

import enum
import functools
import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

import regex

from workbench.errors import WorkbenchError
from workbench.treebank.sentence import AS_READ, EMPTY, MAX_WORDS, Author, Sentence, Word
from workbench.treebank.text.marks import MarkRole, Marks
from workbench.treebank.text.tokens import (
    ANY_DOMAIN,
    COUNTRY_DOMAINS,
    EYES_AND_NOSE,
    GENERIC_DOMAINS,
    HOST_PART,
    KEYCAP,
    LETTER_MOUTH,
    NUMBER_SEPARATOR,
    PICTOGRAPH,
    SCHEME,
    SIGN_MOUTH,
    UPRIGHT_EYE,
    one_of,
)

#: These are the authors of a word that has just been split off.
SPLIT_BY_MODEL = Author.MODEL + AS_READ[1:]
#: This gives the MISC of a token, by whether a space follows it.
SPACING = {False: "SpaceAfter=No", True: EMPTY}
# This is far more than a post of the most words holds. The rules alone split a longer post.
_MOST_LETTERS = 50 * MAX_WORDS

#: These are the marks of a language of which nothing is known.
NO_MARKS = Marks({})
# The pattern sees this letter, which belongs to no one script, in place of a mark that is a letter.
_ANY_LETTER = "\u02d0"

# Unicode counts the emoji ℹ as a letter.
_LETTER = r"[[\p{L}\p{N}]--[\u2139]]"
_INSIDE_WORD = r"[[\p{L}\p{N}\p{M}_\u200c\u200d\u00ad]--[\u2139]]"
# Arabic script meets digits or Latin letters at such a place.
_SEAM = r"""(?: (?<= [\p{Lo}&&\p{Arabic}] [\p{M}\u200c\u200d]{0,4} ) [\d\p{Latin}]
              | (?<= [\d\p{Latin}] ) [\p{Lo}&&\p{Arabic}] )"""
# A link's path ends before closing punctuation, and before a word of a script without capitals.
_PATH = r"""(?: (?! (?<= [a-zA-Z0-9] ) \p{Lo} ) [\p{L}\p{N}\p{M}_/\#@%&=+~*$\-]
              | \( [\w%\-]{0,80} \)
              | [.,:;!?']{1,2} (?= [a-zA-Z0-9/_%\-] ) )*+"""
_TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Jr", "vs")
_ENCLITIC = r"(?i: s|m|d|re|ve|ll )"

# The first alternative that matches wins. Repeats that can fail after reading ahead are bounded,
# which keeps the whole scan linear.
_TOKEN = rf"""
    \p{{Cf}}*+
    (?: (?<LINK>
          (?i: {SCHEME} // | www\. (?=\w) ) {_PATH} (?: \.?… )?
        | https? :/? …                                                             # cut short
        | [a-zA-Z0-9] [a-zA-Z0-9._+\-]{{0,63}}+ @ [a-zA-Z0-9\-]{{1,63}}+           # e-mail
          (?: \.[a-zA-Z0-9\-]++ )++
        | {HOST_PART}{{1,4}}                                                       # bare address
          (?: {ANY_DOMAIN} (?= /\w ) | {one_of(GENERIC_DOMAINS + COUNTRY_DOMAINS)} \b )
          (?: / {_PATH} )? )
      | (?<EMOJI> {KEYCAP} | (?= {PICTOGRAPH} ) (?!\p{{P}}) \X )
      | (?<MENTION> @ (?: [a-zA-Z0-9_]++ (?! \p{{Latin}} | \p{{M}} )
                        | {_LETTER} {_INSIDE_WORD}*+ ) )
      | (?<HASHTAG> \# _*+ {_LETTER} {_INSIDE_WORD}*+ )
      | \$ [A-Z]{{1,6}} \b                                                         # share symbol
      | & (?: [a-z]{{2,6}} | \#[0-9]{{2,6}} ) ;                                    # HTML entity
      | (?<EMOTICON>
            {EYES_AND_NOSE} (?: \)++ | \(++ | {SIGN_MOUTH} (?! [\w/] )
                              | (?<mouth> {LETTER_MOUTH} ) \g<mouth>{{0,8}}+ \b )
          | </?3++ | {UPRIGHT_EYE} _{{1,20}} {UPRIGHT_EYE} | \^\.?\^ | >\.< | -\.-
          | [oO]\.[oO] \b | \\[om]/ | (?<!\S) \( -? [:;] (?!\S) | ¯\\_\(ツ\)_/¯ )
      | (?: \p{{Lu}} \. ){{2,}}+ (?: \p{{Lu}} \b )? | (?: [a-z] \. ){{2,}}+ (?! \w ) # initials
      | \p{{Lu}}{{1,3}} & \p{{Lu}}{{1,3}} \b                                       # AT&T
      | {one_of(_TITLES)} \. (?! \. )
      | \d++ (?: {NUMBER_SEPARATOR} \d++ )++ (?: [a-zA-Z]++ )?                     # number, time
      | \d{{4}} - \d\d - \d\d \b                                                   # date
      | (?: (?i: n['’]t ) | (?<=\w) ['’] {_ENCLITIC} ) \b                          # enclitic
      | (?! O['’] | \p{{Latin}}{{1,6}}+ ['’] \p{{L}}{{1,20}}+ ['’] (?! [sS] \b ) ) # not k'iche'
        \p{{Latin}}{{1,6}}+ ['’] (?= (?i: [aeiouhàáâèéêìíîòóôùú] | fh ) )          # elided word
      | {_LETTER}                                                                  # word
        (?: (?! (?i: n['’]t \b | https?:// ) | {_SEAM} ) {_INSIDE_WORD}
          | ['’] (?! {_ENCLITIC} \b ) (?= \p{{L}} )
          | (?<= \p{{L}} | \p{{M}} ) - (?= \p{{L}} )
        )*+
      | [!?؟]++ | [.…]++ | ۔++ | <?[\-=]{{1,20}}+>++ | <-++                        # run, arrow
      | (?<mark> [\p{{P}}<>=+~|`] ) \g<mark>*+ \p{{M}}*+
      | \X                                                                         # symbol
    )
    \p{{Cf}}*+
"""
# Most chunks that are not plain words are a word, mention or hashtag, closing punctuation, or both.
# This pattern splits those just as `_TOKEN` does, but much more quickly.
_SIMPLE_CHUNK = re.compile(
    rf"""(?! {one_of(_TITLES)} \. )
         ( [@\#]? [a-zA-Z0-9]+ )? ( [!?]+ | \.+ | [,:;"\-] )?""",
    re.VERBOSE,
)


@functools.cache
def _token() -> "regex.Pattern[str]":
    """The pattern is compiled at first use, since a file of trees never needs it."""
    return regex.compile(_TOKEN, regex.VERBOSE | regex.VERSION1)


_CHUNK = regex.compile(r"[^\s\p{Cc}\p{Cs}]+")
_OPENING_QUOTE = regex.compile(r"(?<!\w)['‘’`]")
_VISIBLE = regex.compile(r"\P{Cf}")
_SPELT = regex.compile(r"\p{L}++ (?: ['’] \p{L}++ )*+", regex.VERBOSE)
_ONE_SCRIPT = regex.compile(r"\p{Arabic}+|\P{Arabic}+")


class TokenKind(enum.IntEnum):
    """What the rules take a token for. All but plain ones stay whole unless trees split them."""

    PLAIN = 0
    LINK = 1
    MENTION = 2
    HASHTAG = 3
    EMOJI = 4
    EMOTICON = 5


_KIND_BY_GROUP: dict[str | None, TokenKind] = {kind.name: kind for kind in TokenKind}
_KIND_BY_SIGN = {"@": TokenKind.MENTION, "#": TokenKind.HASHTAG}


class SplitPost(NamedTuple):
    """A text with single spaces, and the tokens that the rules find in it."""

    text: str
    #: If the post `fits`, these hold every character of the text but the spaces.
    forms: list[str]
    #: This gives the kind of each token that is not plain, by its place in `forms`.
    kinds: dict[int, TokenKind]

    @property
    def fits(self) -> bool:
        """Whether it has words, and is within the limits."""
        return 0 < len(self.forms) <= MAX_WORDS and len(self.text) <= _MOST_LETTERS

    def sentence(self) -> Sentence:
        text = self.text + " "
        words = []
        end = 0
        for form in self.forms:
            end += len(form)
            space_after = text[end] == " "
            words.append(Word(form, misc=SPACING[space_after], authors=SPLIT_BY_MODEL))
            if space_after:
                end += 1
        return Sentence(words, [f"# text = {self.text}"])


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


def by_spaces(text: str) -> SplitPost:
    """Split a tidy text at its spaces only."""
    return SplitPost(text, _chunks(text), kinds={})


def by_rules(text: str, marks: Marks = NO_MARKS) -> SplitPost:
    """Split a tidy text, or no more of it than shows that it has too many words."""
    forms: list[str] = []
    post = SplitPost(text, forms, kinds={})
    has_marks = bool(marks) and marks.occur_in(text)
    for chunk in _chunks(text):
        if chunk.isalpha() and (chunk.isascii() or _ONE_SCRIPT.fullmatch(chunk, concurrent=False)):
            forms.append(chunk)
        elif has_marks and marks.occur_in(chunk):
            _add_marked_tokens(post, chunk, marks)
        elif simple := _SIMPLE_CHUNK.fullmatch(chunk):
            word, punctuation = simple.groups()
            if word:
                if word[0] in _KIND_BY_SIGN:
                    post.kinds[len(forms)] = _KIND_BY_SIGN[word[0]]
                forms.append(word)
            if punctuation:
                forms.append(punctuation)
        else:
            _add_tokens(post, chunk, read_as=chunk)
    return post


def _chunks(text: str) -> list[str]:
    """The stretches between the spaces of a tidy text, up to one more than a post may have."""
    if not text:
        return []
    return text.split(" ", MAX_WORDS + 1)[: MAX_WORDS + 1]


def _add_marked_tokens(post: SplitPost, chunk: str, marks: Marks) -> None:
    """Add the tokens of a chunk that holds some of the language's own marks."""
    kinds = [TokenKind.PLAIN] * (len(chunk) + 1)
    for token in _token().finditer(chunk, concurrent=False):
        if kind := _KIND_BY_GROUP.get(token.lastgroup):
            kinds[token.start() : token.end()] = [kind] * len(token[0])
    read_as, cuts = list(chunk), {0, len(chunk)}
    for at, place in marks.places(chunk):
        # Links and mentions are written alike in every language, and no mark makes them longer.
        if {kinds[at - 1], kinds[at]} & {TokenKind.LINK, TokenKind.MENTION}:
            continue
        value = marks.values[chunk[at]]
        if marks.is_in_word(chunk[at], place):
            read_as[at] = _ANY_LETTER
            if value == MarkRole.OPENS:
                cuts.add(at)
            elif value == MarkRole.CLOSES:
                cuts.add(at + 1)
        elif value == MarkRole.APART and kinds[at] == TokenKind.PLAIN:
            # A run of the mark stays one token.
            cuts.update(gap for gap in (at, at + 1) if chunk[gap - 1 : gap + 1] != chunk[at] * 2)
    for start, end in pairwise(sorted(cuts)):
        _add_tokens(post, chunk[start:end], read_as="".join(read_as[start:end]))


def _add_tokens(post: SplitPost, chunk: str, read_as: str) -> None:
    """Add the tokens of one chunk to the post, until it has too many.

    The chunk is cut where the rules would cut `read_as`, which is as long.
    """
    forms = post.forms
    before = ""
    for token in _token().finditer(read_as, concurrent=False):
        if len(forms) > MAX_WORDS:
            return
        form = chunk[token.start() : token.end()]
        if form in ("'", "’") and _takes_apostrophe(before, post.text):
            forms[-1] += form
        else:
            if kind := _KIND_BY_GROUP.get(token.lastgroup):
                post.kinds[len(forms)] = kind
            forms.append(form)
        before = form


def _takes_apostrophe(word: str, text: str) -> bool:
    """Where nothing in the text opens a quotation, a final apostrophe is part of a word: po'."""
    return _SPELT.fullmatch(word, concurrent=False) is not None and not _has_opening_quote(text)


@functools.lru_cache(maxsize=1)
def _has_opening_quote(text: str) -> bool:
    """The last answer is kept, so that a post with many apostrophes is searched only once."""
    return _OPENING_QUOTE.search(text, concurrent=False) is not None
