"""The Editor panel, and the read-only picture of a tree that other panels show."""
