"""Training, parsing and importing at the usual size and far above it: python -m benchmarks.scale"""

import itertools
import random
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.common import (
    SUITES,
    WORKBENCH,
    load,
    part_path,
    repeated,
    report,
    seconds,
    workbench,
)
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


def import_unbroken_text(folder: Path) -> None:
    """Import words that have no line break and no punctuation between them."""
    forms = [form for tree in load(SUITES[0], "pool") for form in tree.forms if form.isalpha()]
    for words in (100_000, 1_000_000):
        text, project = folder / "unbroken.txt", folder / f"{words}.treebank"
        text.write_text(" ".join(random.Random(0).choices(forms, k=words)), "utf-8")
        workbench("new", project)
        took, peak = timed(*WORKBENCH, "import", project, text, "--as", "pool")
        report(f"Importing {words:,} words in one line", took, "s", "tenfold input and time")
        report("  peak memory", peak, "MB", "much the same for both")


def main(folder: Path) -> None:
    import_unbroken_text(folder)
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
