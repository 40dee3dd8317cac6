"""What can be said of plain text, in any script."""
