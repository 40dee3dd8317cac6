"""The Editor's commands and their keys."""
