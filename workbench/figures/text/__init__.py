"""Users' text in figures: its order, its fonts and its emoji."""
