"""The columns of a batch's word table, and the markers that kernels share."""

#: The names of the columns. docs/parsers.md says what each holds, under "Writing features".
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
#: This column holds the UPOS as a number below `TAGS`, for dense tables. The root has 0.
TAG = ATTRIBUTES.index("tag")
TAGS = 32
#: This column holds the word's broad class, which is one of the numbers on the next line.
ROLE = ATTRIBUTES.index("role")
OTHER, MARKER, PREDICATE, PUNCTUATION, COORDINATOR, AUXILIARY, NOMINAL = range(7)

#: This stands for a head or a relation that is not given.
UNKNOWN = -1
