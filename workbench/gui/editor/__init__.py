"""This package is the Editor panel."""
