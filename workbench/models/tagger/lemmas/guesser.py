"""The lemma of an unseen form: a ranker chooses among its rewritings.

The method follows Lemming (Müller, Cotterell, Fraser and Schütze 2015).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress, pairwise
from typing import NamedTuple, Self

import numpy as np

from workbench.models.arrays import Array, State
from workbench.models.spelling import Spelling, shape, unpointed
from workbench.models.tagger.keys import (
    Templates,
    hashed,
    letters,
    numbered,
    prefixes,
    spell,
    starts_of,
)
from workbench.models.tagger.lemmas.points import Pointer, Unpointed
from workbench.models.tagger.lemmas.ranker import Ranker
from workbench.models.tagger.lemmas.rewrites import (
    ADVISED,
    AS_FORM,
    FROM_SAME_UPOS,
    NONE_OF_THESE,
    LemmaCandidate,
    Lemmatised,
    Rewrites,
    bare,
    of_each,
)
from workbench.treebank.knowledge.writing import Capitals, Source, Topic, Writing, WritingSetting

#: A query is a form, its UPOS and its FEATS.
Query = tuple[str, str, str]
#: These are a word's possible lemmas with their probabilities, the likeliest first.
Lemmas = dict[str, float]

_MAX_EXAMPLES = 12_000
#: The ranker sees so many of a word's features one by one.
_FEATURES = 6
#: These counts divide rewrites into levels, from never seen to very common.
_SEEN_LEVELS = [1, 2, 3, 6, 20]
#: These probabilities divide a borrowed tagger's advice into three levels.
_ADVICE_LEVELS = [0.6, 0.9]
#: Every query ends with this candidate, which wins in training where no other is right. Without
#: it, a word's only candidate would always seem certain.
_OTHER = LemmaCandidate("", source=NONE_OF_THESE)
#: These scores favour the form itself, and a borrowed tagger's lemma, before any example.
_PRIOR_FORM, _PRIOR_ADVISED = 1.0, 3.0
#: The attributes that these join are made by `_encoded`.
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


class _EncodedCandidates(NamedTuple):
    """The candidates of some queries, laid end to end for the ranker."""

    lemmas: Sequence[str]
    #: [query + 1] Query n has the candidates `starts[n]` to `starts[n + 1]`.
    starts: Array
    #: [candidate] This is true for a lemma that was seen or advised in just this spelling.
    attested: Array
    #: [candidate, template]
    keys: Array
    #: [candidate] The ranker's weights add to these scores.
    prior: Array


@dataclass(frozen=True, kw_only=True)
class Guesser:
    spelling: Spelling
    rewrites: Rewrites
    templates: Templates
    ranker: Ranker
    #: This adds vowel points, if the treebank's lemmas have them and its forms do not.
    pointer: Pointer | None
    #: The rewrites were found with this relation of capitals to small letters. It is None in
    #: models that were made before there was a choice, which used Python's.
    case: Capitals | None

    @classmethod
    def fit(
        cls,
        examples: Sequence[Lemmatised],
        spelling: Spelling,
        *,
        case: Capitals,
        advice: Sequence[Lemmas] | None,
        seed: int,
    ) -> Self:
        """`advice` has what a borrowed tagger says of each example, if there is such a tagger."""
        writing = _with_case(case)
        rewrites, templates = Rewrites(examples, spelling, writing.lower), Templates(_TEMPLATES)
        # One example is enough of those that differ only in their FEATS.
        different = {(each.form, each.upos, each.lemma): n for n, each in enumerate(examples)}
        order = np.random.default_rng(seed).permutation(list(different.values()))[:_MAX_EXAMPLES]
        examples = [examples[n] for n in order]
        if advice:
            advice = [advice[n] for n in order]
        pointer = _pointer(examples, seed)
        found = rewrites.candidates(
            [each.form for each in examples],
            [each.upos for each in examples],
            writing,
            held_out=[each.lemma for each in examples],
        )
        queries = [(each.form, each.upos, each.feats) for each in examples]
        encoded = _encoded(queries, found, advice, spelling, writing, templates)
        right = []
        for example, (first, end) in zip(examples, pairwise(encoded.starts), strict=True):
            lemmas, wanted = encoded.lemmas[first:end], example.lemma
            if pointer and wanted not in lemmas:
                wanted = unpointed(wanted)
            if wanted not in lemmas:
                wanted = _OTHER.lemma
            right += [lemma == wanted for lemma in lemmas]
        ranker = Ranker.fit(
            encoded.keys,
            starts=encoded.starts,
            prior=encoded.prior,
            right=np.array(right, np.float32),
            seed=seed,
        )
        return cls(
            spelling=spelling,
            rewrites=rewrites,
            templates=templates,
            ranker=ranker,
            pointer=pointer,
            case=case,
        )

    def guess(
        self, queries: Sequence[Query], advice: Sequence[Lemmas] | None, writing: Writing
    ) -> list[Lemmas]:
        """Return the possible lemmas for each query. `advice` is as in `fit`."""
        found = self.rewrites.candidates(
            [form for form, _, _ in queries], [upos for _, upos, _ in queries], writing
        )
        encoded = _encoded(queries, found, advice, self.spelling, writing, self.templates)
        shares = self.ranker.probabilities(
            encoded.keys, starts=encoded.starts, prior=encoded.prior
        ).tolist()
        guesses: list[Lemmas] = []
        for first, end in pairwise(encoded.starts.tolist()):
            # Several candidates may give one lemma. The last candidate is `_OTHER`, which has none.
            lemmas: Lemmas = {}
            for place in range(first, end - 1):
                lemma = encoded.lemmas[place]
                lemmas[lemma] = lemmas.get(lemma, 0) + shares[place]
            if len(lemmas) > 1:
                best = max(lemmas, key=lemmas.__getitem__)
                lemmas = {best: lemmas[best]} | lemmas
            guesses.append(lemmas)
        if self.pointer:
            _add_points(self.pointer, queries, guesses, encoded)
        return guesses

    def state(self) -> State:
        return {
            "templates": self.templates.written,
            "ranker": self.ranker.state(),
            "pointer": self.pointer and self.pointer.state(),
            "case": self.case,
        }

    @classmethod
    def restore(cls, state: State, examples: Sequence[Lemmatised], spelling: Spelling) -> Self:
        """The rewrites are not stored, but found again in the examples."""
        case = Capitals(state["case"]) if state.get("case") else None
        lower = _with_case(case).lower if case else str.lower
        return cls(
            spelling=spelling,
            rewrites=Rewrites(examples, spelling, lower),
            templates=Templates.restore(state, "templates"),
            ranker=Ranker.restore(state["ranker"]),
            pointer=Pointer.restore(state["pointer"]) if state["pointer"] else None,
            case=case,
        )


def _with_case(case: Capitals) -> Writing:
    return Writing([WritingSetting(Topic.CASE, "", case, Source.TREES)])


def _pointer(examples: Sequence[Lemmatised], seed: int) -> Pointer | None:
    """Learn to add vowel points, if over a quarter of the lemmas have them and their forms not."""
    adding = sum(
        unpointed(each.lemma) != each.lemma and unpointed(each.form) == each.form
        for each in examples
    )
    if adding * 4 <= len(examples):
        return None
    words = {(each.lemma, each.upos): each for each in examples if unpointed(each.lemma).isalpha()}
    if not words:
        return None
    plain = [Unpointed(unpointed(each.lemma), each.upos, each.form) for each in words.values()]
    return Pointer.fit(plain, pointed=[each.lemma for each in words.values()], seed=seed)


def _add_points(
    pointer: Pointer, queries: Sequence[Query], guesses: list[Lemmas], encoded: _EncodedCandidates
) -> None:
    """Give vowel points, in place, to each likeliest lemma that is new and all letters."""
    plain: dict[int, Unpointed] = {}
    for n, ((form, upos, _), lemmas) in enumerate(zip(queries, guesses, strict=True)):
        best = next(iter(lemmas))
        if best.isalpha() and not encoded.attested[encoded.lemmas.index(best, encoded.starts[n])]:
            plain[n] = Unpointed(best, upos, form)
    if not plain:
        return
    for n, (pointed, sure) in zip(plain, pointer.point(list(plain.values())), strict=True):
        share = guesses[n].pop(plain[n].lemma) * sure
        guesses[n] = {pointed: share} | guesses[n]


def _encoded(
    queries: Sequence[Query],
    found: list[list[LemmaCandidate]],
    advice: Sequence[Lemmas] | None,
    spelling: Spelling,
    writing: Writing,
    templates: Templates,
) -> _EncodedCandidates:
    """Complete each query's list in `found` with the advised lemma and `_OTHER`, and encode all."""
    advised = [next(iter(lemmas.items()), ("", 0.0)) for lemmas in advice or ()]
    for own, (lemma, _) in zip(found, advised, strict=False):
        if lemma and all(each.lemma != lemma for each in own):
            own.append(LemmaCandidate(lemma, source=ADVISED))
    for own in found:
        own.append(_OTHER)
    sizes = np.array([len(own) for own in found], np.int64)
    # [candidate] This is the query to which each candidate belongs.
    query = np.repeat(np.arange(len(queries)), sizes)
    candidates = list(chain.from_iterable(found))
    lemmas = [each.lemma for each in candidates]
    numbers = np.fromiter(chain.from_iterable(each[1:] for each in candidates), np.int64)
    fields = LemmaCandidate._fields[1:]
    column = dict(zip(fields, numbers.reshape(-1, len(fields)).T, strict=True))

    advice_level = np.zeros(len(lemmas), np.int64)
    if advised:
        levels = 1 + np.digitize([share for _, share in advised], _ADVICE_LEVELS, right=True)
        wanted = np.array([lemma or None for lemma, _ in advised], object)
        advice_level = levels[query] * (np.array(lemmas, object) == wanted[query])

    of_queries = {
        name: values[query]
        for name, values in _query_attributes(queries, spelling, writing).items()
    }
    is_lemma = column["source"] != NONE_OF_THESE
    of_lemmas = {}
    for name, values in _letter_attributes(
        list(compress(lemmas, is_lemma.tolist())), spelling, writing
    ).items():
        of_lemmas[f"lemma_{name}"] = np.zeros(len(lemmas), np.uint64)
        of_lemmas[f"lemma_{name}"][is_lemma] = values
    same = of_lemmas["lemma_word"] == of_queries["word"]
    # An attribute of 0 leaves a feature out. So 1 is added to the values that count, and those
    # that describe a rewriting are multiplied by whether the candidate is one.
    rewritten = column["start"] > 0
    attributes = {
        **of_queries,
        **of_lemmas,
        "start": column["start"],
        "end": column["end"],
        "starts_seen": (np.digitize(column["starts_seen"], _SEEN_LEVELS) + 1) * rewritten,
        "ends_seen": (np.digitize(column["ends_seen"], _SEEN_LEVELS) + 1) * rewritten,
        "writing": (column["writing"] + 1) * rewritten,
        "known": (column["known"] + 1) * rewritten,
        "exact": (column["exact"] + 1) * rewritten,
        "related": column["source"],
        "same": (same + 1) * is_lemma,
        "advised": advice_level,
    }
    has_forms_capitals = (column["writing"] & AS_FORM) > 0
    likeness = same * (1 + has_forms_capitals) + (column["source"] == FROM_SAME_UPOS)
    prior = _PRIOR_FORM * likeness + _PRIOR_ADVISED * (advice_level > 0)
    return _EncodedCandidates(
        lemmas=lemmas,
        starts=starts_of(sizes),
        attested=column["exact"] + column["source"] > 0,
        keys=templates.keys(attributes.__getitem__, len(lemmas)),
        prior=prior.astype(np.float32),
    )


def _query_attributes(
    queries: Sequence[Query], spelling: Spelling, writing: Writing
) -> dict[str, Array]:
    """Return the attributes [query] of the forms, their UPOS and their FEATS."""
    forms = [form for form, _, _ in queries]
    feats, places = numbered([feats for _, _, feats in queries])
    attributes = {
        "upos": hashed([upos for _, upos, _ in queries]),
        "feats": hashed(feats)[places],
        "shape": hashed(map(shape, forms)),
    }
    features = [each.split("|") for each in feats]
    for n in range(_FEATURES):
        keys = hashed(own[n] if n < len(own) else "" for own in features)
        attributes[f"feature#{n}"] = keys[places]
    return attributes | _letter_attributes(forms, spelling, writing)


def _letter_attributes(texts: list[str], spelling: Spelling, writing: Writing) -> dict[str, Array]:
    """Return the attributes [text] of the letters of some forms or lemmas."""
    words = of_each(spelling.fold, of_each(partial(bare, lower=writing.lower), texts))
    codes = letters(words)
    starts = prefixes(codes[:, :4])
    ends = prefixes(letters([word[::-1] for word in words], width=4))
    attributes = {"word": spell(codes), "length": np.count_nonzero(codes[:, :8], axis=1)}
    for n in range(4):
        attributes[f"prefix{n + 1}"] = starts[:, n]
        attributes[f"suffix{n + 1}"] = ends[:, n]
    return attributes
