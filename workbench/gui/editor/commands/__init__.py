"""These are the Editor's commands and their keys."""
