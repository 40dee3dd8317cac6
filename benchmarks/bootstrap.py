"""What bootstrapping gains on test, and how long it takes. Name the measures to run.

Every gain is over the same parser trained on the seed alone, whose word clusters have already
seen the pool's text. The pool's trees are removed; `supervised`, `active` and `mixed` are
answered from them.

The measure `keys` is different. A simulated linguist answers a small run of each of those two
strategies in the Editor, from raw text, and their keys are compared at the same gain.
"""

import argparse
import itertools
import random
import tempfile
import time
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.common import SUITES, WORKBENCH, load, part_path, report, seconds, workbench
from benchmarks.parsers import timed
from workbench.experiments.bootstrap.driving.keys import answer_batches
from workbench.experiments.bootstrap.driving.running import carry_on
from workbench.experiments.bootstrap.driving.seeds import trial
from workbench.experiments.bootstrap.driving.starting import start_run
from workbench.experiments.bootstrap.loop.labelling import read_answers
from workbench.experiments.bootstrap.loop.loop import RunCorpus
from workbench.experiments.bootstrap.loop.pool import Pool
from workbench.experiments.bootstrap.plan import make_plan
from workbench.experiments.keys.building import as_typed, import_texts
from workbench.learning.evaluation import GoldSet, Start, score_model
from workbench.learning.parallel import run_all
from workbench.models.recipe import DEFAULT_PARSER, Recipe
from workbench.progress import Progress
from workbench.project.entry import Split
from workbench.project.exchange.arrival import as_entry
from workbench.project.project import Project
from workbench.project.stored.runs import Basis, Run
from workbench.scoring.effort import to_fix_per_100
from workbench.settings import Value
from workbench.treebank.io import conllu

TWEETS = ("ga_twittirish", "en_tweebank")


class Gain(NamedTuple):
    strategy: str
    target: str = ""
    #: These settings replace those of the strategy's preset.
    changes: Mapping[str, Value] = {}
    student: str = DEFAULT_PARSER


GAINS = {
    "supervised": Gain("supervised", ">= 2.0 on ga"),
    "active": Gain("active", ">= supervised, with half its words"),
    "mixed": Gain("active", changes={"mixed": 300}),
    "self": Gain("self"),
    "co": Gain("co"),
    "tri": Gain("tri"),
    "noisy-student": Gain("noisy-student", ">= 1.0"),
    "teacher": Gain("teacher", ">= 1.0", {"teacher": "committee"}, "arc-eager"),
    "encoder": Gain("teacher", ">= 2.5", {"teacher": "encoder"}),
    "tuned-teacher": Gain("teacher", ">= 4.0", {"teacher": "fine-tuned"}),
    "tuned-student": Gain("noisy-student", ">= 1.0", student="fine-tuned"),
}
POSTS = 4500
LARGE_POOL = 20_000
#: An active batch takes fewer keys, so that run has more of them.
KEYS_RUNS: dict[str, dict[str, Value]] = {
    "supervised": {"iterations": 3, "batch": 100, "correct": 25},
    "active": {"iterations": 4, "batch": 100, "correct": 25},
}
#: The gains are measured on so many trees. The run's own dev scores are not used, so it has few.
KEYS_SCORED, KEYS_DEV = 300, 10


def gain(measure: str, suite: str, tags: str, options: argparse.Namespace) -> None:
    strategy, target, changes, parser = GAINS[measure]
    student = Recipe(options.parser or parser)
    values = {**changes, "tags": tags} | dict(each.split("=", 1) for each in options.set)
    plan = make_plan(strategy, student, values)
    pool = [tree.unparsed(keep_tags=tags == "given") for tree in load(suite, "pool")]
    ids = itertools.count()
    seed, dev, test = ({next(ids): t for t in load(suite, s)} for s in ("seed", "dev", "test"))
    basis = Basis(Start.TAGS if tags == "given" else Start.WORDS)
    material = RunCorpus(seed, Pool(zip(ids, pool, strict=False)), dev, test, basis)
    answers = read_answers(part_path(suite, "pool")) if plan.asks else {}
    tasks = [(plan.with_seed(seed), material, answers) for seed in range(options.seeds)]
    began = time.process_time()
    trials = run_all(trial, tasks, None, Progress())
    tests = [outcome.test for _, outcome, _ in trials if outcome.test]
    name = f"{suite[:2]}, {tags} tags, {measure}, {student.parser}"
    report(f"{name}: before", fmean(test["before"]["LAS"] for test in tests), "LAS")
    report(f"{name}: gain", fmean(test["gain"] for test in tests), "LAS", target)
    print("    by seed: " + ", ".join(f"{t['gain']:+.2f} (p = {t['p']:.4f})" for t in tests))
    report(f"{name}: each run", (time.process_time() - began) / len(tasks), "CPU s")
    if plan.asks:
        last = [iterations[-1].record for iterations, _, _ in trials]
        report(f"{name}: checked", fmean(each.words_checked for each in last), "words")
        report(f"{name}: corrected", fmean(each.corrections for each in last), "words")


class Point(NamedTuple):
    """After so many keys, and so many words read, the run's model has gained this much."""

    keys: float
    words_read: float
    las: float
    #: It leaves this many fewer words to fix in 100.
    fixed: float


def key_curve(strategy: str, suite: str, seed: int, options: argparse.Namespace) -> list[Point]:
    pool = [as_typed(tree) for tree in load(suite, "pool")]
    scored = load(suite, options.score_on)[:KEYS_SCORED]
    values = KEYS_RUNS[strategy] | dict(each.split("=", 1) for each in options.set)
    plan = make_plan(strategy, Recipe(options.parser or DEFAULT_PARSER), values).with_seed(seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        Project.create(Path(folder) / "keys.treebank") as project,
    ):
        gold = dict(zip(import_texts(project, pool), pool, strict=True))
        sets = {Split.TRAIN: load(suite, "seed")[: options.trees], Split.DEV: scored[:KEYS_DEV]}
        trees = [as_entry(tree.copy(), split) for split, own in sets.items() for tree in own]
        project.commit("Import", added=[(None, entry) for entry in trees])

        def scores(run: Run) -> tuple[float, float]:
            id = run.outcome.model if run.outcome else run.model
            assert id is not None
            model = project.models.load_for_proposing(id)
            found = score_model(model, GoldSet(scored, Start.TEXT))
            return found.scores.las, to_fix_per_100(found.evaluation)

        run = carry_on(project, start_run(project, plan), Progress())
        (las, to_fix), curve = scores(run), [Point(0, 0, 0, 0)]
        for cost in answer_batches(project, run.id, gold):
            (new_las, new_to_fix), last = scores(cost.run), curve[-1]
            keys, read = last.keys + cost.keys, last.words_read + cost.words_read
            curve.append(Point(keys, read, las=new_las - las, fixed=to_fix - new_to_fix))
    return curve


def first_reaching(curve: Sequence[Point], measure: str, gain: float) -> Point:
    """Return the point on the lines between a curve's points at which it first has this gain."""
    for start, end in itertools.pairwise(curve):
        low, high = getattr(start, measure), getattr(end, measure)
        if high >= gain:
            share = (gain - low) / (high - low)
            return Point(*(a + share * (b - a) for a, b in zip(start, end, strict=True)))
    raise ValueError("The curve never reaches that gain.")


def keys(suite: str, options: argparse.Namespace) -> None:
    curves = {}
    for strategy in KEYS_RUNS:
        runs = [key_curve(strategy, suite, seed, options) for seed in range(options.seeds)]
        batches = zip(*runs, strict=False)
        curves[strategy] = [Point(*map(fmean, zip(*each, strict=True))) for each in batches]
        for each in curves[strategy][1:]:
            print(
                f"    {suite[:2]}, {strategy}: {each.keys:.0f} keys, {each.words_read:.0f} words "
                f"read, LAS {each.las:+.2f}, words to fix {-each.fixed:+.2f}",
                flush=True,
            )
    for measure, title in (("las", "LAS"), ("fixed", "fewer words to fix")):
        gain = min(max(getattr(each, measure) for each in curve) for curve in curves.values())
        for strategy, curve in curves.items() if gain > 0 else ():
            point, name = first_reaching(curve, measure, gain), f"{suite[:2]}, {strategy}"
            report(f"{name}: for {gain:.2f} {title}", point.keys, "keys")
            report("  and reading", point.words_read, "words")


def new_project(folder: Path, name: str) -> Path:
    """Make a project of the English suite, which is the one whose pool has six whole batches."""
    suite, project = "en_tweebank", folder / f"{name}.treebank"
    conllu.write(folder / "pool.conllu", [tree.unparsed() for tree in load(suite, "pool")])
    workbench("new", project)
    workbench("import", project, folder / "pool.conllu", "--as", "pool")
    for part, split in (("seed", "train"), ("dev", "dev"), ("test", "test")):
        workbench("import", project, part_path(suite, part), "--as", split)
    return project


def speed(folder: Path, parser: Sequence[str]) -> None:
    for strategy in ("self", "co", "tri"):
        project = new_project(folder, strategy)
        run = ("--strategy", strategy, "--iterations", 6, "--batch", 250, "--set", "patience=0")
        took = seconds(partial(workbench, "bootstrap", project, *run, *parser))
        report(f"six iterations of 250 sentences, {strategy}", took, "s", "< 90")
    project, run = new_project(folder, "student"), ("--strategy", "noisy-student")
    report("a noisy student", seconds(partial(workbench, "bootstrap", project, *run, *parser)), "s")


def silver(folder: Path, parser: Sequence[str]) -> None:
    project, posts, out = new_project(folder, "silver"), folder / "posts.txt", folder / "out.conllu"
    workbench("bootstrap", project, "--strategy", "self", "--iterations", 0, *parser)
    texts = itertools.cycle(tree.text for suite in TWEETS for tree in load(suite, "pool"))
    posts.write_text("\n".join(itertools.islice(texts, POSTS)), encoding="utf-8")
    took = seconds(partial(workbench, "silver", project, posts))
    took += seconds(partial(workbench, "export", project, "--set", "silver", "-o", out))
    report(f"{len(conllu.read(out)):,} raw posts to a silver treebank file", took, "s", "< 20")


def size(folder: Path, parser: Sequence[str]) -> None:
    """Measure what two runs add to a project with a large pool.

    Each post of the pool is made of two half sentences, so that few are repeats.
    """
    suite, project, posts = "ur_udtb", folder / "size.treebank", folder / "posts.txt"
    forms, generator = [tree.forms for tree in load(suite, "pool")], random.Random(0)
    pairs = ((generator.choice(forms), generator.choice(forms)) for _ in range(LARGE_POOL))
    lines = (" ".join(a[: len(a) // 2] + b[len(b) // 2 :]) for a, b in pairs)
    posts.write_text("\n".join(lines), encoding="utf-8")
    workbench("new", project)
    for part, split in (("seed", "train"), ("dev", "dev"), ("test", "test")):
        workbench("import", project, part_path(suite, part), "--as", split)
    workbench("import", project, posts, "--as", "pool")
    before = project.stat().st_size / 1e6
    report(f"a project with a pool of {LARGE_POOL:,} posts", before, "MB")
    for seed, name in enumerate(("first", "second")):
        run = ("--strategy", "self", "--iterations", 1, "--seed", seed, *parser)
        _, peak = timed(*WORKBENCH, "bootstrap", project, *run)
        report(f"  after the {name} run", project.stat().st_size / 1e6, "MB", f"< {2 * before:.0f}")
        report("  peak memory", peak, "MB", "< 600")


def main() -> None:
    timings = {"speed": speed, "silver": silver, "size": size}
    command = argparse.ArgumentParser(description=__doc__)
    command.add_argument("measures", nargs="+", choices=[*GAINS, "keys", *timings])
    command.add_argument("--suites", nargs="+", choices=SUITES, default=TWEETS)
    command.add_argument("--tags", nargs="+", choices=("given", "automatic"), default=["given"])
    command.add_argument("--seeds", type=int, default=3)
    command.add_argument("--parser", help="the student; by default the measure's")
    command.add_argument("--set", action="append", default=[], metavar="K=V")
    command.add_argument("--trees", type=int, default=50, help="for keys: the seed's size")
    command.add_argument("--score-on", choices=("dev", "test"), default="test", help="for keys")
    options = command.parse_args()
    for measure in options.measures:
        if measure in timings:
            parser = ["--parser", options.parser] if options.parser else []
            with tempfile.TemporaryDirectory() as folder:
                timings[measure](Path(folder), parser)
        elif measure == "keys":
            for suite in options.suites:
                keys(suite, options)
        else:
            for suite, tags in itertools.product(options.suites, options.tags):
                gain(measure, suite, tags, options)


if __name__ == "__main__":
    main()
