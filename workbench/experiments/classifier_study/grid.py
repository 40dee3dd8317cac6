"""The study's cells: classifiers by feature sets by queue and stack windows."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import asdict

from workbench.errors import WorkbenchError
from workbench.models.classifiers import CLASSIFIERS
from workbench.models.parsers.best_first.settings import FEATURE_SETS, MAX_WINDOW
from workbench.models.recipe import Recipe
from workbench.project.stored.study import GridCell

#: These are the counterparts of the paper's J48, LibSVM, Id3, RandomTree and NaiveBayes.
PAPER_CLASSIFIERS = ("decision-tree", "kernel-svm", "id3", "random-tree", "naive-bayes")
#: A window says how many items of the queue, and how many of the stack, a classifier sees.
WINDOWS = ("2x4", "3x2", "3x3", "3x4", "4x2", "4x3", "4x4")
#: A cell is stopped after this many seconds.
BUDGET = 300.0


def grid(
    classifiers: Sequence[str] = PAPER_CLASSIFIERS,
    features: Sequence[str] = FEATURE_SETS,
    windows: Sequence[str] = WINDOWS,
) -> list[GridCell]:
    cells = itertools.product(
        [_choice(name, list(CLASSIFIERS), "classifier") for name in classifiers],
        [_choice(name, FEATURE_SETS, "feature set") for name in features],
        [_window(name) for name in windows],
    )
    return list(dict.fromkeys(GridCell(name, seen, *window) for name, seen, window in cells))


def cell_recipe(cell: GridCell, seed: int) -> Recipe:
    """Return the recipe that trains this cell's parser."""
    return Recipe("best-first", asdict(cell) | {"dependents": False}, seed)


def _choice(name: str, known: Sequence[str], kind: str) -> str:
    if (plain := name.lower().replace(" ", "")) not in known:
        raise WorkbenchError(f"There is no {kind} {name!r}. Choose from: {', '.join(known)}.")
    return plain


def _window(name: str) -> tuple[int, int]:
    size = f"([1-{MAX_WINDOW}])"
    if not (found := re.fullmatch(f"{size}[x×]{size}", name.lower().replace(" ", ""))):
        raise WorkbenchError(
            f"{name!r} is no window. Write the items of the queue and of the stack, each from 1 "
            f"to {MAX_WINDOW}, as in 4x3."
        )
    return int(found[1]), int(found[2])
