"""This package is the store: the SQLite file that holds a project, and all that goes in or out.

Start at `project.py`. These words are used throughout, and `db` and `file` explain their own:

- The *corpus* is the sentences that the project has now, in order.
- An *entry* is a sentence with what the project knows of it: id, set, status, note and flag.
- A *set* is train, dev, test, pool or borrowed. The code calls it `split`. The *pool* holds the
  sentences that are still to be annotated, and dev and test are *held out* from training.
- A *step* is one edit or import, which is undone as a whole.
- A *version* is a sentence as one step left it. Old versions are kept.
- A *wording* is a sentence's text. Two sentences *repeat* each other if their wordings count as
  the same, which their *repeat keys* show (`treebank/repeats.py`).
- A *proposal* is the tree that a model or another tool offered for the user to correct.
- A *preference* is a JSON value that the project stores under a key, outside undo.
- A *stand-in* is what replaces a user name, link or private number in what leaves the project.
- The *bin* shows what was removed or replaced. Only *erasing* destroys it.
"""
