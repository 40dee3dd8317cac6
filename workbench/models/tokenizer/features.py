"""The features of gaps and of spans. A tokenizer stores its templates, so columns never change."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tagger.keys import Templates
from workbench.models.tokenizer.letters import SPACE, Letters
from workbench.models.tokenizer.lexicon import COUNT, LABEL, LABELS, SHARE, Summaries

_LONGEST_ENCLITIC = 4

#: A gap's head is its token up to there, and its tail the rest of the token.
GAP_TEMPLATES = tuple(
    f"gap {template}".strip()
    for template in (
        "",
        "kind",
        "shape-1 shape",
        "shape-2 shape-1 shape shape+1",
        "letter-1 shape",
        "shape-1 letter",
        "spaced-2",
        "spaced+1",
        "letter-1 letter",
        "spaced-2 spaced-1",
        "letter spaced+1",
        "spaced-2 spaced-1 letter",
        "spaced-1 letter spaced+1",
        "letter spaced+1 spaced+2",
        "spaced-3 spaced-2 spaced-1",
        "letter-1 spaced+1",
        "spaced-2 letter",
        "head",
        "tail",
        "head letter",
        "head tail_length",
        "tail head_length",
        "tail letter-1",
        "head tail",
        "head_length tail_length",
        "ending starting",
        "crossing",
        "crossing ending starting",
        "head_count tail_count whole_count",
        "head tail_label whole_count",
        "tail head_label whole_count",
        "head tail_count",
        "tail head_count",
        "shape-1 shape head_length tail_length",
    )
)
#: A short tail that is a known word may be an enclitic. These know it by its label, so that
#: hacer-lo teaches something of dar-le.
ENCLITIC_TEMPLATES = (
    "gap enclitic letter-1",
    "gap enclitic head_end",
    "gap enclitic tail_length whole_count letter-1",
    "gap enclitic tail head_end",
)
#: A span's head and tail are what its tokens hold before and after it.
SPAN_TEMPLATES = (
    "length",
    "known",
    "count share",
    "count length",
    "label count",
    "labels",
    "share length",
    "prefix1",
    "prefix2",
    "prefix3",
    "suffix1",
    "suffix2",
    "suffix3",
    "prefix1 length",
    "suffix1 length",
    "prefix1 suffix1",
    "length count prefix1",
    "length count suffix1",
    "first_shape last_shape edges",
    "edges length",
    "edges count",
    "edges known",
    "before",
    "after",
    "known after",
    "known before",
    "before prefix1",
    "suffix1 after",
    "head count",
    "head length",
    "head prefix1",
    "head prefix2",
    "head suffix1",
    "tail count",
    "tail length",
    "tail suffix1",
    "first_block",
    "last_block",
    "second",
    "penultimate",
)


def gap_keys(
    templates: Sequence[str], letters: Letters, summaries: Summaries, gaps: Array
) -> Array:
    """[gap, template] The key of each feature of the gaps before these rows."""
    first, end = letters.around(gaps - 1)[0], letters.around(gaps)[1]
    head, tail = summaries.of(letters, first, gaps), summaries.of(letters, gaps, end)
    ending, starting, crossing = summaries.matches(letters, gaps)
    is_short_word = (tail[:, COUNT] > 1) & (end - gaps <= _LONGEST_ENCLITIC)
    may_be_enclitic = is_short_word & (gaps - first > 1) & letters.between_letters[gaps]
    columns = {
        "gap": letters.gaps[gaps] + 1,
        "kind": letters.kinds[gaps] + 1,
        "letter": letters.codes[gaps],
        "letter-1": letters.codes[gaps - 1],
        "shape": letters.shapes[gaps],
        **{f"shape{n:+}": letters.beside(letters.shapes, gaps, n) for n in (-2, -1, 1)},
        **{f"spaced{n:+}": letters.beside(letters.spaced, gaps, n) for n in (-3, -2, -1, 1, 2)},
        "head": letters.keys(first, gaps),
        "tail": letters.keys(gaps, end),
        "head_end": letters.keys(np.maximum(first, gaps - 2), gaps),
        "enclitic": np.where(may_be_enclitic, tail[:, LABEL], 0),
        "head_length": np.minimum(gaps - first, 6),
        "tail_length": np.minimum(end - gaps, 7),
        "head_count": head[:, COUNT],
        "tail_count": tail[:, COUNT],
        "whole_count": summaries.of(letters, first, end)[:, COUNT],
        "head_label": head[:, LABEL],
        "tail_label": tail[:, LABEL],
        "ending": ending,
        "starting": starting,
        "crossing": crossing,
    }
    return _keys(templates, columns)


def span_keys(
    templates: Sequence[str], letters: Letters, summaries: Summaries, first: Array, end: Array
) -> Array:
    """[span, template] The key of each feature of these ranges of rows.

    A feature is left out where one of its columns is 0.
    """
    summary, length, last = summaries.of(letters, first, end), end - first, end - 1
    opening, closing = np.minimum(letters.gaps[first], SPACE), np.minimum(letters.gaps[end], SPACE)
    one = np.uint64(1)
    crosses_tokens = letters.tokens[first] != letters.tokens[last]
    columns = {
        "length": np.minimum(length, 9),
        "known": np.where(summary[:, COUNT] > 1, letters.keys(first, end), 0),
        "count": summary[:, COUNT],
        "label": summary[:, LABEL],
        "labels": summary[:, LABELS],
        "share": summary[:, SHARE],
        "first_shape": letters.shapes[first],
        "last_shape": letters.shapes[last],
        "edges": 1 + opening * 3 + closing + np.where(crosses_tokens, 9, 0),
        "before": letters.beside(letters.codes, first, -1) * np.uint64(2) + (opening == SPACE),
        "after": letters.beside(letters.spaced, last, 1),
        "head": letters.keys(letters.around(first)[0], first) + one,
        "tail": letters.keys(end, letters.around(last)[1]) + one,
        # Unicode orders Chinese characters by radical, so neighbours are akin.
        "first_block": letters.codes[first] // np.uint64(64) + one,
        "last_block": letters.codes[last] // np.uint64(64) + one,
        "second": np.where(length > 2, letters.codes[first + 1], 0),
        "penultimate": np.where(length > 2, letters.codes[last - 1], 0),
    }
    for size in (1, 2, 3):
        taken = np.where(length >= size, size, 0)
        columns[f"prefix{size}"] = letters.keys(first, first + taken)
        columns[f"suffix{size}"] = letters.keys(end - taken, end)
    return _keys(templates, columns)


def _keys(templates: Sequence[str], columns: Mapping[str, Array]) -> Array:
    """[example, template] Each template's key, made of the columns [example] that it names."""
    count = len(next(iter(columns.values())))
    return _compiled(tuple(templates)).keys(columns.__getitem__, count)


@functools.lru_cache(maxsize=8)
def _compiled(templates: tuple[str, ...]) -> Templates:
    return Templates(templates)
