"""What the user knows about the language: its writing, spellings, dictionary and her rules."""
