"""The columns of a batch's word table, and the markers that kernels share."""

ATTRIBUTES = (
    "form", "lemma", "upos", "xpos", "feats", "key", "suffix", "ending", "prefix", "shape",
    "class", "subclass", "feat1", "feat2", "feat3", "feat4", "feat5", "feat6", "tag", "role",
)  # fmt: skip
FEATURE_SLOTS = 6
UPOS = ATTRIBUTES.index("upos")
KEY = ATTRIBUTES.index("key")
#: The UPOS as a number below `TAGS`, for dense tables and bit sets; 0 is the root.
TAG = ATTRIBUTES.index("tag")
TAGS = 32
#: What the word does for its neighbours: one of the five below.
ROLE = ATTRIBUTES.index("role")
CONTENT, MARKER, PREDICATE, PUNCTUATION, COORDINATOR = range(5)

#: A head or relation that is not given.
UNKNOWN = -1
