"""This package is the Search tab."""
