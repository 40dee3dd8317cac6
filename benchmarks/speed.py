"""The speed of the whole `workbench parse` command on 150,000 English words.

Raw posts are timed beside UDPipe 1, which gets two processes with half of the posts each. With
`--against`, tagged files are also timed beside another checkout. Every system trains its own
model on the 300 trees of en_tweebank's seed. The commands take turns, after one untimed run that
fills the caches of kernels and bytecode. Wall times mean something only on an idle machine.
"""

import argparse
import itertools
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

from benchmarks import peers
from benchmarks.common import TREEBANKS, WORKBENCH, load, part_path, report
from workbench.treebank.io import conllu, plaintext
from workbench.treebank.sentence import Sentence

SUITE = "en_tweebank"
WORDS = 150_000
UDPIPE_PROCESSES = 2
HERE = Path(__file__).parents[1]
#: Training UDPipe takes minutes, so its model is kept between runs.
UDPIPE_MODEL = user_cache_path("treebank-workbench-benchmarks") / f"{SUITE}.udpipe"

Command = Sequence[object]


class Times(NamedTuple):
    wall: float
    processor: float


@dataclass(frozen=True)
class Contestant:
    """Commands that run at the same time in a checkout, and the files that they write."""

    checkout: Path
    commands: list[Command]
    outputs: list[Path]


def run(checkout: Path, commands: Sequence[Command]) -> Times:
    """Run the commands side by side, and time them until the last has ended."""
    environment = os.environ | {
        "PYTHONPATH": str(checkout),
        "PYTHONDONTWRITEBYTECODE": "",
        # The other checkout may be read-only, and must not be timed compiling its source.
        "PYTHONPYCACHEPREFIX": str(UDPIPE_MODEL.with_name("bytecode")),
    }
    start, processor_before = time.perf_counter(), _children_seconds()
    running = [
        subprocess.Popen([str(part) for part in command], cwd=checkout, env=environment)
        for command in commands
    ]
    statuses = [process.wait() for process in running]
    if any(statuses):
        raise SystemExit(f"A command failed: {commands}")
    return Times(time.perf_counter() - start, _children_seconds() - processor_before)


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def english_sentences() -> list[Sentence]:
    """All the English that no model learns from. It is repeated only to reach `WORDS`."""
    distinct = [tree for part in ("pool", "test", "dev") for tree in load(SUITE, part)]
    distinct += conllu.read(TREEBANKS.parent / "related" / "en_ewt.conllu")
    report("Words before the text repeats", sum(len(tree.words) for tree in distinct))
    chosen, words = [], 0
    for tree in itertools.cycle(distinct):
        if words >= WORDS:
            break
        chosen.append(tree)
        words += len(tree.words)
    return chosen


def workbench(checkout: Path, model: Path, source: Path) -> Contestant:
    if not model.exists():
        run(checkout, [[*WORKBENCH, "train", part_path(SUITE, "seed").resolve(), "-o", model]])
    output = model.with_name(f"{model.stem}-{source.stem}.conllu")
    return Contestant(checkout, [[*WORKBENCH, "parse", model, source, "-o", output]], [output])


def udpipe(sentences: list[Sentence], folder: Path) -> Contestant:
    if not UDPIPE_MODEL.exists():
        UDPIPE_MODEL.parent.mkdir(parents=True, exist_ok=True)
        seed = part_path(SUITE, "seed").resolve()
        run(HERE, [[*peers.UDPIPE, "train", "all", seed, UDPIPE_MODEL]])
    commands: list[Command] = []
    outputs = []
    for number in range(UDPIPE_PROCESSES):
        share, output = folder / f"share{number}.txt", folder / f"udpipe{number}.conllu"
        plaintext.write(share, sentences[number::UDPIPE_PROCESSES])
        commands.append([*peers.UDPIPE, "run", "all", UDPIPE_MODEL, share, output])
        outputs.append(output)
    return Contestant(HERE, commands, outputs)


def median_wall_times(contestants: dict[str, Contestant], runs: int) -> dict[str, float]:
    for title, each in contestants.items():
        run(each.checkout, each.commands)
        trees = (tree for output in each.outputs for tree in conllu.stream(output))
        report(f"{title}: words in whole trees", sum(len(t.words) for t in trees if t.is_tree))
    times: dict[str, list[Times]] = {title: [] for title in contestants}
    for _ in range(runs):
        for title, each in contestants.items():
            times[title].append(run(each.checkout, each.commands))
    wall = {}
    for title, taken in times.items():
        wall[title] = statistics.median(one.wall for one in taken)
        report(f"{title}: wall time", wall[title], "s")
        report(f"{title}: processor time", statistics.median(one.processor for one in taken), "s")
    return wall


def main() -> None:
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--against", type=Path, metavar="CHECKOUT", help="another commit's files")
    command.add_argument("--runs", type=int, default=5)
    options = command.parse_args()
    sentences = english_sentences()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        raw, tagged = folder / "raw.txt", folder / "tagged.conllu"
        plaintext.write(raw, sentences)
        conllu.write(tagged, (tree.unparsed() for tree in sentences))
        contestants = {
            "Raw posts, here": workbench(HERE, folder / "here.model", raw),
            "Raw posts, UDPipe": udpipe(sentences, folder),
            "Tagged, here": workbench(HERE, folder / "here.model", tagged),
        }
        if options.against:
            other = options.against.resolve()
            contestants["Tagged, other"] = workbench(other, folder / "other.model", tagged)
        wall = median_wall_times(contestants, options.runs)
    speed = wall["Raw posts, UDPipe"] / wall["Raw posts, here"]
    report("Raw posts: speed against UDPipe", speed, "times", target="2.5 at least")
    if options.against:
        slower = wall["Tagged, here"] / wall["Tagged, other"]
        report("Tagged: time against the other", slower, "times", target="1.25 at most, of 8488b26")


if __name__ == "__main__":
    main()
