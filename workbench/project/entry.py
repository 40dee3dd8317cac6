"""These are the plain values that a project holds, and those that describe its changes."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from workbench.treebank.sentence import Sentence


class Split(StrEnum):
    TRAIN = "train"
    DEV = "dev"
    TEST = "test"
    POOL = "pool"
    #: These are other people's trees. Models learn from them, but they are never scored against,
    #: changed or exported.
    BORROWED = "borrowed"


#: These sets hold the user's own sentences.
OWN_SETS = (Split.TRAIN, Split.DEV, Split.TEST, Split.POOL)


class Status(StrEnum):
    RAW = "raw"
    AUTOMATIC = "automatic"
    IN_PROGRESS = "in-progress"
    ACCEPTED = "accepted"
    SKIPPED = "skipped"


#: A sentence with one of these statuses still waits for the linguist.
UNFINISHED = (Status.RAW, Status.AUTOMATIC, Status.IN_PROGRESS)


@dataclass(slots=True)
class Entry:
    """An entry is a sentence in a project. When a new one is added, its `id` is ignored."""

    id: int
    sentence: Sentence
    split: Split
    status: Status
    note: str = ""
    flagged: bool = False


@dataclass(frozen=True)
class Filter:
    """A filter picks the entries that meet every given condition.

    `text` is found in any letter case. Borrowed trees are found only by naming their set or their
    ids.
    """

    split: Split | Collection[Split] | None = None
    status: Status | Collection[Status] | None = None
    text: str = ""
    flagged: bool | None = None
    ids: Collection[int] | None = None
    #: If a sentence has exactly this sent_id, only it is found. Otherwise, all whose sent_id
    #: contains this are found. `document` is matched in the same way.
    sent_id: str = ""
    document: str = ""
    #: This finds the trees that the person of this name accepted in this project.
    annotator: str = ""
    #: This is looked for in every comment but `text`, in any letter case. An example is `speaker =
    #: A`.
    comment: str = ""


EVERYTHING = Filter()


@dataclass(frozen=True)
class Change:
    """A change says which sentences a step, an undo or a redo touched.

    It is `structural` if sentences were added or removed.
    """

    label: str
    ids: Sequence[int]
    structural: bool
    #: These are the ids that the new sentences were given, in the order in which they were added.
    added: Sequence[int] = ()
    #: This is true if untouched text was divided again. Nothing can undo that, or needs to.
    redivided: bool = False


@dataclass(frozen=True)
class Version:
    """A version is an entry as the step called `label` left it."""

    label: str
    time: datetime
    entry: Entry


@dataclass(frozen=True)
class Acceptance:
    """An acceptance says when the sentence with this id became gold."""

    id: int
    time: datetime
    #: This is false if the tree was a colleague's, or came from the synced folder.
    is_own: bool


#: This holds a number of sentences, or of words, for each set and status.
Counts = Counter[tuple[Split, Status]]


def total_of(counts: Counts, split: Split | None = None, status: Status | None = None) -> int:
    """Add up a set's counts, or with no `split` those of the user's own sets."""
    sets = [split] if split else OWN_SETS
    statuses = [status] if status else list(Status)
    return sum(counts[each_set, each_status] for each_set in sets for each_status in statuses)
