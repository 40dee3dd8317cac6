"""Syncing a folder of 1.5 million words; and importing and syncing trees that share their ids."""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.common import WORKBENCH, repeated, report, seconds, workbench
from benchmarks.store import WORDS
from workbench.project.project import Project
from workbench.treebank import edits
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence


def numbered(place: int, sentence: Sentence) -> Sentence:
    sentence.set_comment("sent_id", str(place))
    return sentence


def measure(scratch: Path) -> None:
    folder, path = scratch / "treebank", scratch / "big.treebank"
    file = folder / "ur_big-ud-train.conllu"
    folder.mkdir()
    conllu.write(file, (numbered(*each) for each in enumerate(repeated("ur_udtb", WORDS))))
    print(f"ur_udtb: {WORDS:,} words in one file, {file.stat().st_size / 1e6:.0f} MB")

    def timed(name: str, target: str = "") -> None:
        before = sum(os.times()[2:4])
        report(
            f"{name}, whole command", seconds(lambda: workbench("sync", path, folder)), "s", target
        )
        report("  its CPU time", sum(os.times()[2:4]) - before, "s")

    timed("first sync")
    for number, note in ((10_000, ", with its first backup"), (20_000, "")):
        with Project.open(path) as project:
            entry = project.entry(number)
            entry.sentence.words[0].lemma = "changed-here"
            project.commit("Edit", [entry])
        timed(f"one sentence changed in the project{note}", "under 5")
    data = file.read_bytes()
    assert data.count(b"changed-here") == 2
    # A change to the cell that she edited would wait for her, so the folder changes another.
    noted = b"# sent_id = 30000\n"
    assert data.count(noted) == 1
    file.write_bytes(data.replace(noted, noted + b"# note = changed-there\n"))
    timed("one sentence changed in the folder", "under 5")
    with Project.open(path) as project:
        assert project.entry(30_001).sentence.comment("note") == "changed-there"


def measure_repeated_ids(scratch: Path, count: int) -> None:
    """Every tree has one of two ids. In the newer version a tenth are respelt, and a tenth gone."""
    folder = scratch / "treebank"
    folder.mkdir()
    file = folder / "en_x-ud-train.conllu"
    trees = []
    for place, tree in zip(range(count), repeated("en_tweebank", WORDS), strict=False):
        trees.append(numbered(place % 2, edits.insert_word(tree, 0, f"n{place}")))
    newer = [
        edits.set_field(tree, 1, "FORM", f"{tree.forms[0]}x") if place % 10 == 0 else tree
        for place, tree in enumerate(trees)
        if place % 10 != 5
    ]
    imported, synced = scratch / "imported.treebank", scratch / "synced.treebank"
    workbench("new", imported)
    for name, version in (("first", trees), ("newer", newer)):
        conllu.write(file, version)
        took = seconds(lambda: workbench("import", imported, file, "--as", "train"))
        report(f"{count:,} trees with two ids: import, {name} version", took, "s", "linear")
        took = seconds(
            lambda: subprocess.run([*WORKBENCH, "sync", synced, folder], capture_output=True)
        )
        report(f"{count:,} trees with two ids: sync, {name} version", took, "s", "linear")
    for path in (imported, synced):
        with Project.open(path) as project:
            assert len(project.ids()) == count


if __name__ == "__main__":
    for size in (2000, 20_000):
        with tempfile.TemporaryDirectory() as scratch:
            measure_repeated_ids(Path(scratch), size)
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch))
