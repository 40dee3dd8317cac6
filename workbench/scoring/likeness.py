"""Whether two sets of sentences are of different kinds, such as news and tweets.

The test reads no words, so it serves any language and ignores a change of topic. It compares the
shares of sentences with each mark, kind of ending and length, and asks for a gap that is both
large and beyond chance: the bound of Newcombe's (1998) interval for a difference of proportions.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

#: The interval reaches three standard errors each way. Dozens of shares are compared, and with the
#: usual two, some would differ by chance.
_Z = 3.0
#: Two sets count as different only if the interval shows a gap of at least this.
LEAST_GAP = 0.1
_LENGTHS = (40, 80, 160)


@dataclass(frozen=True)
class Contrast:
    #: This says what the counted sentences do, as in "contain “@”".
    feature: str
    ours: float
    theirs: float
    #: The gap between the two shares is at least this large, allowing for chance.
    gap: float


def largest_difference(ours: Sequence[str], theirs: Sequence[str]) -> Contrast | None:
    """Return the feature in which two sets of texts differ most, or None if one is empty."""
    if not (ours and theirs):
        return None
    our_counts, their_counts = (
        Counter(feature for text in side for feature in _features(text)) for side in (ours, theirs)
    )
    differences = []
    for feature in sorted(our_counts | their_counts):
        a, b = our_counts[feature] / len(ours), their_counts[feature] / len(theirs)
        (low, few), (high, many) = sorted([(a, len(ours)), (b, len(theirs))])
        margin = math.hypot(_wilson(low, few)[1] - low, high - _wilson(high, many)[0])
        differences.append(Contrast(feature, a, b, high - low - margin))
    return max(differences, key=lambda each: each.gap, default=None)


def _features(text: str) -> set[str]:
    letters = "".join(text.split())
    found = {f"have over {size} characters" for size in _LENGTHS if len(letters) > size}
    for character in set(letters):
        category = unicodedata.category(character)
        if category == "So":
            found.add("contain an emoji or symbol")
        elif category[0] in "PS":
            found.add(f"contain “{character}”")
    if letters and unicodedata.category(letters[-1])[0] == "P":
        found.add("end in punctuation")
    return found


def _wilson(share: float, size: int) -> tuple[float, float]:
    """Return Wilson's (1927) interval for a share that was seen among `size` sentences."""
    weight = _Z**2 / size
    half = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return (share + weight / 2 - half) / (1 + weight), (share + weight / 2 + half) / (1 + weight)
