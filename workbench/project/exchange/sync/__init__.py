"""Keeping a project in step with a folder of CoNLL-U files, or with newer versions of a file."""
