"""Sentences and words, CoNLL-U, edits, validation and search."""
