"""This package lets several annotators share the work offline.

The user, or *lead*, *deals* batches of sentences to colleagues (`dealing.py`). Each *returns* a
file (`returning.py`), whose trees are matched to her sentences (`matching.py`) and stored beside
the corpus. She compares them (`comparing.py`), *accepts* those that nobody disputes
(`accepting.py`), and *settles* the rest by choosing a side of each difference (`settling.py`).

- *Pieces* are a colleague's tree of one sentence. It is a list, since they may have split it.
- An *offer* (`offers.py`) is a returned tree merged with the user's own changes to the sentence.
  Its *questions* are the differences that she must settle before it can become gold.
- *Marks* (`marks.py`) are the comments that travel with a batch.
"""
