"""Backups of a project, and restoring one."""
