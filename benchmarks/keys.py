"""The keys that it takes to build each suite's first trees from raw text.

python -m benchmarks.keys [--part seed] [--trees 100] [--suites ur,zh] [--cache FOLDER]
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common import SUITES, load
from workbench.experiments.keys.building import KeyCount, count_keys, train_when_due
from workbench.experiments.keys.desk import Work
from workbench.files import write_whole
from workbench.models.model import Model
from workbench.models.storage import load_model, model_bytes
from workbench.project.project import Project
from workbench.treebank.sentence import Sentence

_SUITES = (*SUITES, "zh_gsdsimp", "he_iahltwiki")
_COLUMNS = ("keys", *Work, "chords", "changed")


def with_cache(gold: Sequence[Sentence], folder: Path) -> KeyCount:
    """Count the keys with the models that an earlier run left in this folder, or leave them there.

    The models depend on the gold trees alone, and not on the keys. Delete them if training changes.
    """
    finished = folder / "finished"
    folder.mkdir(parents=True, exist_ok=True)
    is_cached, accepted = finished.exists(), itertools.count(1)

    def train(project: Project) -> Model | None:
        path = folder / f"{next(accepted)}.model"
        if is_cached:
            return load_model(path).knowing(project.knowledge.current()) if path.exists() else None
        if model := train_when_due(project):
            write_whole(path, [model_bytes(model)])
        return model

    counted = count_keys(gold, training=train)
    finished.touch()
    return counted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", default="seed", choices=("seed", "dev", "pool", "test"))
    parser.add_argument("--trees", type=int, default=100)
    parser.add_argument("--suites", default="", help="their first letters, such as ur,zh")
    parser.add_argument("--cache", type=Path, help="a folder in which to keep the models")
    options = parser.parse_args()
    print(f"{'Per 100 words':<14}", *(f"{name:>9}" for name in _COLUMNS), "CPU s")
    rows = []
    for suite in (name for name in _SUITES if name.startswith(tuple(options.suites.split(",")))):
        began, gold = time.process_time(), load(suite, options.part)[: options.trees]
        if options.cache:
            counted = with_cache(gold, options.cache / f"{suite}-{options.part}-{options.trees}")
        else:
            counted = count_keys(gold)
        figures = counted.as_json()
        rows.append([figures[f"{name}_per_100"] for name in _COLUMNS])
        _print_row(suite, rows[-1], f"{time.process_time() - began:5.0f}")
    _print_row("Mean", [statistics.mean(column) for column in zip(*rows, strict=True)])


def _print_row(name: str, values: list[float], more: str = "") -> None:
    print(f"{name:<14}", *(f"{value:9.1f}" for value in values), more, flush=True)


if __name__ == "__main__":
    main()
