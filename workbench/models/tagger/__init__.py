"""The tagger chooses a word's UPOS, then its XPOS and FEATS, and then its lemma.

A "tag" here is a UPOS, and an "analysis" is a UPOS with an XPOS and FEATS. A "place" is the
position of a word among all the words of a text. `tagger.py` is the way in, and `parts.py` shows
how the pieces work together.
"""
