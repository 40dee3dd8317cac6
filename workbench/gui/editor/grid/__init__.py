"""The grid of features shows a row for each word, and a column for each feature."""
