"""What the Editor offers for a word's lemma, tags and features, and which keys choose it."""
