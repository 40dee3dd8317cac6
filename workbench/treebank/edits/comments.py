"""These functions keep a sentence's comments true when it or its words are split or merged."""

import re

from workbench.treebank.edits.misc.reminders import (
    COMMENT,
    remind_of_sentence,
    sentence_reminders,
    set_sentence_reminders,
)
from workbench.treebank.edits.misc.words import DOCUMENT_WIDE
from workbench.treebank.edits.values import misc_value
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, pairs

#: These comments translate, gloss or transliterate the text, and are joined when sentences are
#: merged.
_RENDERING = re.compile(r"text[_\[].*|.*_text|translit.*|translation.*|gloss.*")
#: These renderings have an item for each token, and so can be divided.
_BY_TOKEN = ("translit", "gloss", "phonetic_text")
#: These comments belong to the start of a sentence, and so are not copied to its second half.
_OPENING = ("newdoc", "newpar", "meta::", "workbench_", conllu.DECLARATION)
_PARALLEL = re.compile(r"([^/]+/[^/]+?)(?:/(alt\d+)?(part\d+)?)?")
_TIMES = "sent_timecode"
_SPAN = re.compile(r"([\d.]+), *([\d.]+)")


def _key(line: str) -> str:
    return line[1:].partition("=")[0].strip()


def _value(line: str) -> str:
    return line.partition("=")[2].strip()


def divide_comments(whole: Sentence, first: Sentence, second: Sentence) -> None:
    """Give, in place, each half its share. Both keep the speaker, the sound and the like."""
    second.comments = [
        line
        for line in whole.comments
        if "=" in line and not (_key(line).startswith(_OPENING) or _RENDERING.fullmatch(_key(line)))
    ]
    if name := whole.comment("sent_id"):
        second.set_comment("sent_id", f"{name}-{len(first.words) + 1}")
    if whole.comment("text") is not None:
        second.set_comment("text", second.spelled)
    for key in map(_key, whole.comments):
        parts, count = (whole.comment(key) or "").split(), len(first.tokens)
        if key.startswith(_BY_TOKEN) and len(parts) == len(whole.tokens):
            first.set_comment(key, " ".join(parts[:count]))
            second.set_comment(key, " ".join(parts[count:]))
    second.set_comment("parallel_id", None)
    if (parallel := _PARALLEL.fullmatch(whole.comment("parallel_id") or "")) and not parallel[3]:
        for number, half in enumerate((first, second), 1):
            half.set_comment("parallel_id", f"{parallel[1]}/{parallel[2] or ''}part{number}")
    if span := _SPAN.fullmatch(whole.comment(_TIMES) or ""):
        end = pairs(first.words[-1].misc).get("AlignEnd")
        begin = pairs(second.words[0].misc).get("AlignBegin")
        first.set_comment(_TIMES, f"{span[1]}, {end or begin or span[2]}")
        second.set_comment(_TIMES, f"{begin or end or span[1]}, {span[2]}")
    for half in (first, second):
        remind_of_sentence(half, [key for key in undivided(whole, first) if key != _TIMES])


def follow_words(before: Sentence, after: Sentence, deleted: int | None = None) -> Sentence:
    """Follow, in place, a word edit in the comments that gloss or transliterate word by word.

    The item of a `deleted` word goes with it. For anything else there is a reminder.
    """
    stale = [key for key in DOCUMENT_WIDE if any(misc_value(word, key) for word in before.words)]
    is_reworded = before.spelled.replace(" ", "") != after.spelled.replace(" ", "")
    for key in renderings(before):
        parts = (before.comment(key) or "").split()
        if not (parts and key.startswith(_BY_TOKEN)):
            continue
        is_by_word = len(parts) == len(before.words)
        if deleted and is_by_word and key not in sentence_reminders(before):
            after.set_comment(key, " ".join(parts[: deleted - 1] + parts[deleted:]))
        elif is_reworded or (is_by_word and key.startswith("gloss")):
            stale.append(key)
    remind_of_sentence(after, stale)
    return after


def dismiss_rewritten(before: Sentence, after: Sentence) -> None:
    """Remove, in place, the reminders of the comments that have just been rewritten."""
    waiting = sentence_reminders(after)
    set_sentence_reminders(after, [k for k in waiting if after.comment(k) == before.comment(k)])


def renderings(sentence: Sentence) -> list[str]:
    """Return the keys of the comments that translate, gloss or transliterate the text."""
    return [key for key in map(_key, sentence.comments) if _RENDERING.fullmatch(key)]


def undivided(before: Sentence, first: Sentence) -> list[str]:
    """Return the keys of a first half's comments that still cover the whole sentence."""
    return [
        key
        for key in map(_key, first.comments)
        if (_RENDERING.fullmatch(key) or key == _TIMES)
        and first.comment(key)
        and first.comment(key) == before.comment(key)
    ]


def merged_comments(first: Sentence, second: Sentence) -> list[str]:
    """Join two sentences' comments, doubling no key and losing only the second's `sent_id`."""
    merged = Sentence([], list(first.comments))
    own, theirs = sentence_reminders(first), sentence_reminders(second)
    for line in second.comments:
        key, value = _key(line), _value(line)
        before = merged.comment(key)
        if key in ("sent_id", "text", "newpar", COMMENT, conllu.DECLARATION):
            continue
        if before is not None and _RENDERING.fullmatch(key):
            merged.set_comment(key, f"{before} {value}".strip())
        elif line in merged.comments or before == value:
            continue
        elif key == "parallel_id" and (whole := _of_both_parts(before or "", value)):
            merged.set_comment(key, whole)
        elif key.startswith(("newdoc", "newpar")) or (key == "parallel_id" and before):
            # UD allows one of each, and what began at the second does not begin at the first.
            merged.comments.append(f"# merged_{line[1:].strip()}")
        elif before is None or "=" not in line:
            merged.comments.append(line)
        elif (
            key == _TIMES and (start := _SPAN.fullmatch(before)) and (end := _SPAN.fullmatch(value))
        ):
            merged.set_comment(key, f"{start[1]}, {end[2]}")
        elif key.startswith("json_"):
            merged.comments.append(f"# merged_{line[1:].strip()}")
        else:
            merged.set_comment(key, ", ".join(dict.fromkeys(f"{before}, {value}".split(", "))))
    # A translation that both halves of a split were waiting to share is whole again.
    whole_again = {key for key in renderings(first) if key in own and key in theirs}
    whole_again -= set(renderings(second))
    set_sentence_reminders(merged, [key for key in (*own, *theirs) if key not in whole_again])
    return merged.comments


def _of_both_parts(first: str, second: str) -> str | None:
    stem = first.removesuffix("part1")
    return stem.removesuffix("/") if second == f"{stem}part2" else None
