"""The classifier study of Jaf and Ramsay (2015), on any treebank."""
