"""The views around the tree."""
