"""The Lexicon tab, and the preview for changing a word wherever it stands."""
