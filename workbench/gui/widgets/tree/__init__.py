"""A tree on the screen."""
