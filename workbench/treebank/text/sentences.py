"""Where the sentences of a paragraph end."""

import regex

from workbench.treebank.text.tokens import PICTOGRAPH

#: Arabic script spells Latin initials so. Those of `_ALSO_WORDS` are also words that end a clause.
_ONLY_INITIALS = "ایم|ایف|ایچ|ایل|این|ایس|آر|ٹی|ڈی|کیو|ڈبلیو|ایکس|وائی|زیڈ"
_ALSO_WORDS = "اے|بی|سی|ای|جی|آئی|جے|کے|او|پی|یو|وی"
_INITIAL = rf"(?: {_ONLY_INITIALS} | {_ALSO_WORDS} | (?=\p{{Arabic}})\p{{L}} )"
_AFTER_INITIAL = rf"""
    (?<= \b (?: {_ONLY_INITIALS} | {_INITIAL} [۔.] \s? {_INITIAL} ) ) [۔.] (?! [۔.] )
  | (?<= \b {_INITIAL} ) [۔.] (?: {_INITIAL} \b | \s {_INITIAL} [۔.] )
"""
_SENTENCE_END = regex.compile(
    rf"(?= [۔؟।॥。！？.!?…] ) (?! {_AFTER_INITIAL} )"
    r"""
    (?: [۔؟।॥。！？] [۔؟।॥。！？!?.]*+ [\p{Pe}\p{Pf}"']*+
      | (?<! \b (?: \p{Lu} | \p{L}\.\p{L} | Mrs? | Ms | Dr | Prof | St | vs ) (?= \. ) | [.!?…] )
        [.!?…]++ [\p{Pe}\p{Pf}"']*+ (?= \s ) (?! \s++ \p{Ll} )
    )
    """
    rf"(?: \s*+ (?= {PICTOGRAPH} ) \X )*+",
    regex.VERBOSE,
)


def split_sentences(paragraph: str) -> list[str]:
    """A paragraph's sentences. Closing quotes and emoji stay with the sentence before them."""
    ends = [end.end() for end in _SENTENCE_END.finditer(paragraph)]
    pieces = zip([0, *ends], [*ends, len(paragraph)], strict=True)
    return [sentence for start, end in pieces if (sentence := paragraph[start:end].strip())]
