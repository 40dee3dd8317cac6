"""Parsers that score every possible arc and choose the best tree."""
