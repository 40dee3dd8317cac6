"""Tree layout and charts, with no Qt."""
