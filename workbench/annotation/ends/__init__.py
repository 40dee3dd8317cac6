"""The ends of the sentences of running text: which are in doubt, and dividing it again."""
