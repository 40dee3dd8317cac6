"""Listing, putting back and erasing a bin that holds every sentence of a project."""

import os
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from benchmarks.common import repeated, report
from workbench.project import backups, bin
from workbench.project.entry import Entry, Split, Status
from workbench.project.project import Project


def measure(scratch: Path, count: int) -> None:
    def timed(name: str, work: Callable[[], object]) -> None:
        start = time.process_time()
        work()
        report(f"{count:,} trees: {name}", time.process_time() - start, "CPU s")

    with Project.create(scratch / f"{count}.treebank") as project:
        trees = islice(repeated("ur_udtb", 100 * count), count)
        project.extend("Import", (Entry(0, each, Split.TRAIN, Status.ACCEPTED) for each in trees))
        backups.back_up(project)
        project.commit("Delete", removed=project.ids())
        timed("listing", lambda: bin.contents(project))
        items = bin.contents(project)
        timed("putting all back", lambda: bin.restore(project, items))
        project.undo()
        timed("erasing all, from one backup too", lambda: bin.erase(project, items))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_DATA_HOME"] = folder
        for size in (2_000, 20_000):
            measure(Path(folder), size)
