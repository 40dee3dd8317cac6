"""Cuts a benchmark suite from CoNLL-U files, whose sentences it copies unchanged.

The files are joined in the order given. The last sentences are `test`. The rest are shuffled, and
dealt to `seed`, `dev` and `pool`. docs/benchmarks.md lists the files and sizes of each suite.
"""

import argparse
import random
import sys
from collections.abc import Sequence
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

SEED_TREES, DEV_TREES = 300, 100
_SHUFFLE_SEED = 1


def cut(trees: list[Sentence], test: int) -> dict[str, list[Sentence]]:
    dealt = SEED_TREES + DEV_TREES
    if not 0 < test < len(trees) - dealt:
        raise WorkbenchError(
            f"{len(trees):,} trees cannot give {dealt} to seed and dev, {test:,} to test, "
            "and at least one each to test and the pool."
        )
    rest = trees[:-test]
    random.Random(_SHUFFLE_SEED).shuffle(rest)
    return {
        "seed": rest[:SEED_TREES],
        "dev": rest[SEED_TREES:dealt],
        "pool": rest[dealt:],
        "test": trees[-test:],
    }


def main(arguments: Sequence[str] | None = None) -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("suite", type=Path, help="the folder to make")
    command.add_argument("files", type=Path, nargs="+")
    command.add_argument("--test", type=int, default=300, help="how many sentences (default: 300)")
    options = command.parse_args(arguments)
    if options.suite.exists():
        raise WorkbenchError(f"{options.suite} exists already. Name a new folder.")
    parts = cut([tree for path in options.files for tree in conllu.read(path)], options.test)
    options.suite.mkdir(parents=True)
    for part, trees in parts.items():
        conllu.write(options.suite / f"{part}.conllu", trees)
        print(f"{part}: {len(trees):,} trees")


if __name__ == "__main__":
    try:
        main()
    except WorkbenchError as error:
        sys.exit(str(error))
