"""The columns of a batch's word table, and the markers that kernels share."""

ATTRIBUTES = (
    "form",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "key",
    "suffix",
    "ending",
    "prefix",
    "shape",
    "class",
    "subclass",
    "feat1",
    "feat2",
    "feat3",
    "feat4",
    "feat5",
    "feat6",
    "tag",
    "role",
    "edge",
    "verbs",
    "clause",
    "rank",
    "twin",
    "marker_before",
    "marker_after",
    "phrase_before",
    "phrase_after",
    "stop_before",
    "stop_after",
)
#: The columns from this one on depend on the rest of the sentence.
CONTEXT = ATTRIBUTES.index("edge")
FEATURE_SLOTS = 6
FORM = ATTRIBUTES.index("form")
KEY = ATTRIBUTES.index("key")
#: The UPOS as a number below `TAGS`, for dense tables and bit sets; 0 is the root.
TAG = ATTRIBUTES.index("tag")
TAGS = 32
#: What the word does for its neighbours: one of those below.
ROLE = ATTRIBUTES.index("role")
OTHER, MARKER, PREDICATE, PUNCTUATION, COORDINATOR, AUXILIARY, NOMINAL = range(7)

#: A head or relation that is not given.
UNKNOWN = -1
