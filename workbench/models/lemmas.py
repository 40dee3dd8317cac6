"""Lemmas: those seen in training, and for other words the rewriting that like words had."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from workbench.models.spelling import normalise, shape
from workbench.models.tagger_keys import State, stored_rows
from workbench.treebank.sentence import EMPTY, Word

#: A start and what replaces it, then an ending and what replaces it.
Rule = tuple[str, str, str, str]

_CONTEXT = 5
_LONGEST = 60
_INHERITED = 1.5


class Lemmatiser:
    def __init__(
        self,
        known: dict[tuple[str, str], str],
        lowered: set[tuple[str, str]],
        starts: dict[tuple[str, str], tuple[str, str]],
        endings: dict[tuple[str, str], tuple[str, str]],
    ) -> None:
        """Each is keyed by UPOS and then a form, a shape, a first or a last few letters."""
        self._known, self._lowered, self._starts, self._endings = known, lowered, starts, endings

    @classmethod
    def fit(cls, words: Iterable[Word]) -> "Lemmatiser":
        seen = Counter((w.upos, w.form, w.lemma) for w in words if w.lemma != EMPTY)
        known: dict[tuple[str, str], str] = {}
        for (upos, form, lemma), _ in seen.most_common():
            known.setdefault((upos, form), lemma)
        lowering: Counter[tuple[str, str]] = Counter()
        starts, endings = [], []
        for (upos, form), lemma in known.items():
            if form != form.lower():
                for kind in (shape(form), ""):
                    lowering[upos, kind] += 1 if lemma == lemma.lower() else -1
            if len(form) + len(lemma) <= _LONGEST and (rule := _rule(form.lower(), lemma.lower())):
                starts += [((upos, start), rule[:2]) for start in _starts(form.lower(), rule[0])]
                endings += [((upos, end), rule[2:]) for end in _endings(form.lower(), rule[2])]
        lowered = {(upos, f"{kind}{'+' if n > 0 else '-'}") for (upos, kind), n in lowering.items()}
        return cls(known, lowered, _vote(starts, slice(-1)), _vote(endings, slice(1, None)))

    def lemma(self, form: str, upos: str) -> str:
        if not self._known:
            return EMPTY
        known, lower = self._known, form.lower()
        if lemma := known.get((upos, form)):
            return lemma
        if form.isalpha() and (lemma := known.get((upos, normalise(form)))):
            return lemma
        if lower != form and self._lowers(form, upos):
            form = lower
        old_start = new_start = old_end = new_end = ""
        for size in range(min(_CONTEXT, len(form)), -1, -1):
            if rule := self._starts.get((upos, lower[:size])):
                old_start, new_start = rule
                break
        for size in range(min(_CONTEXT, len(form)), -1, -1):
            if rule := self._endings.get((upos, lower[len(lower) - size :])):
                old_end, new_end = rule
                break
        stem = form[len(old_start) : max(0, len(form) - len(old_end))]
        if not stem.strip():
            return form
        if form[0].isupper():
            new_start = new_start.capitalize()
        return (new_start + stem + new_end).strip()

    def _lowers(self, form: str, upos: str) -> bool:
        kind = shape(form)
        if (upos, f"{kind}-") in self._lowered:
            return False
        return (upos, f"{kind}+") in self._lowered or (upos, "+") in self._lowered

    def state(self) -> State:
        return {
            "lemmas": [[*key, lemma] for key, lemma in self._known.items()],
            "lowered": [list(key) for key in sorted(self._lowered)],
            "starts": [[*key, *rule] for key, rule in self._starts.items()],
            "endings": [[*key, *rule] for key, rule in self._endings.items()],
        }

    @classmethod
    def restore(cls, state: State) -> "Lemmatiser":
        return cls(
            {row[:2]: row[2] for row in stored_rows(state, "lemmas", str, str, str)},
            set(stored_rows(state, "lowered", str, str)),
            {row[:2]: row[2:] for row in stored_rows(state, "starts", str, str, str, str)},
            {row[:2]: row[2:] for row in stored_rows(state, "endings", str, str, str, str)},
        )


def _rule(form: str, lemma: str) -> Rule | None:
    """What lies around the longest stretch that the two share; None if they share little."""
    if form.startswith(lemma):
        return "", "", form[len(lemma) :], ""
    here, there, size = SequenceMatcher(None, form, lemma, False).find_longest_match()
    if size < 2:
        return None
    return form[:here], lemma[:there], form[here + size :], lemma[there + size :]


def _starts(form: str, changed: str) -> Iterator[str]:
    return (form[:size] for size in range(len(changed), min(3, len(form)) + 1))


def _endings(form: str, changed: str) -> Iterator[str]:
    return (form[len(form) - size :] for size in range(len(changed), min(_CONTEXT, len(form)) + 1))


def _vote(
    votes: list[tuple[tuple[str, str], tuple[str, str]]], shorter: slice
) -> dict[tuple[str, str], tuple[str, str]]:
    """Each context's commonest rewriting, where it differs from that of a shorter context."""
    tallies: defaultdict[tuple[str, str], dict[tuple[str, str], float]] = defaultdict(dict)
    for (context, rule), count in Counter(votes).items():
        tallies[context][rule] = count
    winners: dict[tuple[str, str], tuple[str, str]] = {}
    kept = {}
    for upos, context in sorted(tallies, key=lambda key: len(key[1])):
        inherited = winners.get((upos, context[shorter]), ("", ""))
        tally = tallies[upos, context]
        # One word alone is too little to overrule the more general rule.
        tally[inherited] = tally.get(inherited, 0) + _INHERITED
        winners[upos, context] = best = max(tally, key=tally.__getitem__)
        if best != inherited:
            kept[upos, context] = best
    return kept
