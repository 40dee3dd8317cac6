"""The same words annotated in different ways (Dickinson and Meurers 2003; Boyd et al. 2008)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from workbench.treebank.sentence import EMPTY, Sentence

_Context = tuple[str, ...]


@dataclass(frozen=True)
class Variation:
    """A word annotated as `own`, which `times` words in the same context have as `usual`."""

    number: int
    word: int
    #: The words that recur, and what varies: "UPOS", "relation" or "head".
    words: str
    what: str
    own: str
    usual: str
    own_times: int
    times: int


def _annotations(sentence: Sentence) -> Iterator[tuple[int, _Context, str]]:
    """Each word's annotations, each with the context in which it ought to be the same."""
    forms = ["", *(form.casefold() for form in sentence.forms), ""]
    for n, word in enumerate(sentence.words, 1):
        around = forms[n - 1 : n + 2]
        if word.upos != EMPTY:
            yield n, ("UPOS", "", *around), word.upos
        if word.head is None or word.deprel == EMPTY:
            continue
        if word.head:
            first, last = sorted((n, word.head))
            pair = (forms[first], *["…"] * (last - first > 1), forms[last])
            yield n, ("relation", str(n == first), *pair), word.deprel
        near = word.head and abs(word.head - n) == 1
        yield n, ("head", "", *around), f"“{forms[word.head]}”" if near else "elsewhere"


def variations(trees: Sequence[Sentence]) -> Iterator[Variation]:
    """The words whose annotation is not the single commonest in their context."""
    seen = Counter(hash(context) for tree in trees for _, context, _ in _annotations(tree))
    places: defaultdict[_Context, list[tuple[int, int, str]]] = defaultdict(list)
    for number, tree in enumerate(trees):
        for word, context, value in _annotations(tree):
            if seen[hash(context)] > 1:
                places[context].append((number, word, value))
    for (what, _, *words), found in places.items():
        counts = Counter(value for _, _, value in found)
        ranked = counts.most_common(2)
        for number, word, own in found if len(counts) > 1 else ():
            usual, times = ranked[ranked[0][0] == own]
            if times >= counts[own]:
                text = " ".join(words).strip()
                yield Variation(number, word, text, what, own, usual, counts[own], times)
