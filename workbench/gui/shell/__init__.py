"""The shell is the main window around the panels."""
