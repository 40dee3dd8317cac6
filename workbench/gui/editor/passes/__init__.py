"""Passes over one layer, and queues of questions, in the window."""
