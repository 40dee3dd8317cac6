"""The tree that the user edits."""
