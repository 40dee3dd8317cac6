"""What a pattern can ask of a value, a node, several nodes or a sentence."""

import functools
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import regex

from workbench.errors import WorkbenchError
from workbench.progress import Progress
from workbench.treebank.search.table import ColumnTable
from workbench.treebank.sentence import ROOT
from workbench.treebank.tree import non_projective, tree_fault

ValueTest = Callable[[str], bool]
#: Gives the rows of a table that pass.
NodeTest = Callable[[ColumnTable, Progress], set[int]]
SentenceTest = Callable[[ColumnTable, int], bool]

MAX_REPEATS = 10_000
_SECONDS_PER_VALUE = 1.0
_SECONDS_HOLDING_THE_GIL = 0.02
_ESCAPE = regex.compile(r"\\.", regex.DOTALL)
_COUNT = regex.compile(r"\{([0-9]+)")
_UNUSUAL_GROUP = regex.compile(r"\(\?(?![:=!]|<[=!]|i[:)])")
_GREW_OPERATOR = regex.compile(r"\\.|[|()]", regex.DOTALL)


class Reach(Enum):
    """How the second node of a link is found from the first without trying every word."""

    DEPENDENT = auto()
    NEXT = auto()


@dataclass(frozen=True)
class Constraint:
    """A condition on several nodes. `holds(table)` takes their rows, in the order of `names`."""

    names: tuple[str, ...]
    holds: Callable[[ColumnTable], Callable[..., bool]]
    reach: Reach | None = None


def one_of(values: Collection[str], expressions: Sequence[ValueTest]) -> ValueTest:
    return lambda value: bool(value) and (value in values or any(e(value) for e in expressions))


def other_than(test: ValueTest) -> ValueTest:
    """Grew's `<>`: the field must be there."""
    return lambda value: bool(value) and not test(value)


def missing(value: str) -> bool:
    return not value


def expression(source: str, ignore_case: bool = False) -> ValueTest:
    """Whether a whole value matches a regular expression. Raises ValueError for a bad one."""
    if r"\|" in _ESCAPE.findall(source):
        # Grew's own dialect, where \| \( \) are the operators and | ( ) are plain.
        swapped = {r"\|": "|", r"\(": "(", r"\)": ")", "|": r"\|", "(": r"\(", ")": r"\)"}
        source = _GREW_OPERATOR.sub(lambda found: swapped.get(found[0], found[0]), source)
    # Compiling cannot be interrupted, and it writes every counted repeat out in full.
    if math.prod(int(count) or 1 for count in _COUNT.findall(source)) > MAX_REPEATS:
        raise ValueError(f"its counts multiply to more than the limit of {MAX_REPEATS:,}")
    if _UNUSUAL_GROUP.search(_ESCAPE.sub("_", source)):
        raise ValueError("a group may start with (?: (?= (?! (?<= (?<! or (?i) only")
    try:
        compiled = regex.compile(source, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, OverflowError, RecursionError) as error:
        raise ValueError(str(error)) from None

    @functools.lru_cache(200_000)
    def matches(value: str) -> bool:
        # Giving up the GIL for every value would make a search crawl beside another job.
        for concurrent, seconds in ((False, _SECONDS_HOLDING_THE_GIL), (True, _SECONDS_PER_VALUE)):
            try:
                return bool(compiled.fullmatch(value, concurrent=concurrent, timeout=seconds))
            except TimeoutError:
                continue
        raise WorkbenchError(
            f"The regular expression {source!r} takes too long on {value[:40]!r}. Simplify it."
        )

    return matches


def label_part(place: int, test: ValueTest) -> ValueTest:
    """Test the main relation (1) or its subtype (2)."""
    return lambda label: test(label.partition(":")[0 if place == 1 else 2])


def all_of(tests: Sequence[ValueTest]) -> ValueTest:
    return lambda value: all(test(value) for test in tests)


def field_is(field: str, test: ValueTest) -> NodeTest:
    def rows(table: ColumnTable, progress: Progress) -> set[int]:
        def accepts(value: str) -> bool:
            progress.check()
            return test(value)

        return table.rows_where(field, accepts)

    return rows


def passing(tests: Iterable[NodeTest], table: ColumnTable, progress: Progress) -> set[int] | None:
    """The rows that pass every test; None, for all rows, if there is no test."""
    rows: set[int] | None = None
    for test in tests:
        rows = test(table, progress) if rows is None else rows and rows & test(table, progress)
    return rows


def any_structure(structures: Sequence[Sequence[NodeTest]]) -> NodeTest:
    """`[…] | […]`"""

    def rows(table: ColumnTable, progress: Progress) -> set[int]:
        found = [passing(tests, table, progress) for tests in structures]
        return set().union(*(range(table.size) if each is None else each for each in found))

    return rows


def has_head(label: ValueTest) -> NodeTest:
    def rows(table: ColumnTable, progress: Progress) -> set[int]:
        return {row for row in field_is("deprel", label)(table, progress) if table.heads[row] >= 0}

    return rows


def has_dependent(label: ValueTest) -> NodeTest:
    return lambda table, progress: {table.heads[row] for row in has_head(label)(table, progress)}


def edge(head: str, dependent: str) -> Constraint:
    return Constraint((head, dependent), lambda t: lambda a, b: t.heads[b] == a, Reach.DEPENDENT)


def just_before(first: str, second: str) -> Constraint:
    return Constraint((first, second), lambda _: lambda a, b: a + 1 == b, Reach.NEXT)


def before(first: str, second: str) -> Constraint:
    return Constraint((first, second), lambda _: int.__lt__)


def dominates(above: str, below: str) -> Constraint:
    def holds(table: ColumnTable) -> Callable[[int, int], bool]:
        heads = table.heads

        def is_above(ancestor: int, row: int) -> bool:
            # Bounded, because a broken tree may hold a cycle.
            seen = set()
            while (row := heads[row]) >= 0 and row != ancestor and row not in seen:
                seen.add(row)
            return row == ancestor

        return is_above

    return Constraint((above, below), holds)


def same_value(left: tuple[str, str], right: tuple[str, str], equal: bool) -> Constraint:
    """`A.f = B.g` or `A.f <> B.g`. Either way both fields must be there."""

    def holds(table: ColumnTable) -> Callable[[int, int], bool]:
        def compare(a: int, b: int) -> bool:
            first, second = table.value(left[1], a), table.value(right[1], b)
            return bool(first and second) and (first == second) == equal

        return compare

    return Constraint((left[0], right[0]), holds)


def distance(first: str, second: str, test: Callable[[int], bool]) -> Constraint:
    return Constraint((first, second), lambda _: lambda a, b: test(b - a))


def crossing(one: tuple[str, str], other: tuple[str, str]) -> Constraint:
    def cross(a: int, b: int, c: int, d: int) -> bool:
        (a, b), (c, d) = sorted([sorted((a, b)), sorted((c, d))])
        return a < c < b < d

    return Constraint((*one, *other), lambda _: cross)


def comment_is(key: str, test: ValueTest) -> SentenceTest:
    return lambda table, sentence: test(table.comment(sentence, key))


def _is_cyclic(heads: Sequence[int | None]) -> bool:
    return tree_fault([head or None for head in heads]) is not None


#: What `is_…` and `is_not_…` can ask. As in Grew, several words may hang from the anchor.
SHAPES: dict[str, Callable[[Sequence[int | None]], bool]] = {
    "cyclic": _is_cyclic,
    "forest": lambda heads: not _is_cyclic(heads),
    "tree": lambda heads: None not in heads and ROOT in heads and not _is_cyclic(heads),
    "projective": lambda heads: not _is_cyclic(heads) and not non_projective(heads),
}


def shape_is(shape: str, wanted: bool) -> SentenceTest:
    return lambda table, sentence: SHAPES[shape](table.sentence_heads(sentence)) == wanted
