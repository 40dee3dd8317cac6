"""Where the sentences of a paragraph end, when nothing has been learnt.

The ends are those of Unicode's sentence rules (UAX #29), as ICU applies them. That standard leaves
abbreviations and quotations to be tailored, which is done here.
"""

import functools
from collections.abc import Iterator
from itertools import accumulate, pairwise

import regex

from workbench.treebank.text.tokens import PICTOGRAPH

#: These are the probabilities that a sentence ends where the rules are sure, lean towards an end,
#: lean against one, and nearly rule one out.
SURE, LIKELY, UNLIKELY, DOUBTED = 0.98, 0.65, 0.35, 0.05

#: Unicode's rules do not know these full stops, so they are shown others of the same length.
_OTHER_STOPS = regex.compile(r"(?<ellipsis>…)|[།༎]|፡፡|(?<=\p{Ethiopic})::|(?<=\p{Greek})[;;]")
#: Arabic script spells Latin initials so. Those of `_ALSO_WORDS` are also words that end a clause.
_ONLY_INITIALS = "ایم|ایف|ایچ|ایل|این|ایس|آر|ٹی|ڈی|کیو|ڈبلیو|ایکس|وائی|زیڈ"
_ALSO_WORDS = "اے|بی|سی|ای|جی|آئی|جے|کے|او|پی|یو|وی"
_INITIAL = rf"(?: {_ONLY_INITIALS} | {_ALSO_WORDS} | (?=\p{{Arabic}})\p{{L}} )"
_CLOSING = r"""[\p{Pe}\p{Pf}"']"""

# Each of these patterns is tried at a place where Unicode's rules end a sentence, before any space.
_GOES_ON = rf"""
    (?<= \b (?: {_ONLY_INITIALS} | {_INITIAL} [۔.] \s? {_INITIAL} ) [۔.] )
  | (?<= \b {_INITIAL} [۔.] ) (?: {_INITIAL} \b | \s {_INITIAL} [۔.] )
  | (?<= \b (?: \p{{Lu}} | \p{{L}} \p{{M}}? \. (?: \p{{L}} \p{{M}}? ){{1,2}} (?<! \p{{Ll}}{{2}} )
            | Mrs? | Ms | Dr | Prof | St | vs ) \. )
  | (?<= [.!?…] (?: \s? {_CLOSING} ){{0,4}} ) (?: \S | \s++ \p{{SB=Lower}} )
  | (?<= [「『] [^「」『』]{{0,200}} ) [^「」『』]{{1,200}}+ [」』]       # inside corner quotes
  | (?<= [」』] ) \p{{Hiragana}}                                          # 「…」と言った
"""
# "Are you coming?" Maria asked. Scripts without capitals also keep a full stop before such a tag.
_SPEECH_TAG = r"""
    (?<= [!?] ["”»’] ) (?: \s [\p{L}\p{M}]{1,20}+ ){2,3} [.,]
  | (?<= [.!?] ["”»’] ) (?: \s [\p{Lo}\p{M}]{1,20}+ ){2,4} \.
"""
# In a script without capitals, an initial is one syllable, as in கே. or எஸ்.ஆர்.
_SYLLABLE = r"""
    (?<= (?<! [\w.] ) (?: \p{Lo} \p{M}? (?: \p{Lo} \p{ccc=Virama} )? \. ){1,6} )
  | (?<= (?<! [\w.] ) (?: (?: \p{Lo} \p{M}? ){1,3} \. ){2,6} )
"""
# What stands before the stop may be an ordinal number or an abbreviation.
_SHORT = r"""
    (?<= (?<! [^\s(] ) (?: \d{1,2} | \p{Lu} \p{L}{1,2} | \p{Ll} ) \. )
  | (?<= (?<! [^\s(] ) \p{L}{1,5} \. ) \s \d
"""
_EMOJI = rf"(?: \s*+ (?= {PICTOGRAPH} ) \X )*+ \s*+"
_QUOTE = regex.compile(r"""(?<=\s)(?<spaced>["»”])(?!\S)|(?<!\w)(?<opening>")(?=\w)|["»”]""")
#: A quotation that is still open after so many characters was never closed.
_LONGEST_QUOTATION = 1500


@functools.cache
def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern, regex.VERBOSE)


def _matches(pattern: str, text: str, at: int) -> "regex.Match[str] | None":
    # Keeping the GIL is quicker than waiting to get it back beside a busy thread.
    return _compiled(pattern).match(text, at, concurrent=False)


def rule_ends(text: str) -> dict[int, float]:
    """Map each place where another sentence may begin to the probability that one does.

    Closing quotes and emoji stay with the sentence before them.
    """
    ends, closing = {}, _spaced_closing_quotes(text)
    for stop in _unicode_ends(text):
        end = stop + 2 if stop + 1 in closing else stop
        if _matches(_GOES_ON, text, end):
            continue
        probability = SURE
        if _matches(_SYLLABLE, text, end):
            probability = DOUBTED
        elif _matches(_SPEECH_TAG, text, end):
            probability = UNLIKELY
        elif _matches(_SHORT, text, end):
            probability = LIKELY
        if (emoji := _matches(_EMOJI, text, end)) and emoji.end() < len(text):
            ends[emoji.end()] = probability
    return ends


def _spaced_closing_quotes(text: str) -> set[int]:
    """The places of the quotation marks that stand between spaces and close a quotation."""
    closing, opened = set(), None
    for quote in _QUOTE.finditer(text, concurrent=False):
        at = quote.start()
        is_open = opened is not None and at - opened < _LONGEST_QUOTATION
        if quote["spaced"] and (is_open or quote[0] in "»”"):
            closing.add(at)
            opened = None
        else:
            opened = at if quote["spaced"] or quote["opening"] else None
    return closing


def _unicode_ends(text: str) -> Iterator[int]:
    from icu4py.breakers import SentenceBreaker

    def usual(stop: "regex.Match[str]") -> str:
        return "." if stop["ellipsis"] else "。" * len(stop[0])

    shown = _OTHER_STOPS.sub(usual, text, concurrent=False)
    # ICU's own offsets count an emoji as two characters, so its sentences are measured instead.
    ends = accumulate(map(len, SentenceBreaker(shown, "")), initial=0)
    for start, end in pairwise(ends):
        yield start + len(text[start:end].rstrip())


def split_sentences(paragraph: str) -> list[str]:
    starts = [start for start, probability in rule_ends(paragraph).items() if probability > 0.5]
    pieces = (paragraph[start:end] for start, end in pairwise([0, *starts, len(paragraph)]))
    return [sentence for piece in pieces if (sentence := piece.strip())]
