"""A seen form gets the lemma that it had, and any other form its likeliest rewriting."""
