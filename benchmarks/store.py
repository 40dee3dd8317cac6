"""The store at 1.5 million words: import, opening, paging, editing and export."""

import filecmp
import os
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.common import part_path, repeated, report, seconds, workbench
from workbench.project import backups, datasets
from workbench.project.entry import Filter, Split, Status
from workbench.project.exchange.importing import InputFile, import_file
from workbench.project.project import Project
from workbench.treebank.io import conllu

WORDS = 1_500_000
#: Of all the suites, the first has the most bytes per word and the second the shortest sentences.
SUITES = ("ur_udtb", "en_tweebank")


def longest_edit_during_import(project: Project, big: Path) -> float:
    importing = threading.Thread(target=import_file, args=(project, InputFile(big), Split.POOL))
    entry = project.entry(1)
    waits = []
    importing.start()
    while importing.is_alive():
        entry.note = f"edit {len(waits)}"
        waits.append(seconds(lambda: project.commit("Edit", [entry])))
        time.sleep(0.2)
    assert project.entry(1).note == entry.note
    return max(waits)


def measure(suite: str, folder: Path) -> None:
    big, path, out = folder / "big.conllu", folder / "big.treebank", folder / "out.conllu"
    conllu.write(big, repeated(suite, WORDS))
    print(f"{suite}: {WORDS:,} words, {big.stat().st_size / 1e6:.0f} MB")
    workbench("new", path)
    workbench("import", path, part_path(suite, "seed"), "--as", "train")
    workbench("import", path, part_path(suite, "dev"), "--as", "dev")
    taken = seconds(lambda: workbench("import", path, big, "--as", "pool"))
    report("import, whole command", taken, "s", "under 30")
    taken = seconds(lambda: workbench("export", path, "--set", "pool", "-o", out))
    report("export, whole command", taken, "s", "under 10")
    assert filecmp.cmp(big, out, shallow=False)
    report("project file", path.stat().st_size / 1e6, "MB")
    report("open, check and close", seconds(lambda: Project.open(path).close(), 3), "s", "under 1")
    with Project.open(path) as project:
        ids = project.ids()
        entry = project.entry(ids[-1])
        for name, work in {
            "list every id": project.ids,
            "filter by status": lambda: project.ids(Filter(status=Status.ACCEPTED)),
            "filter by text": lambda: project.ids(Filter(text="xyz")),
            "filter by sent_id": lambda: project.ids(Filter(sent_id="xyz")),
            "filter by document": lambda: project.ids(Filter(document="xyz")),
            "filter by comment": lambda: project.ids(Filter(comment="xyz")),
            "filter by annotator": lambda: project.ids(Filter(annotator="xyz")),
            "count by set and status": project.counts,
            "read a page of 50": lambda: list(project.entries(Filter(ids=ids[-50:]))),
            "save an edit": lambda: project.commit("Edit", [entry]),
            "undo an edit": project.undo,
        }.items():
            report(name, 1000 * seconds(work, 5), "ms", "under 100")
        report("undo and redo the import", seconds(lambda: (project.undo(), project.redo())), "s")
        report("scan the text, for a search", seconds(lambda: sum(1 for _ in project.scan())), "s")
        report("collect the training trees", seconds(lambda: datasets.training_trees(project)), "s")
        report("back up", seconds(lambda: backups.back_up(project)), "s")
        taken = longest_edit_during_import(project, big)
        report("slowest edit during a second import", 1000 * taken, "ms", "under 100")


def measure_raw_text(folder: Path) -> None:
    posts = "".join(f"{sentence.text}\n" for sentence in repeated("en_tweebank", WORDS))
    (folder / "raw.txt").write_text(posts, encoding="utf-8")
    workbench("new", folder / "raw")
    taken = seconds(lambda: workbench("import", folder / "raw", folder / "raw.txt", "--as", "pool"))
    report("import as many words of raw text, whole command", taken, "s", "under 30")


def main() -> None:
    report("workbench --help", seconds(lambda: workbench("--help"), 5), "s", "under 0.3")
    for suite in SUITES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_DATA_HOME"] = folder
            measure(suite, Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        measure_raw_text(Path(folder))


if __name__ == "__main__":
    main()
