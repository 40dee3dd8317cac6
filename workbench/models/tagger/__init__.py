"""The tagger chooses a word's UPOS, then its XPOS and FEATS, and then its lemma.

A "tag" here is a UPOS, and an "analysis" is a UPOS with an XPOS and FEATS. A "place" is the
position of a word among all the words of a text. The "parts" of an analysis are its XPOS, each of
its features, and the two columns as a whole; the parts of a tag are those of all its analyses.

`tagger.py` is the way in, and `parts.py` shows how the tagger's components work together.
"""
