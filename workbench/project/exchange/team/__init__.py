"""Several annotators, offline: dealing batches, returning them, comparing and settling."""
