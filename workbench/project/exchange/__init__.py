"""The ways in which sentences enter and leave a project."""
