"""This package has sentences and words, and all that can be done to them without a project.

Start at `sentence.py`. These words are used throughout:

- A *row* is one line of CoNLL-U: a word, a multiword token or an empty node.
- A *cell* is one of the seven things that are decided about a word (`Cell`). Each has an *author*:
  a person, another tool, our model, or an edit that had to make it up.
- A cell is *open* if a model may change it, which is when a model or an edit gave it.
- An *arc* is a word's head and relation. It is *checked*, or *locked*, if a person gave both.
- A word's *tags* are its lemma, UPOS, XPOS and FEATS.
- A tree is *gold* if a person accepted it. In a file, any other tree is *marked* by a comment.
- A *post* is one piece of raw text, such as a tweet.
- A word's *ID* counts from 1, and its *place* in a list counts from 0.
"""
