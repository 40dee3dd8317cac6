"""This package draws the tree that the user edits."""
