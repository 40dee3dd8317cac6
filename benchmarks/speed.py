"""`workbench parse` of 150,000 tagged words, beside another checkout's and MaltParser's.

Each trains its own model on `seed`. The commands take turns, after one untimed run that fills
the caches of kernels and bytecode.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import peers
from benchmarks.common import SUITES, WORKBENCH, load, part_path, repeated, report
from workbench.models.recipe import DEFAULT_PARSER, PARSERS
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu

WORDS = 150_000
HERE = Path(__file__).parents[1]
#: How many times as fast as commit 0a3c421, and as MaltParser.
TARGETS = {DEFAULT_PARSER: ("1.9 over 0a3c421", "2"), "arc-eager": ("1.9 over 0a3c421", "5")}

Parse = Callable[[Path], tuple[float, float]]


def run(checkout: Path, folder: Path, *command: object) -> tuple[float, float]:
    """The wall and processor seconds of a command and its children. Nothing is left in checkout."""
    environment = os.environ | {
        "PYTHONPATH": str(checkout),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": os.environ.get("PYTHONPYCACHEPREFIX", str(folder / "bytecode")),
    }
    start, before = time.perf_counter(), sum(os.times()[2:4])
    done = subprocess.run(
        list(map(str, command)), cwd=checkout, env=environment, capture_output=True, check=False
    )
    if done.returncode:
        raise SystemExit(done.stderr.decode(errors="replace"))
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def workbench(checkout: Path, parser: str, seed: Path, model: Path, out: Path) -> Parse:
    call = partial(run, checkout, model.parent, *WORKBENCH)
    call("train", seed, "--parser", parser, "-o", model)
    return lambda source: call("parse", model, source, "-o", out)


def malt(jar: Path, seed: Path, out: Path) -> Parse:
    def call(*options: object) -> tuple[float, float]:
        return run(HERE, out.parent, *peers.malt(jar, out.parent, *options))

    call("learn", "-i", seed)
    return lambda source: call("parse", "-i", source, "-o", out)


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--against", type=Path, metavar="CHECKOUT", help="another commit's files")
    command.add_argument("--malt", type=Path, metavar="JAR", help="MaltParser's jar")
    command.add_argument("--parsers", nargs="+", choices=PARSERS, default=list(TARGETS))
    command.add_argument("--suite", choices=SUITES, default="en_tweebank")
    command.add_argument("--runs", type=int, default=7)
    options = command.parse_args()
    seed, test = part_path(options.suite, "seed").resolve(), load(options.suite, "test")
    checkouts = {"here": HERE} | ({"other": options.against.resolve()} if options.against else {})
    with tempfile.TemporaryDirectory() as name:
        large, small, out = (Path(name, f"{each}.conllu") for each in ("large", "small", "out"))
        conllu.write(large, (tree.unparsed() for tree in repeated(options.suite, WORDS)))
        conllu.write(small, (tree.unparsed() for tree in test))
        parses = {
            f"{parser}, {side}": workbench(checkout, parser, seed, Path(name, parser + side), out)
            for parser in options.parsers
            for side, checkout in checkouts.items()
        }
        if options.malt:
            parses["MaltParser"] = malt(options.malt.resolve(), seed, out)
        for title, parse in parses.items():
            parse(small)
            report(f"{title}: LAS", score(test, conllu.read(out)).las)
        rounds = [[parse(large) for parse in parses.values()] for _ in range(options.runs)]
    wall = {}
    for title, times in zip(parses, zip(*rounds, strict=True), strict=True):
        wall[title], processor = map(statistics.median, zip(*times, strict=True))
        report(f"{title}: wall time", wall[title], "s")
        report(f"{title}: processor time", processor, "s")
    for parser in options.parsers:
        rivals = f"{parser}, other", "MaltParser"
        for rival, target in zip(rivals, TARGETS.get(parser, ("", "")), strict=True):
            if rival in wall:
                ratio = wall[rival] / wall[f"{parser}, here"]
                report(f"{parser}, here: speed against {rival}", ratio, "times", target)


if __name__ == "__main__":
    main()
