"""Attachment scores, breakdowns, significance and agreement."""
