"""Guesses how a lemma goes on once its first letters are typed.

A lemma is spelt out from its form in steps: keep a letter, drop one, or add one. How likely each
step is follows from the user's own lemmas, so the guesses have her endings and her vowel points.
"""

import heapq
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from math import log
from typing import NamedTuple

from workbench.annotation.morphology.tally import Tally

# A step that adds a letter is that letter. These are the other steps.
_KEEP, _SMALL, _DROP, _END = "keep", "keep it small", "drop", "end"
#: Before any example, the steps have these probabilities. A letter that was typed is always
#: possible too.
_PRIOR = {_KEEP: 0.6, _SMALL: 0.1, _DROP: 0.1, _END: 0.2}
_TYPED = 0.002
#: A step that is less likely than this is not tried.
_UNLIKELY = 0.004
#: The search gives up after this many steps, which bounds the wait.
_MOST_STEPS = 700
#: The larger this is, the more examples a narrow context needs before it outweighs a wide one.
_CAUTION = 2.0
#: Letters further than this from either end of a form count as equally far.
_FAR = 6


class LemmaExample(NamedTuple):
    form: str
    upos: str
    lemma: str


class _Spelling(NamedTuple):
    """A lemma that is partly spelt out."""

    text: str = ""
    #: So many letters of the form have been kept or dropped.
    used: int = 0
    #: These are the last three steps, the latest first.
    steps: tuple[str, ...] = ("", "", "")

    def after(self, step: str, form: str) -> "_Spelling":
        letter = form[self.used : self.used + 1]
        added = {_KEEP: letter, _SMALL: letter.lower(), _DROP: "", _END: ""}.get(step, step)
        used = self.used + (step in (_KEEP, _SMALL, _DROP))
        return _Spelling(self.text + added, used, (step, *self.steps[:2]))

    def contexts(self, form: str, upos: str) -> list[Hashable]:
        """Return ever narrower descriptions of this point, under which its next step is counted."""
        used, steps = self.used, self.steps
        letter, rest, last = form[used : used + 1], form[used:], self.text[-1:]
        left, done = min(len(rest), _FAR), min(used, _FAR)
        return [
            (0, not rest, letter.isupper(), steps[0]),
            (1, left, letter.isupper(), steps[:2], upos),
            (2, letter, steps[0]),
            (3, letter, steps[:2], left),
            (4, rest[:2], steps[0], min(done, 2)),
            (5, letter, last, steps),
            (6, rest[:3], steps[0], left, upos),
            (7, rest[:2], last, steps, left, done),
        ]


@lru_cache(maxsize=10_000)
def _steps(form: str, lemma: str) -> list[str]:
    """Return the steps that make the lemma of the form."""
    before, after = ([letter.lower() for letter in text] for text in (form, lemma))
    steps: list[str] = []
    for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            steps += [*[_DROP] * (end - start), *lemma[first:last]]
            continue
        for old, new in zip(form[start:end], lemma[first:last], strict=True):
            steps += [_KEEP] if old == new else [_SMALL] if old.lower() == new else [_DROP, new]
    return [*steps, _END]


class LemmaCompleter:
    def __init__(self) -> None:
        self._examples: set[LemmaExample] = set()
        self._counts = Tally()

    def follow(self, examples: list[LemmaExample]) -> None:
        """Learn from just these examples, counting only those that came or went."""
        for example in sorted(self._examples.symmetric_difference(examples)):
            spelling, times = _Spelling(), -1 if example in self._examples else 1
            for step in _steps(example.form, example.lemma):
                for context in spelling.contexts(example.form, example.upos):
                    self._counts.add(context, step, times)
                spelling = spelling.after(step, example.form)
        self._examples = set(examples)

    def completions(self, form: str, upos: str, typed: str) -> Iterator[tuple[str, float]]:
        """Yield lemmas that begin with `typed` and their log probabilities, the likeliest first.

        A lemma comes once for each way of spelling it out.
        """
        waiting = [(0.0, _Spelling())]
        for _ in range(_MOST_STEPS):
            if not waiting:
                return
            cost, spelling = heapq.heappop(waiting)
            if spelling.steps[0] == _END:
                yield spelling.text, -cost
                continue
            for step, probability in self._next_steps(spelling, form, upos, typed):
                heapq.heappush(waiting, (cost - log(probability), spelling.after(step, form)))

    def _next_steps(
        self, spelling: _Spelling, form: str, upos: str, typed: str
    ) -> Iterator[tuple[str, float]]:
        """Yield the steps that can follow and fit what was typed, with their probabilities."""
        shares, weight = dict.fromkeys(_PRIOR, 0.0), 1.0
        # This is Witten and Bell's smoothing: each context leaves a share to the wider ones.
        for context in reversed(spelling.contexts(form, upos)):
            if counts := self._counts[context]:
                spare = _CAUTION * len(counts)
                each = weight / (sum(counts.values()) + spare)
                for step, times in counts.items():
                    shares[step] = shares.get(step, 0) + each * times
                weight = each * spare
        for step, share in _PRIOR.items():
            shares[step] += weight * share
        letter = form[spelling.used : spelling.used + 1]
        due = typed[len(spelling.text) : len(spelling.text) + 1]
        if due:
            fitting = {due: True, _KEEP: letter == due, _SMALL: letter != due == letter.lower()}
            for step, fits in (fitting | {_DROP: bool(letter)}).items():
                if fits:
                    yield step, max(shares.get(step, 0), _TYPED)
            return
        possible = {
            _KEEP: bool(letter),
            _SMALL: letter != letter.lower(),
            _DROP: bool(letter),
            _END: bool(spelling.text) and not letter,
        }
        for step, share in shares.items():
            if share >= _UNLIKELY and possible.get(step, True):
                yield step, share
