"""This package is the Problems tab."""
