"""This package is the Analysis panel."""
