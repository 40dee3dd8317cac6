"""What the benchmarks share: the outside treebanks, timing and the printed lines."""

import itertools
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

#: This is the folder of the suites. It is named by an environment variable, so that a benchmark's
#: own processes inherit it.
TREEBANKS = Path(
    os.environ.get("WORKBENCH_SUITES") or Path(__file__).parents[2] / "shared/treebanks"
)
SUITES = ("ur_udtb", "ga_twittirish", "en_tweebank", "it_twittiro", "ar_pud")
WORKBENCH = (sys.executable, "-m", "workbench")


def part_path(suite: str, part: str) -> Path:
    """Return the file of a suite's `seed`, `dev`, `pool` or `test`. Exit if it is absent."""
    if not TREEBANKS.is_dir():
        print(f"Skipped: {TREEBANKS} is absent. Set WORKBENCH_SUITES to the folder of the suites.")
        raise SystemExit(0)
    return TREEBANKS / suite / f"{part}.conllu"


def workbench(*arguments: object) -> None:
    """Run a command of the workbench in a process of its own. It must succeed."""
    subprocess.run([*WORKBENCH, *map(str, arguments)], check=True, capture_output=True)


def load(suite: str, part: str) -> list[Sentence]:
    return conllu.read(part_path(suite, part))


def repeated(suite: str, words: int) -> Iterator[Sentence]:
    """Yield a suite's pool and test sentences over and over, until they have `words` words."""
    for sentence in itertools.cycle(load(suite, "pool") + load(suite, "test")):
        if words <= 0:
            return
        words -= len(sentence.words)
        yield sentence


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """Return the median wall time of `work`."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(measure: str, value: float, unit: str = "", target: str = "") -> None:
    goal = f"target {target}" if target else ""
    print(f"{measure:<62}{value:>10.2f} {unit:<8}{goal}", flush=True)
