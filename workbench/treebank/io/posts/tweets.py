"""This module deals with Twitter's own data: its envelopes, notices and shortened texts."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

from workbench.treebank.io.posts.columns import TEXT_COLUMNS

#: A stream, or the archive, wraps each tweet in an envelope under one of these keys.
WRAPPERS = ("data", "tweet")
#: A page holds many tweets under one of these keys.
_PAGES = ("data", "statuses", "results", "tweets", "posts")
#: A stream, or a search with no result, sends notices with these keys instead of tweets.
_NOTICES = frozenset(
    (
        "delete",
        "limit",
        "scrub_geo",
        "status_withheld",
        "user_withheld",
        "disconnect",
        "warning",
        "friends",
        "errors",
        "meta",
        "__twarc",
    )
)
#: A tweet's text may be in any of these fields, which are listed fullest first.
_TEXTS = ("note_tweet.text", "extended_tweet.full_text", "full_text", "text")
_RETWEET = re.compile(r"RT @\w+: ")


def records_in(value: Any) -> Iterator[Any]:
    """Give a page's records, an envelope's one, nothing for a notice, or else the value."""
    if not isinstance(value, dict) or _has_text(value):
        yield value
    elif page := next((key for key in _PAGES if isinstance(value.get(key), list)), None):
        yield from _expanded(value[page], value.get("includes"))
    elif wrapper := next((key for key in WRAPPERS if _has_text(value.get(key))), None):
        yield from _expanded([value[wrapper]], value.get("includes"))
    elif not value.keys() <= _NOTICES:
        yield value


def _has_text(value: Any) -> bool:
    return isinstance(value, dict) and any(
        isinstance(text, str) and key.casefold() in TEXT_COLUMNS for key, text in value.items()
    )


def _objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _expanded(tweets: list[Any], includes: Any) -> Iterator[Any]:
    """Version 2 of the API sends authors and retweeted tweets apart. Put them where they belong."""
    known = includes if isinstance(includes, dict) else {}
    users, others = (
        {str(each.get("id")): each for each in _objects(known.get(kind))}
        for kind in ("users", "tweets")
    )
    for tweet in _objects(tweets):
        if author := users.get(str(tweet.get("author_id"))):
            tweet["author"] = author
        for reference in _objects(tweet.get("referenced_tweets")):
            reference.update(others.get(str(reference.get("id")), {}))
    return iter(tweets)


def with_original(record: dict[str, Any]) -> dict[str, Any]:
    """Return a retweet of version 2 of the API with its original where version 1 has it."""
    for reference in _objects(record.get("referenced_tweets")):
        if reference.get("type") == "retweeted":
            return record | {"retweeted_status": reference}
    return record


def whole_text(fields: Mapping[str, str], column: str) -> str:
    """Return the text of this field, uncut if it is a tweet's and other fields hold the rest."""
    if column not in _TEXTS:
        return fields[column]
    own, original = (
        next(filter(None, (fields.get(prefix + key) for key in _TEXTS)), "")
        for prefix in ("", "retweeted_status.")
    )
    opening = _RETWEET.match(own)
    return opening[0] + original if opening and original else own


def with_line_breaks(text: str, names: Container[str]) -> str:
    """Undo twarc's way of writing a line break, if a table with these columns is one of its own."""
    is_twarcs = "__twarc.version" in names or ("conversation_id" in names and "author_id" in names)
    return text.replace("\\n", "\n") if is_twarcs else text
