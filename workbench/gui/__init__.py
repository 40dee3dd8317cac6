"""This package is the window."""
