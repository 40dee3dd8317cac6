"""The hot loops of all models, compiled by numba.

Docstrings give an array's axes in square brackets, so [row, relation] has a line for each row and a
column for each relation. The parsers' kernels share these arrays, which `parsers/batch.py` makes:

- `words` is the word table, int32 [row, attribute]. Each sentence has a row for its root and then a
  row for each word. `columns.py` names the attributes.
- `starts` is int64 [sentence + 1]. Sentence k has the rows from `starts[k]` up to `starts[k + 1]`.
- `heads` and `given` are int32 [row], and hold a head's ID within its sentence, or UNKNOWN.
- `tables` is float32 [cell], and holds each sentence's square [word, head] table, end to end.

A helper that works on one sentence takes that sentence's part of each array, where a word's row is
its ID. A name that begins with `all_` holds every sentence.
"""
