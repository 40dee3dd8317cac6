"""Which way a sentence reads, and how to show its words among text of the other direction."""

import unicodedata
from collections import Counter

from workbench.treebank.sentence import Sentence

_ADDRESSES = ("@", "http://", "https://", "www.")


def is_rtl(text: Sentence | str) -> bool:
    """Whether most letters run right to left. Mentions and URLs are Latin in any language."""
    forms = text.split() if isinstance(text, str) else text.forms
    letters = "".join(form for form in forms if not form.lower().startswith(_ADDRESSES))
    kinds = Counter(map(unicodedata.bidirectional, letters))
    return kinds["R"] + kinds["AL"] > kinds["L"]


def isolate(text: str) -> str:
    """`text` for display only: its direction cannot reorder what stands around it."""
    return f"\u2068{text}\u2069"
