"""A sentence's `sent_id` and document, read from its CoNLL-U text."""

import re

_SENT_ID = re.compile(r"^#[ \t]*sent_id[ \t]*=(.*)", re.MULTILINE)
_NEWDOC = re.compile(r"^#[ \t]*newdoc(?:[ \t]+id[ \t]*=(.*))?[ \t]*$", re.MULTILINE)


def sent_id(text: str) -> str | None:
    found = _SENT_ID.search(_comments(text))
    return found[1].strip() if found else None


def document(text: str, id: int, before: str | None) -> str | None:
    """The one that it begins, or else that of the sentence `before`. A nameless one is `#id`."""
    found = _NEWDOC.search(_comments(text))
    return ((found[1] or "").strip() or f"#{id}") if found else before


def _comments(text: str) -> str:
    return text[: text.find("\n1\t") + 1]
