"""What the fitting scripts share: a folder of suites, and the trees on which to tune."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from workbench.treebank.gold import Use, select
from workbench.treebank.io.formats import stream_trees
from workbench.treebank.repeats import unseen
from workbench.treebank.sentence import Sentence


def add_arguments(command: argparse.ArgumentParser) -> None:
    command.add_argument("folder", type=Path, help="holds a folder for each suite")
    command.add_argument("--suites", nargs="+", metavar="NAME", help="default: all in the folder")
    command.add_argument("--words", type=int, default=12_000, help="held-out words of each suite")


def chosen(options: argparse.Namespace) -> list[Path]:
    found = {path.parent.name: path.parent for path in options.folder.glob("*/seed.conllu")}
    if not found or set(options.suites or ()) - set(found):
        raise SystemExit(
            f"The suites in {options.folder} are: {', '.join(sorted(found)) or 'none'}."
        )
    return [found[name] for name in options.suites or sorted(found)]


def read(suite: Path, part: str) -> list[Sentence]:
    return select(stream_trees(suite / f"{part}.conllu"), Use.ANSWER).trees


def held_out(suite: Path, words: int, parts: Iterable[str] = ("dev", "pool")) -> list[Sentence]:
    """Return the first trees of these parts that repeat none of the seed, up to `words` words."""
    trees = []
    for tree in unseen((t for part in parts for t in read(suite, part)), read(suite, "seed")):
        if words <= 0:
            break
        words -= len(tree.words)
        trees.append(tree)
    return trees
