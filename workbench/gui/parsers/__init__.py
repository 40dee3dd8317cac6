"""This package is the Parsers panel."""
