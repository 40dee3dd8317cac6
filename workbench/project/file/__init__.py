"""This package treats a project as a file: its identity, locks, connections and crash recovery.

These words are used here:

- The *stamp* is a line of text inside the file, which names the project and its present state.
  Every write changes it.
- A *companion* is a file that lies beside the project, under the project's name with an ending.
- The *journal* is the companion in which SQLite saves the old pages during a write. To *replay* it
  is to copy them back, which undoes the write. It is *hot* if a crash left it needing that.
- A *log* is SQLite's write-ahead log, a companion that only format 1 used.
- To *set aside* a file is to rename it, so that nothing uses it and yet it is not lost.
- A *block* is a piece of the file, of `BLOCK_BYTES`, by which it is read and backed up.
"""
