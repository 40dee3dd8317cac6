"""Which pool sentences, and which of their words, come next."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean

from workbench.learning.evaluation import confidence
from workbench.project.stored.runs import Asked, Trees
from workbench.treebank.sentence import Word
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


def doubtful_words(parsed: Trees, pool: Trees, count: int) -> Asked:
    """Return the `count` least sure words, of those to which `pool` gives no head yet."""
    words = [
        (entry, number)
        for entry in parsed
        for number, word in enumerate(pool[entry].words, 1)
        if word.head is None
    ]
    words.sort(key=lambda place: parsed[place[0]].words[place[1] - 1].confidence or 0.0)
    asked: Asked = {}
    for entry, number in sorted(words[:count]):
        asked.setdefault(entry, []).append(number)
    return asked


def _is_content(form: str) -> bool:
    """Whether a token is part of the wording, unlike RT, a mention, a link or a mere sign."""
    if form.casefold() == "rt" or token_class(form) in ("link", "mention"):
        return False
    return any(map(str.isalnum, form))
