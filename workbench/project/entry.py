"""What a project holds, and what it says of its changes."""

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
    #: Other people's trees. They teach models, and are never gold, changed or exported.
    BORROWED = "borrowed"


#: The sets of the user's own sentences.
OWN_SETS = (Split.TRAIN, Split.DEV, Split.TEST, Split.POOL)


class Status(StrEnum):
    RAW = "raw"
    AUTOMATIC = "automatic"
    IN_PROGRESS = "in-progress"
    ACCEPTED = "accepted"
    SKIPPED = "skipped"


#: The statuses of sentences that still wait for the linguist.
UNFINISHED = (Status.RAW, Status.AUTOMATIC, Status.IN_PROGRESS)


@dataclass(slots=True)
class Entry:
    """A sentence in a project. The id of one that is yet to be added is ignored."""

    id: int
    sentence: Sentence
    split: Split
    status: Status
    note: str = ""
    flagged: bool = False


@dataclass(frozen=True)
class Filter:
    """The entries that meet every given condition. `text` is found in any letter case.

    Borrowed trees are found only by naming their set or their ids.
    """

    split: Split | Collection[Split] | None = None
    status: Status | Collection[Status] | None = None
    text: str = ""
    flagged: bool | None = None
    ids: Collection[int] | None = None
    #: The one of just this name if there is any, or else those that contain it. So too `document`.
    sent_id: str = ""
    document: str = ""
    #: The name of whoever accepted the tree in this project.
    annotator: str = ""
    #: Part of any comment but `text`, such as `speaker = A`, in any letter case.
    comment: str = ""


EVERYTHING = Filter()


@dataclass(frozen=True)
class Change:
    """One undoable step. It is `structural` when sentences came or went."""

    label: str
    ids: Sequence[int]
    structural: bool
    #: The ids that `Project.commit` gave to its `added` entries, in their order.
    added: Sequence[int] = ()


@dataclass(frozen=True)
class Version:
    """An entry as the step called `label` left it."""

    label: str
    time: datetime
    entry: Entry


@dataclass(frozen=True)
class Effort:
    """What one accepted tree cost the linguist."""

    id: int
    time: datetime
    words: int
    corrections: int


#: This holds a number of sentences, or of words, for each set and status.
Counts = Counter[tuple[Split, Status]]


def total_of(counts: Counts, split: Split | None = None, status: Status | None = None) -> int:
    """Add up a set's counts, or with no `split` those of the user's own sets."""
    sets = [split] if split else OWN_SETS
    statuses = [status] if status else list(Status)
    return sum(counts[each_set, each_status] for each_set in sets for each_status in statuses)
