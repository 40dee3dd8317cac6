"""Treebank Workbench: grow a few hundred dependency trees into a treebank."""
