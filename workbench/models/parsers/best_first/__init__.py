"""NDParser, the best-first parser of Jaf and Ramsay (2015)."""
