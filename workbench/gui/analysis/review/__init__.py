"""The tabs Likely errors and Two annotators each work through a list of words."""
