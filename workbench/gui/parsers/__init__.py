"""The Parsers panel."""
