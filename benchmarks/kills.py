"""Kill the process at random moments, 200 times, and look for anything lost.

Each activity has a `work`, which a child process does and acknowledges step by step on
stdout, and a `check` of what the kill left, given the number of steps acknowledged.
"""

import functools
import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from benchmarks.common import report
from workbench.assets import asset
from workbench.progress import Progress
from workbench.project.entry import Filter, Split
from workbench.project.exchange.document import Document
from workbench.project.exchange.exporting import export_set
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.project.stored import runs
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence

KILLS = {"edits": 50, "imports": 50, "exports": 40, "saves": 30, "runs": 30}
SAMPLE = asset("sample_data/english")
COPIES = 25


def edit(project: Project, number: int) -> None:
    entries = list(project.entries(Filter(ids=[1, 2])))
    for entry in entries:
        entry.sentence.set_comment("edit", str(number))
    project.commit("Edit", entries)


def check_edits(project: Project, acknowledged: int) -> None:
    (number,) = {int(project.entry(id).sentence.comment("edit") or 0) for id in project.ids()[:2]}
    assert number in (acknowledged, acknowledged + 1), (number, acknowledged)


class Edits:
    seconds = 0.2

    def prepare(self, folder: Path) -> None:
        self.trees = conllu.read(SAMPLE / "train.conllu") * COPIES
        conllu.write(folder / "file.conllu", self.trees)
        with Project.create(folder / "project") as project:
            import_file(project, InputFile(folder / "file.conllu"), Split.TRAIN)

    def work(self, folder: Path) -> Iterator[None]:
        numbers = itertools.count(1)
        while True:
            with Project.open(folder / "project") as project:
                for number in itertools.islice(numbers, 5):
                    yield edit(project, number)

    def check(self, folder: Path, acknowledged: int) -> None:
        with Project.open(folder / "project") as project:
            check_edits(project, acknowledged)


class Imports(Edits):
    seconds = 0.5

    def work(self, folder: Path) -> Iterator[object]:
        trees = conllu.read(folder / "file.conllu")
        for number in itertools.count():
            (path := folder / f"{number}.conllu").write_text(
                "".join(_renamed(trees, number)), "utf-8"
            )
            with Project.open(folder / "project") as project:
                yield import_file(project, InputFile(path), Split.POOL)

    def check(self, folder: Path, acknowledged: int) -> None:
        with Project.open(folder / "project") as project:
            pool = [each.text for each in project.scan(Filter(Split.POOL))]
        begun = [text for n in range(acknowledged + 1) for text in _renamed(self.trees, n)]
        assert pool in (begun[: -len(self.trees)], begun)


def _renamed(trees: list[Sentence], number: int) -> Iterator[str]:
    """Yield the trees with new ids, since importing the same ids again would only update them."""
    for place, tree in enumerate(trees):
        copy = tree.copy()
        copy.set_comment("sent_id", f"{number}-{place}")
        yield conllu.dump(copy)


class Exports(Edits):
    def work(self, folder: Path) -> Iterator[object]:
        with Project.open(folder / "project") as project:
            while True:
                yield export_set(project, "train", folder / "file.conllu")

    def check(self, folder: Path, acknowledged: int) -> None:
        assert conllu.read(folder / "file.conllu") == self.trees
        # On Linux a draft is named only once it is whole. Elsewhere a part of one may be left.
        if sys.platform == "linux":
            assert all(conllu.read(draft) == self.trees for draft in folder.glob(".*.part"))
        with Project.open(folder / "project") as project:
            assert len(project.ids()) == len(self.trees)
            export_set(project, "train", folder / "file.conllu")
        assert not list(folder.glob(".*.part"))


class Saves(Edits):
    """Editing and saving a plain CoNLL-U file that was opened directly."""

    seconds = 0.6

    def work(self, folder: Path) -> Iterator[None]:
        with closing(Document.open(folder / "file.conllu")) as document:
            for number in itertools.count(1):
                yield edit(document.project, number)
                document.save()

    def check(self, folder: Path, acknowledged: int) -> None:
        assert conllu.read(folder / "file.conllu")[2:] == self.trees[2:]
        with closing(Document.open(folder / "file.conllu")) as document:
            check_edits(document.project, acknowledged)


class Runs:
    """A supervised run, which must resume and end as one that was never killed."""

    @functools.cached_property
    def undisturbed(self) -> tuple[object, float]:
        for _ in ("to compile", "to time"):
            with tempfile.TemporaryDirectory() as name:
                self.prepare(Path(name))
                start = time.perf_counter()
                result = self.finish(Path(name))
        return result, time.perf_counter() - start

    @property
    def seconds(self) -> float:
        return self.undisturbed[1]

    def prepare(self, folder: Path) -> None:
        from workbench.experiments.bootstrap.driving.starting import start_run
        from workbench.experiments.bootstrap.plan import make_plan
        from workbench.models.recipe import Recipe

        files = {Split.TRAIN: "dev", Split.DEV: "test", Split.POOL: "train"}
        with Project.create(folder / "project") as project:
            for split, name in files.items():
                import_file(project, InputFile(SAMPLE / f"{name}.conllu"), split)
            settings = {"iterations": 3, "batch": 8, "correct": 4}
            plan = make_plan("supervised", Recipe("arc-eager", {"jackknife": False}), settings)
            start_run(project, replace(plan, answers=str(SAMPLE / "train.conllu")))

    def warm_up(self) -> None:
        from workbench.models.recipe import Recipe
        from workbench.models.training import train

        trees = conllu.read(SAMPLE / "dev.conllu")
        train(Recipe("arc-eager", {"jackknife": False}), trees).parse(trees)

    def work(self, folder: Path) -> Iterator[object]:
        yield self.finish(folder)

    def finish(self, folder: Path) -> object:
        from workbench.experiments.bootstrap.driving.running import carry_on

        with Project.open(folder / "project") as project:
            run = carry_on(project, runs.list_runs(project)[0].id, Progress())
            assert run.outcome
            return run.iterations, list(project.entries())

    def check(self, folder: Path, acknowledged: int) -> None:
        assert self.finish(folder) == self.undisturbed[0]


ACTIVITIES = {
    "edits": Edits(),
    "imports": Imports(),
    "exports": Exports(),
    "saves": Saves(),
    "runs": Runs(),
}


def kill_once(name: str, seed: int, folder: Path) -> None:
    """Kill one activity at a random moment, and raise an error if anything was lost or damaged."""
    activity = ACTIVITIES[name]
    activity.prepare(folder)
    delay = random.Random(f"{name}{seed}").uniform(0, activity.seconds)
    command = [sys.executable, "-m", "benchmarks.kills", name, folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=Path(__file__).parents[1]) as child:
        assert child.stdout.readline().strip() == b"ready"
        time.sleep(delay)
        assert not child.poll(), "the child failed by itself"
        child.kill()
        acknowledged = child.stdout.read().count(b".")
    activity.check(folder, acknowledged)


def be_killed(name: str, folder: Path) -> None:
    activity = ACTIVITIES[name]
    if isinstance(activity, Runs):
        activity.warm_up()
    print("ready", flush=True)
    for _ in activity.work(folder):
        print(".", end="", flush=True)


def main() -> None:
    losses = 0
    for name, kills in KILLS.items():
        lost = 0
        for seed in range(kills):
            with tempfile.TemporaryDirectory() as folder:
                os.environ["XDG_DATA_HOME"] = folder
                try:
                    kill_once(name, seed, Path(folder))
                except Exception:
                    traceback.print_exc()
                    lost += 1
        report(f"kills during {name} that lost anything, of {kills}", lost, "", "0")
        losses += lost
    sys.exit(losses > 0)


if __name__ == "__main__":
    if sys.argv[1:]:
        be_killed(sys.argv[1], Path(sys.argv[2]))
    else:
        main()
