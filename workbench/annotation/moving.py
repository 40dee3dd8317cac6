"""Moving sentences from one set to another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.progress import Progress
from workbench.project.entry import OWN_SETS, Change, Entry, Filter, Split
from workbench.project.project import Project
from workbench.wording import counted


def move_sentences(
    project: Project, ids: Sequence[int], split: Split, progress: Progress
) -> Change:
    """A sentence keeps its status, so an automatic tree does not become gold by being moved."""
    elsewhere = Filter(set(OWN_SETS) - {split}, ids=ids)
    count = len(project.ids(elsewhere))

    def moved() -> Iterator[Entry]:
        for done, entry in enumerate(project.entries(elsewhere)):
            progress.step(done / max(count, done + 1))
            yield replace(entry, split=split)

    return project.commit(f"Move {counted(count)} to {split}", moved())
