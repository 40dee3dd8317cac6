"""Plain text in any script: its letters, its classes of token, its sentences and direction."""
