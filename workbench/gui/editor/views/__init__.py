"""These are the views around the tree."""
