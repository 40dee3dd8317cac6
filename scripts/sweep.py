"""Scores each value of one constant, such as a learning rate or a temperature, on held-out trees.

For each value, a model of each suite's `seed` parses `dev` and the start of `pool`. A line gives
the means over the suites.
"""

import argparse
import ast
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from sklearn.metrics import log_loss

from benchmarks.analysis import suspects_found
from benchmarks.tagger import accuracy
from scripts import suites
from workbench.errors import WorkbenchError
from workbench.models.recipe import DEFAULT_PARSER, Recipe
from workbench.models.training import train
from workbench.scoring.attachment import score


def parsing(suite: Path, recipe: Recipe, words: int) -> dict[str, float]:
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


def main(arguments: Sequence[str] | None = None) -> None:
    command = argparse.ArgumentParser(description=__doc__)
    suites.add_arguments(command)
    command.add_argument("constant", help="such as models.classifiers.linear.MARGIN_SCALE")
    command.add_argument("values", nargs="+", type=ast.literal_eval)
    command.add_argument("--parser", default=DEFAULT_PARSER)
    command.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    command.add_argument(
        "--suspects", action="store_true", help="count corrupted words among the top suspects"
    )
    options = command.parse_args(arguments)
    recipe = Recipe(options.parser, dict(each.partition("=")[::2] for each in options.set))
    place, _, name = f"workbench.{options.constant}".rpartition(".")
    if ".kernels." in place:
        command.error("a kernel's constants are compiled into it: edit the file instead")
    try:
        module = importlib.import_module(place)
        shipped = getattr(module, name)
    except (ImportError, AttributeError):
        command.error(f"there is no constant {options.constant}")

    def measure(suite: Path) -> dict[str, float]:
        if options.suspects:
            return {"found": suspects_found(suites.held_out(suite, options.words))[0]}
        return parsing(suite, recipe, options.words)

    for value in options.values:
        with patch.object(module, name, value):
            rows = [measure(suite) for suite in suites.chosen(options)]
        means = "  ".join(f"{key} {fmean(row[key] for row in rows):.3f}" for key in rows[0])
        print(f"{value!s:<8}{means}{'  (shipped)' * (value == shipped)}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except WorkbenchError as error:
        sys.exit(str(error))
