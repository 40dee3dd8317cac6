"""Runs in a project: starting, resuming and repeating them, and their batches for the user."""
