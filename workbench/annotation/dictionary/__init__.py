"""Keeping the project's dictionary: its entries, the trees that disagree, and adding a word."""
