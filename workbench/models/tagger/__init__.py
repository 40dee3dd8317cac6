"""Lemmas, parts of speech and features."""
