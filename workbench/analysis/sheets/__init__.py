"""Tables and charts of errors, comparisons, agreement and counts."""
