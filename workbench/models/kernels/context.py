"""The columns of the word table that describe a word's place in its sentence."""

import numpy as np

from workbench.models.arrays import Array
from workbench.models.jit import kernel
from workbench.models.kernels.columns import (
    AUXILIARY,
    CONTEXT,
    FORM,
    KEY,
    MARKER,
    NOMINAL,
    PREDICATE,
    PUNCTUATION,
    ROLE,
    TAG,
    TAGS,
)

_EDGE, _VERBS, _CLAUSE, _RANK, _TWIN, _MARKERS = range(CONTEXT, CONTEXT + 6)
_PHRASES, _STOPS = _MARKERS + 2, _MARKERS + 4
#: A marker, such as a preposition, is noted by so many of the words after or before it.
_REACH = 4


@kernel
def add_context(all_words: Array, starts: Array) -> None:
    """Fill in the columns of `all_words` [row, attribute] from `CONTEXT` on, which must be zero.

    Each sentence is swept from the left and then from the right, noting at each word what has been
    passed. Where both sweeps share a column, the second writes in the higher four bits.
    """
    tags = np.zeros(TAGS, np.int64)
    for sentence in range(len(starts) - 1):
        words = all_words[starts[sentence] : starts[sentence + 1]]
        for side in range(2):
            verbs = clause = marker = marker_age = phrase = stop = 0
            scale = 16 if side else 1
            for tag in range(TAGS):
                tags[tag] = 0
            for passed in range(len(words) - 1):
                at = len(words) - 1 - passed if side else passed + 1
                word = words[at]
                role, twins = word[ROLE], 0
                if role == PUNCTUATION:
                    for other in range(at + 1 if side else 1, len(words) if side else at):
                        twins += words[other, FORM] == word[FORM]
                word[_EDGE] += scale * (1 + min(passed, 2))
                word[_VERBS] += scale * (1 + min(verbs, 2))
                word[_CLAUSE] += scale * (1 + clause)
                word[_RANK] += scale * (1 + min(tags[word[TAG]], 2))
                word[_TWIN] += scale * (1 + (twins > 0) + twins % 2)
                word[_MARKERS + side] = marker if marker_age < _REACH else 0
                word[_PHRASES + side] = phrase
                word[_STOPS + side] = stop
                tags[word[TAG]] += 1
                verbs += role == PREDICATE
                marker_age += 1
                if role == MARKER:
                    marker, marker_age = word[FORM], 0
                if role == PUNCTUATION:
                    clause, marker, stop = 0, 0, word[FORM]
                elif role == PREDICATE:
                    clause, marker = 3, 0
                else:
                    clause = max(clause, 2 if role == AUXILIARY else 1)
                if role != NOMINAL:
                    phrase = word[KEY]
