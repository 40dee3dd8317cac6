"""The feature lists that ship with the workbench."""

# These features are as many and as plain as MaltParser's defaults.
BASIC = """\
s0.upos, s1.upos, b0.upos, b1.upos, b2.upos, b3.upos
s0.form, b0.form, b1.form, s0.head.form
s0.deprel, s0.left.deprel, s0.right.deprel, b0.left.deprel
s0.upos b0.upos, s1.upos s0.upos b0.upos, s0.upos b0.upos b1.upos
b0.upos b1.upos b2.upos, b1.upos b2.upos b3.upos
s0.upos s0.left.deprel s0.right.deprel, b0.upos b0.left.deprel
"""

# These are for classifiers that find combinations by themselves.
SINGLE = """\
s0.upos, s1.upos, s2.upos, b0.upos, b1.upos, b2.upos, b3.upos
s0.key, b0.key, b1.key, s0.xpos, b0.xpos, s0.mark.form, b0.mark.form
s0.deprel, s0.left.deprel, s0.right.deprel, b0.left.deprel, b0.right.deprel
s0.head.upos, distance, between
"""

RICH = """\
s0.upos, s1.upos, s2.upos, b0.upos, b1.upos, b2.upos, b3.upos, s0.head.upos
s0.form, b0.form, b1.form, s1.key, b2.key, s0.head.key
s0.lemma, b0.lemma, b1.lemma, s0.xpos, b0.xpos, b1.xpos, s1.xpos, s0.feats, b0.feats, b1.feats
s0.suffix, b0.suffix, s0.ending, b0.ending, s0.prefix, b0.prefix, s0.shape, b0.shape, b1.shape
s0.class, b0.class, s0.subclass, b0.subclass, b1.class
s0.feat1 b0.feat1, s0.feat2 b0.feat2, s0.feat3 b0.feat3, s0.feat4 b0.feat4
s0.feat1 s0.upos, s0.feat2 s0.upos, s0.feat3 s0.upos, s0.feat4 s0.upos, s0.feat5, s0.feat6
b0.feat1 b0.upos, b0.feat2 b0.upos, b0.feat3 b0.upos, b0.feat4 b0.upos, b0.feat5, b0.feat6
s0.upos b0.upos, s0.xpos b0.xpos, s0.key b0.key, s0.lemma b0.upos, s0.upos b0.lemma
s0.lemma b0.lemma, s0.feats b0.upos, s0.upos b0.feats, s0.shape b0.shape, s0.ending b0.ending
b0.upos b1.upos, b0.key b1.key, s1.upos s0.upos, s0.upos b1.key, s1.upos b0.upos
s1.upos s0.upos b0.upos, s0.upos b0.upos b1.upos, b0.upos b1.upos b2.upos
b1.upos b2.upos b3.upos, s2.upos s1.upos s0.upos, s0.upos b0.upos b1.key
s0.head.upos s0.upos b0.upos, s0.upos s0.left.upos b0.upos, s0.upos s0.right.upos b0.upos
s0.upos b0.upos b0.left.upos, s0.upos b0.upos b0.right.upos
s0.deprel, s0.deprel b0.upos, s0.head.deprel, b0.deprel s0.upos
s0.left.deprel, s0.right.deprel, b0.left.deprel, b0.right.deprel, s1.right.deprel s1.upos
s0.left.key, s0.right.key, b0.left.key, b0.right.key
s0.upos s0.left.deprel s0.left2.deprel, s0.upos s0.right.deprel s0.right2.deprel
b0.upos b0.left.deprel b0.left2.deprel, s0.upos s0.left_deprels, s0.upos s0.right_deprels
b0.upos b0.left_deprels, s0.upos s0.left_count, s0.upos s0.right_count, b0.upos b0.left_count
s0.mark.form s0.upos b0.upos, b0.mark.form s0.upos b0.upos, s0.mark.form b0.mark.form
s0.mark.form b0.lemma, b0.mark.form s0.lemma, s1.mark.form s1.upos
distance, distance s0.upos b0.upos, distance s0.key, distance b0.key
between s0.upos b0.upos, between s0.upos
s0.prev.key s0.upos, s0.next.key s0.upos, b0.prev.key b0.upos
s0.next.upos b0.prev.upos s0.upos b0.upos
last, last s0.upos b0.upos, aside.upos aside.deprel, depth b0.key
s0.clause b0.clause s0.upos b0.upos, b0.clause b0.upos, b0.twin b0.key, b0.edge b0.key s0.deprel
b0.stop_after b0.upos, b0.stop_before b0.upos s0.upos, s0.stop_before s0.upos, s0.rank s0.upos
b0.phrase_after b0.upos s0.upos, s0.head.deprel s0.deprel b0.upos, s0.deprel b0.key
s0.deprel b0.left.deprel, s0.deprel b0.mark.form, s0.upos b0.left_deprels b0.upos
s0.left_deprels s0.upos b0.upos, s0.right_deprels s0.upos b0.upos, s0.upos b0.left.key b0.upos
s0.right.key b0.upos, s0.left.key b0.upos
"""

PRESETS = {"rich": RICH, "basic": BASIC, "single": SINGLE}

# These describe an arc from h to d, whose own dependents are already attached.
LABELS = """\
direction, d.upos direction, h.upos direction, d.xpos, h.xpos, d.feats, d.form, d.lemma, h.lemma
d.key direction, d.suffix, d.prefix, d.ending, d.shape, d.class, d.subclass, h.class
d.feat1 d.upos, d.feat2 d.upos, d.feat3 d.upos, d.feat4 d.upos, d.feat5, d.feat6, h.feats
h.upos d.upos direction, h.xpos d.xpos direction, h.upos d.upos distance direction
h.lemma d.upos direction, h.upos d.lemma, h.shape d.shape, h.upos d.upos between
d.mark.form, d.mark.form h.upos d.upos, d.mark.upos h.upos d.upos, d.mark.form h.lemma
d.left.key, d.right.key, d.left.deprel d.upos, d.right.deprel d.upos
d.left_deprels d.upos, d.right_deprels d.upos, d.left2.deprel
h.left.deprel direction d.upos, h.right.deprel direction d.upos, h.left_deprels direction
h.right_deprels direction, d.prev.key d.upos, d.next.key d.upos, d.prev.upos d.next.upos d.upos
h.prev.key d.upos, h.next.key d.upos
"""
