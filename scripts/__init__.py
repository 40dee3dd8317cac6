"""Rebuilds what the repository ships or measures on: fitted constants and the suites."""
