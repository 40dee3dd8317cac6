"""The tagger: UPOS, then XPOS and FEATS, then the lemma."""
