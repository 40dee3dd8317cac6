"""Logistic regression on the gaps between chunks, with the rules' verdict as its prior.

Arrays are [chunk], and a chunk's value is about the gap before it. In a template, "word@-1" is the
word of the chunk before the gap, and "word@0" that of the chunk after it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.models.arrays import Array, State, require, stored_number
from workbench.models.spelling import shape
from workbench.models.tagger.keys import Templates, hashed, numbered, shifted
from workbench.models.tokenizer.conventions import KeyedNumbers
from workbench.models.tokenizer.ends.chunks import Chunks, parts_of, plain
from workbench.models.tokenizer.segmenter import TemplateWeights

TEMPLATES = (
    *("rule", "rule space", "rule since", "rule until", "rule since until"),
    # These read the punctuation.
    *("after@-1", "after@-1 before@0", "after@-1 case@0", "after@-1 shape@0", "after@-1 after@0"),
    *("after@-1 before@0 case@0", "after@-2 after@-1", "after@-2 after@-1 after@0"),
    *("after@-2 after@-1 case@0", "after@-1 after@0 case@1", "after@-1 after@0 after@1"),
    *("after@-1 before@0 after@0 case@0 case@1", "after@-1 quoted", "after@-1 after@0 quoted"),
    *("after@-2 after@-1 quoted case@0", "after@-1 shape@-1", "after@-1 shape@-1 case@0"),
    *("after@-1 length@-1 case@-1 case@0", "rule shape@-1 shape@0", "rule case@-2 case@-1 case@0"),
    *("rule case@-1 case@0 case@1", "rule length@-1 length@0", "rule length@-1"),
    *("after@-1 until", "after@-1 since", "after@-1 until before@0", "after@-1 shape@-1 length@-1"),
    # These read the words.
    *("word@-1 after@-1", "word@0 rule", "word@0 case@0", "word@0 after@-1", "word@-2", "word@1"),
    *("word@-2 word@-1", "word@-1 word@0", "word@0 word@1", "word@-2 after@-1 rule"),
    *(f"end{size}@-1 after@-1" for size in (1, 2, 3, 5)),
    *(f"start{size}@0 rule" for size in (1, 2, 3, 5)),
    *("end2@0 rule", "start2@-1 rule", "end3@-2 rule"),
    *("closing rule", "closing after@-1", "closing quote@-1", "until quote@-1 quote@0 rule"),
    # These read the tags that the words usually have.
    *("last_tag@-1 after@-1", "first_tag@0 rule", "first_tag@0 case@0 rule"),
    *("last_tag@-1 first_tag@0 rule", "last_tag@-2 last_tag@-1 rule"),
    *("first_tag@0 first_tag@1 rule", "last_tag@-1 word@0", "word@-1 first_tag@0"),
    *("last_tag@-1 first_tag@0 first_tag@1 rule", "last_tag@-2 last_tag@-1 first_tag@0 rule"),
    *("after@-1 first_tag@0 first_tag@1 after@1", "first_tag@0 first_tag@1 first_tag@2 rule"),
)
#: Where the rules see no end, they are taken to allow one with this probability.
_NO_END = 0.01
#: The distances to the nearest ends of the rules are told apart at these numbers of chunks.
_DISTANCES = (2, 3, 5, 9, 17, 33)
#: A word's two tags are kept as one number, in this base.
TAG_BASE = 1 << 15
_QUOTES = frozenset('"“”„«»')


@dataclass(frozen=True)
class EndWeights:
    weights: TemplateWeights
    #: For each word that is not rare, this has the usual first and last tags of its chunk.
    tags: KeyedNumbers
    #: A sentence ends where the probability is above this.
    threshold: float

    def probabilities(self, chunks: Chunks) -> list[float]:
        keys = feature_keys(self.weights.templates, chunks, self.tags)
        scores = priors(chunks) + self.weights.gap_scores(keys)
        return list((1 / (1 + np.exp(-scores))).tolist())

    def state(self) -> State:
        return {"gaps": self.weights.state(), "tags": self.tags.state(), "enough": self.threshold}

    @classmethod
    def restore(cls, state: State) -> Self:
        restored = cls(
            weights=TemplateWeights.restore(state["gaps"]),
            tags=KeyedNumbers.restore(state["tags"]),
            threshold=stored_number(state, "enough"),
        )
        # An unknown attribute in a template shows only when it is used.
        require(restored.probabilities(Chunks(["a"], [0], [0.0])))
        return restored


def priors(chunks: Chunks) -> Array:
    likely = np.maximum(chunks.by_rules, _NO_END)
    return np.asarray(np.log(likely / (1 - likely)))


def word_keys(chunks: Sequence[str]) -> Array:
    return hashed(f" {plain(parts_of(chunk)[1])}" for chunk in chunks)


def feature_keys(templates: Sequence[str], chunks: Chunks, tags: KeyedNumbers) -> Array:
    """[chunk, template] The key of each feature of each gap."""
    texts, places = numbered(chunks.texts)
    attributes = {name: values[places] for name, values in _of_texts(texts, tags).items()}
    rule, count = np.array(chunks.by_rules), len(places)
    sizes = np.array([len(text) for text in texts])[places]
    ends, here = np.flatnonzero(rule > 0.5), np.arange(count)
    far = count + _DISTANCES[-1]
    since = here - np.append(-far, ends)[np.searchsorted(ends, here)]
    until = np.append(ends, far)[np.searchsorted(ends, here, "right")] - here
    attributes |= {
        "rule": 1 + np.digitize(rule, [0.01, 0.1, 0.5, 0.9]),
        "space": 1 + (np.diff(chunks.starts, prepend=0) > np.roll(sizes, 1)),
        "since": 1 + np.digitize(since, _DISTANCES),
        "until": 1 + np.digitize(until, _DISTANCES),
        # This is how the sentence that would begin here ends, which may show it for a speech tag.
        "closing": attributes["end3"][np.minimum(here + until, count) - 1]
        * (until < _DISTANCES[3]),
        "quoted": 1 + _is_quoted(attributes["quotes"]),
    }

    def attribute(name: str) -> Array:
        name, _, offset = name.partition("@")
        return shifted(attributes[name], int(offset or 0))

    return Templates(templates).keys(attribute, count)


def _is_quoted(quotes: Array) -> Array:
    """Whether a quotation is open at each gap, given each chunk's number of quotation marks.

    One that is never closed must not turn the rest of the text inside out, so it lapses.
    """
    is_open = np.zeros(len(quotes) + 1, bool)
    opened = None
    for place in np.flatnonzero(quotes % 2).tolist():
        if opened is not None and place - opened <= 2 * _DISTANCES[-1]:
            is_open[opened + 1 : place + 1], opened = True, None
        else:
            opened = place
    return is_open[:-1]


def _of_texts(texts: list[str], tags: KeyedNumbers) -> dict[str, Array]:
    """The attributes [text] that depend on a chunk's own text alone."""
    before, cased, after = zip(*map(parts_of, texts), strict=True)
    words, keys = list(map(plain, cased)), word_keys(texts)
    shapes, both_tags = list(map(shape, cased)), tags.get(keys) + 1
    spelt = {
        "before": [marks[:2] for marks in before],
        "after": [marks[-3:] for marks in after],
        "quote": [str(not _QUOTES.isdisjoint(text)) for text in texts],
        "shape": shapes,
        "case": [each[:1] for each in shapes],
        **{f"start{size}": [word[:size] for word in words] for size in (1, 2, 3, 5)},
        **{f"end{size}": [word[-size:] for word in words] for size in (1, 2, 3, 5)},
    }
    return {name: hashed(f" {each}" for each in values) for name, values in spelt.items()} | {
        "word": keys,
        "length": 1 + np.digitize([len(word) for word in words], [1, 2, 3, 4, 5, 8, 16, 32]),
        "first_tag": 1 + both_tags // TAG_BASE,
        "last_tag": 1 + both_tags % TAG_BASE,
        "quotes": np.array([sum(map(_QUOTES.__contains__, text)) for text in texts]),
    }
