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
    #: These are the words that recur.
    words: str
    #: This says what varies: "UPOS", "relation" or "head".
    what: str
    own: str
    usual: str
    own_times: int
    times: int


def _annotations(sentence: Sentence) -> Iterator[tuple[int, _Context, str]]:
    """Yield a word's ID, a context, and an annotation that should be the same in that context."""
    forms = ["", *(form.casefold() for form in sentence.forms), ""]
    for n, word in enumerate(sentence.words, 1):
        around = forms[n - 1 : n + 2]
        if word.upos != EMPTY:
            yield n, ("UPOS", "", *around), word.upos
        if word.head is None or word.deprel == EMPTY:
            continue
        if word.head:
            first, last = sorted((n, word.head))
            if last - first > 1:
                pair = [forms[first], "…", forms[last]]
            else:
                pair = [forms[first], forms[last]]
            yield n, ("relation", str(n == first), *pair), word.deprel
        near = word.head and abs(word.head - n) == 1
        yield n, ("head", "", *around), f"“{forms[word.head]}”" if near else "elsewhere"


def variations(trees: Sequence[Sentence]) -> Iterator[Variation]:
    """Yield the words whose annotation is not the single commonest in their context."""
    seen = Counter(hash(context) for tree in trees for _, context, _ in _annotations(tree))
    places: defaultdict[_Context, list[tuple[int, int, str]]] = defaultdict(list)
    for number, tree in enumerate(trees):
        for word, context, value in _annotations(tree):
            if seen[hash(context)] > 1:
                places[context].append((number, word, value))
    for (what, _, *words), found in places.items():
        counts = Counter(value for _, _, value in found)
        if len(counts) == 1:
            continue
        commonest, second = counts.most_common(2)
        for number, word, own in found:
            usual, times = second if commonest[0] == own else commonest
            if times >= counts[own]:
                text = " ".join(words).strip()
                yield Variation(
                    number=number,
                    word=word,
                    words=text,
                    what=what,
                    own=own,
                    usual=usual,
                    own_times=counts[own],
                    times=times,
                )
