"""This package holds the open database: its tables, its history of steps and its migrations.

The package above explains *step*, *version* and *corpus*. These words are used here too:

- The *journal* (`journal.py`) is the history of steps. It is not SQLite's rollback journal, which
  the package `file` deals with. Only in `database.py` does "journal" mean SQLite's.
- A step *stands* if its changes are in force, which is when its state is 'done' or 'settled'.
  `schema.py` lists the states.
- A step is made *aside* if undo and redo pass over it, as they pass over a run's proposals.
- A sentence's *present* version is the one that the corpus shows.
- A sentence's *origin* is the step that added it.
- *Anchor* and *rank* give the order of the corpus. An imported sentence is its own anchor. One that
  was inserted after another shares that one's anchor, and has a higher rank.
- A sentence's *opening* is its `newdoc`, `newpar` and `global.` comments. When it is removed, they
  are *handed on* to the next sentence, so that the document still begins somewhere.
- A *layout* is the names of a sentence's CoNLL-U columns, or is empty for the standard ten.

Two habits in the SQL keep queries quick. `CROSS JOIN` makes SQLite join the tables in the order in
which they are written, and a plus sign, as in `+split`, stops it from using that column's index.
"""
