"""Each parser's accuracy, corrections, time and peak memory on each suite, beside the peers.

Every figure comes from whole commands: train on `seed`, parse `test`, and parse 127,000 tagged
words. UDPipe takes minutes to train, so it runs only on the suites of `--udpipe`.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from sklearn.metrics import roc_auc_score

from benchmarks import peers
from benchmarks.common import SUITES, WORKBENCH, load, part_path, repeated
from workbench.experiments.simulate import simulate
from workbench.models.recipe import PARSERS
from workbench.models.storage import load_model
from workbench.scoring.attachment import score
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

WORDS = 127_000
TARGETS = """\
Targets for committee: mean LAS 78.0; from words 72 / 61 / 57 on ur / ga / en; AUC 0.87;
corrections from words 23.9 / 30.7 / 36.1; under 1,000 MB. It trains in 1/25 of UDPipe's time.
Each of Malt's systems is 2 LAS ahead of Malt's own."""
COLUMNS = (
    "LAS",
    "LAS, words",
    "AUC",
    "fixes",
    "fixes, words",
    "train s",
    "train MB",
    "parse s",
    "parse MB",
)

Figures = dict[str, float]


def timed(*command: object) -> tuple[float, float]:
    """Run a command, and return its seconds and peak megabytes, its children's memory included."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                children = sum(child.memory_full_info().uss for child in process.children())
                peak = max(peak, process.memory_info().rss + children)
            time.sleep(0.03)
        if process.returncode:
            log.seek(0)
            raise subprocess.SubprocessError(log.read().decode(errors="replace"))
    return time.perf_counter() - start, peak / 1e6


@dataclass
class Bench:
    suite: str
    folder: Path

    def __post_init__(self) -> None:
        self.seed, self.test = part_path(self.suite, "seed"), load(self.suite, "test")
        self.model, self.out = self.folder / "model", self.folder / "out.conllu"
        self.tagged = self._bare("tagged", self.test)
        self.words = self._bare("words", self.test, keep_tags=False)
        self.large = self._bare("large", repeated(self.suite, WORDS))

    def _bare(self, name: str, trees: Iterable[Sentence], keep_tags: bool = True) -> Path:
        conllu.write(self.folder / name, (tree.unparsed(keep_tags) for tree in trees))
        return self.folder / name

    def _measure(
        self, train: Iterable[object], parse: Callable[[Path], Iterable[object]]
    ) -> Figures:
        costs = *timed(*train), *timed(*parse(self.large))
        figures = dict(zip(COLUMNS[-4:], costs, strict=True))
        las = self._las(parse(self.tagged))
        return figures | {"LAS": las, "fixes": 100 - las}

    def _las(self, parse: Iterable[object]) -> float:
        timed(*parse)
        return score(self.test, conllu.read(self.out)).las

    def ours(self, parser: str, reparse: bool) -> Figures:
        def parse(source: Path) -> tuple[object, ...]:
            return *WORKBENCH, "parse", self.model, source, "-o", self.out

        train = *WORKBENCH, "train", self.seed, "-o", self.model, "--parser", parser
        figures = self._measure(train, parse) | {"LAS, words": self._las(parse(self.words))}
        model = load_model(self.model)
        figures["AUC"] = confidence_auc(self.test, model.parse(self.test))
        figures["fixes, words"] = 100 - figures["LAS, words"]
        if reparse:
            for column, retag in (("fixes", False), ("fixes, words", True)):
                simulated = simulate(model, self.test, retag=retag)
                figures[column] = simulated.as_json()["corrections_per_100"]
        return figures

    def udpipe(self) -> Figures:
        def run(source: Path, part: str = "parser") -> tuple[object, ...]:
            return *peers.UDPIPE, "run", part, self.folder / part, source, self.out

        def train(part: str) -> tuple[object, ...]:
            return *peers.UDPIPE, "train", part, self.seed, self.folder / part

        figures = self._measure(train("parser"), run)
        timed(*train("tagger"))
        timed(*run(self.words, "tagger"))
        las = self._las(run(self.out))
        return figures | {"LAS, words": las, "fixes, words": 100 - las}

    def malt(self, jar: Path) -> Figures:
        def parse(source: Path) -> tuple[object, ...]:
            return peers.malt(jar, self.folder, "parse", "-i", source, "-o", self.out)

        return self._measure(peers.malt(jar, self.folder, "learn", "-i", self.seed), parse)


def confidence_auc(gold: list[Sentence], parsed: list[Sentence]) -> float:
    arcs = [
        ((right.head, right.deprel) == (word.head, word.deprel), word.confidence)
        for tree, guess in zip(gold, parsed, strict=True)
        for right, word in zip(tree.words, guess.words, strict=True)
    ]
    return float(roc_auc_score(*zip(*arcs, strict=True)))


def show(name: str, suite: str, figures: Figures) -> None:
    cells = (
        f"{figures[column]:13.{3 if column == 'AUC' else 2}f}" if column in figures else " " * 13
        for column in COLUMNS
    )
    print(f"{name:<14}{suite[:4]:<5}{''.join(cells)}", flush=True)


def main() -> None:
    own = [name for name in PARSERS if name not in ("encoder", "fine-tuned")]
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("--parsers", nargs="*", choices=own, default=own)
    command.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    command.add_argument("--reparse", nargs="*", choices=own, default=own[:3], metavar="PARSER")
    command.add_argument("--udpipe", nargs="*", choices=SUITES, default=SUITES[:3])
    command.add_argument("--malt", type=Path, metavar="JAR", help="MaltParser's jar")
    options = command.parse_args()
    work: dict[str, Callable[[Bench], Figures]] = {
        name: lambda bench, name=name: bench.ours(name, name in options.reparse)
        for name in options.parsers
    }
    work["UDPipe"] = Bench.udpipe
    if options.malt:
        work["MaltParser"] = lambda bench: bench.malt(options.malt)
    print(
        TARGETS,
        "\nFixes are corrections per 100 words, with re-parsing for:",
        ", ".join(options.reparse),
    )
    print(" " * 19 + "".join(f"{column:>13}" for column in COLUMNS))
    with tempfile.TemporaryDirectory() as folder:
        for name, measure in work.items():
            rows = []
            suites = options.udpipe if name == "UDPipe" else options.suites
            for suite in suites:
                rows.append(measure(Bench(suite, Path(folder))))
                show(name, suite, rows[-1])
            if len(rows) > 1:
                show(name, "mean", {key: statistics.fmean(r[key] for r in rows) for key in rows[0]})


if __name__ == "__main__":
    main()
