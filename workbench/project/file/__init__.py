"""A project as a file: its identity, its locks, connecting to it, and recovery from a crash."""
