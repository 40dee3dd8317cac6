"""Training and parsing at the usual size and far above it: python -m benchmarks.scale"""

import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.common import SUITES, WORKBENCH, load, part_path, repeated, report, seconds
from benchmarks.parsers import WORDS, timed
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

TREES = 15_000


def many_trees() -> list[Sentence]:
    """Repeat all the suites' trees, respelling the words in each round so that they are new."""
    trees = [tree for suite in SUITES for part in ("seed", "pool") for tree in load(suite, part)]
    rounds = (
        replace(tree, words=[replace(word, form="x" * number + word.form) for word in tree.words])
        for number in itertools.count()
        for tree in trees
    )
    return list(itertools.islice(rounds, TREES))


def main(folder: Path) -> None:
    suite, model, source = SUITES[0], folder / "model", folder / "in.conllu"
    seed, recipe = load(suite, "seed"), Recipe("arc-eager")
    first = train(recipe, seed)
    took = seconds(lambda: train(recipe, seed, tagger_from=first), 5)
    report("One arc-eager fit in a running process", took, "s")
    timed(*WORKBENCH, "train", part_path(suite, "seed"), "-o", model)
    for words in (WORDS, 10 * WORDS):
        conllu.write(source, repeated(suite, words))
        took, peak = timed(*WORKBENCH, "parse", model, source, "-o", folder / "out.conllu")
        report(f"Parsing {words:,} words", took, "s", "tenfold input, elevenfold time")
        report("  peak memory", peak, "MB", "< 1000")
    conllu.write(source, many_trees())
    took, peak = timed(*WORKBENCH, "train", source, "-o", model)
    report(f"Training on {TREES:,} trees", took, "s")
    report("  peak memory", peak, "MB", "< 4000")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
