"""The sheets of corpus statistics, with a column for each set of sentences."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from workbench.analysis.sheets.sheet import Bars, Sheet
from workbench.figures.tables import Cell, Table
from workbench.progress import Progress
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.project import Project
from workbench.scoring.attachment import percent
from workbench.scoring.groupings import SENTENCE_LENGTHS
from workbench.treebank.sentence import Sentence
from workbench.treebank.statistics import Statistics, count
from workbench.treebank.tree import non_projective

Sets = Mapping[str, Statistics]

_UNVERIFIED = tuple(status for status in Status if status != Status.ACCEPTED)
#: A model's trees are counted apart from those that a person vouches for.
_SETS = {
    "Train": Filter(Split.TRAIN, Status.ACCEPTED),
    "Dev": Filter(Split.DEV, Status.ACCEPTED),
    "Test": Filter(Split.TEST, Status.ACCEPTED),
    "Pool, accepted": Filter(Split.POOL, Status.ACCEPTED),
    "Pool": Filter(Split.POOL, _UNVERIFIED),
    "Unfinished": Filter((Split.TRAIN, Split.DEV, Split.TEST), _UNVERIFIED),
}


@dataclass(frozen=True)
class Query:
    """The sentences behind a count: those of these sets that pass the test."""

    title: str
    sets: Sequence[str]
    test: Callable[[Sentence], bool]


def _sentences(project: Project, name: str, progress: Progress) -> Iterator[Entry]:
    for entry in project.entries(_SETS[name]):
        progress.check()
        yield entry


def count_sets(project: Project, progress: Progress) -> dict[str, Statistics]:
    """Return the statistics of each set that has sentences."""
    found = {}
    for place, name in enumerate(_SETS):
        progress.step(place / len(_SETS), "Counting")
        found[name] = count(entry.sentence for entry in _sentences(project, name, progress))
    return {name: each for name, each in found.items() if each.sentences}


def matching_ids(project: Project, query: Query, progress: Progress) -> list[int]:
    entries = (entry for name in query.sets for entry in _sentences(project, name, progress))
    return [entry.id for entry in entries if query.test(entry.sentence)]


def _crosses(sentence: Sentence) -> bool:
    return sentence.is_tree and bool(non_projective(sentence.heads))


def _any(sentence: Sentence) -> bool:
    return True


#: Each row of the table of sizes has its value, and a test for the sentences behind it.
_SIZES: dict[str, tuple[Callable[[Statistics], Cell], Callable[[Sentence], bool]]] = {
    "Sentences": (lambda s: s.sentences, _any),
    "Complete trees": (lambda s: s.trees, lambda sentence: sentence.is_tree),
    "Tokens": (lambda s: s.tokens, _any),
    "Words": (lambda s: s.words, _any),
    "Words per sentence": (lambda s: s.words / s.sentences if s.sentences else None, _any),
    "Longest sentence": (lambda s: max(s.lengths, default=None), _any),
    "Different forms": (lambda s: len(s.forms), _any),
    "Different lemmas": (lambda s: len(s.lemmas), _any),
    "Different UPOS tags": (lambda s: len(s.tags), _any),
    "Different relations": (lambda s: len(s.relations), _any),
    "Non-projective trees": (lambda s: s.non_projective_trees, _crosses),
    "Non-projective trees, %": (lambda s: percent(s.non_projective_trees, s.trees), _crosses),
    "Non-projective arcs": (lambda s: s.non_projective_arcs, _crosses),
    "Non-projective arcs, %": (lambda s: percent(s.non_projective_arcs, s.tree_words), _crosses),
}


def _sets_of(sets: Sets, column: int) -> list[str]:
    """Return the set that a column counts. The first and last columns stand for all sets."""
    return [list(sets)[column - 1]] if 1 <= column <= len(sets) else list(sets)


def _sizes(sets: Sets) -> Sheet[Query]:
    columns = [*sets.values(), sum(sets.values(), Statistics())]
    rows: list[list[Cell]] = [[name, *map(value, columns)] for name, (value, _) in _SIZES.items()]

    def select(row: int, column: int) -> Query:
        name = list(_SIZES)[row]
        return Query(name, _sets_of(sets, column), _SIZES[name][1])

    note = "An arc is non-projective if it passes over a word that is not below its head."
    return Sheet(
        title="Sizes",
        note=note,
        table=Table(["Measure", *sets, "All"], rows),
        chart=None,
        select=select,
    )


def _counts(
    sets: Sets,
    title: str,
    counter: Callable[[Statistics], Counter[str]],
    values: Callable[[Sentence], Sequence[str]],
    unit: str = "Words",
    order: Sequence[str] = (),
) -> Sheet[Query]:
    counters = [counter(each) for each in sets.values()]
    total: Counter[str] = sum(counters, Counter())
    everything = sum(s.words if unit == "Words" else s.sentences for s in sets.values())
    names = order or [name for name, _ in total.most_common()]
    rows: list[list[Cell]] = [
        [name, *(each[name] for each in counters), total[name], percent(total[name], everything)]
        for name in names
    ]
    table = Table([title, *sets, "All", "%"], rows)

    def select(row: int, column: int) -> Query:
        name = names[row]
        return Query(f"{title}: {name}", _sets_of(sets, column), lambda s: name in values(s))

    chart = Bars(table, names, [len(sets) + 1], unit, rates=False) if total else None
    note = f"{unit} in each set, and their share of all {unit.lower()}."
    return Sheet(title, note if total else "No word has one yet.", table, chart, select)


def _lengths(statistics: Statistics) -> Counter[str]:
    found: Counter[str] = Counter()
    for length, sentences in statistics.lengths.items():
        found[SENTENCE_LENGTHS.of[length]] += sentences
    return found


def corpus_sheets(sets: Sets) -> dict[str, Sheet[Query]]:
    return {
        "sizes": _sizes(sets),
        "upos": _counts(sets, "UPOS", lambda s: s.tags, lambda s: [w.upos for w in s.words]),
        "deprel": _counts(
            sets, "Relation", lambda s: s.relations, lambda s: [w.deprel for w in s.words]
        ),
        "feature": _counts(
            sets,
            "Feature",
            lambda s: s.features,
            lambda s: [item for word in s.words for item in word.feats.split("|")],
        ),
        "sentence-length": _counts(
            sets,
            "Sentence length",
            counter=_lengths,
            values=lambda s: [SENTENCE_LENGTHS.of[len(s.words)]],
            unit="Sentences",
            order=SENTENCE_LENGTHS.names,
        ),
    }
