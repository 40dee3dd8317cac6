"""The features of the tree CRFs. h is the head (or the inner sibling) and d the dependent."""

import functools

import numpy as np

from workbench.models.kernels.columns import ATTRIBUTES, TAGS
from workbench.models.kernels.graph import crf
from workbench.models.parsers.batch import code
from workbench.models.parsers.transition.templates import feature_lines

# The kernel also joins the first of these with each tag between the two words.
ARCS = """\
h.upos d.upos direction, h.upos d.upos, h.upos d.upos distance, distance, h.upos distance
d.upos distance, h.upos direction, d.upos direction, h.key distance, d.key distance
h.form direction, d.form direction, h.lemma direction, d.lemma direction
h.xpos d.xpos direction, h.xpos distance, d.xpos distance, h.key d.key direction
h.lemma d.upos direction, h.upos d.lemma direction, h.upos d.key distance, h.lemma d.lemma
h.feats d.upos direction, h.upos d.feats direction, h.feats d.feats direction
h.suffix d.upos direction, h.upos d.suffix direction, h.ending d.ending direction
h.prefix d.upos direction, h.upos d.prefix direction, h.shape d.shape direction
h.upos d.shape distance, h.shape d.upos direction
h.class d.class direction, h.subclass d.upos direction, h.upos d.subclass direction
h.feat1 d.feat1 h.upos d.upos, h.feat2 d.feat2 h.upos d.upos, h.feat3 d.feat3 h.upos d.upos
h.feat4 d.feat4 h.upos d.upos
h.upos d.upos between direction, d.key between direction, h.upos between direction
h.upos h.next.upos d.prev.upos d.upos direction, h.prev.upos h.upos d.prev.upos d.upos direction
h.upos h.next.upos d.upos d.next.upos direction, h.prev.upos h.upos d.upos d.next.upos direction
h.upos h.next.key d.upos direction, h.prev.key h.upos d.upos direction
h.upos d.prev.key d.upos direction, h.upos d.upos d.next.key direction
h.upos h.next.upos d.upos distance, h.prev.upos h.upos d.upos distance
h.upos d.prev.upos d.upos distance, h.upos d.upos d.next.upos distance
h.prev.key h.upos direction, h.next.key h.upos direction
d.prev.key d.upos distance, d.next.key d.upos distance
d.upos d.next.upos d.next.next.upos direction, d.upos d.prev.upos d.prev.prev.upos direction
h.upos h.next.upos h.next.next.upos direction, h.upos h.prev.upos h.prev.prev.upos direction
h.upos d.upos d.marker_before direction, h.upos d.upos d.marker_after direction
h.upos d.upos h.marker_before direction, h.upos d.upos h.marker_after direction
d.upos d.marker_before distance, d.upos d.marker_after distance
h.lemma d.marker_before direction, h.lemma d.marker_after direction
d.phrase_after d.upos h.upos direction, d.phrase_before d.upos h.upos direction
h.phrase_after h.upos d.upos direction, h.phrase_before h.upos d.upos direction
d.stop_before d.upos h.upos between, h.stop_before h.upos d.upos direction
d.phrase_before d.upos between direction, d.marker_before h.marker_before d.upos h.upos
"""
FIRSTS = """\
h.upos d.upos direction, h.key direction, h.xpos d.key direction, h.upos d.upos distance
"""
LASTS = """\
h.upos d.upos direction, h.upos d.key direction, h.feats d.upos direction
h.upos d.upos h.next.key direction, h.upos d.upos h.prev.key direction
"""
SIBLINGS = """\
h.upos d.upos direction, h.key d.upos direction, h.upos d.key direction, h.xpos d.xpos direction
h.upos d.upos distance, h.key d.key direction
"""
_MOST_ATOMS = 4


@functools.cache
def compiled(lists: tuple[str, ...]) -> crf.TemplateTables:
    """The kernel's tables for one feature list per kind of factor."""
    groups = [feature_lines(text) for text in lists]
    lines = [line.split() for group in groups for line in group]
    atoms = np.full((2, len(lines), _MOST_ATOMS, 2), -1, np.int32)
    spans = np.zeros((crf.SPANS, len(lines)), np.int32)
    betweens = np.zeros((crf.BETWEENS, len(lines)), np.int32)
    for template, line in enumerate(lines):
        for side, name in enumerate(("h.", "d.")):
            own = [atom[2:].rpartition(".") for atom in line if atom.startswith(name)]
            for place, (neighbour, _, attribute) in enumerate(own):
                found = crf.NEIGHBOURS.index(neighbour), ATTRIBUTES.index(attribute)
                atoms[side, template, place] = found
        if "distance" in line or "direction" in line:
            width = 1 if "distance" in line else crf.DISTANCES
            spans[:, template] = _numbers(f"span {template}", np.arange(crf.SPANS) // width)
        if "between" in line:
            betweens[:, template] = _numbers(f"between {template}", np.arange(crf.BETWEENS))
    return crf.TemplateTables(atoms, spans, betweens, bounds=np.cumsum([0, *map(len, groups)]))


def _numbers(name: str, classes: np.ndarray) -> np.ndarray:
    """What a template adds to its hash for each of the `classes` [class].

    The numbers are adjacent, so that their weights share a line of the processor's cache.
    """
    # The first template leaves room after each class for the tags that the kernel joins it with.
    stride = TAGS + 1 if name == "span 0" else 1
    return (code(name) >> 3) + classes * stride
