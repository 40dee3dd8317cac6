"""Correcting trees: what the Editor does, with no Qt."""
