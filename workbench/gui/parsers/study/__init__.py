"""These are the tabs of the classifier study and of the five steps."""
