"""The `encoder` parser's accuracy and speed: python -m benchmarks.encoder [SUITE ...]

It starts from an empty cache, so the five suites take about ten minutes on two cores.
"""

import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from sklearn.metrics import roc_auc_score

from benchmarks.common import SUITES, load, report, seconds
from benchmarks.tagger import accuracy
from workbench.models.encoder import cache, files
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.scoring.attachment import score

FROM_WORDS = {"ur_udtb": "79", "ga_twittirish": "71", "en_tweebank": "73"}


def measure(suite: str) -> float:
    """Print a suite's figures, and return its LAS with given tags."""
    trees, test = load(suite, "seed"), load(suite, "test")
    learn = partial(train, Recipe("encoder"), trees)
    report(f"{suite}: training", seconds(learn), "s", "under 180")
    start = time.perf_counter()
    model = learn()
    report(f"{suite}: training, once cached", time.perf_counter() - start, "s", "under 60")
    words, parse = sum(len(tree.words) for tree in test), partial(model.parse, test)
    report(f"{suite}: parsing new sentences", words / seconds(parse), "words/s", "500")
    report(f"{suite}: parsing cached sentences", words / seconds(parse), "words/s")
    parsed, retagged = parse(), parse(retag=True)
    las = score(test, parsed).las
    report(f"{suite}: LAS, given tags", las, "%")
    report(f"{suite}: LAS from words", score(test, retagged).las, "%", FROM_WORDS.get(suite, ""))
    report(f"{suite}: UPOS", accuracy(test, retagged, "upos"), "%")
    arcs = [
        ((gold.head, gold.deprel) == (word.head, word.deprel), word.confidence)
        for tree, guess in zip(test, parsed, strict=True)
        for gold, word in zip(tree.words, guess.words, strict=True)
    ]
    report(f"{suite}: confidence", roc_auc_score(*zip(*arcs, strict=True)), "AUC", "0.87")
    return las


def main() -> None:
    if files.readiness() is not files.Readiness.READY:
        print("Skipped: this needs the encoder extra and `workbench encoder download`.")
        return
    suites = sys.argv[1:] or SUITES
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(cache, "cache_file", lambda: Path(folder) / "vectors.sqlite"),
    ):
        mean = statistics.mean(map(measure, suites))
    report("Mean LAS, given tags", mean, "%", "81.0" if len(suites) == len(SUITES) else "")


if __name__ == "__main__":
    main()
