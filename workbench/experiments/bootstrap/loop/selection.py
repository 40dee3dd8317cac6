"""Which pool sentences, and which of their words, come next."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from workbench.annotation.passes.doubts import doubtful_in
from workbench.learning.evaluation import confidence
from workbench.project.stored.runs import Asked, Trees
from workbench.treebank.doubt import rated_cells
from workbench.treebank.layers import Layer
from workbench.treebank.sentence import ARC, Sentence, Word
from workbench.treebank.text.tokens import token_class

#: A sentence repeats another if that one holds this share of its runs of three words.
_SAME = 0.8


def same_arc(one: Word, other: Word) -> bool:
    return one.head == other.head and one.deprel == other.deprel


def distinct(pool: Mapping[int, Sequence[str]], known: Iterable[Sequence[str]] = ()) -> list[int]:
    """Return the ids of the sentences that nearly repeat neither a `known` nor an earlier one."""
    owners: dict[str, int] = {}

    def is_new(place: int, sentence: Sequence[str]) -> bool:
        forms = [form.casefold() for form in sentence]
        content = [form for form in forms if _is_content(form)] or forms
        runs = {"\t".join(content[i : i + 3]) for i in range(max(1, len(content) - 2))}
        shared = Counter(owners[run] for run in runs if run in owners)
        if max(shared.values(), default=0) >= _SAME * len(runs):
            return False
        owners.update(dict.fromkeys(runs, place))
        return True

    for place, sentence in enumerate(known, 1):
        is_new(-place, sentence)
    return [entry for entry, sentence in pool.items() if is_new(entry, sentence)]


def choose(
    selection: str, count: int, parses: Sequence[Trees], vocabulary: Collection[str]
) -> list[int]:
    """Choose `count` sentences by a kind of selection. The parses come in random order."""
    own = parses[0]
    if selection == "diversity":
        return _most_new_words(own, count, vocabulary)
    merit = dict.fromkeys(own, 0.0)
    if selection in ("confidence", "doubt"):
        merit = {entry: confidence(tree) for entry, tree in own.items()}
    elif selection in ("agreement", "disagreement"):
        merit = {
            entry: fmean(map(same_arc, tree.words, parses[1][entry].words))
            for entry, tree in own.items()
        }
    sign = 1 if selection in ("doubt", "disagreement") else -1
    return sorted(own, key=lambda entry: sign * merit[entry])[:count]


def _most_new_words(trees: Trees, count: int, vocabulary: Collection[str]) -> list[int]:
    """Choose, one by one, the sentence with the largest share of words not yet seen.

    That share only ever falls, so it is worked out again only when a sentence reaches the top of
    the heap.
    """
    seen = {form.casefold() for form in vocabulary}
    words = {
        entry: {form.casefold() for form in tree.forms if _is_content(form)}
        for entry, tree in trees.items()
    }

    def cost(entry: int) -> float:
        return -len(words[entry] - seen) / len(trees[entry].words)

    queue = sorted((cost(entry), place, entry) for place, entry in enumerate(trees))
    chosen: list[int] = []
    while queue and len(chosen) < count:
        stale, place, entry = heapq.heappop(queue)
        if cost(entry) > stale:
            heapq.heappush(queue, (cost(entry), place, entry))
        else:
            chosen.append(entry)
            seen |= words[entry]
    return chosen


class _Lot(NamedTuple):
    """The arcs of these words are asked for together, or not at all."""

    entry: int
    arcs: list[int]
    #: This counts the words that it adds to those to be checked, in any layer.
    words: int
    #: This is the doubt that it removes, for each of those words.
    worth: float


def doubtful_words(parsed: Trees, pool: Trees, count: int) -> Asked:
    """Choose the arcs to ask for, among those that `pool` lacks, so that `count` words are checked.

    Before any arc, the Editor asks about a sentence's doubtful words and tags. So they count too.
    """
    lots = [lot for entry, tree in parsed.items() for lot in _lots(entry, tree, pool[entry])]
    asked: Asked = {}
    for lot in sorted(lots, key=lambda lot: -lot.worth):
        if count <= 0:
            break
        asked.setdefault(lot.entry, []).extend(lot.arcs)
        count -= lot.words
    return {entry: sorted(asked[entry]) for entry in sorted(asked)}


def _lots(entry: int, tree: Sentence, given: Sentence) -> list[_Lot]:
    """Divide a sentence's open arcs into lots, each worth no more than the one before.

    The first pays for the doubtful words and tags. It takes as many of the least sure arcs as make
    it worth most, and each further arc is a lot of its own.
    """
    doubts = {
        number: 1 - (word.confidence or 0.0)
        for number, (word, known) in enumerate(zip(tree.words, given.words, strict=True), 1)
        if known.head is None
    }
    arcs = sorted(doubts, key=lambda number: -doubts[number])
    if not arcs:
        return []
    earlier = {*doubtful_in(tree, Layer.WORDS), *doubtful_in(tree, Layer.TAGS)}
    doubt = sum(_doubt_below_the_arc(tree.words[number - 1]) for number in earlier)
    openings = []
    for size in range(1, len(arcs) + 1 if earlier else 2):
        doubt += doubts[arcs[size - 1]]
        words = len(earlier.union(arcs[:size]))
        openings.append(_Lot(entry, arcs[:size], words, doubt / words))
    first = max(openings, key=lambda lot: lot.worth)
    return [first] + [
        _Lot(entry, [number], int(number not in earlier), min(doubts[number], first.worth))
        for number in arcs[len(first.arcs) :]
    ]


def _doubt_below_the_arc(word: Word) -> float:
    return 1 - min((sure for cell, sure in rated_cells(word).items() if cell not in ARC), default=1)


def _is_content(form: str) -> bool:
    """Whether a token is part of the wording, unlike RT, a mention, a link or a mere sign."""
    if form.casefold() == "rt" or token_class(form) in ("link", "mention"):
        return False
    return any(map(str.isalnum, form))
