"""A treebank as a Universal Dependencies release."""
