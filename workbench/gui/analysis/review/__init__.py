"""The tabs that work through a list of words: Likely errors and Two annotators."""
