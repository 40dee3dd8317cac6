"""The loop that every strategy runs. It knows no project."""
