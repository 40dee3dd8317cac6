"""A borrowed treebank may cite words by another form than the user does, such as a verb's stem."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from os.path import commonprefix

from workbench.models.tagger.lemmas.guesser import Lemmas, Query
from workbench.models.tagger.lemmas.rewrites import Lemmatised

#: For a UPOS, this is the ending of the borrowed lemmas, and the one that hers have in its place.
Endings = dict[str, tuple[str, str]]

#: A change of ending must show in so many different lemmas.
_LEAST_LEMMAS = 3


def changed_endings(examples: Sequence[Lemmatised], advice: Sequence[Lemmas]) -> Endings:
    """Find the tags whose advised lemmas are mostly right only with another ending."""
    compared = {
        (example.upos, next(iter(lemmas)), example.lemma)
        for example, lemmas in zip(examples, advice, strict=True)
        if lemmas
    }
    changes: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for upos, theirs, own in sorted(compared):
        if stem := len(commonprefix([theirs, own])):  # noqa: RUF071
            changes[upos][theirs[stem:], own[stem:]] += 1
    endings = {}
    for upos, counts in changes.items():
        ((change, count),) = counts.most_common(1)
        if count >= _LEAST_LEMMAS and count > 2 * counts["", ""]:
            endings[upos] = change
    return endings


def with_own_endings(
    advice: Sequence[Lemmas], queries: Sequence[Query], endings: Endings
) -> list[Lemmas]:
    changed = []
    for lemmas, (_, upos, _) in zip(advice, queries, strict=True):
        theirs, own = endings.get(upos, ("", ""))
        changed.append(
            {
                lemma.removesuffix(theirs) + own if lemma.endswith(theirs) else lemma: share
                for lemma, share in lemmas.items()
            }
        )
    return changed
