"""This package reads raw text in the files that users have. Start at `reading.py`."""
