"""Finding words and constructions, by Grew patterns or by plain words."""
