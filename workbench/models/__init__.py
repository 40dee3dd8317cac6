"""The tokenizer, the tagger, the parsers and their files."""
