"""Lemmas: those seen in training, and for other words the rewriting that like words had."""

import functools
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher

from workbench.models.arrays import State, require, stored_rows
from workbench.models.spelling import normalise, shape
from workbench.treebank.sentence import EMPTY, Word

#: The letters taken off one end of a word, and those put in their place.
Rewrite = tuple[str, str]
#: By UPOS, then by a word's first letters. Endings are kept backwards, so that they are starts.
Rules = dict[str, dict[str, Rewrite]]
#: UPOS, form and lemma.
Triple = tuple[str, str, str]

_MEASURED = 1200
_KEEP: Rewrite = ("", "")
_START_LETTERS = 3
_END_LETTERS = 5
_LONGEST = 60
_REMEMBERED = 1 << 15


class Lemmatiser:
    def __init__(
        self,
        known: dict[tuple[str, str], str],
        lowered: dict[tuple[str, str], bool],
        starts: Rules,
        endings: Rules,
        accuracies: tuple[float, float] | None = None,
    ) -> None:
        """`known` is keyed by UPOS and form, `lowered` by UPOS and shape ("" for any)."""
        self._known, self._lowered, self._starts, self._endings = known, lowered, starts, endings
        #: How often it is right on held-out words that it has seen, and that it has not.
        self._accuracies = accuracies
        self.lemma = functools.lru_cache(_REMEMBERED)(self._lemma)

    @classmethod
    def fit(cls, words: Iterable[Word]) -> "Lemmatiser":
        seen = Counter([(w.upos, w.form, w.lemma) for w in words if w.lemma != EMPTY])
        return cls._of(seen, _accuracies(seen))

    @classmethod
    def _of(cls, seen: Counter[Triple], accuracies: tuple[float, float] | None) -> "Lemmatiser":
        known: dict[tuple[str, str], str] = {}
        for (upos, form, lemma), _ in seen.most_common():
            known.setdefault((upos, form), lemma)
        lowering: Counter[tuple[str, str]] = Counter()
        starts: defaultdict[str, list[tuple[str, Rewrite]]] = defaultdict(list)
        endings: defaultdict[str, list[tuple[str, Rewrite]]] = defaultdict(list)
        for (upos, form), lemma in known.items():
            lower = form.lower()
            if form != lower:
                for kind in (shape(form), ""):
                    lowering[upos, kind] += 1 if lemma == lemma.lower() else -1
            if rewrites := _rewrites(lower, lemma.lower()):
                starts[upos].append((lower, rewrites[0]))
                endings[upos].append((lower[::-1], rewrites[1]))
        return cls(
            known,
            {key: votes > 0 for key, votes in lowering.items()},
            {upos: _rules(examples, 0, _START_LETTERS) for upos, examples in starts.items()},
            {upos: _rules(examples, 0, _END_LETTERS) for upos, examples in endings.items()},
            accuracies,
        )

    def confidence(self, form: str, upos: str) -> float | None:
        """The probability that the lemma is right if the UPOS is; None if it was not measured."""
        return self._accuracies and self._accuracies[(upos, form) not in self._known]

    def _lemma(self, form: str, upos: str) -> str:
        known = self._known
        if not known:
            return EMPTY
        if lemma := known.get((upos, form)):
            return lemma
        if form.isalpha() and (lemma := known.get((upos, normalise(form)))):
            return lemma
        lower = form.lower()
        if lower != form and self._lowered.get((upos, shape(form)), self._lowered.get((upos, ""))):
            form = lower
        old_start, new_start = _rewrite(self._starts.get(upos), lower[:_START_LETTERS])
        old_end, new_end = _rewrite(self._endings.get(upos), lower[::-1][:_END_LETTERS])
        stem = form[len(old_start) : max(0, len(form) - len(old_end))]
        if not stem.strip():
            return form
        return (new_start + stem + new_end[::-1]).strip()

    def state(self) -> State:
        return {
            "lemmas": [[*key, lemma] for key, lemma in self._known.items()],
            "lowered": [[*key, lowered] for key, lowered in self._lowered.items()],
            "lemma_accuracies": self._accuracies,
            "starts": _rows(self._starts),
            "endings": _rows(self._endings),
        }

    @classmethod
    def restore(cls, state: State) -> "Lemmatiser":
        return cls(
            {row[:2]: row[2] for row in stored_rows(state, "lemmas", str, str, str)},
            {row[:2]: row[2] for row in stored_rows(state, "lowered", str, str, bool)},
            _stored_rules(state, "starts"),
            _stored_rules(state, "endings"),
            _stored_accuracies(state.get("lemma_accuracies")),
        )


def _accuracies(seen: Counter[Triple]) -> tuple[float, float] | None:
    """Leave one token out for the words that recur; hold out some of the others for the rules."""
    if not seen:
        return None
    totals: Counter[tuple[str, str]] = Counter()
    best: dict[tuple[str, str], int] = {}
    for (upos, form, _), count in seen.items():
        totals[upos, form] += count
        best[upos, form] = max(count, best.get((upos, form), 0))
    recurring = [key for key, total in totals.items() if total > 1]
    agreeing = sum(best[key] for key in recurring if best[key] > 1)
    rare = [triple for triple in seen if totals[triple[:2]] == 1][:_MEASURED]
    held_out = rare[::4]
    rules = Lemmatiser._of(Counter(t for n, t in enumerate(rare) if n % 4), None)
    right = sum(rules.lemma(form, upos) == lemma for upos, form, lemma in held_out)
    tokens = sum(totals[key] for key in recurring)
    return (agreeing + 1) / (tokens + 2), (right + 1) / (len(held_out) + 2)


def _stored_accuracies(pair: list[float] | None) -> tuple[float, float] | None:
    if pair is None:
        return None
    known, unknown = map(float, pair)
    require(0 <= known <= 1 and 0 <= unknown <= 1)
    return known, unknown


@functools.lru_cache(_REMEMBERED)
def _rewrites(form: str, lemma: str) -> tuple[Rewrite, Rewrite] | None:
    """What lies around the longest stretch that the two share; None if they share little."""
    if form.startswith(lemma):
        return _KEEP, (form[len(lemma) :][::-1], "")
    if len(form) + len(lemma) > _LONGEST:
        return None
    here, there, size = SequenceMatcher(None, form, lemma, False).find_longest_match()
    if size < 2:
        return None
    return (form[:here], lemma[:there]), (form[here + size :][::-1], lemma[there + size :][::-1])


def _rules(
    examples: list[tuple[str, Rewrite]], size: int, limit: int, inherited: Rewrite = _KEEP
) -> dict[str, Rewrite]:
    """A decision trie over words that share `size` letters, with a rule where the vote changes."""
    # A tie goes to the more general rule, which is counted first.
    votes = {inherited: 0}
    for _, rewrite in examples:
        votes[rewrite] = votes.get(rewrite, 0) + 1
    best = max((each for each in votes if len(each[0]) <= size), key=votes.__getitem__)
    rules = {} if best == inherited else {examples[0][0][:size]: best}
    if size < limit and votes[best] < len(examples):
        branches = defaultdict(list)
        for example in examples:
            branches[example[0][size : size + 1]].append(example)
        for letter, branch in branches.items():
            if letter and any(rewrite != best for _, rewrite in branch):
                rules.update(_rules(branch, size + 1, limit, best))
    return rules


def _rewrite(rules: dict[str, Rewrite] | None, letters: str) -> Rewrite:
    if rules:
        for size in range(len(letters), -1, -1):
            if rewrite := rules.get(letters[:size]):
                return rewrite
    return _KEEP


def _rows(rules: Rules) -> list[list[str]]:
    return [[upos, key, *rewrite] for upos in rules for key, rewrite in rules[upos].items()]


def _stored_rules(state: State, name: str) -> Rules:
    rules: Rules = {}
    for upos, letters, old, new in stored_rows(state, name, str, str, str, str):
        rules.setdefault(upos, {})[letters] = old, new
    return rules
