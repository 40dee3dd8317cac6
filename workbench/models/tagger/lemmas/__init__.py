"""Lemmas: those seen in training, and for other words the likeliest rewriting of the form."""
