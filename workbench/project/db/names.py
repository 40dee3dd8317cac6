"""These functions read the parts of a sentence's comments that the table `sentences` copies."""

import json
import re
from typing import NamedTuple

from workbench.treebank.documents import INNER_PARAGRAPH, Opening
from workbench.treebank.text.frozen import fold

_COMMENTS = re.compile(r"(?:#.*\n)*")


class Names(NamedTuple):
    """These are the columns of `sentences` that come from a sentence's comments."""

    sent_id: str | None
    #: This is an `Opening` as JSON, or None if no document or paragraph begins here.
    opens: str | None
    #: This has a line for each comment except `text`, in the form that `comparable` gives.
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
    opening = Opening.among(lines, inner=INNER_PARAGRAPH in text[end:])
    return Names(sent_id, json.dumps(opening) if any(opening) else None, "\n".join(listed))


def opening_in(opens: str | None) -> Opening:
    return Opening(*json.loads(opens)) if opens else Opening()


def comparable(comment: str) -> str:
    """Return a comment, or a typed part of one, without differences of case and spacing."""
    key, equals, value = comment.strip().removeprefix("#").partition("=")
    return fold(key.strip() + equals + value.strip())


def document(opening: Opening, id: int, before: str | None) -> str | None:
    """Return the name of the document that a sentence is in.

    That is the one that it begins, or else the one that the sentence `before` it is in. A document
    with no name is called `#id`, after its first sentence.
    """
    return (opening.name or f"#{id}") if opening.newdoc else before
