"""The SQLite store: sets, history, runs, import and export."""
