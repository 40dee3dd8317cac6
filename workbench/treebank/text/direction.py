"""Which way a sentence reads, and how to show its words among text of the other direction."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.treebank.sentence import Sentence
from workbench.treebank.text.tokens import HASHTAG_SIGNS, MENTION_SIGNS, token_class

#: These languages are mostly written from the right. For any other, the corpus's words decide.
_RTL_LANGUAGES = (
    "acm aeb afb aii ajp apc ar arb arc arq ary arz azb bal bcc brh ckb dv fa glk hbo he hnd hno "
    "ks lah lrc mzn nqo ota pbu pes phn pnb prs ps rhg sd sdh skr syc syr ug ur yi"
)


@dataclass(frozen=True)
class Direction:
    """Which way the sentences of one corpus are shown."""

    usually_rtl: bool = False
    #: If the user has chosen one direction for every sentence, this says if it is right to left.
    forced: bool | None = None

    @classmethod
    def of(cls, texts: Iterable[str], language: str = "") -> "Direction":
        return cls(usually_rtl=language in _RTL_LANGUAGES.split() or is_rtl(" ".join(texts)))

    def is_rtl(self, text: Sentence | str) -> bool:
        """In a right-to-left corpus, only a phrase wholly in another script runs the other way."""
        if self.forced is not None:
            return self.forced
        right, left = _count_words(text)
        if self.usually_rtl:
            return right > 0 or left < 2
        return right >= max(left, 1)


#: This serves for a sentence that belongs to no known corpus.
BY_WORDS = Direction()


def is_rtl(text: Sentence | str) -> bool:
    """Whether at least half of the words run right to left."""
    return BY_WORDS.is_rtl(text)


def _count_words(text: Sentence | str) -> tuple[int, int]:
    """How many words run from the right, and how many from the left."""
    right = left = 0
    for form in text.split() if isinstance(text, str) else text.forms:
        kinds = Counter(map(unicodedata.bidirectional, form))
        if kinds["R"] + kinds["AL"] > kinds["L"]:
            right += 1
        elif kinds["L"] and not _is_neutral(form):
            left += 1
    return right, left


def _is_neutral(form: str) -> bool:
    """Whether it is a mention, a hashtag or a link, which are often Latin in any language."""
    return form[0] in MENTION_SIGNS + HASHTAG_SIGNS or token_class(form) == "link"


def isolate(text: str) -> str:
    """`text` for display only: its direction cannot reorder what stands around it."""
    return f"\u2068{text}\u2069"
