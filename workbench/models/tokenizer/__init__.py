"""Splitting raw text into words: by rules at first, and then as the trees do."""
