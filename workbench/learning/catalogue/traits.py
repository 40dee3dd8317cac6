"""What the start of the user's text shows: its script, and whether it is from social media."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Self

from workbench.errors import WorkbenchError
from workbench.project.exchange.preview import preview_file
from workbench.project.exchange.source import InputFile
from workbench.treebank.text.tokens import token_class

#: So many sentences are looked at, and so many characters of each.
SENTENCES_JUDGED, _CHARACTERS_JUDGED = 100, 300
#: A text is from social media if this share of its sentences have a token of these classes.
_SOCIAL_SHARE = 0.15
_SOCIAL_CLASSES = {"mention", "hashtag", "emoji", "link"}
#: Unicode has no names for these, since they are ways of using its scripts.
_HAN_WRITINGS = {"Hans": "Simplified Chinese", "Hant": "Traditional Chinese", "Jpan": "Japanese"}


@dataclass(frozen=True)
class TextTraits:
    #: This is an ISO 15924 code, or empty if it is not known.
    script: str = ""
    is_social: bool = False

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        sentences = [text[:_CHARACTERS_JUDGED].split() for text in texts]
        social = sum(bool(_SOCIAL_CLASSES & set(map(token_class, forms))) for forms in sentences)
        words = "".join(form for forms in sentences for form in forms if not token_class(form))
        return cls(_script_of(words), is_social=social > _SOCIAL_SHARE * len(texts))

    @classmethod
    def of_file(cls, source: InputFile) -> Self:
        """A file that cannot be read shows nothing. Importing it will say what is wrong."""
        try:
            source = preview_file(source).source
            if source.holds_trees:
                texts = (tree.text for tree in source.sentences([]))
            else:
                texts = (post.text for post in source.texts([]))
            return cls.of(list(islice(texts, SENTENCES_JUDGED)))
        except WorkbenchError:
            return cls()


def script_name(script: str) -> str:
    from fontTools import unicodedata

    return _HAN_WRITINGS.get(script) or unicodedata.script_name(script, default=script)


def _script_of(text: str) -> str:
    from fontTools import unicodedata

    counts = Counter(unicodedata.script(letter) for letter in text if letter.isalpha())
    if not counts:
        return ""
    script = counts.most_common(1)[0][0]
    if script not in ("Hani", "Hira", "Kana"):
        return script
    if 10 * (counts["Hira"] + counts["Kana"]) > counts["Hani"]:
        return "Jpan"
    # Each of these old encodings has the characters of one of the two writings.
    simplified, traditional = (len(text.encode(name, "ignore")) for name in ("gb2312", "big5"))
    return "Hans" if simplified >= traditional else "Hant"
