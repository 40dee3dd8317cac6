"""What `sentences` repeats of a sentence's comments, read from its CoNLL-U text."""

import json
import re
from typing import NamedTuple

from workbench.treebank.documents import INNER_PARAGRAPH, Opening
from workbench.treebank.text.frozen import fold

_COMMENTS = re.compile(r"(?:#.*\n)*")


class Names(NamedTuple):
    sent_id: str | None
    #: An `Opening` as JSON, or None if nothing begins here.
    opens: str | None
    #: A line for each comment but `text`, as `comparable` gives it.
    comments: str


COLUMNS = ", ".join(Names._fields)


def names_in(text: str) -> Names:
    end = found.end() if (found := _COMMENTS.match(text)) else 0
    lines = text[:end].split("\n")[:-1]
    sent_id, listed = None, []
    for line in lines:
        key, equals, value = line[1:].partition("=")
        if equals and key.strip() == "sent_id" and sent_id is None:
            sent_id = value.strip()
        if key.strip() != "text":
            listed.append(comparable(line))
    opening = Opening.among(lines, INNER_PARAGRAPH in text[end:])
    return Names(sent_id, json.dumps(opening) if any(opening) else None, "\n".join(listed))


def opening_in(opens: str | None) -> Opening:
    return Opening(*json.loads(opens)) if opens else Opening()


def comparable(comment: str) -> str:
    """A comment, or a part that the user typed, without differences of case and spacing."""
    key, equals, value = comment.strip().removeprefix("#").partition("=")
    return fold(key.strip() + equals + value.strip())


def document(opening: Opening, id: int, before: str | None) -> str | None:
    """The one that it begins, or else that of the sentence `before`. A nameless one is `#id`."""
    return (opening.name or f"#{id}") if opening.newdoc else before
