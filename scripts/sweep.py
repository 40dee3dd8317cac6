"""Scores each value of one constant, such as a learning rate or a temperature, on held-out trees.

For each value, a model of each suite's `seed` parses `dev` and the start of `pool`. A line gives
the means over the suites.
"""

import argparse
import ast
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

from sklearn.metrics import log_loss

from benchmarks.analysis import suspects_found
from benchmarks.tagger import accuracy
from scripts import suites
from workbench.errors import WorkbenchError
from workbench.models.recipe import DEFAULT_PARSER, Recipe
from workbench.models.training import train
from workbench.scoring.attachment import score

_ROOT = Path(__file__).parents[1]


def suspects(suite: Path, words: int) -> dict[str, float]:
    return {"found": suspects_found(suites.held_out(suite, words))[0]}


def parsing(recipe: Recipe, suite: Path, words: int) -> dict[str, float]:
    model, gold = train(recipe, suites.read(suite, "seed")), suites.held_out(suite, words)
    parsed, retagged = model.parse(gold), model.parse(gold, retag=True)
    arcs = [
        ((right.head, right.deprel) == (word.head, word.deprel), word.confidence)
        for tree, guess in zip(gold, parsed, strict=True)
        for right, word in zip(tree.words, guess.words, strict=True)
    ]
    return {
        "LAS": score(gold, parsed).las,
        "LAS from words": score(gold, retagged).las,
        **{
            column.upper(): accuracy(gold, retagged, column)
            for column in ("upos", "feats", "lemma")
        },
        "log loss": log_loss(*zip(*arcs, strict=True), labels=[False, True]),
    }


def main(arguments: Sequence[str]) -> None:
    command = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(command)
    command.add_argument("constant", help="such as models.classifiers.linear.MARGIN_SCALE")
    command.add_argument("values", nargs="+", type=ast.literal_eval)
    command.add_argument("--parser", default=DEFAULT_PARSER)
    command.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    command.add_argument(
        "--suspects", action="store_true", help="count corrupted words among the top suspects"
    )
    command.add_argument("--as-it-is", action="store_true", help=argparse.SUPPRESS)
    options = command.parse_args(arguments)
    recipe = Recipe(options.parser, dict(each.partition("=")[::2] for each in options.set))
    chosen = suites.chosen(options)
    if options.as_it_is:
        measure = suspects if options.suspects else partial(parsing, recipe)
        rows = [measure(suite, options.words) for suite in chosen]
        print("  ".join(f"{key} {fmean(row[key] for row in rows):.3f}" for key in rows[0]))
        return
    *folders, name = options.constant.split(".")
    file = Path("workbench", *folders).with_suffix(".py")
    source = (_ROOT / file).read_text(encoding="utf-8") if (_ROOT / file).is_file() else ""
    if not (found := re.search(rf"(?m)^{re.escape(name)} = (.+)$", source)):
        command.error(f"there is no constant {options.constant}")
    print(f"Shipped: {found[0]}")
    for value in options.values:
        print(f"{value!s:<8}", end="", flush=True)
        changed = source[: found.start(1)] + repr(value) + source[found.end(1) :]
        _run_with(file, changed, arguments)


def _run_with(file: Path, source: str, arguments: Sequence[str]) -> None:
    """Measure a copy of the package, in which even kernels and default arguments see the change."""
    with tempfile.TemporaryDirectory() as copy:
        for folder in ("workbench", "resources"):
            shutil.copytree(_ROOT / folder, Path(copy, folder))
        Path(copy, file).write_text(source, encoding="utf-8")
        command = [sys.executable, "-P", "-m", "scripts.sweep", "--as-it-is", *arguments]
        paths = os.pathsep.join([copy, str(_ROOT)])
        if code := subprocess.call(command, env=os.environ | {"PYTHONPATH": paths}):
            sys.exit(code)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except WorkbenchError as error:
        sys.exit(str(error))
