"""Queues of yes-or-no questions. `asking.py` runs one, and the other modules make them."""
