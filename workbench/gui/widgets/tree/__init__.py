"""This package shows a tree on the screen."""
