"""The parsers, and the interface and the batches that they share."""
