"""These are the dialogs of the main window."""
