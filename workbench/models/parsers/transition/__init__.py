"""The transition engine: its systems, its feature language and the parsers built on them."""
