"""The lemmatiser: it recalls a seen form's lemma, follows a class's convention, or guesses."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol, Self

from workbench.models.arrays import State, stored_rows
from workbench.models.spelling import Spelling, shape
from workbench.models.tagger.classes import token_class
from workbench.models.tagger.lemmas.guesser import Guesser, Lemmas, Query
from workbench.models.tagger.lemmas.rewrites import Lemmatised, respelt
from workbench.treebank.sentence import EMPTY

_REMEMBERED = 100_000
#: How a class of tokens may get its lemmas, the plainest way first.
_WAYS: list[Callable[[str], str]] = [
    str,
    str.lower,
    lambda form: form.lstrip("#@") or form,
    lambda form: form.lstrip("#@").lower() or form,
    lambda form: form[:1],
]


class Lemmatises(Protocol):
    #: Whether it was shown no lemmas.
    is_empty: bool

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        """For each query, the likeliest lemma and then any others."""

    def has_seen(self, form: str, upos: str) -> bool: ...

    def state(self) -> State: ...


class Lemmatiser:
    def __init__(
        self, counts: Mapping[Lemmatised, float], guesser: Guesser, borrowed: Lemmatises | None
    ) -> None:
        self._counts, self._guesser, self._borrowed = counts, guesser, borrowed
        self._spelling, self.is_empty = guesser.spelling, not counts
        self._seen: defaultdict[tuple[str, str], list[Lemmatised]] = defaultdict(list)
        for example in counts:
            self._seen[self._spelling.cased(example.form), example.upos].append(example)
        self._remembered: dict[Query, Lemmas] = {}

    @classmethod
    def fit(
        cls,
        counts: Mapping[Lemmatised, float],
        spelling: Spelling,
        borrowed: Lemmatises | None,
        seed: int,
    ) -> Self:
        examples = _ordinary(counts)
        advice = _advice(borrowed, [each[:3] for each in examples], spelling)
        return cls(counts, Guesser.fit(examples, advice, spelling, seed), borrowed)

    def lemmas(self, queries: Sequence[Query]) -> list[Lemmas]:
        if not self._counts:
            return [{EMPTY: 1.0}] * len(queries)
        if len(self._remembered) > _REMEMBERED:
            self._remembered = {}
        known, unseen = self._remembered, []
        for query in dict.fromkeys(queries):
            if query not in known:
                if lemmas := self._recalled(*query) or self._by_convention(*query[:2]):
                    known[query] = lemmas
                else:
                    unseen.append(query)
        if unseen:
            guesses = self._guesser.guess(unseen, _advice(self._borrowed, unseen, self._spelling))
            known.update(zip(unseen, guesses, strict=True))
        return [known[query] for query in queries]

    def has_seen(self, form: str, upos: str) -> bool:
        return (self._spelling.cased(form), upos) in self._seen

    def _recalled(self, form: str, upos: str, feats: str) -> Lemmas | None:
        """The lemmas seen with these FEATS count most, then those seen with this spelling."""
        seen = self._seen.get((self._spelling.cased(form), upos))
        if not seen:
            return None
        votes: Lemmas = {}
        for each in seen:
            lemma = respelt(each.lemma, each.form, form, self._spelling)
            weight = self._counts[each] * (1 if each.feats == feats else 0.02)
            votes[lemma] = votes.get(lemma, 0) + weight * (1 if each.form == form else 0.5)
        count = sum(self._counts[each] for each in seen)
        scale = count / (count + self._novelty) / sum(votes.values())
        return {
            lemma: votes[lemma] * scale
            for lemma in sorted(votes, key=votes.__getitem__, reverse=True)
        }

    @functools.cached_property
    def _novelty(self) -> float:
        """A form that was seen n times has a new lemma in about novelty / (n + novelty) cases."""
        new, trials = 0.1, 2.0
        for seen in self._seen.values():
            new += len({each.lemma for each in seen}) - 1
            trials += sum(
                1 / n for n in range(1, int(min(50, sum(self._counts[each] for each in seen))))
            )
        return new / trials

    def _by_convention(self, form: str, upos: str) -> Lemmas | None:
        group = _group(form)
        if found := self._conventions.get((group, upos)) or self._conventions.get((group, "")):
            way, share = found
            return {way if isinstance(way, str) else way(form): share}
        return {form: 0.75} if group and not self._borrowed else None

    @functools.cached_property
    def _conventions(self) -> dict[tuple[str, str], tuple[str | Callable[[str], str], float]]:
        """By class and UPOS ("" for any): the way or the one lemma that fits most forms."""
        groups: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for each in self._counts:
            if group := _group(each.form):
                groups[group, each.upos][each.form] = groups[group, ""][each.form] = each.lemma
        conventions = {}
        for key, lemmas in groups.items():
            fits: dict[str | Callable[[str], str], int] = {
                way: sum(way(form) == lemma for form, lemma in lemmas.items()) for way in _WAYS
            }
            lemma, count = Counter(lemmas.values()).most_common(1)[0]
            # One form does not show that all share its lemma, unless that is a name, as URL is.
            if count > 2 or lemma.isupper() or lemma == EMPTY:
                fits[lemma] = count
            best = max(fits, key=fits.__getitem__)
            conventions[key] = best, (fits[best] + 1.5) / (len(lemmas) + 2)
        return conventions

    def state(self) -> State:
        counts = [[*example, float(count)] for example, count in self._counts.items()]
        return {"examples": counts, "guesser": self._guesser.state()}

    @classmethod
    def restore(cls, state: State, spelling: Spelling, borrowed: Lemmatises | None) -> Self:
        rows = stored_rows(state, "examples", str, str, str, str, float)
        counts = {Lemmatised(*row[:4]): row[4] for row in rows}
        return cls(counts, Guesser.restore(state["guesser"], _ordinary(counts), spelling), borrowed)


@functools.lru_cache(1 << 15)
def _group(form: str) -> str:
    """The token's class. Other forms with digits go by their shape, as in "3rd" or "URL12"."""
    if form.isalpha():
        return ""
    return token_class(form) or (shape(form) if "0" in shape(form) else "")


def _ordinary(counts: Mapping[Lemmatised, float]) -> list[Lemmatised]:
    return [each for each in counts if each.lemma != EMPTY and not _group(each.form)]


def borrowed_lemmas(
    borrowed: Lemmatises, queries: Sequence[Query], spelling: Spelling
) -> list[Lemmas]:
    """A borrowed lemmatiser's lemmas, without its treebank's habits of spelling."""
    found: list[Lemmas] = []
    for (form, _, _), lemmas in zip(queries, borrowed.lemmas(queries), strict=True):
        found.append({})
        for lemma, share in lemmas.items():
            plain = spelling.plainer(lemma, form)
            found[-1][plain] = found[-1].get(plain, 0) + share
    return found


def _advice(
    borrowed: Lemmatises | None, queries: Sequence[Query], spelling: Spelling
) -> list[Lemmas]:
    if not borrowed:
        return [{}] * len(queries)
    return [{} if EMPTY in own else own for own in borrowed_lemmas(borrowed, queries, spelling)]
