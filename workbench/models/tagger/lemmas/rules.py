"""A lemmatiser that gives a seen form its stored lemma, and applies a rule to each end of others.

It is never trained. Models of format 1 hold its tables, but not the examples that `Lemmatiser`
would need to give the same lemmas.
"""

import copy
import functools
from collections.abc import Sequence
from typing import Self

from workbench.models.arrays import State, stored_rows
from workbench.models.spelling import Spelling, shape
from workbench.models.tagger.lemmas.guesser import Lemmas, Query
from workbench.models.tagger.lemmas.morphemes import Morphemes
from workbench.models.tagger.lemmas.rewrites import KEEP, Rewrite
from workbench.treebank.knowledge.writing import USUAL_WRITING, Writing
from workbench.treebank.sentence import EMPTY

#: A rule is chosen by at most so many letters at the start of a word, or at its end.
_START_LETTERS = 3
_END_LETTERS = 5
#: The lemma of a seen form is right about this often, and so is that of an unseen one.
_SEEN, _UNSEEN = 0.96, 0.7


class RuleLemmatiser:
    def __init__(self, state: State, spelling: Spelling) -> None:
        self._state, self._normalise = state, spelling.normalise
        self._known = {row[:2]: row[2] for row in stored_rows(state, "lemmas", str, str, str)}
        self._lowered = {row[:2]: row[2] for row in stored_rows(state, "lowered", str, str, bool)}
        # The rules are filed under a UPOS and a word's first letters. Endings are kept backwards,
        # so that they can be looked up in the same way.
        self._starts, self._endings = (
            {row[:2]: row[2:] for row in stored_rows(state, name, str, str, str, str)}
            for name in ("starts", "endings")
        )
        self.is_empty = not self._known
        self.morphemes = Morphemes([])
        self._follow(USUAL_WRITING)

    def following(self, writing: Writing) -> Self:
        follower = copy.copy(self)
        follower._follow(writing)
        return follower

    def _follow(self, writing: Writing) -> None:
        self._writing = writing
        self._remembered = functools.lru_cache(1 << 15)(self._plain_lemma)

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        return [
            {self._remembered(form, upos): _SEEN if self.has_seen(form, upos) else _UNSEEN}
            for form, upos, _ in queries
        ]

    def has_seen(self, form: str, upos: str) -> bool:
        return (upos, form) in self._known

    def _plain_lemma(self, form: str, upos: str) -> str:
        if not self.has_seen(form, upos):
            form = self._writing.plain(form)
        return self._writing.plain(self._lemma(form, upos))

    def _lemma(self, form: str, upos: str) -> str:
        known = self._known
        if not known:
            return EMPTY
        if lemma := known.get((upos, form)):
            return str(lemma)
        if form.isalpha() and (lemma := known.get((upos, self._normalise(form)))):
            return str(lemma)
        lower = self._writing.lower(form)
        loses_capitals = self._lowered.get((upos, shape(form)), self._lowered.get((upos, "")))
        if loses_capitals:
            form = lower
        old_start, new_start = _rewrite(self._starts, upos, lower[:_START_LETTERS])
        old_end, new_end = _rewrite(self._endings, upos, lower[::-1][:_END_LETTERS])
        stem = form[len(old_start) : max(0, len(form) - len(old_end))]
        if not stem.strip():
            return form
        return (new_start + stem + new_end[::-1]).strip()

    def state(self) -> State:
        return self._state


def _rewrite(rules: dict[tuple[str, ...], tuple[str, ...]], upos: str, letters: str) -> Rewrite:
    """Return the rule for the longest beginning of these letters that has one."""
    for size in range(len(letters), -1, -1):
        if rewrite := rules.get((upos, letters[:size])):
            return rewrite[0], rewrite[1]
    return KEEP
