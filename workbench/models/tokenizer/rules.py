"""Splits a post into words, in any script that writes spaces between them."""

from collections.abc import Iterator
from pathlib import Path

import regex

from workbench.errors import Fault, FileFaults, WorkbenchError
from workbench.treebank.io.posts import Layout, numbered_posts
from workbench.treebank.sentence import EMPTY, MAX_WORDS, Sentence, Word

# Repeats that can fail after reading ahead are bounded, which keeps the whole scan linear.
_TOKEN = regex.compile(
    r"""
    (?(DEFINE)
        (?<letter> [[\p{L}\p{N}]--[\u2139]] )
        (?<inner>  [[\p{L}\p{N}\p{M}_\u200c\u200d\u00ad]--[\u2139]] )
        (?<path>   (?: [\p{L}\p{N}\p{M}_/\#@%&=+~*$\-] | \( [\w%\-]{0,80} \)
                     | [.,:;!?']{1,2} (?= [a-zA-Z0-9/_%\-] ) )*+ )
    )
    \p{Cf}*+
    (?: (?i: https?:// | ftp:// | www\. (?=\w) ) (?&path) (?: \.?… )?              # address
      | https? :/? …                                                               # cut short
      | [a-zA-Z0-9] [a-zA-Z0-9._+\-]{0,63}+ @ [a-zA-Z0-9\-]{1,63}+ (?: \.[a-zA-Z0-9\-]++ )++
      | (?: [a-zA-Z0-9\-]{1,63}+ \. ){1,4}                                         # bare address
        (?: [a-z]{2,6} (?= /\w ) | (?: com|org|net|edu|gov|info|io|tv|uk|pk|ie|eu ) \b )
        (?: / (?&path) )?
      | [\#*0-9] \ufe0f? \u20e3                                                    # keycap
      | @ (?: [a-zA-Z0-9_]++ (?! \p{Latin} | \p{M} ) | (?&letter) (?&inner)*+ )    # mention
      | \# _*+ (?&letter) (?&inner)*+                                              # hashtag
      | \$ [A-Z]{1,6} \b                                                           # share symbol
      | & (?: [a-z]{2,6} | \#[0-9]{2,6} ) ;                                        # HTML entity
      | (?: >? [:;=] ['\-^]? (?: \)++ | \(++ | [\]\[*|/\\@$] (?! [\w/] )
                                | (?<mouth> [DPpOoSsXx3] ) \g<mouth>{0,8}+ \b )
          | </?3++ | [\^\-><*;@] (?: _{1,20} ) [\^\-><*;@] | \^\.?\^ | >\.< | -\.-
          | [oO]\.[oO] \b | \\[om]/ | (?<!\S) \( -? [:;] (?!\S) | ¯\\_\(ツ\)_/¯ )     # emoticon
      | (?: \p{Lu} \. ){2,}+ (?: \p{Lu} \b )? | (?: [a-z] \. ){2,}+ (?! \w )       # initials
      | \p{Lu}{1,3} & \p{Lu}{1,3} \b
      | (?: Mrs? | Ms | Dr | Prof | St | Jr | vs ) \. (?! \. )
      | \d++ (?: [.,:/\u066b\u066c] \d++ )++ (?: [a-zA-Z]++ )?                     # number, time
      | \d{4} - \d\d - \d\d \b
      | (?i: n['’]t | (?<=\w) ['’] (?: s|m|d|re|ve|ll ) ) \b                       # enclitic
      | (?! O['’] ) \p{Latin}{1,6}+ ['’] (?= (?i: [aeiouhàáâèéêìíîòóôùú] | fh ) )  # elided word
      | (?&letter)
        (?: (?! (?i: n['’]t \b | https?:// ) ) (?&inner)
          | ['’] (?! (?i: s|m|d|re|ve|ll ) \b ) (?= \p{L} )
          | (?<= \p{L} | \p{M} ) - (?= \p{L} )
        )*+                                                                        # word
      | [!?؟]++ | [.…]++ | ۔++ | <?[\-=]{1,20}+>++ | <-++
      | (?<mark> [\p{P}<>=+~|`] ) \g<mark>*+ \p{M}*+
      | \X                                                                         # emoji, symbol
    )
    \p{Cf}*+
    """,
    regex.VERBOSE | regex.VERSION1,
)
# Calls keep the GIL: beside a busy job, getting it back would take milliseconds each time.
_CHUNK = regex.compile(r"[^\s\p{Cc}\p{Cs}]+")
_OPENING_QUOTE = regex.compile(r"(?<!\w)['‘’`]")
_VISIBLE = regex.compile(r"\P{Cf}")


def tokenize(text: str) -> Sentence:
    """The words of one post, with `# text` and SpaceAfter.

    Invisible marks stay on the word that they touch. Spacing is reduced to single spaces.
    """
    words: list[Word] = []
    chunks = [
        chunk
        for chunk in _CHUNK.findall(text, concurrent=False)
        if _VISIBLE.search(chunk, concurrent=False)
    ]
    quotes = any(_OPENING_QUOTE.search(chunk, concurrent=False) for chunk in chunks)
    for chunk in chunks:
        for form in _forms(chunk):
            # Where nothing opens a quotation, a final apostrophe is part of the word: po', goin'.
            if form in ("'", "’") and not quotes and words and _takes_apostrophe(words[-1]):
                words[-1].form += form
                continue
            if len(words) == MAX_WORDS:
                raise WorkbenchError(f"the post is over the limit of {MAX_WORDS:,} words")
            words.append(Word(form, misc="SpaceAfter=No"))
        words[-1].misc = EMPTY
    if not words:
        raise WorkbenchError("the post has no words")
    return Sentence(words, [f"# text = {' '.join(chunks)}"])


def _takes_apostrophe(word: Word) -> bool:
    return not word.space_after and word.form.isalpha()


def _forms(chunk: str) -> Iterator[str]:
    if chunk.isalpha():
        yield chunk
    else:
        yield from (token[0] for token in _TOKEN.finditer(chunk, concurrent=False))


def tokenize_file(
    path: Path,
    layout: Layout | None = None,
    column: str | None = None,
    encoding: str = "utf-8",
    faults: list[Fault] | None = None,
) -> Iterator[Sentence]:
    """The posts of a raw text file as numbered sentences.

    Faults are raised together after the last sound post, or added to `faults` if given.
    """
    found = [] if faults is None else faults
    count = 0
    for line, post in numbered_posts(path, layout, column, encoding, found):
        try:
            sentence = tokenize(post)
        except WorkbenchError as error:
            found.append(Fault(str(path), line, str(error)))
            continue
        count += 1
        sentence.comments.insert(0, f"# sent_id = {count}")
        sentence.line = line
        yield sentence
    if found and faults is None:
        raise FileFaults(found)
