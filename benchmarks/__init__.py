"""Accuracy, speed and memory, each beside its target."""
