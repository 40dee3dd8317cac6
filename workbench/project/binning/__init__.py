"""This package lists what is in the bin, puts it back, and erases it.

- An *item* (`Binned`) is one version that the bin offers, because it was deleted, replaced or
  undone.
- A sentence's *state* is its status and text. Several versions may have the same state.
- A *fragment* is one cell, comment or note, which is the unit that erasing keeps or destroys.
- A *redaction* is the plan of what erasing takes from one sentence.
- To *blot* a version is to put a mark in place of each erased word, and to *scrub* a database is
  to carry out the redactions in all its tables.
"""
