"""The SQLite file: its tables, its journal of steps, its locks and its migrations."""
