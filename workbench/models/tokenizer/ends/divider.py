"""Dividing running text into sentences, by the rules or as a model has learnt to."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from workbench.models.tokenizer.ends.chunks import Chunks, always_stopped, digest, stopped_word
from workbench.models.tokenizer.rules import tidy
from workbench.treebank.text.sentences import SURE

# Dividing by the rules needs no kernels, so these are imported when first needed.
if TYPE_CHECKING:
    from workbench.models.tokenizer.ends.weights import EndWeights

#: A stretch with more chunks or more characters than these is cut, however unlikely its ends.
MOST_CHUNKS, _MOST_CHARACTERS = 150, 900
#: Text is divided about so many characters at a time.
_AT_ONCE = 30_000
#: A sentence is final once so many characters after it have been read.
_LOOK_AHEAD = 2 * _MOST_CHARACTERS
#: An end that is only in doubt has this share of the probability that would make it one.
_IN_DOUBT = 0.8
#: Where no end is likelier than another, a long stretch is cut after one of these marks.
_PAUSES = tuple(",;:،؛，、；：")


@dataclass(frozen=True, eq=False)
class Divider:
    weights: "EndWeights | None" = None
    #: By the digest of a word, this says whether its stop ends a sentence, whatever follows.
    stops: Mapping[int, bool] = field(default_factory=dict)

    def corrected(self, stops: Mapping[str, bool]) -> "Divider":
        """A copy that follows the user on these stopped words, without training."""
        return replace(self, stops={**self.stops, **{digest(w): ends for w, ends in stops.items()}})

    def probabilities(self, chunks: Chunks) -> list[float]:
        """For each chunk, the probability that a sentence begins there."""
        found = self.weights.probabilities(chunks) if self.weights else list(chunks.by_rules)
        stopped = {n: word for n, c in enumerate(chunks.texts[:-1], 1) if (word := stopped_word(c))}
        known = {place: word for place, word in stopped.items() if digest(word) in self.stops}
        # What was an abbreviation in one text may be an ordinary word in this one.
        abbreviations = always_stopped(set(known.values()), chunks.texts) if known else set()
        enough = self.threshold
        for place, word in known.items():
            if self.stops[digest(word)]:
                found[place] = SURE
            elif word in abbreviations:
                # Without capitals, a word that merely ends many sentences looks much the same.
                is_cased = word.lower() != word.upper() or word.isdecimal()
                found[place] = 1 - SURE if is_cased else min(found[place], _IN_DOUBT * enough)
        return found

    @property
    def threshold(self) -> float:
        """A sentence ends where the probability is above this."""
        return self.weights.threshold if self.weights else 0.5

    def starts(self, text: str) -> list[int]:
        """The places in a tidy text where its sentences begin."""
        chunks = Chunks.of(text)
        likely = self.probabilities(chunks)
        enough = self.threshold
        firsts = [0, *(n for n in range(1, len(likely)) if likely[n] > enough), len(likely)]
        return [
            chunks.starts[first]
            for start, end in pairwise(firsts)
            for first in _short_enough(chunks, likely, start, end)
        ]

    def sentences(self, paragraph: Iterable[str]) -> Iterator[str]:
        """The tidy sentences of a paragraph that comes in pieces, in linear time and little memory.

        Each sentence but the last ends with the space that follows it, if one does.
        """
        held = ""
        for written in paragraph:
            piece = tidy(written)
            if written[:1].isspace() and held[-1:].strip():
                held += " "
            if piece and written[-1].isspace():
                piece += " "
            for at in range(0, len(piece), _AT_ONCE):
                held += piece[at : at + _AT_ONCE]
                if len(held) >= _AT_ONCE:
                    starts = [n for n in self.starts(held) if n <= len(held) - _LOOK_AHEAD]
                    yield from (held[start:end] for start, end in pairwise(starts))
                    held = held[starts[-1] :]
        if held.strip():
            yield from (held[start:end] for start, end in pairwise([*self.starts(held), len(held)]))


BY_RULES = Divider()


def _short_enough(chunks: Chunks, likely: list[float], first: int, end: int) -> Iterator[int]:
    """The first chunks of the sentences of a stretch, which is cut only if it is too long."""
    while True:
        yield first
        most = min(end, first + MOST_CHUNKS)
        lengths = accumulate(len(chunk) for chunk in chunks.texts[first:most])
        reach = first + max(1, sum(length <= _MOST_CHARACTERS for length in lengths))
        if reach >= end:
            return
        # The likeliest end wins. Among equals a pause does, and then the earliest place.
        first = max(
            range(first + 1 + (reach - first) // 6, reach + 1),
            key=lambda place: (likely[place], chunks.texts[place - 1].endswith(_PAUSES)),
        )
