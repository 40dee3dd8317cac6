"""The open database: its tables, its journal of steps and its migrations."""
