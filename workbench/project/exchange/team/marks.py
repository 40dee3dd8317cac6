"""These comments travel with a batch and its returned file. None of them enters the corpus."""

import re

from workbench.project.reviews import TreeReview
from workbench.treebank.sentence import Sentence

#: This gives the sentence's id in the lead's project, which tells apart sentences with the same
#: text.
ID = "workbench_batch_id"
#: This says which of that sentence's versions was dealt.
VERSION = "workbench_batch_version"
ANNOTATOR = "workbench_annotator"
NOTE = "workbench_note"
#: This says when the annotator last changed the sentence, in ISO 8601.
TIME = "workbench_time"
#: This says how much of the proposal the annotator changed.
REVIEW = "workbench_review"
#: Each of these holds a fact that the annotator stated, as a JSON list of its kind and its fields.
FACT = "workbench_fact"
#: This is the same, for a fact that was not stated from any sentence.
GENERAL_FACT = "workbench_general_fact"

_REVIEW = re.compile(r"([0-9]{1,4}) of ([0-9]{1,4}) words changed(, with no proposal)?")
_FACT = re.compile(rf"#\s*({FACT}|{GENERAL_FACT})\s*=(.*)")
_NUMBER = re.compile(r"[0-9]{1,18}")


def without_marks(sentence: Sentence, keep: tuple[str, ...] = ()) -> Sentence:
    plain = sentence.copy()
    plain.comments = [line for line in plain.comments if not _FACT.match(line)]
    for key in (ID, VERSION, ANNOTATOR, NOTE, TIME, REVIEW):
        while key not in keep and plain.comment(key) is not None:
            plain.set_comment(key, None)
    return plain


def stated_facts(sentence: Sentence) -> list[tuple[str, str]]:
    """Return the key and the value of each mark that holds a fact."""
    return [(found[1], found[2]) for line in sentence.comments if (found := _FACT.match(line))]


def number(sentence: Sentence, key: str) -> int | None:
    """Return the value of the mark `ID` or `VERSION`, if it is there and is a number."""
    value = sentence.comment(key) or ""
    return int(value) if _NUMBER.fullmatch(value) else None


def set_review(sentence: Sentence, review: TreeReview | None) -> None:
    if review is None:
        sentence.set_comment(REVIEW, None)
        return
    unaided = "" if review.proposed else ", with no proposal"
    sentence.set_comment(REVIEW, f"{review.changed} of {review.words} words changed{unaided}")


def review_of(sentence: Sentence) -> TreeReview | None:
    found = _REVIEW.fullmatch(sentence.comment(REVIEW) or "")
    if not found:
        return None
    return TreeReview(words=int(found[2]), changed=int(found[1]), proposed=not found[3])


def is_unchanged(*pieces: Sentence) -> bool:
    """Say whether the annotator accepted the proposal of every piece as it was."""
    return all(review is not None and review.is_unchanged for review in map(review_of, pieces))
