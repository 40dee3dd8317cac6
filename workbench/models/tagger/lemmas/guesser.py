"""The lemma of an unseen form: a ranker chooses among its rewritings.

The method follows Lemming (Müller, Cotterell, Fraser and Schütze 2015).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.spelling import Spelling, shape, unpointed
from workbench.models.tagger.keys import Templates, hashed, letters, prefixes, spell
from workbench.models.tagger.lemmas.points import Pointer
from workbench.models.tagger.lemmas.ranker import Ranker
from workbench.models.tagger.lemmas.rewrites import (
    AS_FORM,
    Candidate,
    Lemmatised,
    Rewrites,
    bare,
    whole,
)

#: A form, its UPOS and its FEATS.
Query = tuple[str, str, str]
#: Lemmas and their probabilities.
Lemmas = dict[str, float]

_MAX_EXAMPLES = 12_000
_FEATURES = 6
_SEEN = [1, 2, 3, 6, 20]
#: Stands for a lemma that is not among the candidates, so that their probabilities hold.
_OTHER = whole("", 3)
_ADVISED = 4
#: Before any example, the form itself is the lemma, unless a borrowed tagger has another.
_PRIOR_FORM, _PRIOR_ADVISED = 1.0, 3.0
_TEMPLATES = [
    *("known same", "known same upos", "known lemma_length", "known starts_seen ends_seen"),
    *("starts_seen", "ends_seen", "known start", "known end"),
    *("start", "start upos", "start upos feats", "start prefix1", "start prefix2", "start prefix3"),
    *("start upos prefix1", "start upos prefix2", "end", "end upos", "end upos feats"),
    *("end suffix1", "end suffix2", "end suffix3", "end suffix4", "end upos prefix2"),
    *("end upos suffix1", "end upos suffix2", "end upos suffix3"),
    *("start end", "start end upos", "start end length", "start end upos feats"),
    *(f"{side} feature#{n}" for side in ("start", "end") for n in range(_FEATURES)),
    *("same shape", "same shape upos", "upos lemma_length", "upos lemma_prefix1"),
    *("upos lemma_prefix2", "upos lemma_suffix1", "upos lemma_suffix2", "upos lemma_suffix3"),
    *("writing", "writing upos", "writing shape", "writing upos shape", "writing same upos"),
    *("writing upos lemma_length", "writing suffix2", "writing prefix2", "writing feats"),
    *("exact known", "exact known upos", "exact known writing"),
    *("related", "related upos", "related shape", "related length", "related same"),
    *("advised", "advised upos", "advised same", "advised shape"),
]


class _Groups(NamedTuple):
    lemmas: list[str]
    #: Whether each has been seen as a lemma, just so.
    attested: Array
    starts: Array
    keys: Array
    prior: Array


@dataclass(frozen=True)
class Guesser:
    spelling: Spelling
    rewrites: Rewrites
    templates: Templates
    ranker: Ranker
    pointer: Pointer | None

    @classmethod
    def fit(
        cls, examples: Sequence[Lemmatised], advice: Sequence[Lemmas], spelling: Spelling, seed: int
    ) -> Self:
        """`advice` has, for each example, what a borrowed tagger says."""
        rewrites, templates = Rewrites(examples, spelling), Templates(_TEMPLATES)
        firsts = {(e.form, e.upos, e.lemma): n for n, e in enumerate(examples)}
        order = np.random.default_rng(seed).permutation(list(firsts.values()))[:_MAX_EXAMPLES]
        examples, advice = [examples[n] for n in order], [advice[n] for n in order]
        pointer = _pointer(examples, seed)
        found = [rewrites.candidates(each.form, each.upos, each.lemma) for each in examples]
        groups = _groups([each[:3] for each in examples], found, advice, spelling, templates)
        right = []
        for example, first, end in zip(examples, groups.starts, groups.starts[1:], strict=False):
            lemmas = groups.lemmas[first:end]
            wanted = example.lemma
            if pointer and wanted not in lemmas:
                wanted = unpointed(wanted)
            wanted = wanted if wanted in lemmas else _OTHER[0]
            right += [lemma == wanted for lemma in lemmas]
        ranker = Ranker.fit(
            groups.keys, groups.starts, groups.prior, np.array(right, np.float32), seed
        )
        return cls(spelling, rewrites, templates, ranker, pointer)

    def guess(self, queries: Sequence[Query], advice: Sequence[Lemmas]) -> list[Lemmas]:
        """For each query, the likeliest lemma and then any others."""
        found = [self.rewrites.candidates(form, upos) for form, upos, _ in queries]
        groups = _groups(queries, found, advice, self.spelling, self.templates)
        shares = self.ranker.probabilities(groups.keys, groups.starts, groups.prior).tolist()
        guesses: list[Lemmas] = []
        unpointed_places = []
        for first, end in zip(groups.starts.tolist(), groups.starts[1:].tolist(), strict=False):
            lemmas: Lemmas = {}
            for place in range(first, end - 1):
                lemma = groups.lemmas[place]
                lemmas[lemma] = lemmas.get(lemma, 0) + shares[place]
            best = max(lemmas, key=lemmas.__getitem__)
            if (
                self.pointer
                and best.isalpha()
                and not groups.attested[groups.lemmas.index(best, first)]
            ):
                unpointed_places.append(len(guesses))
            guesses.append({best: lemmas[best]} | lemmas)
        if self.pointer and unpointed_places:
            plain = [
                (next(iter(guesses[n])), queries[n][1], queries[n][0]) for n in unpointed_places
            ]
            pointed = self.pointer.point(plain)
            for n, (lemma, _, _), (spelt, sure) in zip(
                unpointed_places, plain, pointed, strict=True
            ):
                share = guesses[n].pop(lemma) * sure
                guesses[n] = {spelt: share} | guesses[n]
        return guesses

    def state(self) -> State:
        return {
            "templates": self.templates.written,
            "ranker": self.ranker.state(),
            "pointer": self.pointer and self.pointer.state(),
        }

    @classmethod
    def restore(cls, state: State, examples: Sequence[Lemmatised], spelling: Spelling) -> Self:
        pointer = Pointer.restore(state["pointer"]) if state["pointer"] else None
        templates, ranker = Templates.restore(state, "templates"), Ranker.restore(state["ranker"])
        return cls(spelling, Rewrites(examples, spelling), templates, ranker, pointer)


def _pointer(examples: Sequence[Lemmatised], seed: int) -> Pointer | None:
    """One is needed where lemmas usually have vowel points that their forms lack."""
    adding = sum(unpointed(e.lemma) != e.lemma and unpointed(e.form) == e.form for e in examples)
    if adding * 4 <= len(examples):
        return None
    words = {(e.lemma, e.upos): e for e in examples if unpointed(e.lemma).isalpha()}.values()
    plain = [(unpointed(each.lemma), each.upos, each.form) for each in words]
    return Pointer.fit(plain, [each.lemma for each in words], seed) if plain else None


def _groups(
    queries: Sequence[Query],
    found: list[list[Candidate]],
    advice: Sequence[Lemmas],
    spelling: Spelling,
    templates: Templates,
) -> _Groups:
    advised = []
    for own, lemmas in zip(found, advice, strict=True):
        lemma, share = next(iter(lemmas.items()), ("", 0))
        if lemma and all(each[0] != lemma for each in own):
            own.append(whole(lemma, _ADVISED))
        own.append(_OTHER)
        level = 1 + (share > 0.6) + (share > 0.9)
        advised += [level * (each[0] == lemma) for each in own] if lemma else [0] * len(own)
    candidates = [each for own in found for each in own]
    sizes = np.array([len(own) for own in found], np.int64)
    query = np.repeat(np.arange(len(queries)), sizes)
    spelt = [each[0] for each in candidates]
    start, end, starts_seen, ends_seen, writing, known, exact, related = (
        np.fromiter(map(itemgetter(n), candidates), np.int64, len(spelt)) for n in range(1, 9)
    )
    words = [spelling.fold(bare(form)) for form, _, _ in queries]
    features = [feats.split("|") for _, _, feats in queries]
    of_queries = {
        "upos": hashed(upos for _, upos, _ in queries),
        "feats": hashed(feats for _, _, feats in queries),
        "shape": hashed(shape(form) for form, _, _ in queries),
        **{
            f"feature#{n}": hashed(own[n] if n < len(own) else "" for own in features)
            for n in range(_FEATURES)
        },
        **_letter_attributes("", words),
    }
    # Folded as one text, which is much quicker. No lemma holds a line break.
    of_lemmas = _letter_attributes(
        "lemma_", spelling.fold(bare("\n".join(spelt))).split("\n")[: len(spelt)]
    )
    same, rewritten = of_lemmas["lemma_word"] == of_queries["word"][query], start > 0
    attributes = {
        **{name: values[query] for name, values in of_queries.items()},
        **of_lemmas,
        "start": start,
        "end": end,
        "starts_seen": (np.digitize(starts_seen, _SEEN) + 1) * rewritten,
        "ends_seen": (np.digitize(ends_seen, _SEEN) + 1) * rewritten,
        "writing": (writing + 1) * rewritten,
        "known": (known + 1) * rewritten,
        "exact": (exact + 1) * rewritten,
        "related": related,
        "same": (same + 1) * (related != _OTHER[-1]),
        "advised": np.array(advised, np.int64),
    }
    prior = _PRIOR_FORM * (same * (1 + (writing & AS_FORM > 0)) + (related == 2))
    prior += _PRIOR_ADVISED * (attributes["advised"] > 0)
    keys = templates.keys(attributes.__getitem__, len(candidates))
    return _Groups(
        spelt,
        exact + related > 0,
        np.concatenate([[0], np.cumsum(sizes)]),
        keys,
        prior.astype(np.float32),
    )


def _letter_attributes(kind: str, words: list[str]) -> dict[str, Array]:
    codes = letters(words)
    starts, ends = prefixes(codes[:, :4]), prefixes(letters([w[:-5:-1] for w in words])[:, :4])
    return {
        f"{kind}word": spell(codes),
        f"{kind}length": np.minimum(np.count_nonzero(codes, axis=1), 8),
        **{f"{kind}prefix{n + 1}": starts[:, n] for n in range(4)},
        **{f"{kind}suffix{n + 1}": ends[:, n] for n in range(4)},
    }
