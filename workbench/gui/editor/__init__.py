"""The Editor panel."""
