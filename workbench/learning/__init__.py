"""A project's models: training them, scoring them, and choosing the one in use."""
