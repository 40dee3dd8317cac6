"""Whole analyses of words: offering them, listing them, and changing them everywhere."""
