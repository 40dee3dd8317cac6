"""Keeping a project in step with a folder, and importing newer versions of a file.

The modules share these words:

- A *block* is one sentence's bytes in a file, and its *digest* is a fingerprint of them.
- A *link* is what the project remembers of a sentence's block from the last sync.
- The *base* is the sentence as it was then. *Ours* is the project's version now, and *theirs* the
  file's.
- A sentence's *letters* are its words joined without spaces or letter case. Versions of a sentence
  are paired by them.
- A sentence's *home* is the set that its file stands for.
- A *clash* is one cell that cannot be merged unasked. A *conflict* is a sentence that waits for
  the user, and a *dispute* one on which the two sides of a git merge disagree.
- A sentence is *adopted* when the folder turns out to hold one that the project already had.
"""
