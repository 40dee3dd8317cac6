"""This package has the Lexicon tab, and the preview for changing a word wherever it stands."""
