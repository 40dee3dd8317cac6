"""What the tagger looks at: each word's attributes, and the features made of them."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.lexicon.lexicon import CLUSTERINGS, Lexicon
from workbench.models.spelling import normalise, shape, skeleton
from workbench.models.tagger.keys import LETTERS, Templates, letters, prefixes, spell
from workbench.progress import Progress

_PART_SENTENCES = 1000
_AFFIXES = range(1, 6)
_GRAMS = range(10)
_CLUSTERS = [f"cluster{n}" for n in range(len(CLUSTERINGS))]
#: Spellings under which the dictionary counts a word's tags.
ENTRIES = ["form", "word", "skeleton", "start", "end"]
#: Spellings that it is asked for: those, and the word without an affix.
QUERIES = [*ENTRIES, "stem1", "stem2", "stem3", "tail1", "tail2", "unmutated"]
ATTRIBUTES = [
    *QUERIES,
    *(f"prefix{n}" for n in _AFFIXES),
    *(f"suffix{n}" for n in _AFFIXES),
    *(f"gram#{n}" for n in _GRAMS),
    *(f"pair#{n}" for n in _GRAMS),
    *("bias", "shape", "length", "last", "script", "casing"),
    *_CLUSTERS,
    "style",
]
_RECALLED = [f"{query}.{what}" for what in ("tag", "sure", "tags") for query in QUERIES]

TAG_FEATURES = Templates(
    ATTRIBUTES + _RECALLED,
    [
        *("bias", "form", "word", "skeleton", "shape", "length", "last", "script", "casing"),
        *(f"prefix{n}" for n in _AFFIXES[:4]),
        *(f"suffix{n}" for n in _AFFIXES),
        *(f"gram#{n}" for n in _GRAMS),
        *(f"pair#{n}" for n in _GRAMS),
        *("shape style", "shape shape@-1", "shape shape@1", "shape word.tag", "shape suffix2"),
        *("word@-1", "word@1", "word@-2", "word@2", "word word@-1", "word word@1"),
        *("suffix2@-1", "suffix2@1", "prefix2@1", "shape@-1", "shape@1"),
        *("form.sure", "word.sure", "word.tags", "skeleton.sure", "start.sure", "end.sure"),
        *("stem1.tag suffix1", "stem2.tag suffix2", "stem3.tag suffix3"),
        *("tail1.tag prefix1", "tail2.tag prefix2", "unmutated.tag"),
        *("word.tag@-1", "word.tag@1", "word.tag@-2", "word.tag@2", "word.tags@1"),
        *("word.tag@-1 word.tag@1", "word.tag@1 word.tag@2", "word.tag@-1 word.tag@-2"),
        *("word.tags word.tag@1", "word.tags word.tag@-1", "word word.tag@1", "word word.tag@-1"),
        *_CLUSTERS,
        *("cluster1@-1", "cluster1@1"),
    ],
)

ANALYSIS_FEATURES = Templates(
    [*ATTRIBUTES, "tag"],
    [
        f"tag {template}"
        for template in (
            *("bias", "word", "shape", "last", "prefix1", "prefix2", "prefix3", "cluster1"),
            *("suffix1", "suffix2", "suffix3", "suffix4"),
            *("word@-1", "word@1", "word@-2", "word@2", "tag@-1", "tag@1", "tag@1 tag@2"),
            *("tag@-1 tag@-2", "tag@-1 suffix1@-1", "tag@1 suffix1@1", "prefix2@-1", "prefix2@1"),
            *("word tag@1", "word suffix1@1", "suffix1 tag@1"),
        )
    ],
)


@dataclass(frozen=True)
class EncodedText:
    """Sentences as one row of attributes for each word."""

    attributes: Array
    #: Where each sentence begins, and where the last one ends.
    starts: Array
    #: The encoder's vector of each word. It has no columns when there is no encoder.
    vectors: Array

    @classmethod
    def of(
        cls, sentences: Sequence[tuple[str, ...]], lexicon: Lexicon, progress: Progress
    ) -> "EncodedText":
        numbers: dict[str, int] = {}
        words = [numbers.setdefault(form, len(numbers)) for form in itertools.chain(*sentences)]
        forms = list(numbers)
        lengths = np.array([len(sentence) for sentence in sentences], np.int64)
        starts = np.concatenate([[0], np.cumsum(lengths)])
        attributes = _attributes(forms, lexicon)[words]
        # A capital says little in a headline or a shout, and its lack little in a hasty post.
        sentence = np.repeat(np.arange(len(lengths)), lengths)
        upper = np.array([form[:1].isupper() for form in forms], bool)[words]
        lower = np.array([form[:1].islower() for form in forms], bool)[words]
        capitals, small = np.bincount(sentence, upper), np.bincount(sentence, lower)
        style = np.digitize(capitals / (capitals + small + 1), [0.01, 0.3, 0.6])
        attributes[:, -1] = 1 + style[sentence]
        if lexicon.encoder:
            return cls(attributes, starts, lexicon.encoder.vectors(sentences, progress))
        return cls(attributes, starts, np.empty((len(words), 0), np.float16))

    def attribute(self, name: str) -> Array:
        return self.attributes[:, ATTRIBUTES.index(name)]

    def parts(self) -> Iterator[tuple["EncodedText", slice]]:
        """Runs of sentences and their words: all the features at once would fill the memory."""
        for first in range(0, len(self.starts) - 1, _PART_SENTENCES):
            starts = self.starts[first : first + _PART_SENTENCES + 1]
            words = slice(starts[0], starts[-1])
            yield (
                EncodedText(self.attributes[words], starts - starts[0], self.vectors[words]),
                words,
            )

    def only(self, chosen: Array) -> tuple["EncodedText", Array]:
        """The sentences for which `chosen` is true, and the mask of their words."""
        lengths = np.diff(self.starts)
        words = np.repeat(chosen, lengths)
        starts = np.concatenate([[0], np.cumsum(lengths[chosen])])
        return EncodedText(self.attributes[words], starts, self.vectors[words]), words


def _attributes(forms: list[str], lexicon: Lexicon) -> Array:
    words = [normalise(form) for form in forms]
    codes, backwards = letters(words), letters([word[::-1] for word in words])
    length = np.count_nonzero(codes, axis=1)
    starts, ends = prefixes(codes), prefixes(backwards)
    every = np.arange(len(forms))
    # The dictionary holds all kinds of spelling, so each kind is shifted by its own number.
    attributes = {
        "form": spell(letters(forms)) + 1,
        "word": starts[:, -1],
        "skeleton": spell(letters([skeleton(form) for form in forms])) + 2,
        "start": (starts[:, 3] + 3) * (length > 3),
        "end": (ends[:, 2] + 4) * (length > 3),
        "unmutated": spell(np.delete(codes, 1, axis=1)) * (length > 3),
        "bias": 1,
        "shape": spell(letters([shape(form) for form in forms])) + 1,
        "length": np.minimum(length, 10),
        "last": [ord(form[-1:] or " ") for form in forms],
        "script": (backwards[:, 0] >> 7) + 1,
    }
    for n in (1, 2, 3):
        attributes[f"stem{n}"] = starts[every, (length - n - 1) % LETTERS] * (length > n + 1)
    for n in (1, 2):
        attributes[f"tail{n}"] = spell(codes[:, n:]) * (length > n + 1)
    for n in _AFFIXES:
        attributes[f"prefix{n}"] = starts[:, n - 1] * (length >= n)
        attributes[f"suffix{n}"] = ends[:, n - 1] * (length >= n)
    for n in _GRAMS:
        attributes[f"gram#{n}"] = spell(backwards[:, n + 1 : n + 4]) * (length > n + 3)
        attributes[f"pair#{n}"] = spell(backwards[:, n + 1 : n + 3]) * (length > n + 2)
    attributes.update(zip([*_CLUSTERS, "casing"], lexicon.profiles(words).T, strict=True))
    table = np.zeros((len(forms), len(ATTRIBUTES)), np.uint64)
    for name, values in attributes.items():
        table[:, ATTRIBUTES.index(name)] = values
    return table
