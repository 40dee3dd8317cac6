"""The Language panel."""
