"""The Corpus panel is for browsing, searching and checking the sentences."""
