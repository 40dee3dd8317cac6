"""Likely errors in gold trees."""
