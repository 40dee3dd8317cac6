"""What each accepted tree cost the linguist, the trend, and when the pool will be done."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple, Self

from workbench.figures.tables import Table
from workbench.learning.unchecked import too_many_unchanged
from workbench.project.entry import UNFINISHED, Split
from workbench.project.project import Project
from workbench.project.reviews import TreeReview, reviews
from workbench.project.sittings import Labour, labour_by_sentence
from workbench.wording import counted, roughly

#: A figure is taken over this many of the latest trees, and compared with as many of the first.
RECENT = 20
#: A forecast needs this many trees, and a trend this many at each end.
FEWEST = 10
#: A date is forecast from the trees of this many days, if they came on enough different days.
_CALENDAR_DAYS, _FEWEST_DAYS = 28, 3
_LONGEST_FORECAST_DAYS = 3650
#: Nobody checks a tree in less time than this for each of its words.
_READING_SECONDS = 0.5
_POOL = """SELECT json_group_array(json_array(id, words)) FROM corpus
    WHERE split = ? AND status IN (?, ?, ?)"""


@dataclass(frozen=True)
class TreeCost:
    id: int
    accepted: datetime
    review: TreeReview
    #: This is None if the work on the tree was not measured, as in an older project.
    labour: Labour | None
    #: This is set if the tree was accepted unchanged, and nothing shows that it was read.
    is_unread: bool = False

    @property
    def words(self) -> int:
        return self.review.words

    @property
    def changed(self) -> int | None:
        """Return the words changed in any column, or None if nothing was proposed."""
        return self.review.changed if self.review.proposed else None

    def as_json(self) -> dict[str, Any]:
        labour = self.labour
        return {
            "sentence": self.id,
            "accepted": self.accepted.isoformat(timespec="seconds"),
            "words": self.words,
            "changed": self.changed,
            "keys": round(labour.keys) if labour else None,
            "clicks": round(labour.clicks) if labour else None,
            "minutes": round(labour.seconds / 60, 2) if labour else None,
            "counted": not self.is_unread,
        }


class Measure(NamedTuple):
    """A measure is one kind of cost. `of` gives a tree's amount, or None if that is not known."""

    key: str
    title: str
    of: Callable[[TreeCost], float | None]
    decimals: int = 0


CHANGED = Measure("changed", "Words changed", lambda tree: tree.changed)
KEYS = Measure(
    "keys_and_clicks",
    "Keys and clicks",
    lambda tree: tree.labour.keys + tree.labour.clicks if tree.labour else None,
)
MINUTES = Measure(
    "minutes", "Minutes", lambda tree: tree.labour.seconds / 60 if tree.labour else None, decimals=1
)
MEASURES = (CHANGED, KEYS, MINUTES)


class Amount(NamedTuple):
    #: This is the tree's place in the order of accepting, counted from 1.
    number: int
    words: int
    value: float


def per_100(amounts: Sequence[Amount]) -> float:
    return 100 * sum(each.value for each in amounts) / sum(each.words for each in amounts)


@dataclass(frozen=True)
class Trend:
    """This follows one measure over the trees for which it is known."""

    measure: Measure
    amounts: list[Amount]

    @property
    def recent_trees(self) -> int:
        """Return how many trees the figure rests on. None of them is also among the first."""
        count = len(self.amounts)
        return min(RECENT, count // 2) if count >= 2 * FEWEST else count

    @property
    def recent(self) -> float | None:
        return per_100(self.amounts[-self.recent_trees :]) if self.amounts else None

    @property
    def at_first(self) -> float | None:
        has_enough = len(self.amounts) >= 2 * FEWEST
        return per_100(self.amounts[: self.recent_trees]) if has_enough else None

    @property
    def running(self) -> list[tuple[int, float]]:
        """Return the figure as it stood after each tree, once there were enough to show a trend."""
        earlier = (
            Trend(self.measure, self.amounts[max(0, end - 2 * RECENT) : end])
            for end in range(FEWEST, len(self.amounts) + 1)
        )
        return [(each.amounts[-1].number, each.recent or 0.0) for each in earlier]

    def worded(self, value: float) -> str:
        return f"{value:,.{self.measure.decimals}f}"

    @property
    def basis(self) -> str:
        """Say which trees the figure is of, and how it compares with the first ones."""
        if self.at_first is None:
            return f"in {counted(self.recent_trees, 'tree')}"
        count = self.recent_trees
        return f"in the last {count} trees ({self.worded(self.at_first)} in the first {count})"

    def as_json(self) -> dict[str, Any]:
        return {"per_100": self.recent, "at_first": self.at_first, "trees": self.recent_trees}


@dataclass(frozen=True)
class PoolForecast:
    """This is what is left of the pool. A figure is None where too few trees support it."""

    sentences: int
    words: int
    hours: float | None
    done_on: date | None

    def __str__(self) -> str:
        if not self.sentences:
            return "Nothing is left in the pool."
        left = f"Left in the pool: {counted(self.sentences)}"
        if self.hours is None:
            said = f"{left}. The time that they will take shows after {FEWEST} timed trees."
        else:
            said = f"{left}, or {roughly(3600 * self.hours)} of work at this pace."
        if self.done_on:
            said += f" If you work as often as lately, it is done around {self.done_on}."
        return said

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"done_on": self.done_on.isoformat() if self.done_on else None}


@dataclass(frozen=True)
class Meter:
    #: These are the trees that the user accepted in the project, in the order of accepting.
    trees: list[TreeCost]
    trends: dict[Measure, Trend]
    forecast: PoolForecast

    @classmethod
    def of(cls, project: Project, today: date | None = None) -> Self:
        labour = labour_by_sentence(project)
        trees = _tree_costs(project, labour)
        trends = {measure: _trend(measure, trees) for measure in MEASURES}
        pool = dict(project.query_list(_POOL, (Split.POOL, *UNFINISHED)))
        words = sum(pool.values())
        forecast = PoolForecast(
            sentences=len(pool),
            words=words,
            hours=_hours_left(pool, trends[MINUTES], labour),
            done_on=_last_day(words, trees, today or date.today()),
        )
        return cls(trees, trends, forecast)

    @property
    def left_out(self) -> str:
        """Say which trees the figures do not cover. The result is empty if they cover all."""
        read = [tree for tree in self.trees if not tree.is_unread]
        cases = {
            "Left out, as accepted unchanged with no sign of a check": len(self.trees) - len(read),
            "With no keys or time known": sum(tree.labour is None for tree in read),
            "With no proposal to change": sum(tree.changed is None for tree in read),
        }
        return " ".join(f"{case}: {counted(n, 'tree')}." for case, n in cases.items() if n)

    def lines(self) -> list[str]:
        """Put the figures into words. There are none until a tree is accepted in the project."""
        if not self.trees:
            return []
        figures = [
            f"{measure.title} per 100 words: {trend.worded(trend.recent)} {trend.basis}."
            for measure, trend in self.trends.items()
            if trend.recent is not None
        ]
        return [*figures, *filter(None, [self.left_out]), str(self.forecast)]

    def table(self) -> Table:
        """List the trees, the latest first."""
        keys = ("sentence", "words", "changed", "keys", "clicks", "minutes")
        rows = (tree.as_json() for tree in reversed(self.trees))
        headers = ["No.", *(key.capitalize() for key in keys[1:])]
        return Table(headers, [[row[key] for key in keys] for row in rows])

    def as_json(self) -> dict[str, Any]:
        figures = {measure.key: trend.as_json() for measure, trend in self.trends.items()}
        trees = [tree.as_json() for tree in self.trees]
        return figures | {"pool": self.forecast.as_json(), "trees": trees}


def _tree_costs(project: Project, labour: dict[int, Labour]) -> list[TreeCost]:
    """Return the user's own trees. Imported gold and colleagues' trees cost her nothing here."""
    times = {each.id: each.time for each in project.acceptances() if each.is_own}
    found = reviews(project, times)
    trees = [TreeCost(id, times[id], found[id], labour.get(id)) for id in times if id in found]
    # Where no time is known, the other trees tell whether so many can have been right as proposed.
    untimed = [tree.review for tree in trees if tree.review.proposed and not tree.labour]
    doubts_untimed = too_many_unchanged([replace(each, arcs=None) for each in untimed])

    def is_unread(tree: TreeCost) -> bool:
        if not tree.review.is_unchanged:
            return False
        if tree.labour is None:
            return doubts_untimed
        return tree.labour.seconds < _READING_SECONDS * tree.words

    return [replace(tree, is_unread=is_unread(tree)) for tree in trees]


def _trend(measure: Measure, trees: Sequence[TreeCost]) -> Trend:
    amounts = [
        Amount(number, tree.words, value)
        for number, tree in enumerate(trees, 1)
        if not tree.is_unread and (value := measure.of(tree)) is not None
    ]
    return Trend(measure, amounts)


def _hours_left(pool: dict[int, int], minutes: Trend, labour: dict[int, Labour]) -> float | None:
    """Estimate the time for the `pool`'s words, less what has gone into each sentence already."""
    if minutes.recent is None or len(minutes.amounts) < FEWEST:
        return None
    seconds_a_word = 60 * minutes.recent / 100
    left = (words * seconds_a_word - labour.get(id, Labour()).seconds for id, words in pool.items())
    least = (words * min(_READING_SECONDS, seconds_a_word) for words in pool.values())
    return sum(map(max, left, least)) / 3600


def _last_day(words: int, trees: Sequence[TreeCost], today: date) -> date | None:
    """Forecast a date from the words accepted lately, with the days off among them."""
    lately = [
        tree
        for tree in trees
        if not tree.is_unread and 0 <= (today - tree.accepted.date()).days < _CALENDAR_DAYS
    ]
    days = {tree.accepted.date() for tree in lately}
    if not words or len(lately) < FEWEST or len(days) < _FEWEST_DAYS:
        return None
    # Whoever worked before these weeks has also let their first days go by.
    span = min((today - min(tree.accepted for tree in trees).date()).days + 1, _CALENDAR_DAYS)
    needed = math.ceil(words * span / sum(tree.words for tree in lately))
    return today + timedelta(days=needed) if needed <= _LONGEST_FORECAST_DAYS else None
