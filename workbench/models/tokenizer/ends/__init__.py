"""Where running text divides into sentences. Start at `divider.py`."""
