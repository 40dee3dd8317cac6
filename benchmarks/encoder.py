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

from benchmarks.common import SUITES, load, report, seconds
from benchmarks.parsers import confidence_auc
from benchmarks.tagger import accuracy
from workbench.experiments.simulate import simulate
from workbench.models.encoder import cache, files
from workbench.models.recipe import Recipe
from workbench.models.training import train
from workbench.scoring.attachment import score

FROM_WORDS = {"ur_udtb": "79", "ga_twittirish": "71", "en_tweebank": "73"}
#: These targets are half of the corrections that UDPipe leaves.
HALVED = {"ur_udtb": "17.9", "ga_twittirish": "23.0", "en_tweebank": "27.0"}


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
    report(f"{suite}: confidence", confidence_auc(test, parsed), "AUC", "0.87")
    if suite in HALVED:
        fixes = simulate(model, test, retag=True).as_json()["corrections_per_100"]
        report(f"{suite}: corrections from words, re-parsing", fixes, "per 100", HALVED[suite])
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
