"""The strategies, as data. `--help` imports this, so it must import nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from workbench.errors import WorkbenchError
from workbench.settings import Value

_COMMON = {
    "iterations",
    "batch",
    "selection",
    "min_words",
    "max_words",
    "distinct",
    "sure",
    "weight",
    "relabel",
    "tagger",
    "tags",
    "patience",
    "seed",
    "gold_last",
}


@dataclass(frozen=True)
class Strategy:
    title: str
    help: str
    #: The preset holds the settings that differ from the defaults of `Method`.
    preset: Mapping[str, Value] = field(default_factory=dict)
    #: This is what the user checks in each iteration, if anything.
    asks: Literal["", "trees", "words"] = ""
    #: This many parsers learn beside the student. Each learns the others' trees.
    partners: Literal[0, 1, 2] = 0
    #: If this is set, the automatic trees come from a stronger parser, which is trained once.
    has_teacher: bool = False

    @property
    def learns_from_others(self) -> bool:
        return bool(self.partners) or self.has_teacher

    @property
    def settings(self) -> set[str]:
        """Return the fields of `Method` that it uses."""
        used = {
            "correct": self.asks,
            "mixed": self.asks,
            "share": self.asks == "words",
            "spread": self.asks == "words",
            "agreement": not self.asks,
            "disagreement": self.learns_from_others,
            "partner": self.partners or not self.has_teacher,
            "third": self.partners == 2,
            "teacher": self.has_teacher,
            "voters": not (self.asks or self.partners),
        }
        return _COMMON | {name for name, is_used in used.items() if is_used}


_CORRECTING: dict[str, Value] = {"iterations": 4, "batch": 300, "tagger": True, "weight": 0.3}
_GOLD_LAST: dict[str, Value] = {
    "iterations": 1,
    "batch": 5000,
    "gold_last": True,
    "voters": 0,
    "tagger": True,
    "weight": 0.5,
}

STRATEGIES = {
    "active": Strategy(
        "Active learning",
        "You check only the words that the parser doubts most. It seldom saves keys.",
        _CORRECTING,
        asks="words",
    ),
    "supervised": Strategy(
        "Supervised",
        "You correct whole trees. As in the papers: parse 300, correct 75, four times.",
        _CORRECTING,
        asks="trees",
    ),
    "teacher": Strategy(
        "Teacher",
        "The strongest parser labels the pool. Yours learns that, and then your trees alone. "
        "No work for you.",
        _GOLD_LAST,
        has_teacher=True,
    ),
    "noisy-student": Strategy(
        "Noisy student",
        "Your parser labels the pool. A fresh one learns that, and then your trees alone. "
        "No work for you.",
        _GOLD_LAST,
    ),
    "tri": Strategy(
        "Tri-training",
        "Three parsers; each learns the arcs on which the other two agree. No work for you.",
        {"agreement": "arcs", "disagreement": True, "weight": 0.5, "relabel": True, "patience": 3},
        partners=2,
    ),
    "co": Strategy(
        "Co-training",
        "Two parsers learn each other's trees. As in the papers: six batches of 250.",
        partners=1,
    ),
    "self": Strategy(
        "Self-training",
        "The parser learns its own trees. As in the papers: six batches of 250. It seldom gains.",
    ),
}
DEFAULT_STRATEGY = "active"


def strategy_named(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise WorkbenchError(
            f"There is no strategy {name!r}. Choose from: {', '.join(STRATEGIES)}."
        )
    return STRATEGIES[name]
