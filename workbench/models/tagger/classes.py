"""The classes of token are defined in `treebank/text/tokens.py`."""

from workbench.treebank.text.tokens import token_class as token_class
