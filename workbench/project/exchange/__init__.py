"""This package has the ways in which sentences enter and leave a project."""
