"""The Corpus panel: browsing, searching and checking the sentences."""
